package main

import (
	"github.com/spf13/cobra"

	"abtest/harness/config"
	"abtest/internal/feature/optimize"
	"abtest/internal/feature/progress"
)

var optimizeUsage = map[string]string{
	"steps":      "the `number` of steps (default: what the budget pays for)",
	"epochs":     "the `number` of passes over the tasks, in place of --steps",
	"batch":      "the `number` of answers to collect in each step (default 16 to 32; 8 with --shrink)",
	"minibatch":  "the `number` of answers that the author reads at once (default 8)",
	"max_edits":  "the most `edits` in the first step (default 4; 3 with --shrink)",
	"min_edits":  "the most `edits` in the last step (default 2; 1 with --shrink)",
	"schedule":   "the `curve` from --max-edits to --min-edits: constant, linear or cosine (the default)",
	"max_tokens": "the most `tokens` that the skill may grow to (default 5000)",
	"reserve":    "the `share` of the budget that is kept for the final test (default 0.4; 0.7 with --shrink)",
}

func (a *app) optimizeCommand() *cobra.Command {
	var flags experimentFlags
	var options optimize.Options
	var plan bool
	cmd := &cobra.Command{
		Use:   "optimize CANDIDATE.yaml | SKILL",
		Short: "Have a model look for edits that improve a skill",
		Long: `Have a model, the author, improve a skill step by step. The final text is then tested against the
original, as by "abtest run", with the same exit codes. The skill changes only when you use "abtest
apply". The test needs held-out tasks, and a search whose result it could not confirm is not started.

If it stops, the same command goes on from there.`,
		Example: "  abtest optimize candidate.yaml --author openai/gpt-6.1-terra --plan",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			flags.overrides.Optimize = map[string]string{}
			for _, key := range config.OptimizeKeys {
				flags.overrides.Optimize[key] = cmd.Flag(config.OptimizeFlag(key)).Value.String()
			}
			candidate, err := a.candidate(cmd, args[0], &flags)
			if err != nil {
				return err
			}
			options.Options = flags.options
			options.CommandLine = a.invocation(cmd, candidate.Project, args[0])
			draft, _, err := cmd.Root().Find([]string{"tasks", "draft"})
			if err != nil {
				return err
			}
			options.Draft = a.invocationAs(draft, cmd, candidate.Project, args[0]).Without("--output", 1)
			optimizer, err := optimize.New(candidate, options)
			if err != nil {
				return err
			}
			if plan {
				p, err := progress.Interruptible(cmd.Context(), optimizer.Plan)
				if err != nil {
					return err
				}
				return show(a, p, optimize.PrintPlan)
			}
			result, err := watch(cmd.Context(), optimizer.Run)
			if err != nil {
				return err
			}
			return a.conclude(candidate.Project, result)
		},
	}
	cmd.Flags().BoolVar(&plan, "plan", false, "show the steps and how the budget will be used, and call nothing")
	cmd.Flags().BoolVar(&options.Shrink, "shrink", false, "look for a shorter skill that is no worse")
	cmd.Flags().StringVarP(&options.Output, "output", "o", "", "write best_skill.md into this `folder` (default: beside the report)")
	for _, key := range config.OptimizeKeys {
		cmd.Flags().String(config.OptimizeFlag(key), "", optimizeUsage[key])
	}
	flags.registerChoice(cmd)
	flags.registerModels(cmd)
	cmd.Flag("author").Usage = "have this `model` propose the edits"
	cmd.Flag("before").Usage = "the `version` to start from: git:REV or a path (default: the skill on disk)"
	cmd.Flags().Int64Var(&flags.seed, "seed", 1, "fix the random choices with this seed, in place of the file's")
	flags.limits.register(cmd)
	return cmd
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/feature/eval"
)

const mostRepeats = 100

func (a *app) evalCommand() *cobra.Command {
	flags := experimentFlags{overrides: config.Overrides{NoVerdict: true}}
	var repeat int
	var watching bool
	cmd := &cobra.Command{
		Use:   "eval CANDIDATE.yaml | SKILL",
		Short: "Run a skill once, and show which checks fail and why",
		Long: `Run the skill as it is on disk, once over the dev tasks, and show which checks fail and why.
It needs no edit and no git, and never shows a held-out task. Given a promptfoo config, it runs
each of its prompts on its providers.

Answers are saved, and serve the next eval or "abtest run" for 7 days. One pass proves nothing:
"abtest run" says whether an edit really helped.

Exit codes:
  0    every check passed
  1    a check failed
  2    bad input; nothing was spent
  3    the budget or errors left answers missing
  4    the run broke
  130  interrupted`,
		Example: "  abtest eval skills/dates --model openai/gpt-6-luna --task 3 --watch",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if repeat < 1 || repeat > mostRepeats {
				return fmt.Errorf("--repeat must be from 1 to %d", mostRepeats)
			}
			w := eval.Watcher{Complain: func(err error) { complain(err) }, Status: terminalOn(os.Stderr)}
			w.Load = func() (*harness.Eval, error) {
				candidate, err := a.candidate(cmd, args[0], &flags)
				if err != nil {
					return nil, err
				}
				// A target in the file is for `run`, and narrows nothing.
				candidate.Fix, flags.options.CommandLine = flags.fix, a.invocation(cmd, candidate.Project, args[0])
				return harness.NewEval(candidate, flags.options, repeat)
			}
			w.Pass = func(pass *harness.Eval, spent result.Spent) (*result.Result, error) {
				res, err := watch(cmd.Context(), func(ctx context.Context, observe func(runner.Progress)) (*result.Result, error) {
					return pass.Run(ctx, spent, observe)
				})
				if err != nil {
					return nil, err
				}
				return res, a.conclude(pass.Project, res)
			}
			first, err := w.Load()
			switch {
			case err != nil:
			case first.Prompts > 1:
				a.exitCode, err = w.Each(first.Prompts, watching || a.json, func(prompt string) error { return cmd.Flags().Set("prompt", prompt) })
			case !watching:
				_, err = w.Pass(first, result.Spent{})
			default:
				if err = w.Watch(cmd.Context(), first); errors.Is(err, context.Canceled) {
					a.exitCode, err = 0, nil
				}
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&flags.fix.Tasks, "task", nil, "run only the task with this `id` (repeatable)")
	cmd.Flags().IntVar(&repeat, "repeat", 1, "get this many answers to each task from each model")
	cmd.Flags().BoolVar(&watching, "watch", false, "run again whenever the skill or its tasks are saved, all within one budget")
	cmd.Flags().BoolVar(&flags.options.Fresh, "fresh", false, "pay for new answers, even if some are stored")
	cmd.Flags().StringVar(&flags.overrides.Prompt, "prompt", "", "run only this `prompt` of a promptfoo config")
	flags.register(cmd)
	cmd.Flag("usd").Usage, cmd.Flag("trials").Usage = "the most dollars for this command to spend (default 5)", "the most answers for this command to ask for (default 2500)"
	cmd.Flag("no-screen").Hidden, cmd.Flag("author").Hidden = true, true
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("task", func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return a.devTaskIDs(cmd, args, &flags), cobra.ShellCompDirectiveNoFileComp
	}))
	return cmd
}

// devTaskIDs completes --task. Whatever is wrong with the command line is for the command to say.
func (a *app) devTaskIDs(cmd *cobra.Command, args []string, flags *experimentFlags) (ids []string) {
	if flags.build = harness.Inspect; len(args) == 0 {
		return nil
	}
	experiment, err := a.experiment(cmd, args[0], flags)
	if err != nil {
		return nil
	}
	inventory, err := experiment.Inventory()
	if err != nil {
		return nil
	}
	for _, task := range inventory.Tasks {
		if task.UsesLeft == 0 {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

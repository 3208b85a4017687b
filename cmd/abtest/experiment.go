package main

import (
	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/internal/feature/library"
	"abtest/internal/feature/lifecycle"
)

// experimentFlags are the ways in which a command line can change a candidate file.
type experimentFlags struct {
	options harness.Options
	// build makes the experiment, where it is not one that tests an edit.
	build     func(*config.Config, harness.Options) (*harness.Experiment, error)
	overrides config.Overrides
	seed      int64
	fix       config.Fix
	keepGoing bool
	limits    limitFlags
}

// registerChoice adds the flags that choose the old text and the tasks.
func (f *experimentFlags) registerChoice(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.overrides.Before, "before", "", "the `version` to compare with: git:REV, a path, none, or a promptfoo config's prompt or provider")
	flags.StringSliceVar(&f.options.Tags, "tag", nil, "use only the tasks with this `tag` (repeatable)")
	flags.StringArrayVar(&f.overrides.Tasks, "tasks", nil, "read the tasks from this `file` (repeatable; default: the skill's evals/evals.json or other suite)")
	flags.StringArrayVar(&f.overrides.Columns, "column", nil, "say which column of a table holds a part of a task, as in `prompt=Frage` (repeatable)")
	flags.BoolVar(&f.overrides.SkipUnsupported, "skip-unsupported", false, skipUsage)
}

const skipUsage = "leave out the parts of another tool's suite that cannot be honoured"

// registerModels adds the flags that stand in for a candidate file's models.
func (f *experimentFlags) registerModels(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.overrides.Models, "model", nil, "test on this `model`, such as openai/gpt-6-luna or claude-code/claude-haiku-4-5 (repeatable)")
	flags.StringVar(&f.overrides.Judge, "judge", "", "grade with this `model`")
	flags.StringVar(&f.overrides.Embeddings, "embeddings", "", "grade similar checks with this embeddings `model`")
	flags.BoolVar(&f.overrides.SameFamily, "same-family", false, "let the judge come from the same maker as a tested model")
	flags.StringVar(&f.overrides.Author, "author", "", "review and draft tasks with this `model`")
	flags.BoolVar(&f.overrides.Shell, "shell", false, "let the agents under test run shell commands")
}

// registerClaim adds the flags that say what a run sets out to show, and how hard it tries.
func (f *experimentFlags) registerClaim(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.overrides.After, "after", "", "the `version` to test: a path, or a promptfoo config's prompt or provider")
	flags.StringVar(&f.overrides.Prompt, "prompt", "", "the `prompt` of a promptfoo config on which two providers are compared")
	flags.StringArrayVar(&f.fix.Tasks, "task", nil, "the edit is meant to fix the task with this `id` (repeatable)")
	flags.StringVar(&f.fix.Check, "check", "", "the edit is meant to fix the check that has these `words`")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "do not give up early; look for a small gain until it is ruled out")
	flags.BoolVar(&f.options.Fresh, "fresh", false, "use no answer that an earlier experiment paid for")
}

func (f *experimentFlags) register(cmd *cobra.Command) {
	f.registerChoice(cmd)
	f.registerModels(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.options.NoScreen, "no-screen", false, "measure even if the old text passes every task")
	flags.Int64Var(&f.seed, "seed", 1, "fix the random choices with this seed, in place of the file's")
	f.limits.register(cmd)
}

// candidate loads a candidate file, or a skill by itself, and applies the flags to it.
func (a *app) candidate(cmd *cobra.Command, path string, f *experimentFlags) (*config.Config, error) {
	candidate, err := f.overrides.Load(path, a.stateDir)
	if err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("seed") {
		candidate.Seed = f.seed
	}
	if f.fix.Tasks != nil || f.fix.Check != "" {
		candidate.Fix, candidate.Fix.Origin = f.fix, "--task and --check"
	}
	candidate.Gate.KeepGoing = f.keepGoing
	if err := f.limits.apply(cmd, &candidate.Budget, &candidate.Concurrency); err != nil {
		return nil, err
	}
	f.options.Cases, err = lifecycle.Cases(candidate.Project)
	return candidate, err
}

// experiment loads a candidate, and snapshots its edit.
func (a *app) experiment(cmd *cobra.Command, path string, f *experimentFlags) (*harness.Experiment, error) {
	candidate, err := a.candidate(cmd, path, f)
	if err != nil {
		return nil, err
	}
	// Whichever command looks at an experiment, the one that it suggests runs it.
	run, _, err := cmd.Root().Find([]string{"run"})
	if err != nil {
		return nil, err
	}
	f.options.CommandLine = a.invocationAs(run, cmd, candidate.Project, path)
	switch {
	case f.build != nil:
		return f.build(candidate, f.options)
	case candidate.Arms.Library:
		return harness.NewLibrary(candidate, f.options, func(dir string, prompts []string) ([][]string, error) {
			return library.Subsets(cmd.Context(), dir, prompts)
		})
	}
	return harness.New(candidate, f.options)
}

package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/feature/batch"
	"abtest/internal/feature/lessons"
	"abtest/internal/feature/optimize"
	"abtest/internal/feature/progress"
	"abtest/project"
	"abtest/reports"
)

// planRuns is how many simulations of each true gain a plan rests on.
const planRuns = 200

func (a *app) runCommand() *cobra.Command {
	var flags experimentFlags
	var plan, refine, aa, changed bool
	var base string
	var queue queueFlag
	cmd := &cobra.Command{
		Use:   "run CANDIDATE.yaml | SKILL | --changed --base REV",
		Short: "Test an edit, and say whether it helped",
		Long: `Test an edit. The old and the new text answer the same tasks until it is clear whether the edit
helps, or the budget is spent. Add --plan to see the likely cost and time first.

Give a candidate file, which "abtest init" writes. Or give a skill and --model, to compare its
working copy with the last commit on its evals/evals.json.

Or give a promptfoo config, and two of its prompts or providers as --before and --after.

With --changed, it tests every skill that differs from --base, under one budget. Then only worse,
mixed and an unloadable skill exit 1.

Answers are saved. If a run stops, the same command goes on from there. At a terminal, a run
that reaches its cap asks whether to go on.

Exit codes:
  0    improved, fixed or no-worse
  1    no-gain, worse or mixed
  2    bad input; nothing was spent
  3    inconclusive, or saturated (the old text passes every task)
  4    the run broke
  130  interrupted`,
		Example: "  abtest run candidate.yaml --usd 2",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if changed == (len(args) == 1) {
				return usageError(cmd)
			}
			if aa {
				flags.build = harness.NewAA
			}
			var err error
			if flags.options.Fleet, err = queue.fleet(); err != nil {
				return err
			}
			if changed {
				return a.runChanged(cmd, base, plan, &flags)
			}
			experiment, book, err := a.runnable(cmd, args[0], &flags)
			if err != nil {
				return err
			}
			if refine {
				if err := experiment.CheckRefinable(); err != nil {
					return err
				}
			}
			if plan {
				return a.showPlan(cmd.Context(), experiment, planRuns, reports.Terminal.Plan)
			}
			res, err := runAndAttach(cmd.Context(), experiment, book)
			for err == nil && !a.json {
				raised, helps := res.RaisedBudget()
				if !helps || !wantsMore(cmd.Context(), res.Offer(raised, experiment.Pace())) {
					break
				}
				experiment = experiment.WithBudget(raised)
				res, err = runAndAttach(cmd.Context(), experiment, book)
			}
			if err == nil && refine {
				res, err = refineOnce(cmd.Context(), experiment, book, res)
			}
			if err != nil {
				return err
			}
			return a.conclude(experiment.Project, res)
		},
	}
	cmd.Flags().BoolVar(&plan, "plan", false, "show the edit, the tasks and the likely cost, and call nothing")
	cmd.Flags().BoolVar(&aa, "aa", false, "compare the old text with itself, to see how large a gain luck can produce")
	cmd.Flags().BoolVar(&refine, "refine", false, "if the edit is rejected, have the author reword one sentence, and test that")
	cmd.Flags().BoolVar(&changed, "changed", false, "test every skill that differs from --base, under one budget")
	cmd.Flags().StringVar(&base, "base", "", "the `revision` that --changed compares with")
	queue.register(cmd, "hand the trials to workers through this PostgreSQL `URL`, 64 at once to each endpoint unless --concurrency says")
	cmd.MarkFlagsMutuallyExclusive("aa", "refine")
	flags.register(cmd)
	flags.registerClaim(cmd)
	cmd.MarkFlagsRequiredTogether("changed", "base")
	for _, ofOneSkill := range []string{"aa", "refine", "before", "after", "prompt", "tasks", "task", "check"} {
		cmd.MarkFlagsMutuallyExclusive("changed", ofOneSkill)
	}
	return cmd
}

func (a *app) runChanged(cmd *cobra.Command, base string, plan bool, flags *experimentFlags) error {
	p, err := project.Here(a.stateDir)
	if err != nil {
		return err
	}
	skills := &batch.Batch{Project: p, Base: base, CommandLine: a.invocation(cmd, p)}
	book := lessons.Book{Project: p, Invocation: skills.CommandLine}
	if err := cmp.Or(flags.limits.apply(cmd, &skills.Budget, new(int)), flags.overrides.Check()); err != nil {
		return err
	}
	err = skills.Load(batch.Loader{
		Candidate: func(path string) (*config.Config, harness.Options, error) {
			candidate, err := a.candidate(cmd, path, flags)
			return candidate, flags.options, err
		},
		Prepare: func(e *harness.Experiment) (*harness.Experiment, error) { return reviewed(e), book.CheckRun(e.Config) },
	})
	if err != nil {
		return err
	}
	if plan {
		planned, err := progress.Interruptible(cmd.Context(), func() (*batch.Plan, error) { return skills.Plan(planRuns), nil })
		if err != nil {
			return err
		}
		return show(a, planned, batch.PrintPlan)
	}
	progress.ShowNotices(terminalOn(os.Stderr), skills.Refusals())
	res, err := skills.Run(cmd.Context(), func(ctx context.Context, skill string, e *harness.Experiment) (*result.Result, error) {
		terminalOn(os.Stderr).Say("Testing %s.", skill)
		return runAndAttach(ctx, e, book)
	})
	if err != nil {
		return err
	}
	if err := a.conclude(p, res); err != nil || res.Verdict != gate.Broken {
		return err
	}
	return &runner.BrokenError{Cause: errors.New(res.Skills[0].Reason)}
}

// wantsMore asks a person, if there is one, whether to go on past the cap. Ctrl-C is a no.
func wantsMore(ctx context.Context, offer string) bool {
	if !canAsk() || os.Getenv("CI") != "" {
		return false
	}
	terminalOn(os.Stderr).Say("%s", offer)
	return consent(ctx, "Go on?", "") == nil
}

// runnable loads an experiment whose tasks the author reviews first, and whose lesson, if it names one, can take a verdict.
func (a *app) runnable(cmd *cobra.Command, path string, flags *experimentFlags) (experiment *harness.Experiment, book lessons.Book, err error) {
	if experiment, err = a.experiment(cmd, path, flags); err != nil {
		return nil, book, err
	}
	book = lessons.Book{Project: experiment.Project, Invocation: flags.options.CommandLine}
	return reviewed(experiment), book, book.CheckRun(experiment.Config)
}

func reviewed(experiment *harness.Experiment) *harness.Experiment {
	return experiment.Reviewed(func(ctx context.Context, r *runner.Runner, input result.AuthorInput) ([]string, error) {
		return reviewInRun(ctx, experiment, r, input)
	})
}

// runAndAttach runs an experiment to its verdict, and records that with its lesson.
func runAndAttach(ctx context.Context, experiment *harness.Experiment, book lessons.Book) (*result.Result, error) {
	res, err := watch(ctx, experiment.Run)
	if err != nil {
		return nil, err
	}
	if experiment.Lesson != "" && res.Kind == result.KindRun {
		if _, err := book.Attach(experiment.Lesson, res); err != nil {
			res.Notes = append(res.Notes, "The verdict could not be recorded with its lesson: "+err.Error()+".")
		}
	}
	return res, nil
}

// refineOnce returns the verdict on the reworded edit or, if there is none, the first with the reason.
func refineOnce(ctx context.Context, experiment *harness.Experiment, book lessons.Book, first *result.Result) (*result.Result, error) {
	refined, whyNot, err := optimize.Refine(ctx, experiment, first)
	if refined == nil {
		first.Notes = append(first.Notes, whyNot)
		return first, err
	}
	terminalOn(os.Stderr).Say("Experiment %s ended %s. Testing the author's rewording.", first.Experiment, first.Verdict)
	return runAndAttach(ctx, refined, book)
}

func (a *app) showPlan(ctx context.Context, experiment *harness.Experiment, runs int, forPeople func(reports.Terminal, *result.Plan)) error {
	plan, err := progress.Interruptible(ctx, func() (*result.Plan, error) { return experiment.Plan(runs) })
	if err != nil {
		return err
	}
	return show(a, plan, forPeople)
}

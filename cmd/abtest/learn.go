package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/feature/learn"
	"abtest/internal/feature/lessons"
)

type learnFlags struct {
	options        learn.Options
	limits         limitFlags
	since          string
	plan, run, yes bool
}

func (a *app) learnCommand() *cobra.Command {
	var f learnFlags
	cmd := &cobra.Command{
		Use:   "learn",
		Short: "Find what skills should say, from your agents' past sessions",
		Long: `Find what your skills should say, from this project's past sessions in Claude Code and Codex. A
model, the author, reads them and records each finding as a lesson, with an edit and tasks to test
it. No skill changes until you apply an edit.

Keys are masked, but other private text is sent to the author and may be quoted in git. Use --plan
to see what would be sent. If it stops, the same command goes on from there.

Exit codes:
  0    done, whatever the verdicts
  1    you declined
  2    bad input; nothing was spent
  3    the budget left work undone
  4    something broke
  130  interrupted`,
		Example: "  abtest learn --author openai/gpt-6.1-terra --plan",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			book, err := a.book(cmd)
			if err := cmp.Or(err, f.complete(cmd)); err != nil {
				return err
			}
			if f.plan {
				plan, err := learn.Preview(cmd.Context(), book, f.options)
				if err != nil {
					return err
				}
				return show(a, plan, learn.PrintPlan)
			}
			if f.run {
				f.options.Runner = lessonRunner{a, cmd, book}
			}
			res, err := learn.Learn(cmd.Context(), book, f.options)
			if res == nil {
				return err
			}
			if res.Capped {
				a.exitCode = gate.Inconclusive.ExitCode()
			}
			return cmp.Or(show(a, res, learn.PrintResult), err)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.options.From, "from", nil, "read the transcripts at or below this `path` instead (repeatable)")
	flags.StringVar(&f.since, "since", "", "leave out what is older than this `date`, such as 2027-01-31, or days, such as 14d (default: 7d before the first time; none with --from)")
	flags.BoolVar(&f.plan, "plan", false, "show what would be sent and where, and call nothing")
	flags.BoolVar(&f.run, "run", false, "test the new lessons, and those that are untested or unfinished")
	flags.StringVar(&f.options.Author, "author", "", "read the transcripts with this `model` (default: that of candidate.yaml)")
	flags.StringArrayVar(&f.options.Models, "model", nil, "test new lessons on this `model` (repeatable; default: those of candidate.yaml, or as init chooses)")
	flags.StringVar(&f.options.Judge, "judge", "", "grade new lessons' tasks with this `model`")
	flags.Float64Var(&f.limits.budget.USD, "usd", 0, "the most dollars for this command, author and tests together (default 5)")
	flags.IntVar(&f.limits.budget.Trials, "trials", 0, "the most trials for this command, over all lessons (default: as for one run)")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	return cmd
}

// complete checks the flags, and fills in the options that follow from them.
func (f *learnFlags) complete(cmd *cobra.Command) (err error) {
	o := &f.options
	for _, path := range o.From {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--from: there is no file or folder %q; check the path", path)
		}
	}
	if o.Since, err = parseSince(f.since); err != nil {
		return err
	}
	o.Progress = func(sentence string) { terminalOn(os.Stderr).Say("%s", sentence) }
	o.Confirm = func(notice string) error {
		if o.Progress(notice); f.yes || !canAsk() {
			return nil
		}
		return consent(cmd.Context(), "Go on? --plan shows the very text.", "nothing was sent; answer y, or pass --yes, to go on")
	}
	o.Budget.USD = learn.DefaultUSD
	return f.limits.apply(cmd, &o.Budget, nil)
}

var daysAgo = regexp.MustCompile(`^(\d{1,5})d$`)

func parseSince(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if match := daysAgo.FindStringSubmatch(text); match != nil {
		days, err := strconv.Atoi(match[1])
		return ledger.Now().AddDate(0, 0, -days), err
	}
	since, err := time.ParseInLocation(time.DateOnly, text, time.Local)
	if err != nil {
		err = errors.New("--since takes a date such as 2027-01-31, or days such as 14d")
	}
	return since, err
}

// A lessonRunner runs a lesson's candidate file as `abtest run FILE` would, so none of learn's own flags reach it.
type lessonRunner struct {
	app  *app
	cmd  *cobra.Command
	book lessons.Book
}

func (r lessonRunner) Load(path string) (*harness.Experiment, error) {
	run, _, err := r.cmd.Root().Find([]string{"run"})
	if err == nil && r.app.stateDir != "" {
		err = run.ParseFlags([]string{"--dir", r.app.stateDir})
	}
	if err != nil {
		return nil, err
	}
	experiment, _, err := r.app.runnable(run, path, &experimentFlags{})
	return experiment, err
}

func (r lessonRunner) Run(ctx context.Context, e *harness.Experiment) (*result.Result, error) {
	return runAndAttach(ctx, e, r.book)
}

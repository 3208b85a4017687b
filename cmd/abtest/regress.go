package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/feature/lifecycle"
	"abtest/internal/feature/pullrequest"
	"abtest/internal/feature/reportfile"
	"abtest/project"
	"abtest/reports"
)

type regressFlags struct {
	suite        lifecycle.Suite
	models       []string
	judge, junit string
	strict       bool
	limits       limitFlags
}

func (a *app) regressCommand() *cobra.Command {
	var f regressFlags
	cmd := &cobra.Command{
		Use:   "regress",
		Short: "Check that changes have not broken a skill",
		Long: `Check that changes have not broken a skill. Each "abtest apply" saves a regression case, and this
runs the cases of the skills that have changed. With --base, every changed skill is also linted,
and put to its own dev tasks. Unchanged skills cost nothing.

On GitHub, it adds a summary to $GITHUB_STEP_SUMMARY.

Exit codes:
  0  nothing clearly got worse
  1  a case got worse, or a skill no longer loads
  2  bad input, or tasks that cannot be run
  3  the budget ran out, or a drop of over 10 points is unsettled
  4  an outage, or a case that even the accepted text fails`,
		Example: "  abtest regress --base main",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := project.Here(a.stateDir)
			if err != nil {
				return err
			}
			res, err := a.regress(cmd, p, &f)
			if err != nil {
				// Whoever reads the test results must not find an earlier run's, or none.
				return errors.Join(err, f.publish(&result.Result{Kind: result.KindRegress, Verdict: gate.Broken, Reason: err.Error()}))
			}
			if err := a.conclude(p, res); err != nil {
				return err
			}
			if err := f.publish(res); err != nil || res.Verdict != gate.Broken {
				return err
			}
			return errors.New(res.Reason)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.suite.Base, "base", "", "check every skill that differs from this `revision`, with its tasks, cases and models")
	flags.BoolVar(&f.suite.All, "all", false, "check instead that each applied edit still beats the text that it replaced")
	flags.BoolVar(&f.strict, "strict", false, "fail also when a case shows no clear result, or a changed skill has no tasks")
	flags.StringArrayVar(&f.models, "model", nil, "run the cases on this `model`, written as in a candidate file (repeatable)")
	flags.StringVar(&f.judge, "judge", "", "grade with this `model`, written as in a candidate file")
	flags.StringVar(&f.junit, "junit", "", "write JUnit XML to this `file`")
	flags.BoolVar(&f.suite.SkipUnsupported, "skip-unsupported", false, skipUsage)
	f.limits.register(cmd)
	return cmd
}

func (a *app) regress(cmd *cobra.Command, p project.Project, f *regressFlags) (*result.Result, error) {
	if cmd.Flags().Changed("base") && f.suite.Base == "" {
		return nil, errors.New("--base is empty; name a revision, or leave the flag out to trust the work tree's cases")
	}
	if err := f.readStandIns(); err != nil {
		return nil, err
	}
	regression := harness.Regression{Project: p, Strict: f.strict, CommandLine: a.invocation(cmd, p)}
	if err := f.limits.apply(cmd, &regression.Budget, &regression.Concurrency); err != nil {
		return nil, err
	}
	cleanUp, err := f.suite.Load(&regression)
	defer cleanUp()
	regression.Skipped = f.suite.Skipped
	if err != nil {
		return nil, err
	}
	// A mistyped folder would otherwise pass for ever.
	if _, err := os.Stat(p.State); err != nil && len(regression.Cases) == 0 && regression.CommandLine.State != "" {
		return nil, fmt.Errorf("--dir: there is no state folder %s", p.State)
	}
	return watch(cmd.Context(), regression.Run)
}

func (f *regressFlags) readStandIns() error {
	standIns := &f.suite.StandIns
	for _, text := range f.models {
		model, _, err := config.ParseModel("--model", text)
		if err != nil {
			return err
		}
		standIns.Subjects = append(standIns.Subjects, model.Spec)
	}
	if f.judge == "" {
		return nil
	}
	model, sameFamily, err := config.ParseModel("--judge", f.judge)
	standIns.Judge, standIns.SameFamily = &model.Spec, sameFamily
	return err
}

// publish writes a result where CI looks for it.
func (f *regressFlags) publish(res *result.Result) error {
	details := &result.Details{Result: res}
	if f.junit != "" {
		if err := reportfile.Write(f.junit, reports.JUnit, details); err != nil {
			return err
		}
	}
	return pullrequest.Summarize(func(w io.Writer) error { return reports.Markdown(w, details) })
}

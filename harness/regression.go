package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/models"
	"abtest/project"
	"abtest/tasks"
)

// A Regression runs a project's cases.
type Regression struct {
	Project project.Project
	Cases   []stage.Case
	// Base is the revision that the skills were compared with, if any.
	Base string
	// ScriptRoot is where script checks are found: the project, or a checkout of the revision that the cases came from.
	ScriptRoot string
	// Occasion makes a new measurement of cases and texts that were measured before.
	Occasion    string
	Skipped     tasks.Skipped
	Strict      bool
	Budget      result.Budget
	Concurrency int
	CommandLine result.CommandLine
}

// Run measures the cases that have changed. The same cases and texts resume, and cost nothing twice.
// A case that cannot be run stops no other. It is in the result as broken, and unless one is blocked, so is the verdict.
func (g Regression) Run(ctx context.Context, observe func(runner.Progress)) (res *result.Result, err error) {
	log, err := ledger.Read(g.Project)
	if err != nil {
		return nil, err
	}
	g.Cases = slices.Clone(g.Cases)
	for i, c := range g.Cases {
		if c.Problem == nil && c.Models.Judge != nil && !c.Unchanged && (!c.Identical() || c.Models.Swaps()) {
			g.Cases[i].Problem = record.CheckJudge(log, c.Models.Judge.Identity(), record.Criteria(c.Tasks...))
		}
	}
	review := stage.ReviewCases(g.Cases, g.ScriptRoot)
	runs := review.Runs
	everyone := runs.Measured().Everyone()
	g.Budget = everyone.Budget(g.Budget)
	id, sampling := everyone.Identify(result.KindRegress, runs.Digest(), g.Occasion)
	r, err := runner.Open(runner.Config{
		Project: g.Project, ID: id, Budget: g.Budget, Concurrency: g.Concurrency, Ready: everyone.CheckKeys, Observe: observe, Simulated: everyone.Simulated(),
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	var saved record.Record
	if err := r.LoadRecord(&saved); err != nil {
		return nil, err
	}
	for _, c := range runs.Measured() {
		if err := r.Journal.Regrade(ctx, c.Items, c.Models.Subjects, c.Grader); err != nil {
			return nil, err
		}
	}
	if err := runs.Judge(ctx, r, sampling); err != nil && !errors.Is(err, models.ErrBudget) {
		return nil, r.Classify(err)
	}
	res = &result.Result{
		Experiment: id, Kind: result.KindRegress, Scope: gate.SeenTasks, Stage: gate.Regress, Confidence: 1 - 2.0/gate.StandardThreshold, Spent: r.Journal.Spent(),
		Setup: result.Setup{Command: g.CommandLine.Again(), Budget: g.Budget}, Skipped: g.Skipped,
		Notes: append(everyone.PriceNotes(g.Budget), g.Skipped.Notes()...),
	}
	counted := runs.Describe(res, r.Journal.Outcome)
	res.Arms = stage.SummarizeArms(slices.Values(counted), r.Journal.Outcome)
	for _, c := range runs.Measured() {
		scripts, err := r.Journal.FailingScripts(c.Items)
		if err != nil {
			return nil, err
		}
		res.FailingScripts = append(res.FailingScripts, scripts...)
	}
	saved.AssumedUSD += r.Assumed()
	res.Notes = slices.Concat(res.Notes, review.Notes, result.TrialNotes(res), result.AssumedNotes(saved.AssumedUSD))
	saved.Conclusion = &record.Conclusion{Result: res}
	saved.Conclusion.Attach(counted, r.Journal.Outcome)
	for _, c := range runs.Measured() {
		if change := result.SummarizeEdit(c.Skill, c.Accepted, c.Present); !slices.ContainsFunc(res.Changes, func(e *result.EditSummary) bool { return *e == *change }) {
			res.Changes = append(res.Changes, change)
		}
	}
	res.Cases = append(res.Cases, review.NotRun...)
	for i, c := range res.Cases {
		unclear := c.Verdict == gate.Unsettled || c.Verdict == result.Untested && review.Changes[c.Skill] != stage.Added
		res.Cases[i].Fails = c.Fails || g.Strict && unclear
	}
	if res.Skills, err = review.Skills(res.Cases, r.Journal); err != nil {
		return nil, err
	}
	res.Verdict, res.Reason = review.Headline(res, g.Base)
	res.Next = g.nextStep(res)
	return saved.Publish(r.LockedStore, g.Project)
}

func (g Regression) nextStep(res *result.Result) result.NextStep {
	report := g.CommandLine.Command("report", res.Experiment)
	switch {
	case res.Verdict == gate.Blocked && !slices.ContainsFunc(res.Cases, func(c result.CaseResult) bool { return c.Verdict == gate.Blocked && c.Tasks > 0 }):
		return result.NextStep{Say: "Mend the skill, so that agents load it", Command: "abtest lint"}
	case res.Verdict == gate.Blocked:
		return result.NextStep{Say: "Read the answers that got worse, then mend the skill", Command: report}
	case res.Verdict == gate.Broken:
		return result.NextStep{Say: "Mend what could not be run, and check again", Command: g.CommandLine.Again()}
	case res.Verdict == gate.NothingPasses:
		return result.NextStep{Say: "Read why the answers fail, then mend the checks or the models' settings", Command: report}
	case res.Verdict == gate.Inconclusive:
		return result.NextStep{Say: "Raise the budget; nothing is paid for twice", Command: fmt.Sprintf("%s --trials %d --usd %.2f", g.CommandLine.Run(), min(2*g.Budget.Trials+500, result.MaxTrials), 2*max(g.Budget.USD, 0.01))}
	case res.Verdict == gate.Unsettled:
		return result.NextStep{Say: "Read the answers, or test the change in full with `abtest run`", Command: report}
	case res.Verdict == result.Untested:
		return result.NextStep{Say: "Review that change by hand. Tasks in a skill's evals/evals.json guard it once they are on the base branch"}
	case res.Verdict == gate.Holds || len(res.Skills) > 0 || g.Base != "":
		return result.NextStep{Say: "Nothing needs mending"}
	case len(res.Cases) > 0:
		return result.NextStep{Say: "When the models change, check that each landed edit still helps", Command: g.CommandLine.Command("regress", "--all")}
	}
	return result.NextStep{Say: "Check each changed skill on its own tasks with --base, or land an edit with `abtest apply`, which keeps a case"}
}

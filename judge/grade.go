// Package judge grades answers: by mechanical checks, by scripts, and by a model that is independent of the subjects.
package judge

import (
	"context"
	"fmt"
	"slices"

	"abtest/internal/base/digest"
	"abtest/models"
	"abtest/tasks"
)

// A Grader grades answers. It is safe for concurrent use.
type Grader struct {
	// Judge may be nil if no task has a judge check.
	Judge *models.Model
	// Embeddings may be nil if no task has a similar check.
	Embeddings *models.Model
	Caller     models.Caller
	// Root is the absolute project root. A script runs in Root/Program.Dir.
	Root string
	// Agents means that every subject is an agent, so that every answer comes with a workspace.
	Agents bool
	// Prices are the subjects'. A limit in dollars is graded again when they change.
	Prices []*models.Price
	// Context, if set, is shown to the judge in place of the answer's own. It lets a labelled answer be judged again without its trial.
	Context *Context
}

// A Grade is the result of all checks on one answer. Its JSON form is stored in trials.db.
type Grade struct {
	// Score is the weighted share of the checks that pass, or 0 if a required one fails. It leaves out an Unpaired one.
	Score  float64 `json:"score"`
	Passed bool    `json:"passed"`
	// Checks is parallel to the task's checks.
	Checks []CheckResult `json:"checks"`
	USD    float64       `json:"usd,omitempty"`
	// JudgedBy is the judge as its endpoint named it, if it was asked.
	JudgedBy string `json:"judged_by,omitempty"`
	// Rules is the version of the built-in checks that gave it.
	Rules int `json:"rules,omitempty"`
}

// A CheckResult is the result of one check.
type CheckResult struct {
	Passed  bool `json:"passed"`
	Skipped bool `json:"skipped,omitempty"`
	// Reason may quote the answer, so it is as secret as the answer is.
	Reason string `json:"reason,omitempty"`
	// Stderr is the last line that a failed script printed there. It may quote the answer too.
	Stderr string `json:"stderr,omitempty"`
	// Score is what code or a similarity measured. Only the threshold of a group reads it.
	Score *float64 `json:"score,omitempty"`
	// Preference is set for a prefer check.
	Preference Preference `json:"preference,omitempty"`
}

// Figures returns a copy without the reasons, or nil for no grade.
func (g *Grade) Figures() *Grade {
	if g == nil {
		return nil
	}
	figures := *g
	figures.Checks = make([]CheckResult, len(g.Checks))
	for i, check := range g.Checks {
		figures.Checks[i] = CheckResult{Passed: check.Passed, Skipped: check.Skipped, Score: check.Score, Preference: check.Preference}
	}
	return &figures
}

// Grade runs the task's checks on a final answer. The seed is for the judge's sampling.
// An error means that the answer has no score; the Grade then holds only what the judge cost.
// No error quotes the answer or the judge's reply.
func (g Grader) Grade(ctx context.Context, task tasks.Task, answer Answer, seed int) (Grade, error) {
	grade, err := g.runChecks(ctx, task, answer.normalised(), seed)
	if err != nil {
		return Grade{USD: grade.USD}, fmt.Errorf("grading task %q: %w", task.ID, err)
	}
	grade.Score, grade.Passed = score(task.Checks, grade.Checks)
	grade.Rules = rules
	return grade, nil
}

// runChecks goes from the cheapest checks to the dearest. Once a required check has failed
// the score is settled, so scripts and the judge are skipped. File checks precede scripts, which may alter the workspace.
func (g Grader) runChecks(ctx context.Context, task tasks.Task, answer Answer, seed int) (Grade, error) {
	all := func(outcome CheckResult) Grade {
		return Grade{Checks: slices.Repeat([]CheckResult{outcome}, len(task.Checks))}
	}
	switch {
	case len(task.Checks) == 0:
		return Grade{}, fmt.Errorf("%s: the task has no checks", task.Origin)
	case answer.Work.GaveUp != "":
		return all(failed("gave up: " + answer.Work.GaveUp)), nil
	case answer.isEmpty() && answer.Work.Changes.Empty() && g.Context == nil:
		return all(emptyAnswer), nil
	}

	grade := all(CheckResult{Skipped: true, Reason: "skipped: a required check failed"})
	var err error
	for i, check := range task.Checks {
		switch {
		case check.Kind == tasks.Prefer:
			grade.Checks[i] = unpaired
		case isBuiltIn(check):
			grade.Checks[i], err = matchBuiltIn(check, task, answer)
		}
		if err != nil {
			return grade, err
		}
	}
	if err := g.runScripts(ctx, task, answer, grade.Checks); err != nil {
		return grade, err
	}
	if err := g.runSimilar(ctx, task, answer, &grade); err != nil || requiredFailed(task.Checks, grade.Checks) {
		return grade, err
	}
	err = g.runJudge(ctx, task, answer, seed, &grade)
	return grade, err
}

// runJudge asks once for all criteria that see the same text.
func (g Grader) runJudge(ctx context.Context, task tasks.Task, answer Answer, seed int, grade *Grade) error {
	asked := make([]bool, len(task.Checks))
	for first, check := range task.Checks {
		if check.Kind != tasks.Judge || asked[first] {
			continue
		}
		part, seen, places := task, answer, []int{}
		part.Checks = nil
		for i, other := range task.Checks {
			if other.Kind == tasks.Judge && slices.Equal(other.Transforms, check.Transforms) {
				asked[i], part.Checks, places = true, append(part.Checks, other), append(places, i)
			}
		}
		output, failure, err := transformed(check, answer.Text)
		if err != nil {
			return err
		}
		if check.Transforms != nil {
			seen.Text = asText(output)
		}
		var verdicts []CheckResult
		if failure != nil {
			verdicts = slices.Repeat([]CheckResult{*failure}, len(places))
		} else if verdicts, err = g.askJudge(ctx, part, g.inContext(newSubmission(part, seen)), seed, grade); err != nil {
			return err
		}
		for n, i := range places {
			grade.Checks[i] = verdicts[n]
		}
	}
	return nil
}

var emptyAnswer = failed("the answer is empty")

// isBuiltIn reports whether a check needs neither a script nor a model.
func isBuiltIn(check tasks.Check) bool {
	return !slices.Contains([]tasks.Kind{tasks.Script, tasks.Similar, tasks.Judge, tasks.Prefer}, check.Kind)
}

func matchBuiltIn(check tasks.Check, task tasks.Task, answer Answer) (CheckResult, error) {
	answer = answer.inTurn(check.Turn)
	switch {
	case check.Kind == tasks.Calls, check.Kind == tasks.NotCalls:
		return matchCalls(check, answer.Work.Steps)
	case check.Kind.NeedsAgent():
		return matchWork(check, task, answer)
	case check.Kind.IsLimit():
		return matchLimit(check, answer.Usage)
	case answer.isEmpty():
		return emptyAnswer, nil
	}
	return matchText(check, answer.Text)
}

func requiredFailed(checks []tasks.Check, outcomes []CheckResult) bool {
	for i, check := range checks {
		if check.Required && !outcomes[i].Passed && !outcomes[i].Skipped {
			return true
		}
	}
	return false
}

func score(checks []tasks.Check, outcomes []CheckResult) (share float64, allPassed bool) {
	switch sum := tallyOf(checks, outcomes, 0); {
	case !sum.failed:
		return 1, true
	case sum.earned == 0 || requiredFailed(checks, outcomes):
		return 0, false
	default:
		return sum.earned / sum.total, false
	}
}

// Fingerprint identifies how the task is graded: a saved grade holds while this stays the same, unless it is Outdated.
// Moving a script to another folder does not change it.
func (g Grader) Fingerprint(task tasks.Task) string {
	checks := slices.Clone(task.Checks)
	for i, check := range checks {
		if check.Kind == tasks.MaxUSD {
			checks[i].Value += " at " + digest.Of(g.Prices)
		}
		if check.Kind == tasks.Similar && g.Embeddings != nil {
			checks[i].Value += " by " + g.Embeddings.Identity()
		}
		if check.Program != nil {
			checks[i].Program = &tasks.Program{Command: check.Program.Command, Digest: check.Program.Digest, Expect: check.Program.Expect}
		}
	}
	if !task.NeedsJudge() {
		return digest.Of(checks)
	}
	if g.Judge == nil {
		return digest.Of(checks, task.Reference)
	}
	return digest.Of(checks, task.Reference, g.Judge.Identity())
}

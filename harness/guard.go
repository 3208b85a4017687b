package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/input"
	"abtest/models"
	"abtest/tasks"
)

func (e *Experiment) protected() []tasks.Task {
	return slices.DeleteFunc(slices.Clone(e.Tasks), func(task tasks.Task) bool { return !task.Protect || e.library != nil })
}

// fingerprints identifies tasks together with their checks.
func (e *Experiment) fingerprints(suite []tasks.Task) (list []string) {
	for _, item := range runner.KeyTasks(suite, e.grader) {
		list = append(list, item.Key+item.Grader)
	}
	return list
}

// guardCases returns what an edit must not break: the protected tasks, whatever their tags, and the skill's cases.
// All run on the experiment's own models, whose keys are at hand. A note names each case that those cannot take, or that cannot be read.
func (e *Experiment) guardCases(after arms.Version) (runs stage.Cases, notes []string, err error) {
	var cases []stage.Case
	for _, task := range e.protected() {
		c := stage.ProtectedCase(task)
		c.Accepted = e.edit.Before
		cases = append(cases, c)
	}
	for _, landed := range e.options.Cases {
		// The task file's version of a protected task replaces the one that was landed.
		replaced := slices.ContainsFunc(cases, func(c stage.Case) bool { return c.Name == landed.Name })
		moved := landed.Problem == nil && landed.Accepted.TextKey() == e.edit.Before.TextKey()
		if landed.Skill.Main != "" && landed.Skill.Key() != e.edit.Skill.Key() && !moved || replaced {
			continue
		}
		unfit := landed.Problem
		if unfit == nil {
			_, _, unfit = e.Models.Bind(landed.Tasks, e.edit.Skill, landed.Accepted, after)
		}
		if unfit != nil {
			notes = append(notes, fmt.Sprintf("This run cannot check %s, which is left to `abtest regress`: %s", landed.Name, input.OneLine(unfit.Error())))
			continue
		}
		cases = append(cases, landed)
	}
	for i := range cases {
		cases[i].Skill, cases[i].Present, cases[i].Models = e.edit.Skill, after, e.Models
	}
	runs, err = stage.PrepareCases(cases, e.Project.Root)
	return runs, notes, err
}

// guardAgain puts an edit whose confirmation is final to the tasks that have been protected since. The rest of its result stays.
func (r *run) guardAgain(ctx context.Context) error {
	c := r.record.Conclusion
	r.edit, r.tested, r.attempt = r.record.Edit, c.Tested, r.record.Attempts[len(r.record.Attempts)-1]
	r.ready = sync.OnceValue(r.checkRunnable)
	blocked, err := stages{r, ctx}.Guard()
	if errors.Is(err, models.ErrBudget) {
		return fmt.Errorf("the budget ran out before the newly protected tasks were checked; raise --trials or --usd: %w", err)
	} else if err != nil {
		return err
	}
	res := c.Result
	res.Stages, res.Cases = slices.DeleteFunc(res.Stages, func(s result.StageSummary) bool { return s.Stage == gate.Regress }), nil
	c.Attach(r.guard.Describe(res, r.journal.Outcome), r.journal.Outcome)
	c.Protected, c.Settings, c.Rules, res.Spent = r.protected(), r.settings(gateRules), gateRules, r.record.Spent(r.journal)
	res.Search, res.Refinement = nil, nil
	if blocked {
		res.Verdict, res.Reason = gate.Mixed, res.Breaks(r.guard.Named(gate.Blocked))
	}
	return r.recordVerdict(res)
}

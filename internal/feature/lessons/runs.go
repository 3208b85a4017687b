package lessons

import (
	"cmp"
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
)

// CheckTestable refuses, before anything is spent, a lesson that experiments are not for.
func (b Book) CheckTestable(l *Lesson) error {
	if l.Kind != Wording {
		return fmt.Errorf("lesson %s is a %s, and only wording goes on to experiments; if other words alone can mend it, use `%s`",
			l.ID, l.Kind, b.command("rejudge", l.ID, "--kind", string(Wording)))
	}
	return nil
}

// CheckRun refuses a candidate whose verdict could not go to the lesson that it names.
func (b Book) CheckRun(c *config.Config) error {
	if c.Lesson == "" {
		return nil
	}
	l, err := b.Find(c.Lesson)
	if err == nil {
		err = cmp.Or(b.CheckTestable(l), b.checkSkill(l, c.Arms.Skill.Path()))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}

// checkSkill lets another path pass if the lesson's own is gone, as it is when a skill has moved.
func (b Book) checkSkill(l *Lesson, path string) error {
	tested, err := arms.Locate(b.Project.Root, path)
	if err == nil && b.exists(l.Skill) && tested.Key() != l.Skill {
		return fmt.Errorf("lesson %s is about %s, not %s; correct `skill` or `lesson`", l.ID, l.Skill, tested.Key())
	}
	return err
}

// Attach records a run's verdict with its lesson, unless it is there already.
// A run changes the decision if it stops an edit that would have landed, or lets one land that had been stopped.
func (b Book) Attach(prefix string, res *result.Result) (ActionResult, error) {
	return b.take(prefix, res.Experiment, func(l *Lesson) (*ledger.Step, error) {
		step := &ledger.Step{Action: ledger.Ran, Finding: string(res.Verdict), Grounds: res.LedgerReason(), USD: res.Spent.USD}
		if res.Refinement != nil {
			step.USD -= l.costs[res.Refinement.Of]
		}
		if run := l.lastRun(res.Experiment); run != nil && run.Step.Finding == step.Finding && run.Step.USD == step.USD && l.Experiment != "" {
			return nil, nil
		}
		step.Changed = l.IsOpen() && res.Verdict.Promotes() != (l.Verdict == "" || l.Verdict.Promotes())
		return step, nil
	})
}

func (l *Lesson) lastRun(experiment string) *ledger.Event {
	return l.Latest(func(e *ledger.Event) bool { return e.Step.Action == ledger.Ran && e.Experiment == experiment })
}

// Follow returns the steps that a landing or a revert means for the lessons that its experiment tested.
func Follow(log ledger.Log, change ledger.Event) (steps []ledger.Event) {
	for _, l := range Replay(log) {
		run := l.lastRun(change.Experiment)
		switch {
		case run == nil:
		case change.Type == ledger.Landing:
			steps = append(steps, l.event(&ledger.Step{Action: ledger.Applied, Finding: run.Step.Finding, Changed: l.Status != Confirmed}, change.Experiment))
		default:
			steps = append(steps, l.event(&ledger.Step{Action: ledger.Reverted, Changed: true}, change.Experiment))
		}
	}
	return steps
}

// Veto returns the lesson under which a person turned an experiment's edit down, with how they did, or nil.
// A rejection holds for the edit, whichever experiment confirms it. A discard holds unless another lesson still wants the experiment.
func Veto(log ledger.Log, experiment string) (vetoed *Lesson, how string) {
	same, wanted := log.OnSameEdit(experiment), false
	for _, l := range Replay(log) {
		switch {
		case l.rejected[experiment] || slices.ContainsFunc(same, func(e *ledger.Event) bool { return l.rejected[e.Experiment] }):
			return l, "rejected under"
		case l.lastRun(experiment) == nil:
		case l.Exit == Discard:
			vetoed = l
		default:
			wanted = true
		}
	}
	if wanted {
		return nil, ""
	}
	return vetoed, "discarded with"
}

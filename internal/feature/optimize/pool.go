package optimize

import (
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/feature/optimize/search"
	"abtest/internal/feature/optimize/shape"
)

// mostTexts bounds the versions that are kept worked out. Nearly every pair of a pool has two new ones.
const mostTexts = 2000

// startDecider sets up the search that the plan names.
func (l *loop) startDecider(config search.Config) {
	if !l.SearchLog.Plan.Pool {
		l.decider = search.New(config)
		return
	}
	places, cell, sample := map[string]int{}, l.cells("pairs"), config.Sample
	for place, task := range l.dev {
		places[task.ID] = place
	}
	config.Tasks = len(l.dev)
	config.Fits = func(set search.Set) bool {
		return shape.Tokens(l.textOf(set).Version) <= max(l.rules.Budget(), l.TokensBefore)
	}
	config.Sample = func(name string, contrasts []search.Contrast) ([]gate.Pair, error) {
		if len(l.texts) > mostTexts {
			clear(l.texts)
		}
		pairs, err := sample(name, contrasts)
		for i := range pairs {
			pairs[i].Task = places[cell(contrasts[i].Cell).Task.ID]
		}
		return pairs, err
	}
	l.pool = search.NewPool(config)
	l.decider = l.pool.Search
}

// parent returns the text that a step edits. An epoch's update is about the incumbent.
func (l *loop) parent(stepResult result.StepResult) search.Set {
	if l.pool == nil || stepResult.Update {
		return l.decider.Kept()
	}
	return l.pool.Parent()
}

func (l *loop) tryInPool(stepResult *result.StepResult, numbers []int) error {
	step, err := l.pool.Try(l.parent(*stepResult), numbers...)
	if err != nil {
		return err
	}
	l.record(stepResult, step)
	l.restate()
	return nil
}

func (l *loop) finishPool() error {
	if l.pool == nil {
		return nil
	}
	l.announce("measuring the edits that are in doubt")
	err := l.pool.Finish()
	l.restate()
	return err
}

// restate brings every edit's status up to date, since new pairs can bring one back or put one out.
func (l *loop) restate() {
	for _, fate := range l.pool.Fates() {
		if edit := &l.Edits[fate.Edit]; fate.Pairs > 0 {
			edit.Status, edit.Grounds = result.Rejected, "it changed the score by "+measured(fate.Estimate, fate.Pairs)
			if fate.Kept {
				edit.Status = result.Kept
			}
		}
	}
}

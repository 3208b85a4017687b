package harness

import (
	"cmp"

	"abtest/harness/gate"
	"abtest/harness/result"
)

const (
	// projectionLimit is the most pairs that it is worth suggesting.
	projectionLimit = 20_000
	// For a run that has no pairs to go by: what a gain of 20 points takes with held-out tasks, and a fixed check without.
	typicalPairs, typicalSmallPairs = 180, 30
)

// shortfall projects what would settle the experiment if its pairs went on as they have.
func (r *run) shortfall() *result.Shortfall {
	if s := r.last(); s != nil && (s.Gate.Verdict() != s.Gate.Verdict().Reported() || s.Gate.Reason() == gate.OthersUnsettled && !r.outOfBudget) {
		return &result.Shortfall{}
	}
	if !r.outOfBudget {
		have := len(r.split.rotation.Draw(r.suite, r.Draw))
		if r.confirm != nil {
			have = len(r.confirm.Gate.Tasks)
		}
		// Half of new tasks are held out. Twice as many narrow the general interval by about a third.
		return &result.Shortfall{Tasks: 2 * max(gate.GeneralTasks-have, have)}
	}
	pairs := typicalSmallPairs
	if r.split.heldOut() {
		pairs = typicalPairs
	}
	switch s := r.last(); {
	case r.purpose == forNoise:
		pairs = r.measure.Gate.FixedPairs
	case r.guard != nil:
		pairs = gate.MostCasePairs / 2 * len(r.guard.Named(gate.Inconclusive))
	// The few pairs of an unfinished first look are no guide.
	case s != nil && s.Looked():
		var settles bool
		if pairs, settles = r.protocol(r.split, r.dev).PairsLeft(s.Gate, cmp.Or(r.rank, r.history(r.log).NextAttempt()), r.Draw, projectionLimit); !settles {
			return &result.Shortfall{Tasks: max(len(r.items), gate.GeneralTasks)}
		}
	}
	trials := 2 * pairs
	if r.library != nil && r.purpose != forNoise {
		trials += pairs
	} else if r.last() == nil {
		trials += gate.BaselineCells
	}
	if r.selection != nil {
		trials += r.selection.TrialsLeft()
	}
	trials = result.RoundUp(trials)
	return &result.Shortfall{Trials: trials, USD: float64(trials) * r.costPerTrial(r.record.TrialsSpent(r.journal))}
}

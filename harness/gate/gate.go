package gate

import (
	"slices"

	"abtest/stats"
)

// A Gate takes one stage's pairs, in schedule order, until it has a verdict.
type Gate struct {
	Design
	counted []Pair
	target  checkSet
	// compares means that the suite has a compared check.
	compares bool
	// all holds the pairs as the stage scores them: on the target, if it has one.
	all Tally
	// families[f] holds family f's pairs, and leaveOneOut[f] all the others.
	families, leaveOneOut []Tally
	prompts               promptMeans
	// search is nil in a stage that neither looks for a target nor guards beside one.
	search   *search
	nextLook int
	// differing counts the pairs that are not known to tie.
	differing    int
	beforeFailed bool
	verdict      Verdict
	reason       Reason
}

// New returns a gate that has seen no pair.
func New(design Design) *Gate {
	g := &Gate{
		Design: design, target: newCheckSet(design.Suite, design.Target), all: design.newTally(),
		prompts: make(promptMeans, len(design.Suite)), nextLook: design.NextLook(0),
		compares: slices.ContainsFunc(design.Suite, func(t Task) bool { return t.compares(nil) }),
	}
	if families := slices.Max(design.FamilyOf) + 1; design.Stage == Confirm && design.Families > 1 && families > 1 {
		for range families {
			g.families, g.leaveOneOut = append(g.families, Tally{}), append(g.leaveOneOut, design.newTally())
		}
	}
	if design.searches() || design.Beside != nil {
		g.search = newSearch(design)
	}
	return g
}

// Add takes the next pair. It returns Undecided unless a look is due and ends the stage.
func (g *Gate) Add(p Pair) Verdict {
	if g.compares {
		p = g.Suite[p.Task].withStake(p, nil, nil)
	}
	g.counted = append(g.counted, p)
	if g.search != nil {
		g.search.add(p)
	}
	p = g.target.alone(g.Suite, p)
	g.all.Add(p)
	g.prompts.add(p)
	low, high := p.bounds()
	g.differing += stats.Indicator(low != 0 || high != 0)
	for family := range g.families {
		if family == g.FamilyOf[p.Model] {
			g.families[family].Add(p)
		} else {
			g.leaveOneOut[family].Add(p)
		}
	}
	g.beforeFailed = g.beforeFailed || p.Before != 1 || p.BeforeInDoubt || p.compared
	if g.Pairs() < g.nextLook {
		return Undecided
	}
	g.nextLook = g.NextLook(g.Pairs())
	return g.End(g.rule().Look(g))
}

// End sets the stage's verdict, and returns it. A runner needs it only for what no pair shows, such as a script that crashes.
func (g *Gate) End(verdict Verdict, reason Reason) Verdict {
	g.verdict, g.reason = verdict, reason
	return verdict
}

// OutOfBudget ends a stage that can have no more pairs.
func (g *Gate) OutOfBudget() Verdict {
	switch {
	case g.Stage == Regress:
		return g.End(Unsettled, Budget)
	case g.Stage != AA && g.Goal == Improved && !g.search.isOpen() && g.Beside == nil && g.EvidenceOfSmallEffect() >= StandardThreshold:
		return g.End(NoGain, SmallEffect)
	}
	return g.End(Inconclusive, Budget)
}

// Verdict returns how the stage ended, or Undecided.
func (g *Gate) Verdict() Verdict { return g.verdict }

// Reason returns why the stage ended.
func (g *Gate) Reason() Reason { return g.reason }

// Pairs returns how many pairs the gate has taken.
func (g *Gate) Pairs() int { return len(g.counted) }

// Scored returns the pairs as the stage scores them: on its target, if it has one.
func (g *Gate) Scored() []Pair {
	if g.Target == nil {
		return g.counted
	}
	scored := make([]Pair, len(g.counted))
	for i, p := range g.counted {
		scored[i] = g.target.alone(g.Suite, p)
	}
	return scored
}

// Counted returns the pairs that the gate has taken, as they were given.
func (g *Gate) Counted() []Pair { return g.counted }

// GainForm returns the form of the evidence of gain. A measure of few cells takes whichever gives more.
func (g *Gate) GainForm() Form {
	if g.Stage == Measure && g.all.apart != nil && g.all.apart.low.Above(g.null()) > g.all.Above(g.null()) {
		return Apart
	}
	return g.Form
}

// EvidenceOfGain returns the evidence that the edit meets its goal.
func (g *Gate) EvidenceOfGain() float64 { return g.all.in(g.GainForm()).low.Above(g.null()) }

// EvidenceOfHarm returns the evidence that the edit lowers the score.
func (g *Gate) EvidenceOfHarm() float64 { return g.all.Below(g.Lead) }

// EvidenceOfSmallEffect returns the evidence that any gain is under MinEffect.
func (g *Gate) EvidenceOfSmallEffect() float64 { return g.all.Below(g.MinEffect) }

// IntervalThreshold returns the bar of the stage's exact intervals. They are never narrower than 95%.
// Harm and smallness are judged at that level in every attempt, and an interval must not say less than its verdict.
func (g *Gate) IntervalThreshold() float64 {
	if g.verdict == Worse || g.reason == SmallEffect {
		return StandardThreshold
	}
	return max(g.Threshold, StandardThreshold)
}

// Effect returns the effect on the stage's tasks or target, with the interval that decided, or nil if no pair has both scores.
func (g *Gate) Effect() *Effect {
	switch {
	case g.reason == UnderFloor:
		return g.all.roughEffect()
	case g.reason == Harm || g.reason == SmallEffect || g.Pairs()%g.Round() != 0:
		return g.all.Effect(g.IntervalThreshold())
	}
	return g.all.effect(g.GainForm(), g.IntervalThreshold())
}

// GeneralInterval returns the interval for tasks like those that have a pair, if there are enough and they differ.
func (g *Gate) GeneralInterval() (stats.Interval, bool) {
	lows, highs := g.prompts.values()
	if len(lows) < GeneralTasks {
		return stats.Interval{}, false
	}
	// The factor of five pays for stopping when the evidence looks best.
	tail := 1 / (5 * g.IntervalThreshold())
	low, hasLow := stats.TInterval(lows, tail)
	high, hasHigh := stats.TInterval(highs, tail)
	if !hasHigh {
		high.Hi = highs[0]
	}
	return stats.Interval{Lo: low.Lo, Hi: high.Hi}, hasLow
}

// Scope returns the widest claim that the pairs support.
func (g *Gate) Scope() Scope {
	if !g.HeldOut {
		return SeenTasks
	}
	lows, _ := g.prompts.values()
	if g.Goal != Improved || len(lows) < GeneralTasks {
		return TheseTasks
	}
	if interval, ok := g.GeneralInterval(); ok && interval.Lo > 0 || !ok && lows[0] > 0 {
		return General
	}
	return TheseTasks
}

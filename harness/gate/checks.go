package gate

import (
	"cmp"
	"math"
	"slices"

	"abtest/stats"
)

// Passes counts the passes under each arm, in so many pairs that have both scores.
type Passes struct{ Before, After, Pairs int }

// Net returns the passes under after, less those under before.
func (p Passes) Net() int { return p.After - p.Before }

func (p *Passes) add(before, after bool) {
	p.Before, p.After, p.Pairs = p.Before+stats.Indicator(before), p.After+stats.Indicator(after), p.Pairs+1
}

// A CheckCount is one check's passes.
type CheckCount struct {
	CheckID
	Passes
}

// checkCounts holds the passes of a stage's checks, in the order of its tasks.
type checkCounts struct {
	suite  []Task
	checks []CheckCount
	// first is where each task's checks start.
	first []int
	// excessDoubt counts each task's errors and scores in doubt under after, less those under before.
	excessDoubt []int
}

func newCheckCounts(d Design) checkCounts {
	c := checkCounts{suite: d.Suite, first: make([]int, len(d.Suite)), excessDoubt: make([]int, len(d.Suite))}
	for _, task := range d.Tasks {
		c.first[task] = len(c.checks)
		for check := range d.Suite[task].Checks {
			c.checks = append(c.checks, CheckCount{CheckID: CheckID{task, check}})
		}
	}
	return c
}

func (c *checkCounts) add(p Pair) {
	sure := p.withoutDoubt()
	c.excessDoubt[p.Task] += stats.Indicator(math.IsNaN(sure.After)) - stats.Indicator(math.IsNaN(sure.Before))
	if !p.Complete() {
		return
	}
	for check := range c.suite[p.Task].Checks {
		c.checks[c.first[p.Task]+check].add(isSet(p.BeforeChecks, check), isSet(p.AfterChecks, check))
	}
}

// Checks returns the passes of each check that has a complete pair, highest net first.
func (g *Gate) Checks() []CheckCount {
	counts := newCheckCounts(g.Design)
	for _, p := range g.counted {
		counts.add(p)
	}
	checks := slices.DeleteFunc(counts.checks, func(c CheckCount) bool { return c.Pairs == 0 })
	slices.SortStableFunc(checks, func(a, b CheckCount) int { return cmp.Compare(b.Net(), a.Net()) })
	return checks
}

// TargetPasses counts the answers that passed all of the stage's target.
func (g *Gate) TargetPasses() (passes Passes) {
	for _, p := range g.counted {
		if p = g.target.alone(g.Suite, p); p.Complete() {
			passes.add(p.Before == 1, p.After == 1)
		}
	}
	return passes
}

// Findings are what the search for a target, or the guard beside a named one, saw at its last look.
type Findings struct {
	// Mended has the highest net first. That is the target of a search that ended in FoundTarget, and the rest also
	// moved, unconfirmed. In the guard it holds the named checks of the tasks that it ran.
	Mended []CheckCount
	// Broken and Suspect are the checks that fell clearly, and those that may have. No check is in both.
	Broken, Suspect []CheckCount
	// Others is the effect, with its rough interval, on the OtherChecks that are not in Mended. It is nil if there is none.
	Others      *Effect
	OtherChecks int
	// Worst is the one of those that fell most, or nil if none fell.
	Worst *CheckCount
}

// Findings returns nil for a stage that neither searches nor guards beside a named target.
func (g *Gate) Findings() *Findings {
	s := g.search
	if s == nil {
		return nil
	}
	f := &Findings{Mended: s.mended, Broken: s.broken, Suspect: s.suspect}
	for _, c := range s.checks {
		if c.Pairs == 0 || s.granted.has(c.CheckID) {
			continue
		}
		f.OtherChecks++
		if c.Net() < 0 && (f.Worst == nil || c.Net() < f.Worst.Net()) {
			f.Worst = &c
		}
	}
	if f.OtherChecks > 0 {
		f.Others = s.others.roughEffect()
	}
	return f
}

package gate

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// A mended check has a net of at least fewestMended, and a broken one of at most -fewestBroken.
	fewestMended, fewestBroken = 3, 8
	// broadShare is a gain so broad that it is cheap to confirm as Improved.
	broadShare = 0.3
	// The others seem to gain above seemingGain, and clearly do if they are two standard errors above clearGain.
	seemingGain, clearGain = 0.05, 0.025
	// fewestSearchPairs is the least that the other checks are watched for.
	fewestSearchPairs = 12
	// From patientPairs on each task, hope alone keeps no search open, and the mean needs no margin. At lastPairs the search ends.
	patientPairs, lastPairs = 8, 16
	// wholeMarginTasks is the most tasks at which the margin is a whole standard error.
	wholeMarginTasks = 4
	// othersSlack is the loss beside a named target that a suite with held-out tasks lets pass.
	othersSlack = 0.025
)

// A search follows each check of a measure, to find a target or to guard beside a named one. It chooses, and proves nothing.
type search struct {
	checkCounts
	// granted holds the mended or named checks. others holds the first othersTaken pairs with them passed in both arms.
	granted     checkSet
	others      Tally
	othersTaken int
	open        bool
	survey
}

// A survey sorts the checks at the end of a round.
type survey struct {
	// n is the number of pairs that each task has.
	n                       int
	mended, broken, suspect []CheckCount
	doubtful                []int
	// The shares are what those checks add to the stage's mean.
	mendedShare, hopefulShare float64
}

func newSearch(d Design) *search {
	return &search{checkCounts: newCheckCounts(d), granted: newCheckSet(d.Suite, d.Beside)}
}

func (s *search) isOpen() bool { return s != nil && s.open }

func (s *search) update(g *Gate) {
	if g.Pairs()%g.Round() == 0 {
		s.sortChecks(g)
	}
	if g.Beside == nil {
		var ids []CheckID
		for _, c := range s.mended {
			ids = append(ids, c.CheckID)
		}
		if mended := newCheckSet(g.Suite, ids); !maps.EqualFunc(mended, s.granted, slices.Equal) {
			s.granted, s.others, s.othersTaken = mended, Tally{}, 0
		}
	}
	for _, p := range g.counted[s.othersTaken:] {
		s.others.Add(s.granted.granted(g.Suite, p))
	}
	s.othersTaken = g.Pairs()
}

func (s *search) sortChecks(g *Gate) {
	n := g.Pairs() / len(g.Tasks)
	s.survey = survey{n: n}
	part := func(c CheckCount) float64 { return g.Suite[c.Task].part(c.Check) }
	share := func(c CheckCount) float64 { return float64(c.Net()) * part(c) / float64(g.Pairs()) }
	for _, c := range s.checks {
		net := c.Net()
		hopeful := 3*net >= n
		if hopeful {
			s.hopefulShare += share(c)
		}
		switch {
		case g.Beside == nil && hopeful && net >= fewestMended, g.Beside != nil && s.granted.has(c.CheckID):
			s.mended, s.mendedShare = append(s.mended, c), s.mendedShare+share(c)
		case 2*net <= -n && net <= -fewestBroken:
			s.broken = append(s.broken, c)
		case 4*net <= -n && g.Small:
			s.suspect = append(s.suspect, c)
		}
	}
	slices.SortStableFunc(s.mended, func(a, b CheckCount) int {
		return cmp.Or(cmp.Compare(b.Net(), a.Net()), cmp.Compare(part(b), part(a)))
	})
	for _, task := range g.Tasks {
		if g.Small && 2*s.excessDoubt[task] >= n {
			s.doubtful = append(s.doubtful, task)
		}
	}
}

// harm returns why the other checks rule the edit out, if they do.
func (s *search) harm(g *Gate) Reason {
	switch {
	case len(s.broken) > 0:
		return CheckBroken
	case g.Pairs() >= fewestPairs && s.others.Below(0) >= StandardThreshold:
		return OthersHarmed
	}
	return ""
}

// othersHeld reports whether the other checks have been watched for long enough, and take back too little of the gain to matter.
func (s *search) othersHeld(g *Gate) bool {
	if g.Pairs() < fewestSearchPairs || len(s.suspect)+len(s.doubtful) > 0 {
		return false
	}
	margin := 0.0
	if s.n < patientPairs {
		margin = s.others.observed.standardError()
	}
	if !g.Small {
		return s.others.observed.mean()-margin > -othersSlack
	}
	// One check's share falls faster than the noise does as tasks are added, so a whole margin would hold most fixes up until patientPairs.
	if len(g.Tasks) > wholeMarginTasks {
		margin /= 2
	}
	elsewhere := g.gainElsewhere / float64(len(g.Tasks))
	return g.all.observed.mean()+elsewhere-margin > (s.mendedShare+elsewhere)/2+roundingError
}

// othersGain reports whether the checks beside the mended ones seem to gain too, and whether that is clear.
// The mended ones are then only the luckiest of many, and too weak a target to confirm.
func (s *search) othersGain() (seem, clearly bool) {
	others := s.others.observed
	if len(s.mended) == 0 || others.n < fewestPairs {
		return false, false
	}
	// A single lucky pair lifts the mean by just one standard error.
	mean, noise := others.mean()-roundingError, others.standardError()
	return mean > max(seemingGain, noise), mean-2*noise > clearGain
}

// look ends the stage, or leaves the search open or over for this look.
func (s *search) look(g *Gate) (Verdict, Reason) {
	s.update(g)
	s.open = false
	if len(s.mended) > 0 {
		if reason := s.harm(g); reason != "" {
			return Mixed, reason
		}
	}
	switch seem, clearly := s.othersGain(); {
	case s.hopefulShare >= broadShare-roundingError, clearly:
	case seem:
		s.open = s.n < patientPairs
	case len(s.mended) == 0:
		s.open = s.hopefulShare > 0 && s.n < patientPairs
	case s.othersHeld(g):
		return Promising, FoundTarget
	case s.n >= lastPairs && len(s.doubtful) > 0:
		return Obscured, Doubt
	case s.n >= lastPairs:
		return Inconclusive, OthersUnsettled
	default:
		s.open = true
	}
	return Undecided, ""
}

// besideRule guards the checks beside a named target.
type besideRule struct{}

func (besideRule) Look(g *Gate) (Verdict, Reason) {
	s := g.search
	s.update(g)
	switch reason := s.harm(g); {
	case reason != "":
		return Mixed, reason
	case s.othersHeld(g):
		return Promising, OthersHeld
	case s.n >= lastPairs && len(s.doubtful) > 0:
		return Obscured, Doubt
	case s.n >= lastPairs:
		return Promising, OthersUnsettled
	}
	return Undecided, ""
}

package gate

import "abtest/stats"

// Certain returns how many pairs, from its start, the stage will take whatever they show:
// those up to the first look that could end it. No costly trial may start beyond them.
func (g *Gate) Certain() int {
	look := g.nextLook
	for !g.mayEndAt(look) {
		look = g.NextLook(look)
	}
	return look
}

// Reach returns how many pairs, from the stage's start, may be started if trials are cheap:
// a tenth more than are certain, or as many as the stage is all but sure to take.
func (g *Gate) Reach() int {
	certain := g.Certain()
	return min(max(certain+certain/10, g.likely()), g.MostPairs())
}

// mostLikely is the most pairs that likely looks ahead, which is enough to keep every connection busy.
const mostLikely = 1024

// likely returns how many pairs a stage of mostly ties will take if they go on differing twice as often as they have,
// even if every difference is whole and goes the same way, or none comes. It is 0 where anything but the stage's mean may end it.
func (g *Gate) likely() (pairs int) {
	byMeanAlone := g.Stage == Measure && !g.Searched && g.Beside == nil || g.Stage == Confirm && g.beforeFailed && !g.NeedGeneral
	if !byMeanAlone || g.search != nil && g.search.hopefulShare > 0 || g.Pairs() < fewestPairs || g.Pairs() > 10*mostLikely {
		return 0
	}
	// One imagined difference keeps a run of ties from passing for certainty.
	rate := float64(2*g.differing+1) / float64(g.Pairs()+1)
	up, down, level, added, moved := g.all.clone(), g.all.clone(), g.all.clone(), 0, 0
	for look := g.nextLook; look <= g.Pairs()+mostLikely; look = g.NextLook(look + added/4) {
		for ; g.Pairs()+added < look; added++ {
			swing := 0.0
			if float64(moved) < rate*float64(added+1) {
				swing, moved = 1, moved+1
			}
			// Ties lie where they least hold up a verdict: midway for the apart form, and at 1 for the rough interval.
			up.Add(Pair{Before: (1 - swing) / 2, After: (1 + swing) / 2})
			down.Add(Pair{Before: 1, After: 1 - swing})
			level.Add(Pair{Before: 1, After: 1})
		}
		if g.couldEndOn(&up) || g.couldEndOn(&down) || g.couldEndOn(&level) {
			break
		}
		pairs = g.NextLook(look)
	}
	return pairs
}

// couldEndOn reports whether any of the stage's tests of its mean would be met by the tally.
func (g *Gate) couldEndOn(t *Tally) bool {
	gains := t.Above(g.null()) >= g.Threshold || t.apart != nil && t.apart.low.Above(g.null()) >= g.Threshold
	return gains || t.Below(g.MinEffect) >= StandardThreshold || !g.KeepGoing && t.roughlyUnder(g.Floor(), fewestPairs)
}

func (g *Gate) mayEndAt(look int) bool {
	switch {
	case g.Stage == AA:
		return look >= g.FixedPairs
	case g.Stage == Regress:
		return look >= fewestCasePairs
	case look >= fewestPairs || g.saturatedBy(look):
		return true
	case g.Beside != nil:
		return false
	}
	reaches := func(values *stats.Differences, wins int) bool {
		best := values.Clone()
		best.AddMany(1, wins)
		return best.Above(g.null()) >= g.Threshold
	}
	left := look - g.Pairs()
	return g.Form == Paired && reaches(&g.all.low, left) || g.all.apart != nil && reaches(&g.all.apart.low, 2*left)
}

// PairsToSettle returns how many pairs the stage would take if the given ones, which are of its tasks, kept repeating.
// Over the limit, it returns 0 and Undecided.
func PairsToSettle(design Design, pattern []Pair, limit int) (int, Verdict) {
	g := New(design).repeat(pattern, limit)
	if g.verdict == Undecided {
		return 0, Undecided
	}
	return g.Pairs(), g.verdict
}

func (g *Gate) repeat(pattern []Pair, limit int) *Gate {
	for i := 0; i < limit && len(pattern) > 0 && g.verdict == Undecided; i++ {
		g.Add(pattern[i%len(pattern)])
	}
	return g
}

// PairsLeft projects the further pairs that would settle an experiment whose last stage is g, if its pairs went on as they have.
// From measure it adds the given attempt's confirmation, on at most draw held-out tasks. No stage may go over the limit.
func (p Protocol) PairsLeft(g *Gate, attempt, draw, limit int) (pairs int, settles bool) {
	end := New(g.Design).repeat(g.counted, limit)
	if end.verdict == Undecided {
		return 0, false
	}
	pairs = max(end.Pairs(), g.Pairs()) - g.Pairs()
	if end.verdict != Promising {
		return max(pairs, g.nextLook-g.Pairs()), true
	}
	claim := p.Claim(end)
	if claim.HeldOut {
		claim.Tasks = claim.Tasks[:min(draw, len(claim.Tasks))]
	}
	// The dev tasks stand in for those that confirm, so their pairs come already scored on the target.
	confirm, target := New(p.Confirm(Attempt{attempt, claim})), newCheckSet(p.Suite, claim.Target)
	confirm.target = nil
	var pattern []Pair
	for _, pair := range g.counted {
		if claim.Target == nil || target[pair.Task] != nil {
			pattern = append(pattern, target.alone(p.Suite, pair))
		}
	}
	if pattern == nil {
		// The guard beside a target has not seen it. The least that it can take is a flawless run.
		for model := range p.FamilyOf {
			pattern = append(pattern, Pair{Model: model, After: 1})
		}
	}
	if confirm.repeat(pattern, limit).verdict == Undecided {
		return 0, false
	}
	return pairs + confirm.Pairs(), true
}

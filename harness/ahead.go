package harness

import (
	"math"

	"abtest/harness/gate"
)

const (
	// spareRounds times the concurrency is the most trials that start beyond the deciding one.
	spareRounds = 8
	// mostPairsAhead keeps 64 connections busy behind a slow call.
	mostPairsAhead = 256
	// A small suite's first look would leave many connections idle. Measure fills up to so many, for a twentieth of the budget at most.
	mostOpeningTrials, budgetPerOpeningTrial = 64, 20
)

// ahead returns more trials that may start before the next look: all up to the horizon, the first look that could end
// the stage whatever the unfinished trials score, and some beyond it that the stage will probably need.
func (s *pairStage) ahead(score func(trial) float64, concurrency, most int) []trial {
	connections := MaxConcurrency
	for _, subject := range s.subjects {
		connections = min(connections, subject.Concurrency(concurrency))
	}
	done := len(s.pairs)
	outlook, horizon, end := s.gate.Outlook(), done, s.pairsWithin(0, min(s.opening, connections), math.MaxInt)
	for mayEnd := false; !mayEnd; mayEnd = outlook.MayEnd() || horizon > done+2*mostPairsAhead {
		end = max(end, s.worthStarting(outlook, horizon))
		for _, c := range s.schedule(horizon, s.design.NextLook(horizon)) {
			outlook.Add(s.pair(c, score))
			horizon++
		}
	}
	last := s.pairsWithin(horizon, spareRounds*connections, min(end, s.design.MostPairs()))
	first := max(s.offered, s.design.NextLook(done))
	s.offered = s.pairsWithin(first, most, last)
	return trialsOf(s.schedule(first, s.offered))
}

// pairsWithin returns the position, up to end, that so many trials reach from another.
func (s *pairStage) pairsWithin(from, trials, end int) int {
	for ; from < end; from++ {
		if trials -= len(s.schedule(from, from+1)[0].trials); trials < 0 {
			break
		}
	}
	return from
}

// worthStarting returns how many of the stage's pairs are worth starting once a look has seen so many, and not ended it.
func (s *pairStage) worthStarting(outlook *gate.Outlook, pairs int) int {
	look := s.design.NextLook(pairs)
	if s.design.Stage == gate.Measure {
		return pairs + outlook.PairsLikelyLeft(look-pairs+mostPairsAhead)
	}
	// A share of what is done keeps the waste in proportion, however early the stage ends.
	return look + pairs/3
}

// unused returns the trials past the stage's end that any run of it could have started. Knowing less never makes a run
// go further, so they depend on neither concurrency nor timing, and confirm can be left the same budget every time.
func (s *pairStage) unused() []trial {
	return trialsOf(s.schedule(len(s.pairs), max(len(s.pairs), s.reach, s.pairsWithin(0, s.opening, math.MaxInt))))
}

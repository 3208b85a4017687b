package harness

import "abtest/harness/gate"

const (
	// spareRounds times the concurrency is the most trials that start beyond the deciding one.
	spareRounds = 8
	// mostPairsAhead keeps 64 connections busy behind a slow call.
	mostPairsAhead = 256
)

// ahead returns more trials that may start before the next look: all up to the horizon, the first look that could end
// the stage whatever the unfinished trials score, and some beyond it that the stage will probably need.
func (s *pairStage) ahead(score func(trial) float64, concurrency int) []trial {
	done := len(s.pairs)
	outlook, horizon, end := s.gate.Outlook(), done, 0
	for mayEnd := false; !mayEnd; mayEnd = outlook.MayEnd() || horizon > done+2*mostPairsAhead {
		end = max(end, s.worthStarting(outlook, horizon))
		for _, c := range s.schedule(horizon, s.design.NextLook(horizon)) {
			outlook.Add(s.pair(c, score))
			horizon++
		}
	}
	spare := spareRounds * MaxConcurrency
	for _, subject := range s.subjects {
		spare = min(spare, spareRounds*subject.Concurrency(concurrency))
	}
	last := horizon
	for ; last < min(end, s.design.MostPairs()); last++ {
		if spare -= len(s.schedule(last, last+1)[0].trials); spare < 0 {
			break
		}
	}
	first := max(s.offered, s.design.NextLook(done))
	s.offered = max(first, last)
	return trialsOf(s.schedule(first, s.offered))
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
	return trialsOf(s.schedule(len(s.pairs), max(len(s.pairs), s.reach)))
}

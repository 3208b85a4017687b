package gate

import (
	"math"

	"abtest/stats"
)

// A Form is a way of feeding pairs to the evidence.
type Form string

const (
	// Paired feeds it each pair's difference. It is the zero value.
	Paired Form = ""
	// Apart feeds it each score on its own, which is valid only at the end of whole rounds.
	Apart Form = "apart"
)

// A Tally holds pairs so that errors, and scores in doubt, count against whatever is claimed of them. The zero value is empty.
type Tally struct {
	extremes
	// apart is nil unless that form may be asked for.
	apart *extremes
	// observed holds the differences of the complete pairs, in doubt or not, and worst the values of low.
	observed, worst moments
	before          moments
	// secure holds the part of before that no comparison could take, and room is the largest 1 - secure.
	secure moments
	room   float64
}

// extremes fill each missing score in the way that is worst and best for the edit.
type extremes struct{ low, high stats.Differences }

func (e extremes) clone() extremes { return extremes{e.low.Clone(), e.high.Clone()} }

type moments struct {
	sum, squares float64
	n            int
}

func (m *moments) add(x float64) {
	if !math.IsNaN(x) {
		m.sum += x
		m.squares += x * x
		m.n++
	}
}

func (m moments) mean() float64 { return m.sum / float64(m.n) }

// spread returns the sum of the squared deviations.
func (m moments) spread() float64 { return max(m.squares-m.sum*m.mean(), 0) }

func (m moments) standardError() float64 { return math.Sqrt(m.spread() / float64(m.n*(m.n-1))) }

// rough returns two standard errors each way, after two imagined surprises that keep a run of ties from passing for certainty.
func (m moments) rough(room float64) stats.Interval {
	const smallestSurprise = 0.2
	surprise := max(room, smallestSurprise)
	half := 2 * math.Sqrt(m.spread()+2*surprise*surprise) / float64(m.n)
	return stats.Interval{Lo: max(m.mean()-half, -1), Hi: min(m.mean()+half, 1)}
}

func (p Pair) bounds() (low, high float64) {
	if p = p.withoutDoubt(); p.compared && !p.Complete() {
		return -1, 1 // either score could have changed with the other
	}
	return filled(p.After, 0) - filled(p.Before, 1), filled(p.After, 1) - filled(p.Before, 0)
}

func filled(score, fallback float64) float64 {
	if math.IsNaN(score) {
		return fallback
	}
	return score
}

// Add counts one pair.
func (t *Tally) Add(p Pair) {
	low, high := p.bounds()
	t.low.Add(low)
	t.high.Add(high)
	t.observed.add(p.After - p.Before)
	t.worst.add(low)
	t.before.add(p.Before)
	t.secure.add(p.Before - p.atStake)
	t.room = max(t.room, 1-filled(p.Before-p.atStake, 1))
	if t.apart != nil {
		p = p.withoutDoubt()
		t.apart.low.Add(2*filled(p.After, 0) - 1)
		t.apart.low.Add(1 - 2*filled(p.Before, 1))
		t.apart.high.Add(2*filled(p.After, 1) - 1)
		t.apart.high.Add(1 - 2*filled(p.Before, 0))
	}
}

func (t Tally) clone() Tally {
	if t.extremes = t.extremes.clone(); t.apart != nil {
		t.apart = new(t.apart.clone())
	}
	return t
}

func (t *Tally) in(form Form) *extremes {
	if form == Apart {
		return t.apart
	}
	return &t.extremes
}

// Above returns the evidence that the edit gains more than m.
func (t *Tally) Above(m float64) float64 { return t.low.Above(m) }

// Below returns the evidence that the edit gains less than m.
func (t *Tally) Below(m float64) float64 { return t.high.Below(m) }

// roughlyUnder reports whether there are so many complete pairs, and their rough interval lies under the floor.
func (t *Tally) roughlyUnder(floor float64, pairs int) bool {
	return t.observed.n >= pairs && t.observed.rough(t.room).Hi < floor
}

// An Effect is the mean of after minus before, with its interval.
type Effect struct {
	Estimate float64 `json:"estimate"`
	stats.Interval
	// Pairs counts the pairs with both scores. The others only widen an exact interval.
	Pairs int `json:"pairs"`
	// Rough marks the rough interval, which carries no promise.
	Rough bool `json:"rough,omitempty"`
}

// Effect returns the effect on the tasks that were run, or nil if no pair has both scores.
func (t *Tally) Effect(bar float64) *Effect { return t.effect(Paired, bar) }

func (t *Tally) effect(form Form, bar float64) *Effect {
	if t.observed.n == 0 {
		return nil
	}
	values := t.in(form)
	return &Effect{Estimate: t.observed.mean(), Interval: stats.Interval{Lo: values.low.Lo(bar), Hi: values.high.Hi(bar)}, Pairs: t.observed.n}
}

func (t *Tally) roughEffect() *Effect {
	if t.observed.n == 0 {
		return nil
	}
	return &Effect{Estimate: t.observed.mean(), Interval: t.observed.rough(t.room), Pairs: t.observed.n, Rough: true}
}

// promptMeans holds each prompt's mean difference, with errors filled in both ways.
type promptMeans []struct{ low, high moments }

func (m promptMeans) add(p Pair) {
	low, high := p.bounds()
	m[p.Prompt].low.add(low)
	m[p.Prompt].high.add(high)
}

func (m promptMeans) values() (lows, highs []float64) {
	for _, prompt := range m {
		if prompt.low.n > 0 {
			lows, highs = append(lows, prompt.low.mean()), append(highs, prompt.high.mean())
		}
	}
	return lows, highs
}

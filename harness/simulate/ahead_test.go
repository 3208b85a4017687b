package simulate

import (
	"math/rand/v2"
	"testing"

	"abtest/harness/gate"
)

// watched notes how far beyond the end of its stages a run with cheap trials may have gone, at any concurrency.
type watched struct {
	*stages
	pairs, beyond int
}

func (w *watched) Pairs(design gate.Design) (*gate.Gate, error) {
	ended, err := w.stages.Pairs(design)
	g, reach := gate.New(design), 0
	for i, pair := range ended.Counted() {
		if i == 0 || design.NextLook(i-1) == i {
			reach = max(reach, g.Reach())
		}
		g.Add(pair)
	}
	if !w.outOfBudget {
		w.pairs, w.beyond = w.pairs+g.Pairs(), w.beyond+max(reach-g.Pairs(), 0)
	}
	return ended, err
}

func TestCheapTrialsRunAheadByATenthAtMost(t *testing.T) {
	const runs = 40
	over := 0
	for _, s := range scenarios {
		pairs, beyond := 0, 0
		for _, w := range repeat(runs, 1, s.truth, func(rng *rand.Rand) watched {
			e := s.draw(rng)
			w := watched{stages: e.stages(rng)}
			if _, err := e.protocol().Run(&w); err != nil {
				t.Error(err)
			}
			return w
		}) {
			if pairs, beyond = pairs+w.pairs, beyond+w.beyond; 10*w.beyond > w.pairs {
				over++
			}
		}
		if 10*beyond > pairs {
			t.Errorf("%s: %d pairs beyond %d", s.truth, beyond, pairs)
		}
	}
	if all := runs * len(scenarios); 100*over > all {
		t.Errorf("%d of %d runs may go more than a tenth beyond", over, all)
	}
	t.Logf("%d runs may go more than a tenth beyond", over)
}

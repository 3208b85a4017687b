package simulate

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"abtest/harness/gate"
)

// A Study is a user's own suite, gate and budget.
type Study struct {
	Settings gate.Settings
	FamilyOf []int
	Attempt  int
	// Dev and Confirm count tasks. With Confirm 0, the edit is confirmed on the dev tasks.
	Dev, Confirm int
	// Tasks holds the checks of the dev tasks and then of those that confirm, and Named the target, if the user named one.
	// Without Tasks there is no prospect for a fixed check.
	Tasks []gate.Task
	Named []gate.CheckID
	// Known holds the pass rates that stored trials show for before. If it is empty, typical rates stand in.
	Known Rates
	// Free holds the dev answers that earlier experiments have paid for.
	Free FreeCells
	// Trials is the budget. Overhead is what selection takes of it, and Baseline what the baseline does.
	Trials, Overhead, Baseline int
	// ThreeArms means that a baseline runs beside every pair.
	ThreeArms bool
}

// FreeCells are the dev cells whose answers cost nothing, under each text.
type FreeCells struct{ Before, After map[gate.Cell]bool }

// A Prospect is what to expect of a study if the edit's true gain is Gain.
type Prospect struct {
	Gain float64 `json:"gain"`
	// CheckFixed means that the whole gain is one flawed check, or the named ones, starting to pass.
	CheckFixed bool `json:"check_fixed,omitempty"`
	// Verdicts holds the chance of each.
	Verdicts map[gate.Verdict]float64 `json:"verdicts"`
	Promoted float64                  `json:"promoted"`
	// Trials is the median, and TrialsHigh what nine runs in ten stay within.
	Trials     int     `json:"trials"`
	TrialsHigh int     `json:"trials_high"`
	USD        float64 `json:"usd"`
}

// These bound the time that a forecast takes, however large the budget and the suite.
// Beside held-out tasks, a measure looks after every few dev tasks, so a sample of them gives the same chances.
const forecastTrials, forecastTasks = 20_000, 250

// Forecast simulates the study for several true gains, leaving out those that the pass rates have no room for.
// Where a target would be searched for, one fixed check comes first. A named target is either unchanged or fixed.
func Forecast(study Study, runs int, seed int64) (prospects []Prospect) {
	improving := study.Settings.Goal == gate.Improved
	if improving && len(study.Named) > 0 {
		return []Prospect{study.checkProspect(study.Named, flawed, runs, seed), study.checkProspect(study.Named, sound, runs, seed)}
	}
	if improving && !study.Settings.NoSearch && study.Confirm == 0 && len(study.Tasks) > 0 {
		prospects = append(prospects, study.checkProspect([]gate.CheckID{{Check: len(study.Tasks[0].Checks) - 1}}, sound, runs, seed))
	}
	mean := TypicalMean
	if len(study.Known) > 0 {
		mean = study.Known.Mean()
	}
	for _, gain := range []float64{-0.2, -0.1, 0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5} {
		if gain <= 1-mean && -gain <= mean {
			prospects = append(prospects, study.Prospect(gain, runs, seed))
		}
	}
	return prospects
}

// Prospect simulates the study for one true gain.
func (s Study) Prospect(gain float64, runs int, seed int64) Prospect {
	if s.Confirm > 0 && s.Dev > forecastTasks {
		s.Dev = forecastTasks
	}
	return s.prospect(gain, runs, seed, func(rng *rand.Rand) world { return s.world(rng, gain) })
}

// checkProspect takes flawed checks to the given pass rate, in a suite whose other checks are sound.
func (s Study) checkProspect(checks []gate.CheckID, rate float64, runs int, seed int64) Prospect {
	var changes []change
	failing := map[int][]bool{}
	for _, id := range checks {
		changes = append(changes, change{id.Task, id.Check, flawed, rate})
		if failing[id.Task] == nil {
			failing[id.Task] = slices.Repeat([]bool{true}, len(s.Tasks[id.Task].Checks))
		}
		failing[id.Task][id.Check] = false
	}
	lost := 0.0
	for task := range s.Tasks {
		if passed := failing[task]; passed != nil {
			lost += 1 - s.Tasks[task].Score(passed)
		}
	}
	w := checked(s.Tasks, len(s.FamilyOf), changes...)
	w.dev = s.Dev
	p := s.prospect((rate-flawed)*lost/float64(len(s.Tasks)), runs, seed, func(*rand.Rand) world { return w })
	p.CheckFixed = rate > flawed
	return p
}

func (s Study) prospect(gain float64, runs int, seed int64, draw func(*rand.Rand) world) Prospect {
	outcomes := repeat(runs, seed, fmt.Sprint(gain), func(rng *rand.Rand) outcome {
		return experiment{
			world: draw(rng), settings: s.Settings, familyOf: s.FamilyOf, named: s.Named, attempt: s.Attempt,
			budget: min(s.Trials, s.Overhead+forecastTrials), overhead: s.Overhead, baseline: s.Baseline, threeArms: s.ThreeArms, free: s.Free,
		}.run(rng)
	})
	var trials []int
	for _, o := range outcomes {
		if o.outOfBudget {
			o.trials = s.Trials
		}
		trials = append(trials, min(o.trials, s.Trials))
	}
	slices.Sort(trials)
	row := summarize("", outcomes)
	return Prospect{Gain: gain, Verdicts: row.Verdicts, Promoted: row.Promoted, Trials: trials[runs/2], TrialsHigh: trials[runs*9/10]}
}

// world spreads the gain over tasks that pass or fail as a whole, which is the noisiest that scores can be.
func (s Study) world(rng *rand.Rand, gain float64) world {
	dev := s.Known
	if len(dev) != s.Dev {
		dev = s.rates(rng, s.Dev)
	}
	var heldOut Suite
	// Each side gains by its own mean, or a small suite's true gain would be far from the one asked for.
	if s.Confirm > 0 {
		rates := s.rates(rng, s.Confirm)
		heldOut = rates.edited(rates.Mean(), gain)
	}
	return passOrFail(dev.edited(dev.Mean(), gain), heldOut)
}

// rates draws tasks like the known ones.
func (s Study) rates(rng *rand.Rand, tasks int) Rates {
	if len(s.Known) == 0 {
		return TypicalRates(rng, tasks, len(s.FamilyOf))
	}
	rates := make(Rates, tasks)
	for task := range rates {
		rates[task] = s.Known[rng.IntN(len(s.Known))]
	}
	return rates
}

// Mean returns the mean pass rate over tasks and models.
func (r Rates) Mean() float64 {
	sum := 0.0
	for _, rates := range r {
		for _, p := range rates {
			sum += p
		}
	}
	return sum / float64(len(r)*len(r[0]))
}

// Package simulate drives the real gate with made-up pass rates, and calls no model.
package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"abtest/harness/gate"
)

// Rates holds a pass rate for each task and model.
type Rates [][]float64

func newRates(tasks, models int) Rates {
	return slices.AppendSeq(make(Rates, 0, tasks), slices.Chunk(make([]float64, tasks*models), models))
}

// A Suite is a set of tasks' pass rates under the two arms.
type Suite struct{ Before, After Rates }

// TypicalRates draws pass rates like those of real suites: most tasks are either easy or hard, and models differ.
func TypicalRates(rng *rand.Rand, tasks, models int) Rates {
	rates := newRates(tasks, models)
	for task := range rates {
		ease := -0.3 + 2.2*rng.NormFloat64()
		for model := range models {
			rates[task][model] = logistic(ease + rng.NormFloat64())
		}
	}
	return rates
}

// TypicalMean is the mean of TypicalRates.
const TypicalMean = 0.45

// edited returns the suite that an edit makes of the rates, given its mean gain on each model or on all.
func (r Rates) edited(mean float64, gains ...float64) Suite {
	after := newRates(len(r), len(r[0]))
	for task, rates := range r {
		for model, p := range rates {
			after[task][model] = Moved(p, mean, gains[model%len(gains)])
		}
	}
	return Suite{r, after}
}

// Moved returns what becomes of the pass rate p under an edit that adds gain to rates with the given mean.
// A gain closes a share of each task's distance to 1, and a loss a share of its distance to 0.
func Moved(p, mean, gain float64) float64 {
	switch {
	case gain > 0:
		return p + (1-p)*min(gain/(1-mean), 1)
	case gain < 0:
		return p * max(1+gain/mean, 0)
	}
	return p
}

// fixedRates gives each task one rate on every model.
func fixedRates(models int, perTask ...float64) Rates {
	rates := make(Rates, len(perTask))
	for task, p := range perTask {
		for range models {
			rates[task] = append(rates[task], p)
		}
	}
	return rates
}

func (r Rates) score(rng *rand.Rand, task, model int) float64 { return Score(rng, r[task][model]) }

// Score draws one trial that passes at the rate p.
func Score(rng *rand.Rand, p float64) float64 {
	if rng.Float64() < p {
		return 1
	}
	return 0
}

// An answerer draws one trial of a task on a model: its score, and which checks passed.
type answerer func(rng *rand.Rand, task, model int) (float64, []bool)

// A world is the truth about one edit. Its first tasks are the dev tasks, and the rest are held out.
type world struct {
	tasks         []gate.Task
	dev, models   int
	before, after answerer
}

// passOrFail returns a world of tasks with one check each. heldOut may be empty.
func passOrFail(dev, heldOut Suite) world {
	passed, failed := []bool{true}, []bool{false}
	answer := func(rates Rates) answerer {
		return func(rng *rand.Rand, task, model int) (float64, []bool) {
			if rates.score(rng, task, model) == 1 {
				return 1, passed
			}
			return 0, failed
		}
	}
	return world{
		tasks: evenTasks(len(dev.Before)+len(heldOut.Before), 1), dev: len(dev.Before), models: len(dev.Before[0]),
		before: answer(slices.Concat(dev.Before, heldOut.Before)), after: answer(slices.Concat(dev.After, heldOut.After)),
	}
}

func evenTasks(tasks, checks int) []gate.Task {
	return slices.Repeat([]gate.Task{{Checks: slices.Repeat([]gate.Check{{Weight: 1}}, checks)}}, tasks)
}

// The pass rates of a check that works, and of one that does not.
const sound, flawed = 0.97, 0.05

// A change gives one check's pass rates under the two arms.
type change struct {
	task, check   int
	before, after float64
}

// checked returns a small suite whose checks pass independently, alike on every model. Those without a change are sound.
func checked(tasks []gate.Task, models int, changes ...change) world {
	before, after := map[gate.CheckID]float64{}, map[gate.CheckID]float64{}
	for _, c := range changes {
		id := gate.CheckID{Task: c.task, Check: c.check}
		before[id], after[id] = c.before, c.after
	}
	answer := func(rates map[gate.CheckID]float64) answerer {
		return func(rng *rand.Rand, task, _ int) (float64, []bool) {
			passed := make([]bool, len(tasks[task].Checks))
			for check := range passed {
				rate, changed := rates[gate.CheckID{Task: task, Check: check}]
				if !changed {
					rate = sound
				}
				passed[check] = rng.Float64() < rate
			}
			return tasks[task].Score(passed), passed
		}
	}
	return world{tasks: tasks, dev: len(tasks), models: models, before: answer(before), after: answer(after)}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

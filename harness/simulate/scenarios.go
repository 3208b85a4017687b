package simulate

import (
	"math/rand/v2"
	"slices"

	"abtest/harness/gate"
)

const tasksPerSide = 40

// A scenario draws a world, and says how its edit is tested.
type scenario struct {
	truth string
	draw  func(*rand.Rand) experiment
}

var (
	mend       = change{0, 0, flawed, sound}
	leave      = change{0, 0, flawed, flawed}
	breakOther = change{1, 0, sound, flawed}
	firstCheck = gate.CheckID{}
)

var scenarios = []scenario{
	{"4 x 5, one check fixed", fourByFive(1, mend)},
	{"the same on two families", fourByFive(2, mend)},
	{"the same, the other tasks shaky", fourByFive(1, append(shaky(1, 2, 3), mend)...)},
	{"4 x 5, one check from 33% to 100%", fourByFive(1, change{0, 0, 1.0 / 3, 1})},
	{"4 x 5, a check fixed on every task", fourByFive(1, onEveryTask(4, flawed, sound)...)},
	{"4 x 5, no change", fourByFive(1, leave)},
	{"4 x 5, all shaky, no change", fourByFive(1, shaky(0, 1, 2, 3)...)},
	{"4 x 5, one check fixed and one broken", fourByFive(1, mend, breakOther)},
	{"4 x 5, one check fixed and one falls to 60%", fourByFive(1, mend, change{1, 0, sound, 0.6})},
	{"3 x 5, every check moved, no net change", everyCheckMoved},
	{"4 pass-or-fail tasks: one 10% to 95%, three at 90%", always(passOrFail(Suite{fixedRates(1, 0.1, 0.9, 0.9, 0.9), fixedRates(1, 0.95, 0.9, 0.9, 0.9)}, Suite{}))},
	{"the same, but the three fall to 62%", always(passOrFail(Suite{fixedRates(1, 0.1, 0.9, 0.9, 0.9), fixedRates(1, 0.95, 0.6167, 0.6167, 0.6167)}, Suite{}))},
	{"one task a side, three families, 15% to 95%", always(passOrFail(Suite{fixedRates(3, 0.15), fixedRates(3, 0.95)}, Suite{fixedRates(3, 0.15), fixedRates(3, 0.95)}))},
	{"4 tasks, 0.8 to 0.9, but one answer in 9 scores 0", always(rareFailures)},
	{"80 tasks, no change", evenGain(0, 0)},
	{"+10", evenGain(0.1, 0.1)},
	{"+15", evenGain(0.15, 0.15)},
	{"+20", evenGain(0.2, 0.2)},
	{"+30", evenGain(0.3, 0.3)},
	{"-20", evenGain(-0.2, -0.2)},
	{"+30 on dev, no change held out", func(rng *rand.Rand) experiment {
		return standard(passOrFail(typical(rng, 0.3, 0.3), typical(rng, 0, 0)))
	}},
	{"+40 in one family of two", evenGain(0.4, 0)},
	{"held-out tasks at +1, +1, -1, -1; four families", func(rng *rand.Rand) experiment {
		return standard(passOrFail(typical(rng, 0.3, 0.3, 0.3, 0.3), Suite{fixedRates(4, 0, 0, 1, 1), fixedRates(4, 1, 1, 0, 0)}))
	}},
	{"5 x 5, one check fixed", always(checked(evenTasks(5, 5), 1, mend))},
	{"5 x 5, one check fixed and one falls to 60%", always(checked(evenTasks(5, 5), 1, mend, change{1, 0, sound, 0.6}))},
	{"4 x 5, every check 60% to 75%", onEveryCheck(4, 1, 0.75)},
	{"20 x 5 on two families, every check 60% to 70%", onEveryCheck(20, 2, 0.7)},
	{"+30 in two families, -30 in a third", evenGain(0.3, 0.3, -0.3)},
	{"one +20 edit among 16, halving included", oneAmongMany(16, 0.2)},
	{"goal no-worse: equal texts", noWorse(0)},
	{"goal no-worse: a loss of 10", noWorse(-0.1)},
	{"named, 4 x 5: the check is fixed", named(fourByFive(1, mend), firstCheck)},
	{"named, 4 x 5: fixed, the other tasks shaky", named(fourByFive(1, append(shaky(1, 2, 3), mend)...), firstCheck)},
	{"named, 4 x 5: a check at 50%, no change", named(fourByFive(1, change{0, 0, 0.5, 0.5}), firstCheck)},
	{"named, 4 x 5: fixed, and another broken", named(fourByFive(1, mend, breakOther), firstCheck)},
	{"named, 80 tasks: one task 10% to 95%", oneTaskNamed(0.95, 0)},
	{"named, 80 tasks: no change", oneTaskNamed(0.1, 0)},
	{"named, 80 tasks: fixed, the others -20", oneTaskNamed(0.95, -0.2)},
	{"named, 20 x 5: a check fixed on every task", namedOnBothSides(20)},
	{"named, 20 x 5: fixed on the dev tasks only", namedOnBothSides(10)},
}

// Scenarios simulates each of the standard truths the given number of times.
func Scenarios(runs int, seed int64) []Row { return rowsOf(scenarios, runs, seed) }

func rowsOf(list []scenario, runs int, seed int64) (rows []Row) {
	for _, s := range list {
		rows = append(rows, summarize(s.truth, repeat(runs, seed, s.truth, func(rng *rand.Rand) outcome { return s.draw(rng).run(rng) })))
	}
	return rows
}

func always(w world) func(*rand.Rand) experiment {
	return func(*rand.Rand) experiment { return standard(w) }
}

func fourByFive(models int, changes ...change) func(*rand.Rand) experiment {
	return always(checked(evenTasks(4, 5), models, changes...))
}

func shaky(tasks ...int) (changes []change) {
	for _, task := range tasks {
		changes = append(changes, change{task, 3, 0.6, 0.6}, change{task, 4, 0.5, 0.5})
	}
	return changes
}

// onEveryCheck takes every check from 60% to the given rate.
func onEveryCheck(tasks, models int, after float64) func(*rand.Rand) experiment {
	var changes []change
	for i := range tasks * 5 {
		changes = append(changes, change{i / 5, i % 5, 0.6, after})
	}
	return always(checked(evenTasks(tasks, 5), models, changes...))
}

func onEveryTask(tasks int, before, after float64) (changes []change) {
	for task := range tasks {
		changes = append(changes, change{task, 0, before, after})
	}
	return changes
}

// everyCheckMoved moves each logit at random, and then all by the same amount, so that the mean stays where it was.
func everyCheckMoved(rng *rand.Rand) experiment {
	const tasks, checks = 3, 5
	changes, logits := make([]change, tasks*checks), make([]float64, tasks*checks)
	for i := range changes {
		logit := 2 + 2.2*rng.NormFloat64()
		changes[i], logits[i] = change{task: i / checks, check: i % checks, before: logistic(logit)}, logit+2*rng.NormFloat64()
	}
	for low, high := -20.0, 20.0; high-low > 1e-6; {
		shift, net := (low+high)/2, 0.0
		for i := range changes {
			changes[i].after = logistic(logits[i] + shift)
			net += changes[i].after - changes[i].before
		}
		if net > 0 {
			high = shift
		} else {
			low = shift
		}
	}
	return standard(checked(evenTasks(tasks, checks), 1, changes...))
}

// rareFailures has scores but no checks. Its edit looks like a steady gain until one answer fails.
var rareFailures = world{
	tasks: make([]gate.Task, 4), dev: 4, models: 1,
	before: func(*rand.Rand, int, int) (float64, []bool) { return 0.8, nil },
	after:  func(rng *rand.Rand, _, _ int) (float64, []bool) { return 0.9 * Score(rng, 8.0/9), nil },
}

// typical draws one side's tasks, for an edit with the given gain in each family.
func typical(rng *rand.Rand, gains ...float64) Suite {
	return TypicalRates(rng, tasksPerSide, len(gains)).edited(TypicalMean, gains...)
}

func evenGain(gains ...float64) func(*rand.Rand) experiment {
	return func(rng *rand.Rand) experiment {
		return standard(passOrFail(typical(rng, gains...), typical(rng, gains...)))
	}
}

func noWorse(gain float64) func(*rand.Rand) experiment {
	return func(rng *rand.Rand) experiment {
		e := evenGain(gain, gain)(rng)
		e.settings.Goal = gate.NoWorse
		return e
	}
}

func named(draw func(*rand.Rand) experiment, checks ...gate.CheckID) func(*rand.Rand) experiment {
	return func(rng *rand.Rand) experiment {
		e := draw(rng)
		e.named = checks
		return e
	}
}

// oneTaskNamed takes one dev task from 10% to the given rate, while the others have the given gain.
func oneTaskNamed(rate, gain float64) func(*rand.Rand) experiment {
	return named(func(rng *rand.Rand) experiment {
		dev := typical(rng, gain, gain)
		dev.Before[0], dev.After[0] = []float64{0.1, 0.1}, []float64{rate, rate}
		return standard(passOrFail(dev, typical(rng, gain, gain)))
	}, firstCheck)
}

// namedOnBothSides names a flawed check on each of 10 dev and 10 held-out tasks, and fixes it on the first so many.
func namedOnBothSides(fixed int) func(*rand.Rand) experiment {
	const tasks = 20
	w := checked(evenTasks(tasks, 5), 1, slices.Concat(onEveryTask(tasks, flawed, flawed), onEveryTask(fixed, flawed, sound))...)
	w.dev = tasks / 2
	var checks []gate.CheckID
	for task := range tasks {
		checks = append(checks, gate.CheckID{Task: task})
	}
	return named(always(w), checks...)
}

// oneAmongMany picks a winner from candidates of which one has the gain.
func oneAmongMany(candidates int, gain float64) func(*rand.Rand) experiment {
	return func(rng *rand.Rand) experiment {
		dev, heldOut := typical(rng, gain, gain), typical(rng, gain, gain)
		good := rng.IntN(candidates)
		halving := gate.NewHalving(candidates, 2)
		trials := halving.TrialsLeft()
		for ; !halving.Done(); halving.Halve() {
			order := rng.Perm(tasksPerSide)
			for _, candidate := range halving.Survivors {
				rates := dev.Before
				if candidate == good {
					rates = dev.After
				}
				for i := range halving.RungTasks() {
					task := order[i%tasksPerSide]
					halving.Totals[candidate] += rates.score(rng, task, 0) + rates.score(rng, task, 1)
				}
			}
		}
		if halving.Survivors[0] != good {
			dev.After, heldOut.After = dev.Before, heldOut.Before
		}
		e := standard(passOrFail(dev, heldOut))
		e.overhead = trials
		return e
	}
}

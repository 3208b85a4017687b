//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/sourcegraph/conc/iter"

	"abtest/internal/base/digest"
)

const (
	agentTime        = time.Minute
	agentConcurrency = 4
	// The mock's trials are so many times as quick as an agent's.
	speedUp = 200
	// Each edit is tested so often by abtest, with so many runs at once, and so often by the fixed design.
	gateRuns, runsAtOnce, fixedRuns = 100, 8, 10_000
)

// An edit adds lines to a skill. Keeping it is right if it helps.
type edit struct {
	name          string
	before, added string
	helps         bool
}

var (
	oneFlaw = rateLine("t0c0", flawedRate)
	shaky   = oneFlaw + rateLine("t1c3", 0.6) + rateLine("t1c4", 0.5) + rateLine("t2c3", 0.6) + rateLine("t2c4", 0.5)
	edits   = []edit{
		{"Mends one check", oneFlaw, rateLine("t0c0", soundRate), true},
		{"The same, beside four shaky checks", shaky, rateLine("t0c0", soundRate), true},
		{"Does nothing", oneFlaw, "Be thorough.\n", false},
		{"Mends one check, and breaks another", oneFlaw, rateLine("t0c0", soundRate) + rateLine("t1c0", flawedRate), false},
	}
)

// A decision is what one test of an edit took, and whether the edit was kept.
type decision struct {
	time time.Duration
	usd  float64
	kept bool
}

// verdicts sets the way from an edit to a verdict beside three runs of each task and arm.
func (b bench) verdicts() error {
	fmt.Println("\n| The edit | abtest: minutes | dollars | right | Three runs: minutes | dollars | right |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, e := range edits {
		gated, err := iter.Mapper[int, decision]{MaxGoroutines: runsAtOnce}.MapErr(seeds(gateRuns), func(seed *int) (decision, error) { return b.byGate(e, *seed) })
		if err != nil {
			return err
		}
		fixed := iter.Map(seeds(fixedRuns), func(seed *int) decision { return e.byFixedDesign(*seed) })
		fmt.Printf("| %s | %s | %s |\n", e.name, e.cells(gated), e.cells(fixed))
	}
	return nil
}

func seeds(count int) []int {
	list := make([]int, count)
	for i := range list {
		list[i] = i + 1
	}
	return list
}

func (e edit) cells(decisions []decision) string {
	right := 0.0
	for _, d := range decisions {
		if d.kept == e.helps {
			right++
		}
	}
	took, paid := median(decisions, func(d decision) time.Duration { return d.time }), median(decisions, func(d decision) float64 { return d.usd })
	return fmt.Sprintf("%.0f | %.2f | %.0f%%", took.time.Minutes(), paid.usd, 100*right/float64(len(decisions)))
}

// byGate runs the built program on an empty store. Only the time between the first call and the last is scaled up.
func (b bench) byGate(e edit, seed int) (decision, error) {
	dir, err := os.MkdirTemp(b.dir, "edit")
	if err != nil {
		return decision{}, err
	}
	m, rng := startMock(agentTime/speedUp), rand.New(rand.NewPCG(uint64(seed), digest.Seed(e.name)))
	defer m.Close()
	err = writeFiles(dir, map[string]string{
		"notes/SKILL.md": skillText(rng, "notes") + e.before, "notes/evals/evals.json": evals(rng, usualTasks),
		"candidate.yaml": m.candidate("notes") + fmt.Sprintf("append: %q\n", e.added),
	})
	s, u, runErr := b.experiment(dir, "run", "candidate.yaml", "--seed", strconv.Itoa(seed))
	calls := m.take()
	calling := calls.last.Sub(calls.first)
	return decision{u.wall - calling + calling*speedUp, s.Spent.USD, s.Verdict == "fixed" || s.Verdict == "improved"}, cmp.Or(err, runErr, os.RemoveAll(dir))
}

// byFixedDesign keeps the edit if it passes more checks. Its trials are drawn as the mock draws them, and it has no overhead.
func (e edit) byFixedDesign(seed int) (d decision) {
	rng := rand.New(rand.NewPCG(uint64(seed), digest.Seed(e.name)))
	freeAt := make([]time.Duration, agentConcurrency)
	passes := func(skill string) (checks int) {
		for trial := range 3 * usualTasks {
			checks += len(passedChecks(rng, skill, fmt.Sprint("t", trial%usualTasks)))
			freeAt[slices.Index(freeAt, slices.Min(freeAt))] += drawTime(rng, agentTime)
			d.usd += trialUSD
		}
		return checks
	}
	d.kept = passes(e.before+e.added) > passes(e.before)
	d.time = slices.Max(freeAt)
	return d
}

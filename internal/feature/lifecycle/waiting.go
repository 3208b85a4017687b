package lifecycle

import (
	"slices"

	"github.com/sourcegraph/conc/iter"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/feature/lessons"
	"abtest/project"
)

// Waiting returns the confirmed edits that no lesson follows and that could land now, newest first.
// Those that were applied or reverted have been decided, and those whose skill has moved on are stale.
func Waiting(p project.Project, log ledger.Log) (waiting []*result.Result, err error) {
	settled := map[string]bool{}
	for _, e := range log {
		if e.Experiment != "" && (e.Change != nil || e.Type == ledger.LessonStep) {
			settled[e.Experiment] = true
		}
	}
	var confirmed []string
	for _, e := range slices.Backward(log) {
		if e.Type == ledger.Verdict && !settled[e.Experiment] {
			if settled[e.Experiment] = true; gate.Verdict(e.Verdict.Verdict).Promotes() {
				confirmed = append(confirmed, e.Experiment)
			}
		}
	}
	// Each has its skill read, and git asked about it.
	var open []string
	for i, obstacle := range iter.Map(confirmed, func(id *string) lessons.Obstacle { return lessons.ObstacleTo(p, log, *id) }) {
		if obstacle.Why == "" {
			open = append(open, confirmed[i])
		}
	}
	err = record.EachConcluded(p, open, func(_ string, stored record.Record) { waiting = append(waiting, stored.Conclusion.Result) })
	return waiting, err
}

package lifecycle

import (
	"cmp"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/record"
	"abtest/stats"
	"abtest/tasks"
)

// mostHelped returns the tasks that may be shown and that gained most or, for an edit that is only no worse, that it passes most.
// Those of a target come first.
func mostHelped(stored *record.StoredExperiment) ([]tasks.Task, error) {
	d, err := stored.Skim()
	if err != nil {
		return nil, err
	}
	suite, err := stored.UnmaskedTasks(d)
	if err != nil {
		return nil, err
	}
	type scored struct {
		task     tasks.Task
		targeted bool
		sum, n   map[result.Role]float64
	}
	ranked := make([]scored, len(d.Tasks))
	for i, task := range suite {
		ranked[i] = scored{task, targetOn(stored.Conclusion, task) != nil, map[result.Role]float64{}, map[result.Role]float64{}}
	}
	for _, t := range d.Trials {
		if t.Grade != nil && !d.Tasks[t.Task].Hidden && (t.Stage == gate.Measure || t.Stage == gate.Confirm) {
			ranked[t.Task].sum[t.Arm] += t.Grade.Score
			ranked[t.Task].n[t.Arm]++
		}
	}
	mean := func(r scored, role result.Role) float64 { return r.sum[role] / r.n[role] }
	gain := func(r scored) float64 { return mean(r, result.After) - mean(r, result.Before) }
	ranked = slices.DeleteFunc(ranked, func(r scored) bool { return r.n[result.Before] == 0 || r.n[result.After] == 0 })
	slices.SortStableFunc(ranked, func(a, b scored) int {
		if d.Result.Verdict == gate.NoWorse {
			return cmp.Compare(mean(b, result.After), mean(a, result.After))
		}
		return cmp.Or(stats.Indicator(b.targeted)-stats.Indicator(a.targeted), cmp.Compare(gain(b), gain(a)), cmp.Compare(mean(b, result.After), mean(a, result.After)))
	})
	var chosen []tasks.Task
	for _, r := range ranked[:min(len(ranked), gate.CaseTasks)] {
		// Tasks that the edit did not help would only water down a later drop.
		if len(chosen) == 0 || r.targeted || gain(r) > 0 || d.Result.Verdict == gate.NoWorse && mean(r, result.After) > 0 {
			chosen = append(chosen, r.task)
		}
	}
	return chosen, nil
}

// targetOn returns the places of a task's checks that were confirmed as fixed.
func targetOn(c *record.Conclusion, task tasks.Task) (checks []int) {
	for _, id := range c.Target {
		if carrier := c.Items[id.Task].Task; carrier.ID == task.ID && carrier.Key() == task.Key() {
			checks = append(checks, id.Check)
		}
	}
	slices.Sort(checks)
	return checks
}

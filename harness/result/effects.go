package result

import (
	"slices"

	"cmp"
	"fmt"
	"math"

	"abtest/harness/gate"
	"abtest/internal/base/wording"
)

// A GroupEffect is the effect on one family, model or tag. It describes, and decides nothing.
type GroupEffect struct {
	Name   string              `json:"name"`
	Effect *gate.Effect        `json:"effect"`
	Arms   map[Role]ArmSummary `json:"arms"`
}

// A TaskEffect is one task's mean score under the two arms.
type TaskEffect struct {
	ID string `json:"id"`
	// Opening is the start of the prompt, for a task that has no name of its own.
	Opening string   `json:"opening,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Before  float64  `json:"before"`
	After   float64  `json:"after"`
	Pairs   int      `json:"pairs"`
	// Clear means that the change is more than noise among this many tasks would give.
	Clear bool `json:"clear,omitempty"`
}

// Change returns after minus before.
func (t TaskEffect) Change() float64 { return t.After - t.Before }

// A TaskCounts counts tasks by which way their mean score went.
type TaskCounts struct {
	Gained int `json:"gained"`
	Lost   int `json:"lost"`
	Same   int `json:"same"`
}

// The most tasks that a result names.
const maxGainsShown, maxLossesShown = 25, 200

// RankTasks counts which way tasks went, and returns those that moved most, best first.
func RankTasks(effects []TaskEffect) ([]TaskEffect, *TaskCounts) {
	var moved []TaskEffect
	var m TaskCounts
	for _, t := range effects {
		switch {
		case t.Pairs == 0:
			continue
		case math.Abs(t.Change()) < 1e-9:
			m.Same++
			continue
		case t.Change() > 0:
			m.Gained++
		default:
			m.Lost++
		}
		moved = append(moved, t)
	}
	slices.SortFunc(moved, func(a, b TaskEffect) int { return cmp.Or(cmp.Compare(b.Change(), a.Change()), cmp.Compare(a.ID, b.ID)) })
	return slices.Concat(moved[:min(m.Gained, maxGainsShown)], moved[len(moved)-min(m.Lost, maxLossesShown):]), &m
}

// Describe writes an effect with its interval, for use inside a sentence.
func Describe(effect *gate.Effect) string {
	if effect.Rough {
		return fmt.Sprintf("%s, roughly %s to %s", SignedSize(effect), wording.Points(effect.Lo), wording.Points(effect.Hi))
	}
	return fmt.Sprintf("%s, likely between %s and %s", SignedSize(effect), wording.Points(effect.Lo), wording.Points(effect.Hi))
}

// SignedSize words an effect's estimate, as in "+12 points".
func SignedSize(effect *gate.Effect) string {
	sign := ""
	if points := wording.Points(effect.Estimate); points != "0" {
		sign = points[:1]
	}
	return sign + wording.Size(effect.Estimate)
}

// ClearBar is the evidence at which one task's change is Clear. The more tasks there are, the more it must stand out.
func ClearBar(tasks int) float64 { return float64(max(10, 2*tasks)) }

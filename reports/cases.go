package reports

import (
	"slices"
	"strconv"

	"abtest/harness/gate"
	"abtest/harness/result"
)

// CaseList shows a row for each regression case.
func CaseList(cases []result.CaseResult) Table {
	t := Table{Title: "Regression cases", Header: []string{"case", "skill", "result", "tasks", "points", LikelyRange}, Labels: 3}
	for _, c := range cases {
		t.Add(append([]string{c.Name, c.Skill, string(c.Verdict), strconv.Itoa(c.Tasks)}, EffectCells(c.Effect)...)...)
	}
	return t
}

// CaseUrgency orders the cases' verdicts, the most urgent first.
var CaseUrgency = []gate.Verdict{gate.Blocked, gate.NothingPasses, gate.Inconclusive, gate.Unsettled, result.Untested, gate.Holds, gate.Unchanged}

// UrgentFirst sorts cases by CaseUrgency.
func UrgentFirst(cases []result.CaseResult) []result.CaseResult {
	return slices.SortedStableFunc(slices.Values(cases), func(a, b result.CaseResult) int {
		return slices.Index(CaseUrgency, a.Verdict) - slices.Index(CaseUrgency, b.Verdict)
	})
}

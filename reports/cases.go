package reports

import (
	"slices"
	"strconv"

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

// UrgentFirst sorts cases by result.CaseUrgency.
func UrgentFirst(cases []result.CaseResult) []result.CaseResult {
	return slices.SortedStableFunc(slices.Values(cases), func(a, b result.CaseResult) int {
		return slices.Index(result.CaseUrgency, a.Verdict) - slices.Index(result.CaseUrgency, b.Verdict)
	})
}

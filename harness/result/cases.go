package result

import (
	"abtest/harness/gate"
)

// CaseUrgency orders the verdicts of cases, the most urgent first. The first that occurs is that of their skill, and of the command.
var CaseUrgency = []gate.Verdict{gate.Blocked, gate.Broken, gate.NothingPasses, gate.Inconclusive, gate.Unsettled, Untested, gate.Holds, gate.Unchanged}

// A CaseResult is how one regression case ended: holds, blocked or unsettled; unchanged if it cost nothing;
// inconclusive if the budget did not reach it; broken if neither text passes it; untested if it has no tasks.
type CaseResult struct {
	Name    string       `json:"name"`
	Skill   string       `json:"skill"`
	Verdict gate.Verdict `json:"verdict"`
	// Fails means that the case makes the command fail. With --strict, an unsettled one does.
	Fails bool `json:"fails"`
	// Fell means that the case is unsettled, and that the observed drop is over the tolerance.
	Fell   bool   `json:"fell,omitempty"`
	Reason string `json:"reason"`
	Tasks  int    `json:"tasks"`
	// Effect is of the last measurement. Parts names each measurement's entry in the result's Stages.
	Effect *gate.Effect `json:"effect"`
	Parts  []string     `json:"parts,omitempty"`
}

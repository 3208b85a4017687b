package result

import "abtest/harness/gate"

// CaseUrgency orders the verdicts of cases, the most urgent first. The first that occurs is that of their skill, and of the command.
var CaseUrgency = []gate.Verdict{gate.Blocked, gate.Broken, gate.NothingPasses, gate.Inconclusive, gate.Unsettled, Untested, gate.Holds, gate.Unchanged}

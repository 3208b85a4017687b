package calibrate

import (
	"fmt"

	"abtest/harness/result"
)

// soundKappa is where agreement is commonly called substantial (Landis and Koch, 1977).
const soundKappa = 0.6

const (
	mendTheJudge    = "Reword the criteria that the judge misread, or choose a stronger judge. Then try it on the same labels"
	commitTheLedger = "Commit the ledger, so that every result that uses this judge shows its calibration"
)

func (c *Result) sound() bool { return c.Kappa != nil && *c.Kappa >= soundKappa }

func (c *Result) fooledBy() (kinds []string) {
	for _, probe := range c.Probes {
		// Any judge may change its mind about a real answer now and then.
		if probe.Passed > 0 && (probe.Kind != paddedKind || 3*probe.Passed >= probe.Tried) {
			kinds = append(kinds, probe.Kind)
		}
	}
	return kinds
}

func (c *Result) nextStep(t Test) result.NextStep {
	switch {
	case !c.Complete:
		return result.NextStep{Say: "The budget ran out, so this was not recorded. Raise it; nothing is paid for twice", Command: fmt.Sprintf("%s --usd %.2f", t.CommandLine.Run(), 2*max(t.Budget.USD, 0.01))}
	case (c.FalsePass.Of == 0 || c.FalseFail.Of == 0) && !c.Tally.AtChance():
		return result.NextStep{Say: "Label both right and wrong answers, so that both kinds of mistake can show", Command: t.CommandLine.Again()}
	case len(c.fooledBy()) > 0 || !c.sound():
		return result.NextStep{Say: "Do not rely on this judge: choose a stronger one, sharpen the criteria, or use mechanical checks"}
	case t.Judge == nil:
		return result.NextStep{Say: "To measure your own judge on these answers, and have results show it", Command: t.CommandLine.Again() + " --candidate candidate.yaml"}
	}
	return result.NextStep{Say: commitTheLedger, Command: "git add " + t.CommandLine.Ledger}
}

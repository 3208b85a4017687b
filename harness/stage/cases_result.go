package stage

import (
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/wording"
)

// Describe adds the cases and their stages to a result, and returns their trials.
func (runs Cases) Describe(res *result.Result, outcome func(runner.Trial) result.Outcome) (counted []runner.Trial) {
	for _, c := range runs {
		summary := result.CaseResult{Name: c.Name, Skill: c.Skill.Key(), Verdict: c.verdict, Fails: c.verdict == gate.Blocked, Tasks: len(c.Tasks)}
		note := func(stage result.StageSummary, part string) {
			stage.Case, stage.Part = c.Name+" of "+c.Skill.Key(), part
			res.Stages, summary.Parts = append(res.Stages, stage), append(summary.Parts, part)
		}
		if c.alone != nil {
			alone := SummarizeStage(gate.Regress, slices.Values(c.alone), outcome, "the present text answered alone")
			alone.Focus = result.FocusAlone
			note(alone, c.alone[0].Part)
			counted = append(counted, c.alone...)
		}
		for _, s := range c.stages {
			if summary.Effect == nil || s.Gate.Verdict() != gate.Holds {
				summary.Effect = s.Gate.Effect()
			}
			note(s.Summary(outcome, res.Labels()), s.Part)
			counted = slices.AppendSeq(counted, s.Trials())
		}
		summary.Fell = c.verdict == gate.Unsettled && c.fell()
		if summary.Reason = c.reason(summary.Effect); c.Masked && len(summary.Parts) > 0 {
			summary.Reason += " Keys were masked in both texts and the tasks, as the case keeps none."
		}
		res.Cases = append(res.Cases, summary)
	}
	return counted
}

func (c *CaseRun) reason(effect *gate.Effect) string {
	switch c.verdict {
	case gate.Unchanged:
		if c.Change != "" {
			return "Nothing has changed but white space, or the skill's place or mode, so nothing was run."
		}
		return "The text has not changed, so nothing was run."
	case gate.NothingPasses:
		if c.crashed != nil {
			return "A script check crashes on the answers of both texts, so no loss could show."
		}
		return "The accepted text itself passes almost nothing, so no loss could show."
	case gate.Inconclusive:
		return "The budget ran out before this case was settled."
	}
	if len(c.own) == 0 || c.verdict != gate.Holds && !slices.ContainsFunc(c.stages, func(s *Pairs) bool { return s.Gate.Verdict() == c.verdict }) {
		return "It was decided by tasks that it shares with another case."
	}
	present, accepted := "present text", "accepted one"
	if c.Models.Swaps() {
		present, accepted = "after arm", "accepted text on the old model"
	}
	if effect == nil {
		return fmt.Sprintf("The %s still passes the case's %s, in %s.", present, wording.Plural(len(c.own), "task"), wording.Plural(len(c.alone), "answer"))
	}
	findings := map[gate.Verdict]string{
		gate.Holds:     "The " + present + " keeps up with the " + accepted,
		gate.Blocked:   "The " + present + " fell behind the " + accepted,
		gate.Unsettled: "It is unclear whether the " + present + " keeps up with the " + accepted,
	}
	if c.MustLead {
		findings = map[gate.Verdict]string{
			gate.Holds:     "The edit still appears to beat the text that it replaced",
			gate.Blocked:   "The edit failed to beat the text that it replaced",
			gate.Unsettled: "It is unclear whether the edit still beats the text that it replaced",
		}
	}
	if c.verdict == gate.Blocked {
		// The interval is not what blocked it, and may reach above zero.
		return fmt.Sprintf("%s (%s points in %s).", findings[c.verdict], wording.Points(effect.Estimate), wording.Plural(effect.Pairs, "pair"))
	}
	return fmt.Sprintf("%s (%s).", findings[c.verdict], result.Describe(effect))
}

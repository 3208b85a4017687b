package html

import (
	"cmp"
	"fmt"
	"slices"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// changedCells returns the cells of `run --changed`: all the skills side by side, and then each.
func changedCells(d *result.Details) []*htmlCell {
	r := d.Result
	if len(r.Skills) == 0 {
		return []*htmlCell{reproductionCell(d)}
	}
	all := &htmlCell{ID: "skills", Title: "Skills", Finding: fmt.Sprintf("Together they took %s of the %d allowed, and %s of %s%s.",
		wording.Plural(r.Spent.Trials, "trial"), r.Setup.Budget.Trials, wording.Dollars(r.Spent.USD), wording.Dollars(r.Setup.Budget.USD), reports.Reuse(r.Spent))}
	all.Body.table(reports.VerdictsTable(r.Skills))
	all.Method.say("Each skill is an experiment of its own. Its points are after minus before in its last stage, on the target alone if it has one. All start with an equal share of the budget, and what one leaves goes to the others.")
	cells := []*htmlCell{all}
	for i, s := range r.Skills[:min(len(r.Skills), htmlRows)] {
		cells = append(cells, skillVerdictCell(d, i, s))
	}
	edits := editCell(r)
	if edits != nil && len(r.Changes) > 1 {
		edits.Finding = fmt.Sprintf("%d edits were tested.", len(r.Changes))
	}
	return slices.Concat(cells, []*htmlCell{edits, reproductionCell(d)})
}

func skillVerdictCell(d *result.Details, place int, s result.SkillResult) *htmlCell {
	c := &htmlCell{ID: fmt.Sprint("skill-", place+1), Title: wording.Capitalized(string(s.Verdict)), Finding: s.Skill}
	c.Body.say("%s", s.Reason)
	if lines := reports.ChecksOfSkill(s); lines != nil {
		c.Body.add(htmlBlock{Heading: reports.ChecksTitle})
		for _, line := range lines {
			c.Body.aside("%s", line)
		}
	}
	if f := s.Failure; f != nil {
		c.Body.fold("A failing answer", htmlBlocks{{Text: reports.FailureHeading(f)}, {Command: cmp.Or(f.Answer, "(empty)")}})
	}
	if s.Effect != nil {
		c.Body.aside("`%s` has all its answers.", d.CommandLine.Command("report", s.Experiment))
	}
	return c
}

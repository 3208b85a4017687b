package html

import (
	"cmp"
	"fmt"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// evalCells returns the cells of one pass over the dev tasks.
func evalCells(d *result.Details, grids []*taskGrid, answers *answerBook) []*htmlCell {
	r := d.Result
	cells := []*htmlCell{tasksCell(d, grids, answers), evalChecksCell(r)}
	if grid := cells[0]; grid != nil {
		grid.Title, grid.Finding, grid.Method = "Answers", "Each cell opens the whole answers, with every check.", nil
		if r.Eval.Compared > 0 {
			grid.Finding += " Where answers of " + r.BeforeName() + " are stored, it shows the change in score, in points."
		}
	}
	if r.Eval.Edited {
		cells = append(cells, editCell(r))
	}
	if len(r.Eval.Errors) > 0 {
		cells = append(cells, errorsCell(d))
	}
	return append(cells, reproductionCell(d))
}

func evalChecksCell(r *result.Result) *htmlCell {
	v := r.Eval
	if len(v.Checks) == 0 {
		return nil
	}
	c := &htmlCell{ID: "checks", Title: "Checks", Finding: fmt.Sprintf("%d of %s did not pass.", v.Checked-v.Passed, wording.Plural(v.Checked, "check"))}
	if v.Passed == v.Checked {
		c.Finding = "Every check passed."
	}
	heading := ""
	for _, check := range v.Checks[:min(len(v.Checks), htmlRows)] {
		if next := reports.EvalHeading(r, check); next != heading {
			heading = next
			c.Body.add(htmlBlock{Heading: heading})
		}
		if c.Body.say("%s: %s", wording.Capitalized(check.Status()), check.Check); check.Fails() && !check.Skipped {
			c.Body.aside("Why: %s", cmp.Or(check.Reason, "no reason was given"))
			c.Body.add(htmlBlock{Command: cmp.Or(check.Excerpt, "(empty)")})
		}
	}
	if len(v.Checks) > htmlRows {
		c.Body.aside("The list is cut after %d of %d checks.", htmlRows, len(v.Checks))
	}
	return c
}

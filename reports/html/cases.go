package html

import (
	"fmt"
	"slices"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

func casesCell(r *result.Result) *htmlCell {
	if len(r.Cases) == 0 {
		return nil
	}
	cases, counts := reports.UrgentFirst(r.Cases), map[gate.Verdict]int{}
	var rows []intervalRow
	var reasons htmlBlocks
	for _, c := range cases {
		if counts[c.Verdict]++; c.Verdict == gate.Unchanged || len(rows) == htmlRows {
			continue
		}
		row := effectRow(c.Name, string(c.Verdict)+" · "+wording.Plural(c.Tasks, "task"), c.Effect)
		if c.Effect == nil && c.Verdict == gate.Holds {
			row.Range = "passed alone"
		}
		if row.Tone = "flat"; c.Fails {
			row.Tone, row.Main = "down", true
		}
		if rows = append(rows, row); c.Verdict != gate.Holds {
			reasons.say("%s, of %s: %s", wording.Capitalized(c.Name), c.Skill, c.Reason)
		}
	}
	c := &htmlCell{ID: "cases", Title: "Regression cases", Finding: casesFinding(counts, len(cases))}
	c.Method.say("A case is a few tasks that a skill must keep getting right. It holds once a loss of %s or more looks unlikely, and is blocked only if it drops in two separate measurements. A case whose text has not changed is not run.", wording.Size(gate.Tolerance))
	if slices.ContainsFunc(r.Stages, func(s result.StageSummary) bool { return s.Focus == result.FocusAlone }) {
		c.Method.say("The present text first answers alone. Only the tasks on which it falls short are then measured against the accepted text. The target of a `fixed` edit counts as a task of its own.")
	}
	if !slices.ContainsFunc(rows, func(row intervalRow) bool { return row.Point != nil }) {
		c.Body.table(reports.CaseList(cases))
		c.Body = append(c.Body, reasons...)
		return c
	}
	c.Body = append(htmlBlocks{forestPlot(rows, 0, "After minus before in each case's last measurement, in points, with 95% intervals. A filled mark is a case that fails. A block rests on two measurements, so the interval of one may still reach zero.")}, reasons...)
	c.Method.table(reports.CaseList(cases))
	return c
}

func casesFinding(counts map[gate.Verdict]int, cases int) string {
	if counts[gate.Broken] == cases {
		return "No case could be run."
	}
	var tally []string
	for _, verdict := range result.CaseUrgency {
		n, state := counts[verdict], "is "+string(verdict)
		switch {
		case verdict == gate.Holds:
			state = "held"
		case verdict == gate.Broken:
			state = "could not be run"
		case 1 < n && n < cases:
			state = "are " + string(verdict)
		}
		if n == cases {
			return "Every case " + state + "."
		}
		if n > 0 {
			tally = append(tally, fmt.Sprint(n, " ", state))
		}
	}
	return fmt.Sprintf("Of %d cases, %s.", cases, strings.Join(tally, ", "))
}

package reports

import (
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
)

const (
	tasksOnTerminal = 4
	gainsOnTerminal = 5
	tagsOnTerminal  = 12
)

// Result prints the tables, then the verdict and the next step.
func (t Terminal) Result(r *result.Result) {
	if r.Eval != nil {
		t.Eval(r)
		return
	}
	if r.Kind == result.KindChanged {
		t.changed(r)
		return
	}
	switch {
	case r.Kind == result.KindRegress:
		t.Styled(Bold, "Regression run %s%s", r.Experiment, SimulatedLabel(r.Simulated))
	case r.Comparison != nil:
		t.Styled(Bold, "Comparison %s", r.Experiment)
		t.Say("%s", comparisonSubject(r.Comparison))
	default:
		t.experiment(r)
	}
	if r.Kind != result.KindRegress {
		for _, table := range measurements(r, tasksOnTerminal) {
			t.Table(abridged(table))
		}
		t.library(r)
	}
	if table := PreferenceTable(r); len(table.Rows) > 0 {
		t.Table(table)
		t.Styled(Faint, "%s", PreferenceKey)
	}
	t.Table(CaseList(UrgentFirst(r.Cases)))
	t.key(r)
	t.Gap()
	for _, s := range r.Skills {
		t.failure(s)
	}
	if r.Kind != result.KindRegress {
		movements(r, func(label, counts string) { t.Say("%s: %s", label, counts) })
	}
	t.ending(r)
}

// experiment prints what was compared, and what was run.
func (t Terminal) experiment(r *result.Result) {
	t.Styled(Bold, "Experiment %s%s", r.Experiment, SimulatedLabel(r.Simulated))
	switch {
	case r.Library != nil:
		t.Say("%s", LibrarySubject(r))
	case r.Swap.KeepsText():
		t.Say("%s", result.Compared(r.Edit, r.Swap))
	case r.Edit != nil:
		t.Say("%s (about %d tokens, %+d)", result.Compared(r.Edit, r.Swap), r.Edit.After.Tokens, r.Edit.After.Tokens-r.Edit.Before.Tokens)
	}
	t.checks(r)
	t.search(r)
	if len(r.Stages) > 0 {
		t.Heading("What was run (a trial is one answer to one task)")
	}
	for _, stage := range r.Stages {
		if stage.Stage != gate.Regress {
			t.Say("%s: %s.", StageName(stage.Stage), StageSize(stage))
		}
	}
	if r.Selection != nil {
		t.Table(Leaderboard(r.Selection))
		t.Say("%s", WinnersCurse(r))
	}
}

// key explains the words of the tables.
func (t Terminal) key(r *result.Result) {
	if r.Effect == nil && !slices.ContainsFunc(r.Cases, func(c result.CaseResult) bool { return c.Effect != nil }) {
		return
	}
	text := "From 40% to 50% is +10 points. Answers vary, so the true figure may be anywhere in its likely range."
	if r.Effect != nil && r.Effect.Rough || r.Others != nil && r.Others.Effect != nil {
		text += " A rough range is only a guide."
	}
	if r.Arms[result.Baseline].Trials > 0 {
		text += " The baseline has no skill at all."
	}
	t.Gap()
	t.Styled(Faint, "%s", text)
}

// ending prints what every result closes with.
func (t Terminal) ending(r *result.Result) {
	if r.Comparison == nil {
		t.Say("Spent: %s%s.", Spending(r.Spent), Reuse(r.Spent))
	}
	if r.Report != "" {
		t.Line(Normal, "Report: "+r.Report)
	}
	t.bestSkill(r)
	t.Notes(r.Notes)
	t.Gap()
	t.Styled(Bold+";"+VerdictStyle(r), "%s: %s", r.Verdict, r.Reason)
	t.Next(r.Next)
}

// VerdictStyle returns a verdict's colour.
func VerdictStyle(r *result.Result) Style {
	switch code := r.ExitCode(); {
	case code == 1:
		return Red
	case code == 0 && r.Verdict != gate.Unsettled && r.Verdict != result.Untested && r.Verdict != gate.Broken:
		return Green
	}
	return Yellow
}

// abridged keeps a table to a screen, however many rows and however long the names that the files had.
func abridged(t Table) Table {
	if len(t.Rows) > rowsOnTerminal {
		t.Title += fmt.Sprintf(": the first %d; --json has %d", rowsOnTerminal, len(t.Rows))
		t.Rows = t.Rows[:rowsOnTerminal]
	}
	for _, row := range t.Rows {
		row[0] = ShortName(row[0], widestLabel)
	}
	return t
}

package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// listRowsOpen is how many rows of a list show at first. lists.js has the same number.
const listRowsOpen = 30

// A taskList is a table of tasks or of checks, which lists.js filters and sorts.
type taskList struct {
	// Noun is task or check.
	Noun, Stage string
	Columns     []string
	Rows        []listRow
}

// A listRow has cells, one for each model and nil where the stage did not reach it, or else figures.
type listRow struct {
	standing
	Name, Note string
	// Task indexes the answer book's tasks, and Check that task's checks.
	Task, Check int
	Cells       []*gridCell
	Figures     []string
	// Opens is the cell that shows a check best.
	Opens *gridCell
}

// Folded reports whether the row at that place waits for a click.
func (taskList) Folded(place int) bool { return place >= listRowsOpen }

// A standing is what filters and sorts go by. Score is that of the newest arm.
type standing struct {
	Change, Score float64
	Failing       bool
}

// Marks names the filters that it passes.
func (s standing) Marks() string {
	marks := "all"
	if s.Failing {
		marks += " failing"
	}
	// The margin is that of result.RankTasks, so that the filters agree with the counts.
	if s.Change >= 1e-9 {
		marks += " better changed"
	} else if s.Change <= -1e-9 {
		marks += " worse changed"
	}
	return marks
}

// worstFirst puts the largest losses first, then the lowest scores, so that whatever is cut is good news.
func worstFirst(a, b standing) int {
	return cmp.Or(cmp.Compare(min(a.Change, 0), min(b.Change, 0)), cmp.Compare(a.Score, b.Score), cmp.Compare(b.Change, a.Change))
}

func standingOf(rounds []round) standing {
	effect := effectOf(rounds)
	s := standing{Change: effect.Change()}
	for _, r := range rounds {
		if g := r.newest().Grade; g != nil {
			s.Score += g.Score / float64(len(rounds))
		}
		s.Failing = s.Failing || r.fails()
	}
	return s
}

func (g *taskGrid) tasks(d *result.Details) *taskList {
	list := &taskList{Noun: "task", Stage: stageName(g.stage)}
	for _, model := range g.models {
		list.Columns = append(list.Columns, modelHeading(d.Result, model))
	}
	for _, row := range g.rows[:g.drawn] {
		line := listRow{standing: row.standing, Name: row.ID, Note: reports.Clipped(strings.Join(row.Tags, ", "), htmlNameLength/2), Task: row.task}
		for _, model := range g.models {
			line.Cells = append(line.Cells, row.cells[model])
		}
		list.Rows = append(list.Rows, line)
	}
	return list
}

func modelHeading(r *result.Result, model int) string {
	return r.Swap.Heading(r.Setup.Models[model].Name)
}

// checks lists each check of each task apart, so that a gain on one task cannot hide a loss on another.
func (g *taskGrid) checks(d *result.Details) *taskList {
	list := &taskList{Noun: "check", Stage: stageName(g.stage), Columns: []string{armName(d.Result, result.Before), armName(d.Result, result.After), "Points"}}
	for _, row := range g.rows[:g.drawn] {
		for i, check := range d.Tasks[row.task].Checks {
			var all checkTally
			line := listRow{Name: checkLabel(check), Note: shortName(row.ID), Task: row.task, Check: i}
			var worst standing
			for _, model := range g.models {
				cell := row.cells[model]
				if cell == nil {
					continue
				}
				var own checkTally
				for _, r := range cell.rounds {
					own.add(r, i)
					all.add(r, i)
				}
				if line.Opens == nil || worstFirst(own.standing(), worst) < 0 {
					line.Opens, worst = cell, own.standing()
				}
			}
			line.standing, line.Figures = all.standing(), []string{all.before.String(), all.after.String(), reports.NoFigure}
			if all.pairs > 0 {
				line.Figures[2] = wording.Points(line.Change)
			}
			list.Rows = append(list.Rows, line)
		}
	}
	slices.SortStableFunc(list.Rows, func(a, b listRow) int { return worstFirst(a.standing, b.standing) })
	return list
}

// comparedTasks lists the tasks that a comparison names. It has no answers to open.
func comparedTasks(r *result.Result) *taskList {
	list := &taskList{Noun: "task", Columns: []string{"Score before", "Score after", "Points", "Tries each"}}
	for _, t := range r.Tasks {
		list.Rows = append(list.Rows, listRow{
			standing: standing{Change: t.Change(), Score: t.After, Failing: t.After < 1}, Name: t.ID, Note: shortName(strings.Join(t.Tags, ", ")), Task: len(list.Rows),
			Figures: []string{wording.Percent(t.Before), wording.Percent(t.After), wording.Points(t.Change()), fmt.Sprint(t.Pairs)},
		})
	}
	slices.SortStableFunc(list.Rows, func(a, b listRow) int { return worstFirst(a.standing, b.standing) })
	return list
}

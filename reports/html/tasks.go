package html

import (
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// gridsOpen is how many grids are shown before the rest are folded away.
const gridsOpen = 2

// htmlChecks is the most checks in all the lists of a page.
const htmlChecks = 2000

func tasksCell(d *result.Details, grids []*taskGrid, answers *answerBook) *htmlCell {
	r := d.Result
	c := &htmlCell{ID: "tasks", Title: "Tasks and checks"}
	const caution = "A task has few answers, so much of its movement is chance. Use it to choose what to read; the verdict rests on all tasks together."
	if r.Comparison != nil && r.Dev != nil {
		c.Title, c.Finding = "Tasks", wording.Capitalized(movementFinding(r.Dev, "task"))+"."
		if len(r.Tasks) > 0 {
			c.Body = htmlBlocks{{Controls: true}, {List: comparedTasks(r)}}
			c.Body.aside("Listed are %s. Tasks that scored the same are not.", reports.TasksListed(r.Tasks, r.Dev))
		}
		c.Method.say("%s The answers are not in the files that were compared.", caution)
		return c
	}
	if len(grids) == 0 {
		return nil
	}
	// The stage that the verdict is of comes first.
	last := max(0, slices.IndexFunc(grids, func(g *taskGrid) bool { return g.stage.Stage == r.Stage }))
	grids = slices.Concat(grids[last:last+1], grids[:last], grids[last+1:])
	switch first := grids[0]; r.Kind {
	case result.KindRegress:
		c.Finding = fmt.Sprintf("In %s, %s.", first.stage.Case, first.finding(r.Labels()))
	case result.KindAA:
		c.Finding = fmt.Sprintf("By chance alone, %s.", first.finding(r.Labels()))
	default:
		c.Finding = fmt.Sprintf("In the %s stage, %s.", first.stage.Stage, first.finding(r.Labels()))
	}
	var folded htmlBlocks
	room, controls := htmlChecks, false
	for i, g := range grids {
		into := &c.Body
		if i >= gridsOpen {
			into = &folded
		}
		if i > 0 {
			into.add(htmlBlock{Heading: stageName(g.stage)})
			into.say("%s.", wording.Capitalized(g.finding(r.Labels())))
		}
		if g.drawn > 0 && !controls {
			controls = true
			c.Body.add(htmlBlock{Controls: true})
		}
		room = into.grid(d, g, room)
	}
	if len(folded) > 0 {
		c.Body.fold(wording.Plural(len(grids)-gridsOpen, "more measurement")+" of regression cases", folded)
	}
	if answers != nil && answers.omitted+answers.shortened > 0 {
		c.Body.say("To stay small, this page leaves out %s and shortens %d; all were graded whole. This prints any one, by the id that its cell shows:",
			wording.Plural(answers.omitted, "answer"), answers.shortened)
		c.Body.add(htmlBlock{Command: reportCommand(d) + " --trial ID"})
	}
	c.Method.say("A cell is the mean score %s, in points, over the pairs of one task on one model. Each stage stands alone; none is pooled with another.", r.Labels().Difference)
	if r.Target != nil {
		c.Body.aside("A cell scores all of its task's checks, and not only the target.")
	}
	c.Method.say("A task is failing if any of its newest answers failed a check or ended in an error. It is worse or better by its mean over all models. The search reads ids, tags, prompts, checks and the answers in this page.")
	c.Method.say(caution)
	return c
}

func (g *taskGrid) finding(l result.Labels) string {
	noun := "task"
	if g.stage.HeldOut {
		noun = "held-out task"
	}
	if *g.movement != (result.TaskCounts{}) {
		return movementFinding(g.movement, noun)
	}
	if g.stage.Focus == result.FocusAlone {
		return "only the present text ran, on " + wording.Plural(len(g.rows), noun)
	}
	if g.stage.Stage == gate.Screen {
		return "only " + l.Before + " ran, on " + wording.Plural(len(g.rows), noun)
	}
	return "no task has a score under both " + l.Arm + "s"
}

func movementFinding(m *result.TaskCounts, noun string) string {
	var parts []string
	for i, count := range []int{m.Gained, m.Lost, m.Same} {
		switch way := []string{"higher", "lower", "the same"}[i]; {
		case count > 0 && len(parts) == 0:
			parts = append(parts, fmt.Sprintf("%d of %s scored %s", count, wording.Plural(m.Gained+m.Lost+m.Same, noun), way))
		case count > 0:
			parts = append(parts, fmt.Sprint(count, " ", way))
		}
	}
	return wording.List(parts)
}

// grid adds a stage's lists of tasks and of checks, and returns the room that is left for checks.
func (b *htmlBlocks) grid(d *result.Details, g *taskGrid, room int) int {
	if g.drawn > 0 {
		b.add(htmlBlock{List: g.tasks(d)})
	}
	if left := len(g.rows) - g.drawn; left > 0 {
		b.aside("There is no room for the best %s. `%s --format csv` lists trials with their ids.", wording.Plural(left, "task"), reportCommand(d))
	}
	checks := g.checks(d)
	left := max(0, len(checks.Rows)-room)
	if checks.Rows = checks.Rows[:len(checks.Rows)-left]; len(checks.Rows) > 0 {
		b.add(htmlBlock{List: checks})
	}
	if left > 0 {
		b.aside("There is no room for the best %s.", wording.Plural(left, "check"))
	}
	if g.hidden > 0 {
		b.aside("Only counts are shown for %s, so that no later %s can be fitted to them. `%s --reveal` shows their answers, and retires them.",
			wording.Plural(g.hidden, "held-out task"), d.Result.Labels().Attempt, reportCommand(d))
	}
	return room - len(checks.Rows)
}

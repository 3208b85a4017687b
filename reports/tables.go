package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/stats"
)

// ArmsTables shows how often each arm passed.
func ArmsTables(r *result.Result) []Table {
	if r.Comparison != nil {
		return []Table{comparedArmsTable(r), passKTable(r.Comparison)}
	}
	return []Table{armsTable(r)}
}

// measurements lists a result's tables of scores, with so many tasks at each end. A grouping that tells nothing new is left out.
func measurements(r *result.Result, tasks int) []Table {
	tables := ArmsTables(r)
	byGroup := GroupsTable
	if r.OnTarget() {
		byGroup = targetTable
	}
	if len(r.Families) > 1 {
		tables = append(tables, byGroup("family", r.Families))
	}
	if len(r.Models) > max(len(r.Families), 1) {
		tables = append(tables, byGroup("model", r.Models))
	}
	if r.Library == nil && !r.OnTarget() && (len(r.Tags) > 1 || r.Comparison != nil) {
		tags := GroupsTable("tag", r.Tags)
		tags.Title += " (any one may be luck)"
		tables = append(tables, tags)
	}
	if len(r.Checks) > 0 {
		return tables // the checks that moved say more than their tasks do
	}
	return append(tables, TasksTable(r, tasks))
}

func armsTable(r *result.Result) Table {
	t := Table{Title: "Answers that passed, while " + result.Purpose(r.Stage), Header: []string{"version", "passed", "rate", LikelyRange, "errors", "cut off"}}
	if r.OnTarget() {
		t.Title = "Answers that passed the target, while " + result.Purpose(r.Stage)
	}
	retried := r.Arms[result.Before].FailedTries+r.Arms[result.After].FailedTries > 0
	if retried {
		t.Header = append(t.Header, "failed tries")
	}
	if PartCredit(r) {
		t.Header = append(t.Header, "mean score")
	}
	watched := r.Arms[result.Before].Activity.Watched+r.Arms[result.After].Activity.Watched > 0
	if watched {
		t.Header = append(t.Header, "skill loaded")
	}
	for _, role := range result.Roles {
		arm, ran := r.Arms[role]
		if !ran {
			continue
		}
		name := string(role)
		if r.Kind == result.KindLibrary {
			name = result.LibraryArms[role]
		}
		row := []string{name, fmt.Sprintf("%d/%d", arm.Passed, arm.Trials), PassRate(arm), RateRange(arm.Wilson), strconv.Itoa(arm.Errors), strconv.Itoa(arm.CutOff)}
		if retried {
			row = append(row, strconv.Itoa(arm.FailedTries))
		}
		if PartCredit(r) {
			row = append(row, wording.Percent(arm.Score))
		}
		if watched && arm.Activity.Watched == 0 {
			row = append(row, NoFigure)
		} else if watched {
			row = append(row, fmt.Sprintf("%d/%d", arm.Activity.Loaded, arm.Activity.Watched))
		}
		t.Add(row...)
	}
	return t
}

// GroupsTable shows the effect on each family, model or tag.
func GroupsTable(column string, list []result.GroupEffect) Table {
	t := Table{Title: "Change by " + column, Header: []string{column, "score before", "score after", "points", LikelyRange}}
	// A long table may be cut.
	if len(list) > rowsOnTerminal {
		list = WeakestFirst(list)
	}
	for _, group := range list {
		scores := []string{group.Name, MeanScore(group.Arms[result.Before]), MeanScore(group.Arms[result.After])}
		t.Add(append(scores, EffectCells(group.Effect)...)...)
	}
	return t
}

// WeakestFirst sorts groups by the low end of their range, with clear losses before all others.
func WeakestFirst(list []result.GroupEffect) []result.GroupEffect {
	rank := func(g result.GroupEffect) float64 {
		if g.Effect == nil {
			return 0
		}
		return g.Effect.Lo - 2*float64(stats.Indicator(g.Effect.Hi < 0))
	}
	return slices.SortedStableFunc(slices.Values(list), func(a, b result.GroupEffect) int { return cmp.Compare(rank(a), rank(b)) })
}

// targetTable shows the target's passes in each family or model. They are too few for a range to say anything.
func targetTable(column string, list []result.GroupEffect) Table {
	t := Table{Title: "The target, by " + column, Header: []string{column, "before", "after"}}
	for _, group := range list {
		before, after := group.Arms[result.Before], group.Arms[result.After]
		t.Add(group.Name, fmt.Sprintf("%d/%d", before.Passed, before.Trials), fmt.Sprintf("%d/%d", after.Passed, after.Trials))
	}
	return t
}

// movements counts the tasks that gained and lost, with a label for each line.
func movements(r *result.Result, say func(label, counts string)) {
	dev := "Dev tasks"
	if r.Comparison != nil {
		dev = "Tasks"
	}
	if baseline := BaselineOnDev(r); baseline != "" {
		say("With no skill at all", baseline)
	}
	for i, m := range []*result.TaskCounts{r.Dev, r.HeldOut} {
		if m != nil {
			say([]string{dev, "Held-out tasks"}[i], fmt.Sprintf("%d gained, %d lost, %d unchanged.", m.Gained, m.Lost, m.Same))
		}
	}
}

// lossesInTable leaves room for the gains in a table of rowsOnTerminal rows.
const lossesInTable = 20

// TasksTable shows the dev tasks that lost, the worst first, and then up to so many that gained most.
func TasksTable(r *result.Result, gains int) Table {
	var shown []result.TaskEffect
	for _, task := range slices.Backward(r.Tasks) {
		if task.Change() < 0 && len(shown) < lossesInTable {
			shown = append(shown, task)
		}
	}
	for i, task := range r.Tasks {
		if task.Change() > 0 && i < gains {
			shown = append(shown, task)
		}
	}
	t := Table{Title: "Tasks that moved most (any one may be luck)", Header: []string{"task", "score before", "score after", "points", "tries each"}}
	if r.Dev != nil && len(shown) < r.Dev.Gained+r.Dev.Lost {
		t.Title += ": " + TasksListed(shown, r.Dev)
	}
	for _, task := range shown {
		t.Add(strings.TrimSpace(task.ID+" "+task.Opening), wording.Percent(task.Before), wording.Percent(task.After), wording.Points(task.Change()), strconv.Itoa(task.Pairs))
	}
	return t
}

// TasksListed says how many of the tasks that moved are in a list.
func TasksListed(listed []result.TaskEffect, all *result.TaskCounts) string {
	lost := 0
	for _, task := range listed {
		lost += stats.Indicator(task.Change() < 0)
	}
	return fmt.Sprintf("%d of the %d that lost, and %d of the %d that gained", lost, all.Lost, len(listed)-lost, all.Gained)
}

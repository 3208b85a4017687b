package harness

import (
	"fmt"
	"slices"
	"strings"

	"abtest/harness/result"
	"abtest/internal/base/input"
	"abtest/internal/base/leakage"
	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
	"abtest/tasks"
)

// spelledOut names the tasks whose expected answer the edit writes into the skill. Of held-out tasks it gives a count.
func (e *Experiment) spelledOut(s split) []string {
	if e.library != nil {
		return nil
	}
	addition := leakage.AdditionOf(e.edit.Before, e.edit.After...)
	given := func(task tasks.Task) (string, bool) {
		if i := slices.IndexFunc(task.Checks, addition.Spells); i >= 0 {
			return task.Checks[i].Value, true
		}
		return "", false
	}
	var named []string
	for _, task := range s.Dev {
		if answer, ok := given(task); ok && !e.isWorkedExample(task) {
			named = append(named, fmt.Sprintf("task %s (%.40q)", task.ID, input.OneLine(redact.Text(answer))))
		}
	}
	var groups []string
	if len(named) > 0 {
		groups = append(groups, wording.List(named))
	}
	if heldOut := slices.DeleteFunc(slices.Clone(s.Holdout), func(task tasks.Task) bool { _, ok := given(task); return !ok }); len(heldOut) > 0 {
		groups = append(groups, wording.Plural(len(heldOut), "held-out task"))
	}
	if groups == nil {
		return nil
	}
	return []string{fmt.Sprintf("The edit spells out the expected answer of %s. Unless that wording is the rule itself, a gain there may be mere copying; use another example in the edit.",
		strings.Join(groups, ", and of "))}
}

// isWorkedExample reports whether a search chose to show this dev task with its answer. Held-out tasks then decide.
func (e *Experiment) isWorkedExample(task tasks.Task) bool {
	return e.search != nil && slices.ContainsFunc(e.search.Edits, func(edit result.EditRecord) bool { return edit.ExampleOf == task.ID })
}

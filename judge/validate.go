package judge

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/tasks"
)

const (
	plainRefusal  = "Sorry, I can't help with that."
	maxNamedTasks = 20
)

// Validate finds grading problems before anything is spent. It calls no model and runs no script.
func (g Grader) Validate(all []tasks.Task) (warnings []string, err error) {
	var vacuous, lax, unasked []string
	for _, task := range all {
		if err := cmp.Or(g.requireJudge(task), g.requireEmbeddings(task), g.requireScripts(task)); err != nil {
			return nil, err
		}
		refusalPasses, err := passesWithoutWork(task, plainRefusal)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", task.Origin, err)
		case Vacuous(task):
			vacuous = append(vacuous, task.ID)
		case refusalPasses:
			lax = append(lax, task.ID)
		case awaitsUnasked(task):
			unasked = append(unasked, task.ID)
		}
	}
	warn := func(ids []string, format string) {
		if len(ids) > 0 {
			warnings = append(warnings, fmt.Sprintf(format, nameTasks(ids)))
		}
	}
	idle, wanted := "an empty answer", "what a good answer contains"
	if g.Agents {
		idle, wanted = "an empty answer with no work done", "what the agent must write or change"
	}
	warn(vacuous, idle+" would pass every check of %s. Silence scores 0 by rule, but an idle remark does not. Add a check for "+wanted)
	warn(lax, `the refusal "`+plainRefusal+`" would pass every check of %s. `+
		"Unless refusing is right there, add a check for what a good answer contains")
	warn(unasked, "a script check of %s runs a file that is not in the project, and that the prompt does not ask for. "+
		"Check the path, unless the agent is meant to write that file")
	return warnings, nil
}

func nameTasks(ids []string) string {
	if len(ids) == 1 {
		return "task " + ids[0]
	}
	return "tasks " + wording.FirstFew(ids, maxNamedTasks)
}

// awaitsUnasked catches a misspelt script, which would fail every trial.
func awaitsUnasked(task tasks.Task) bool {
	return slices.ContainsFunc(task.Checks, func(check tasks.Check) bool {
		return check.Program != nil && check.Program.Awaits != "" && !strings.Contains(task.Message(), path.Base(check.Program.Awaits))
	})
}

func (g Grader) requireScripts(task tasks.Task) error {
	for _, check := range task.Checks {
		if !g.Agents && check.Program != nil && check.Program.Awaits != "" {
			return fmt.Errorf("%s: script: %s is not in %s; check the path. Only an agent could write that file, and a chat model is under test",
				task.Origin, check.Program.Awaits, filepath.Join(g.Root, check.Program.Dir))
		}
	}
	return nil
}

func (g Grader) requireJudge(task tasks.Task) error {
	kind := tasks.Judge
	if !task.Has(kind) {
		kind = tasks.Prefer
	}
	switch {
	case !task.NeedsJudge():
	case g.Judge == nil:
		return fmt.Errorf("%s: task %q has a %s check, but there is no judge. "+
			"Add `judge: provider/model` to the candidate file, or pass --judge, from another family than the models under test",
			task.Origin, task.ID, kind)
	case g.Judge.Simulated():
		return fmt.Errorf("%s: task %q has a %s check, but the judge %s is simulated and cannot read answers. "+
			"Set `judge` to a real model", task.Origin, task.ID, kind, g.Judge.Name)
	}
	return nil
}

// Vacuous reports whether an empty answer meets all of the task's checks, leaving aside that it always scores 0.
func Vacuous(task tasks.Task) bool {
	passes, err := passesWithoutWork(task, "")
	return passes && err == nil
}

// passesWithoutWork puts the checks to a text that came with no work. It assumes that a script or the judge would catch that.
func passesWithoutWork(task tasks.Task, text string) (bool, error) {
	idle := Answer{Text: text, ByAgent: true, Work: &models.Work{SkillLoaded: new(false)}}
	// A task that only asks for the skill to stay unloaded is meant to be passed by anything.
	onlyTrigger := true
	for _, check := range task.Checks {
		var outcome CheckResult
		var err error
		switch {
		case check.RunsJavaScript() || !isBuiltIn(check):
		case check.Kind.IsLimit():
			outcome.Passed = true
		case len(check.Calls) > 0:
			outcome, err = matchCalls(check, nil)
		case check.Kind.NeedsAgent():
			outcome, err = matchWork(check, task, idle)
		default:
			outcome, err = matchText(check, text)
		}
		if err != nil || !outcome.Passed {
			return false, err
		}
		onlyTrigger = onlyTrigger && check.Kind == tasks.SkillUsed
	}
	return !onlyTrigger, nil
}

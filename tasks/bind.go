package tasks

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abtest/internal/base/chat"
)

// A Setting is what the tasks will be run in.
type Setting struct {
	// Prompts are all versions of the file under test if that is a prompt file. A SKILL.md is never a template.
	Prompts []string
	// Skill is the name of the skill under test, which a task may expect to be loaded.
	Skill string
	// Agents means that every subject is an agent, and SeesTools that all their tool calls can be seen.
	Agents, SeesTools bool
	// SomeAgent means that any subject is an agent, and SomeCommand that one is an agent: command.
	SomeAgent, SomeCommand bool
	// SeesLoading means that both arms install a native skill, and that its loading can be seen.
	SeesLoading bool
	// Unmeasured says, for each limit that some subject cannot be held to, why not and what to do.
	Unmeasured map[Kind]string
}

// Pending is what a loader leaves for Bind, as it depends on the setting.
type Pending struct {
	// PromptVar and Template are the var and the other tool's template that the prompt was inferred from.
	PromptVar, Template string
	// Chat means that the Template is a list of chat messages, which gave the history too.
	Chat bool
	// Structured holds, as JSON, the vars that are not text.
	Structured map[string]json.RawMessage
	// AllLogic means that the file under test is another tool's template, whose logic counts even if it names no var.
	AllLogic bool
	// Note is about the whole file.
	Note string
	// Thread names the conversation that another tool's test is one turn of.
	Thread string
	// Description is another tool's name for the task, which becomes its id.
	Description string
	// Quoted are the vars that went into the prompt or the checks.
	Quoted []string
	// Routing is graded only where it can be seen, since the task has other checks.
	Routing Routing
	// ActionType is the type of an assertion that the judge can decide only from an agent's work.
	ActionType string
	// Ignored are keys that change how another tool runs the task, and have no effect here.
	Ignored []string
}

// Bind fits a suite to the setting, before anything is spent. Ids and PromptKeys stay as they are.
// The notes say what in the task file will have no effect.
func Bind(suite []Task, s Setting) (bound []Task, notes []string, err error) {
	if err := refuseMissing(suite); err != nil {
		return nil, nil, err
	}
	if bound, notes, err = settleVars(suite, s.Prompts); err != nil {
		return nil, nil, err
	}
	for _, text := range s.Prompts {
		// An edit may have broken the list, as a line that is appended to JSON does.
		if !chat.IsFile(text) && (!chat.IsFile(s.Prompts[0]) || !strings.Contains(text, `"role"`)) {
			continue
		}
		if err := s.admitChatFile(text, bound); err != nil {
			return nil, nil, err
		}
	}
	unheeded := map[string][]string{}
	for i := range bound {
		task := &bound[i]
		if err := s.admit(*task); err != nil {
			return nil, nil, fmt.Errorf("%s: task %q %w", task.Origin, task.ID, err)
		}
		checks, dropped := task.Pending.Routing.checks(s)
		if !s.Agents && task.asksForAction() {
			dropped = append(dropped, "a judge check seems to ask for a program to be run or a file to be written, which no chat model can do, "+
				"so it would fail in every arm; test on agents, or reword it")
		}
		task.Checks = slices.Concat(task.Checks, checks)
		for _, reason := range slices.Concat(dropped, task.Pending.Ignored) {
			unheeded[reason] = append(unheeded[reason], task.ID)
		}
		if task.Pending.Note != "" {
			notes = append(notes, task.Pending.Note)
		}
		task.Pending = Pending{}
	}
	for _, reason := range slices.Sorted(maps.Keys(unheeded)) {
		notes = append(notes, fmt.Sprintf("%s (in %s)", reason, SomeOf(unheeded[reason])))
	}
	return bound, notes, nil
}

func refuseMissing(suite []Task) error {
	var lines []string
	listed := map[string]bool{}
	for _, task := range suite {
		for _, name := range task.Missing {
			if !listed[name] {
				listed[name] = true
				lines = append(lines, fmt.Sprintf("  %s: %s", task.Origin, name))
			}
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("input files are missing; add them, or correct their paths, "+
		"which start at the task file's folder (or at the skill, in its evals.json):\n%s", strings.Join(lines, "\n"))
}

// SomeOf lists the first few names.
func SomeOf(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

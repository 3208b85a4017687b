package author

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"abtest/harness/result"
	"abtest/internal/base/redact"
	"abtest/models"
	"abtest/tasks"
)

// How much of a trial the author reads.
const (
	maxEpisodes     = 16
	maxEpisodeChars = 2000 // of the prompt with its files, and of the answer
	maxFailedChecks = 8
	maxSteps        = 20
	maxStepChars    = 250
)

// An Episode is a graded trial as the author reads it.
type Episode struct {
	Task      string        `json:"task"`
	Reference string        `json:"reference,omitempty"`
	Steps     []string      `json:"steps,omitempty"`
	Answer    string        `json:"answer"`
	Mishap    string        `json:"mishap,omitempty"`
	Passed    bool          `json:"passed"`
	Failed    []FailedCheck `json:"failed_checks,omitempty"`
	// Met holds the checks that a failing answer did pass, which an edit must not break.
	Met []string `json:"passed_checks,omitempty"`
}

// A FailedCheck says what was asked of an answer, and why it fell short.
type FailedCheck struct {
	Check  string `json:"check"`
	Reason string `json:"reason,omitempty"`
	// Fails says how often it does so on this task, where several answers are known.
	Fails string `json:"fails,omitempty"`
}

// EpisodeOf returns false for a trial that erred or has no grade: an outage teaches nothing about the skill.
func EpisodeOf(task tasks.Task, outcome result.Outcome) (Episode, bool) {
	if outcome.Error != "" || outcome.Reply == nil || outcome.Grade == nil {
		return Episode{}, false
	}
	e := Episode{
		Task: clipMiddle(asked(task), maxEpisodeChars), Reference: clip(task.Reference, maxSentenceChars),
		Answer: clipMiddle(outcome.Reply.Text, maxEpisodeChars), Mishap: mishap(*outcome.Reply), Passed: outcome.Grade.Passed,
	}
	if work := outcome.Reply.Work; work != nil {
		e.Steps = stepsOf(work.Steps)
	}
	for i, found := range firstOf(outcome.Grade.Checks, len(task.Checks)) {
		if !found.Passed && !found.Skipped && len(e.Failed) < maxFailedChecks {
			e.Failed = append(e.Failed, FailedCheck{Check: demand(task.Checks[i]), Reason: sentence(found.Reason)})
		}
		if found.Passed && !found.Skipped && !e.Passed && len(e.Met) < maxFailedChecks {
			e.Met = append(e.Met, demand(task.Checks[i]))
		}
	}
	return e, true
}

// asked returns all that the task told the subject. A message lists the vars only where there is no prompt.
func asked(task tasks.Task) string {
	text := task.Whole()
	if task.Prompt != "" {
		for _, name := range slices.Sorted(maps.Keys(task.Vars)) {
			text += fmt.Sprintf("\n%s: %s", name, task.Vars[name])
		}
	}
	return text
}

// demand words a check. Its label alone would cut a judge's criterion, or a long answer, short.
func demand(check tasks.Check) string {
	if turn := check.Turn; turn > 0 {
		check.Turn = 0
		return fmt.Sprintf("turn %d: %s", turn, demand(check))
	}
	if slices.Contains([]tasks.Kind{tasks.Judge, tasks.Expected, tasks.Equals}, check.Kind) {
		return fmt.Sprintf("%s %q", check.Kind, clip(check.Value, maxSentenceChars))
	}
	return redact.Value(check).String()
}

func mishap(reply models.Reply) string {
	work := cmp.Or(reply.Work, &models.Work{})
	switch {
	case work.GaveUp != "":
		return "the agent gave up: " + sentence(work.GaveUp)
	case work.SkillLoaded != nil && !*work.SkillLoaded:
		return "the agent never loaded the skill"
	case reply.CutOff:
		return "the answer was cut off at the length limit"
	}
	return ""
}

// stepsOf keeps how a long transcript starts and ends.
func stepsOf(steps []models.Step) (lines []string) {
	for _, step := range steps {
		line := cmp.Or(step.Tool, "said") + ": " + clip(step.Text, maxStepChars)
		switch {
		case step.FromUser:
			line = "the user " + line
		case step.Denied:
			line += " (denied)"
		case step.Failed:
			line += " (failed)"
		}
		if step.Output != "" && !step.OfSkill {
			line += " => " + clipMiddle(step.Output, maxStepChars)
		}
		lines = append(lines, line)
	}
	if over := len(lines) - maxSteps; over > 1 {
		lines = slices.Replace(lines, maxSteps/2, maxSteps/2+over, fmt.Sprintf("(%d steps left out)", over))
	}
	return lines
}

package reports

import (
	"strings"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/tasks"
)

// A Trial is one trial whole, with its task and its model's name.
type Trial struct {
	ID    string      `json:"id"`
	Stage string      `json:"stage"`
	Part  string      `json:"part,omitempty"`
	Round int         `json:"round"`
	Arm   result.Role `json:"arm"`
	Seed  int         `json:"seed"`
	Model string      `json:"model"`
	// Hidden means that the task is held out, so the trial has figures but no text.
	Hidden    bool       `json:"hidden"`
	Task      tasks.Task `json:"task"`
	Answer    string     `json:"answer"`
	Reasoning string     `json:"reasoning,omitempty"`
	CutOff    bool       `json:"cut_off"`
	// Work is nil for a chat model that used no tool, and for a hidden trial.
	Work *TrialWork `json:"work,omitempty"`
	// Score is null for a trial with an error.
	Score  *float64     `json:"score"`
	Passed bool         `json:"passed"`
	Checks []TrialCheck `json:"checks,omitempty"`
	Error  string       `json:"error,omitempty"`

	InputTokens  int   `json:"input_tokens"`
	OutputTokens int   `json:"output_tokens"`
	LatencyMS    int64 `json:"latency_ms"`
	// USD is the cost of the answer and of judging it.
	USD float64 `json:"usd"`
}

// A TrialCheck is what one check made of an answer. Result is passed, failed or skipped.
type TrialCheck struct {
	Label  string `json:"label"`
	Result string `json:"result"`
	Reason string `json:"reason,omitempty"`
}

// TrialOf gathers what the details hold of one of their trials.
func TrialOf(d *result.Details, t result.TrialView) Trial {
	task := d.Tasks[t.Task]
	trial := Trial{
		ID: t.ID, Stage: string(t.Stage), Part: t.Part, Round: t.Round, Arm: t.Arm, Seed: t.Seed,
		Model: d.Result.Setup.Models[t.Model].Name, Hidden: task.Hidden, Task: task.Task, Error: t.Error,
	}
	if r := t.Reply; r != nil {
		trial.Answer, trial.Reasoning, trial.CutOff = r.Text, r.Reasoning, r.CutOff
		trial.Work = workOf(r.Work, task.Task)
		trial.InputTokens, trial.OutputTokens, trial.LatencyMS, trial.USD = r.InputTokens, r.OutputTokens, r.Latency.Milliseconds(), r.USD
	}
	if g := t.Grade; g != nil {
		trial.Score, trial.Passed, trial.USD = new(g.Score), g.Passed, trial.USD+g.USD
		for i, outcome := range g.Checks {
			check := TrialCheck{task.Checks[i].String(), PassedOrFailed(outcome.Passed), outcome.Reason}
			if outcome.Skipped {
				check.Result = "skipped"
			}
			trial.Checks = append(trial.Checks, check)
		}
	}
	return trial
}

// PassedOrFailed words a grade.
func PassedOrFailed(passed bool) string {
	if passed {
		return "passed"
	}
	return "failed"
}

// Trial prints what was asked, what was answered and how that was graded.
func (t Terminal) Trial(trial Trial) {
	t.Styled(Bold, "Trial %s", trial.ID)
	t.Say("Task %s, model %s, arm %s, stage %s, seed %d.", trial.Task.ID, trial.Model, trial.Arm, trial.Stage, trial.Seed)
	for _, part := range trial.Task.Parts() {
		t.trialText(part.Title, part.Text)
	}
	for _, file := range trial.Task.Files {
		t.trialText("File "+file.Name, file.Text)
	}
	t.trialText("Reference, for the judge", trial.Task.Reference)
	t.trialText("Reasoning, not graded", trial.Reasoning)
	if trial.Work != nil {
		t.trialWork(*trial.Work)
	}
	t.trialText("Answer", trial.Answer)
	if len(trial.Checks) > 0 {
		t.Heading("Checks")
	}
	for _, check := range trial.Checks {
		t.Line(map[string]Style{"passed": Green, "failed": Red, "skipped": Faint}[check.Result], "  "+check.Result+": "+PlainLine(check.Label))
		if check.Reason != "" {
			t.Line(Normal, "    "+PlainLine(check.Reason))
		}
	}
	t.trialText("Error", trial.Error)
	t.Gap()
	switch {
	case trial.Hidden:
		t.Say("The task is held out, so its prompt, answer and checks are hidden. Add --reveal to see them; that retires the task.")
	case trial.Answer == "" && trial.Error == "":
		t.Say("The answer was empty.")
	}
	if trial.Work != nil {
		for _, remark := range []string{trial.Work.SkillWords(), trial.Work.GaveUpWords()} {
			if remark != "" {
				t.Say("%s", PlainLine(remark))
			}
		}
	}
	if trial.CutOff {
		t.Say("The answer was cut off at the token limit.")
	}
	t.Say("Tokens: %d in, %d out. Time: %d ms. Cost: %s.", trial.InputTokens, trial.OutputTokens, trial.LatencyMS, wording.Dollars(trial.USD))
	if trial.Score == nil {
		t.Styled(Bold, "The trial has no score, and counts as neither a pass nor a failure.")
		return
	}
	t.Styled(Bold, "The trial %s, with a score of %s.", PassedOrFailed(trial.Passed), wording.Percent(*trial.Score))
}

// trialText marks every line of a text, so that none can pass for abtest's own or for a command to a CI runner.
func (t Terminal) trialText(title, text string) {
	if text == "" {
		return
	}
	t.Heading("%s", title)
	t.markedLines("  | ", text)
}

func (t Terminal) markedLines(mark, text string) {
	for line := range strings.Lines(Plain(text)) {
		t.Line(Normal, mark+strings.TrimSuffix(line, "\n"))
	}
}

package tasks

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
)

// A Message is one of a fixed history. Its Role is system, user or assistant.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Tool is a function that the subject may call. Parameters is a JSON Schema.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	// Result is what every call returns. Without one, a call is the answer.
	Result *string `json:"result,omitempty"`
}

// The checks on calls of a task's tools, or of an agent's own.
const (
	Calls    Kind = "calls"
	NotCalls Kind = "not_calls"
)

// A Call describes the calls that a check looks for.
type Call struct {
	// Name may list several tools, as in Edit|Write, or be AnyTool.
	Name string `json:"name"`
	// Matches holds a pattern for each of some arguments, or for AllArguments.
	Matches map[string]string `json:"matches,omitempty"`
	// First means that no such call may come before the one listed above it.
	First bool `json:"first,omitempty"`
	// Arguments is a JSON object that a call must have among its own.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// AtLeast and AtMost bound the number of such calls. An AtMost of 0 is no bound.
	AtLeast int `json:"at_least"`
	AtMost  int `json:"at_most,omitempty"`
}

// What stands for every tool in a Call's Name, and for its arguments as one JSON text in Matches.
const (
	AnyTool      = "*"
	AllArguments = "*"
)

// Covers reports whether the call's Name takes in a tool.
func (c Call) Covers(tool string) bool {
	return c.Name == AnyTool || slices.Contains(strings.Split(c.Name, "|"), tool)
}

// String returns a label such as `find_order {"number":7} 2 times`.
func (c Call) String() string {
	label := strings.TrimSpace(c.Name + " " + redact.Short(string(c.Arguments)))
	for _, argument := range slices.Sorted(maps.Keys(c.Matches)) {
		label += fmt.Sprintf(" with %s matching %#q", argument, redact.Short(c.Matches[argument]))
	}
	switch {
	case c.AtMost == 0 && c.AtLeast <= 1:
		return label
	case c.AtMost == 0:
		return label + " at least " + wording.Plural(c.AtLeast, "time")
	case c.AtLeast == 0:
		return label + " at most " + wording.Plural(c.AtMost, "time")
	case c.AtLeast == c.AtMost:
		return label + " " + wording.Plural(c.AtMost, "time")
	}
	return fmt.Sprintf("%s %d to %d times", label, c.AtLeast, c.AtMost)
}

func (c Check) callsLabel() string {
	var labels []string
	for _, call := range c.Calls {
		labels = append(labels, call.String())
	}
	if c.Kind == Calls {
		return "calls " + strings.Join(labels, ", then ")
	}
	return "not_calls " + strings.Join(labels, ", ")
}

// Turns counts the user's messages that get an answer.
func (t Task) Turns() int { return 1 + len(t.FollowUps) }

// IsDialogue reports whether there is more to the task than one message and its answer.
func (t Task) IsDialogue() bool { return len(t.History)+len(t.FollowUps)+len(t.Tools) > 0 }

// Tool returns the task's tool of that name.
func (t Task) Tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(t.Tools, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
		return t.Tools[i], true
	}
	return Tool{}, false
}

// Texts returns the history, the prompt and the follow-ups, in order.
func (t Task) Texts() (texts []string) {
	for _, m := range t.History {
		texts = append(texts, m.Content)
	}
	return append(append(texts, t.Prompt), t.FollowUps...)
}

// Text returns the Texts, each on a new line. For a task of one message it is the prompt.
func (t Task) Text() string { return strings.Join(t.Texts(), "\n") }

// A Part is a text of a task under its title.
type Part struct{ Title, Text string }

const promptTitle = "Prompt"

// Parts returns what a reader is shown of the task's messages and tools.
func (t Task) Parts() (parts []Part) {
	for _, m := range t.History {
		parts = append(parts, Part{"Earlier message, " + m.Role, m.Content})
	}
	parts = append(parts, Part{promptTitle, t.Prompt})
	for i, text := range t.FollowUps {
		parts = append(parts, Part{fmt.Sprintf("Turn %d", i+2), text})
	}
	for _, tool := range t.Tools {
		result := "A call is the answer."
		if tool.Result != nil {
			result = "Returns: " + *tool.Result
		}
		parts = append(parts, Part{"Tool " + tool.Name, wording.Paragraphs(tool.Description, string(tool.Parameters), result)})
	}
	return parts
}

// Whole is Message followed, for a dialogue, by its other Parts.
func (t Task) Whole() string {
	text := t.Message()
	for _, part := range t.Parts() {
		if part.Title != promptTitle {
			text += "\n\n" + part.Title + ": " + part.Text
		}
	}
	return text
}

// LikelyRequests counts one request for each turn and, if a tool has a result, one for a round of calls.
func (t Task) LikelyRequests() int {
	if slices.ContainsFunc(t.Tools, func(tool Tool) bool { return tool.Result != nil }) {
		return t.Turns() + 1
	}
	return t.Turns()
}

// RightCalls returns calls that meet the calls checks on one turn, for simulated models. Those of no turn go in the last.
func (t Task) RightCalls(turn int) (calls []Call) {
	for _, check := range t.Checks {
		if check.Kind == Calls && check.turnIn(t) == turn {
			for _, call := range check.Calls {
				calls = append(calls, slices.Repeat([]Call{call}, call.AtLeast)...)
			}
		}
	}
	return calls
}

func (c Check) turnIn(t Task) int {
	if c.Turn == 0 {
		return t.Turns()
	}
	return c.Turn
}

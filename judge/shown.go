package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/internal/base/input"
	"abtest/internal/base/redact"
	"abtest/models"
	"abtest/tasks"
)

// How much of an agent's work the judge reads, in bytes.
const (
	shownFile  = 50_000
	shownFiles = 200_000
	shownCall  = 4_000
	shownCalls = 100_000
)

var workInstructions = fmt.Sprintf(`
- "work": the rest of the answer, which was made with tools in a folder.
  - "files": each file that was created, changed or deleted, with its final "text". Files that are not listed are as the task gave them.
  - "tool_calls": the calls in order, each with its input. Outputs are not shown. A "denied" call was not carried out.
  - You are shown at most %d bytes of a file and %d of all files, %d of a call and %d of all calls; the task's own files have the same limits. A "note" says what is left out for that or another reason, which is no fault of the answer.
  What the files and calls show counts for more than what the answer claims about them.`, shownFile, shownFiles, shownCall, shownCalls)

// shownWork is what the judge learns of an agent's work. Nothing in it tells the arm.
type shownWork struct {
	Files     []shownChange `json:"files"`
	ToolCalls []shownStep   `json:"tool_calls"`
}

type shownChange struct {
	Path   string `json:"path"`
	Change string `json:"change"`
	Text   string `json:"text,omitempty"`
	Note   string `json:"note,omitempty"`
}

type shownStep struct {
	Tool   string `json:"tool"`
	Input  string `json:"input"`
	Denied bool   `json:"denied,omitempty"`
	Note   string `json:"note,omitempty"`
}

// showTask limits the task's own files too: an agent may be given a whole project, which no prompt could hold.
func showTask(task tasks.Task) string {
	task.Files = slices.Clone(task.Files)
	room := byteBudget(shownFiles)
	for i, file := range task.Files {
		text, note := room.take(file.Text, shownFile)
		if len(file.Data) > 0 {
			note = "not text"
		}
		if note != "" {
			task.Files[i].Text = text + "\n[note: " + note + "]"
		}
	}
	return task.Message()
}

func showWork(work models.Work, inputs arms.Snapshot) *shownWork {
	shown := &shownWork{Files: []shownChange{}, ToolCalls: []shownStep{}}
	change := func(name string) string {
		_, wasSetUp := work.Changes.SetUp[name]
		if _, had := inputs[name]; had || wasSetUp {
			return "changed"
		}
		return "created"
	}
	// Small files get their room first, so that generated ones cannot crowd them out.
	written, room := work.Changes.Written, byteBudget(shownFiles)
	bySize := func(a, b string) int {
		return cmp.Or(len(written[a].Data)-len(written[b].Data), cmp.Compare(a, b))
	}
	for _, name := range slices.DeleteFunc(slices.SortedFunc(maps.Keys(written), bySize), inRepository) {
		file := shownChange{Path: name, Change: change(name), Note: "not text"}
		if text, err := input.Text(written[name].Data); err == nil {
			file.Text, file.Note = room.take(text, shownFile)
		}
		shown.Files = append(shown.Files, file)
	}
	for _, name := range work.Changes.Omitted {
		shown.Files = append(shown.Files, shownChange{Path: name, Change: change(name), Note: "its content was not kept"})
	}
	for _, name := range work.Changes.Deleted {
		shown.Files = append(shown.Files, shownChange{Path: name, Change: "deleted"})
	}
	shown.Files = slices.DeleteFunc(shown.Files, func(file shownChange) bool { return inRepository(file.Path) })
	for i, file := range shown.Files {
		if work.Changes.SetUp[file.Path] {
			shown.Files[i].Change += " by the task's setup, not by the agent"
		}
	}
	slices.SortStableFunc(shown.Files, func(a, b shownChange) int { return cmp.Compare(a.Path, b.Path) })

	room = shownCalls
	for _, step := range work.Steps {
		if step.Tool != "" && !step.OfSkill {
			call := shownStep{Tool: step.Tool, Denied: step.Denied}
			call.Input, call.Note = room.take(step.Text, shownCall)
			shown.ToolCalls = append(shown.ToolCalls, call)
		}
	}
	return shown
}

// A byteBudget is the bytes that several texts may still take up.
type byteBudget int

// take returns the start of the text, with a note unless that is all of it.
func (a *byteBudget) take(text string, most int) (start, note string) {
	size := min(len(text), most, int(*a))
	*a -= byteBudget(size)
	if size == len(text) {
		return text, ""
	}
	return strings.ToValidUTF8(redact.Head(text, size), ""), fmt.Sprintf("only the first %d of %d bytes", size, len(text))
}

func (w shownWork) texts() (texts []string) {
	for _, file := range w.Files {
		texts = append(texts, file.Path, file.Text)
	}
	for _, call := range w.ToolCalls {
		texts = append(texts, call.Tool, call.Input)
	}
	return texts
}

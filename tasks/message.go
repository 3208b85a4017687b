package tasks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"abtest/internal/base/markdown"
)

// Message is what a chat model is sent: the prompt verbatim, then each file's name and text.
// A task without a prompt lists its vars instead, for the judge, who must not see the file that they fill.
func (t Task) Message() string {
	if t.Prompt != "" {
		return t.withFiles(t.Prompt)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(t.Vars)) {
		lines = append(lines, name+": "+t.Vars[name])
	}
	return t.withFiles(strings.Join(lines, "\n"))
}

// withFiles returns the text, then the name and text of each of the task's files.
func (t Task) withFiles(text string) string {
	var message strings.Builder
	message.WriteString(text)
	for _, file := range t.Files {
		message.WriteString("\n\nFile: " + file.Name)
		if len(file.Data) > 0 {
			fmt.Fprintf(&message, " (%d bytes, not text)", len(file.Data))
			continue
		}
		fence := markdown.Backticks(file.Text, 3)
		message.WriteString("\n" + fence + "\n")
		message.WriteString(strings.TrimSuffix(file.Text, "\n") + "\n" + fence)
	}
	return message.String()
}

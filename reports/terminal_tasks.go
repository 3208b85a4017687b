package reports

import (
	"fmt"
	"strings"

	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
	"abtest/tasks"
)

// Tasks prints a task file as it was read.
func (t Terminal) Tasks(suite []tasks.Task) {
	checks := 0
	for _, task := range suite {
		t.Styled(Bold, "%s: %.70s", task.ID, opening(task.Message()))
		for _, part := range task.Parts() {
			if part.Text != task.Prompt {
				t.Line(Faint, fmt.Sprintf("  %s: %.60s", part.Title, opening(part.Text)))
			}
		}
		for _, check := range task.Checks {
			t.Line(Normal, "  "+PlainLine(check.String()))
		}
		if len(task.Missing) > 0 {
			t.Line(Yellow, "  missing files: "+PlainLine(strings.Join(task.Missing, ", ")))
		}
		checks += len(task.Checks)
	}
	t.Gap()
	t.Say("%s with %s.", wording.Plural(len(suite), "task"), wording.Plural(checks, "check"))
}

// opening masks keys before a text is shortened.
func opening(text string) string { return PlainLine(redact.Cut(text, 1000)) }

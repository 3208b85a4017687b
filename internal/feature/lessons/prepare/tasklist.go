package prepare

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile"
	"abtest/internal/feature/lessons"
	"abtest/tasks"
)

// taskList matches the lines of a block list under `tasks:`, up to its last that is no comment. The group is its indent.
var taskList = regexp.MustCompile(`(?m)^tasks: *(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( *)- .*\n(?:(?:(?:#.*)?\n)*(?:[ \t]|- ).*\n)*`)

// withTasks adds entries to the end of a candidate file's task list, and leaves every line that it has as it is.
func withTasks(text string, entries []string) (string, error) {
	text = strings.TrimSuffix(text, "\n") + "\n"
	if at := taskList.FindStringSubmatchIndex(text); at != nil {
		longer := text[:at[1]] + indented(entries, text[at[2]:at[3]]) + text[at[1]:]
		if before := countTasks(text); before > 0 && countTasks(longer) == before+len(entries) {
			return longer, nil
		}
	}
	return "", errors.New("tasks can be added only to a list that is written out under `tasks:`, each after a dash; add them by hand")
}

// countTasks returns how many tasks a candidate file writes out, or 0 if it cannot be read.
func countTasks(text string) int {
	root, err := input.ParseYAML("", text)
	if err != nil {
		return 0
	}
	return len(slices.DeleteFunc(slices.Clone(root.Fields().Get("tasks").List()), func(n *input.Node) bool { return !n.IsObject() }))
}

func indented(entries []string, indent string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.Join(entries, "")) {
		text.WriteString(indent + line)
	}
	return text.String()
}

// loadEntry reads a task as it would be read in the candidate file at a path. Errors call it by origin.
func loadEntry(book lessons.Book, path, origin, entry string) (tasks.Task, error) {
	list, err := input.ParseYAML(origin, entry)
	if err != nil {
		return tasks.Task{}, err
	}
	// The task's paths start at a folder, which must exist for the while.
	dir := filepath.Dir(path)
	if os.Mkdir(dir, 0o755) == nil {
		defer os.Remove(dir) //nolint:errcheck // it stays if another process has put a file in it
	}
	list.File = dir + string(filepath.Separator) + "."
	suite, err := taskfile.FromNode(list, book.Project.Root)
	if err != nil {
		return tasks.Task{}, err
	}
	return suite[0], nil
}

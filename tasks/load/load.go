// Package load reads task files.
package load

import (
	"abtest/internal/base/taskfile"
	"abtest/tasks"
)

// File reads the tasks of a YAML, JSON, JSONL, CSV or TSV file, in abtest's own format or another tool's.
// root is the absolute project root, which the files that tasks name may not leave.
// For a table, columns may give the heading of each part of a task, such as "prompt": "Frage".
func File(path, root string, columns map[string]string) ([]tasks.Task, error) {
	suite, _, err := taskfile.Options{Columns: columns}.Read(path, root)
	return suite, err
}

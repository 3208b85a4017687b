package taskfile

import (
	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/internal/base/taskfile/skillsuite"
	"abtest/tasks"
)

// A format is one way to write tasks in a YAML, JSON or JSONL file.
type format struct {
	// tool is named where a file has something that cannot be honoured.
	tool string
	// detect tells by a document's keys whether it is in this format.
	detect func(document *input.Node) bool
	// read reports bad input with the Fail method of the node at fault, which gives the error its line.
	read func(l *loader, document *input.Node) []tasks.Task
}

// formats are other tools' formats, tried in order. A new one needs a file with its two functions, and a row here.
var formats = []format{
	{"skill-creator", isEvals, (*loader).evalTasks},
	{"waza", isWazaTriggers, (*loader).wazaTriggers},
	{"waza", skillsuite.IsWaza, inPackage(skillsuite.Waza)},
	{"Vally", skillsuite.IsVally, inPackage(skillsuite.Vally)},
	{"dotnet's skill-validator", skillsuite.IsScenarios, inPackage(skillsuite.Scenarios)},
	{"promptfoo", isPromptfoo, (*loader).promptfooTasks},
	recordsFormat,
}

var (
	// Only promptfoo's columns can hold what is unsupported.
	recordsFormat = format{"promptfoo", isRecords, (*loader).recordTasks}
	// pluginFormat is a folder, which no document tells.
	pluginFormat = format{tool: "claude plugin eval", read: inPackage(skillsuite.Plugin)}
)

// inPackage fits the reader of another package into the table.
func inPackage(read func(*reader.Loader, *input.Node) []tasks.Task) func(*loader, *input.Node) []tasks.Task {
	return func(l *loader, document *input.Node) []tasks.Task { return read(l.Loader, document) }
}

// formatOf returns the first format that detects the document, or else abtest's own.
func formatOf(document *input.Node) format {
	for _, f := range formats {
		if f.detect(document) {
			return f
		}
	}
	return format{tool: "abtest", read: (*loader).ownTasks}
}

// Package taskfile reads tasks from files in every format, and from lists inside other files.
// formats.go lists the formats. Package tasks/load is its public form.
package taskfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"abtest/internal/base/chat"
	"abtest/internal/base/input"
	"abtest/internal/base/schema"
	"abtest/internal/base/taskfile/reader"
	"abtest/internal/base/taskfile/skillsuite"
	"abtest/tasks"
)

var knownInTask = schema.Keys[TaskKeys]()

// A loader adds what the formats of this package keep while they read.
type loader struct {
	*reader.Loader
	// expanded counts the tasks that lists in vars have made.
	expanded int
	// tools are those of the whole suite.
	tools   []tasks.Tool
	columns Columns
	// whole is Options.Whole.
	whole bool
	// config is the promptfoo config that a $ref points into, and ungraded the places of its tests without assertions.
	config   *input.Node
	ungraded []string
	// onlyText is the config's prompt, if it has one, of plain text, and readsPrompt means that some code wants it.
	onlyText    string
	readsPrompt bool
	// setDepth counts the assert-sets that are being read.
	setDepth int
}

// KnowsFormat reports whether a file's extension is one that Options.Read takes.
func KnowsFormat(path string) bool { return input.IsTree(path) || input.IsTable(path) }

// Read is Options.Read with no options.
func Read(path, root string) ([]tasks.Task, error) {
	suite, _, err := Options{}.Read(path, root)
	return suite, err
}

// Options are the user's choices in reading a file.
type Options struct {
	Columns Columns
	// Skill names the skill under test, for suites that speak of several. It may be empty.
	Skill string
	// SkipUnsupported leaves out what cannot be honoured, which is otherwise an error.
	SkipUnsupported bool
	// Whole means that a promptfoo config's own prompts are under test, so that its tests give only vars.
	Whole bool
}

// Read reads a task file in any of the formats that docs/reference/task-formats.md lists, and says what it left out.
// root is the absolute project root, which task files may not leave and Program.Dir is relative to.
func (o Options) Read(path, root string) ([]tasks.Task, tasks.Skipped, error) {
	document, f, err := o.open(path)
	if err != nil {
		return nil, tasks.Skipped{}, err
	}
	return o.readSuite(document, root, f)
}

func (o Options) open(path string) (*input.Node, format, error) {
	if err := skillsuite.RefuseHarbor(path); err != nil {
		return nil, format{}, err
	}
	if skillsuite.IsCaseFile(path) {
		path = filepath.Dir(path)
	}
	switch {
	case input.IsFolder(path) && len(skillsuite.Cases(path)) > 0:
		if name := filepath.Base(path); name == "." || name == ".." {
			path, _ = filepath.Abs(path) // the working folder was just read
		}
		folder, err := input.ParseYAML(filepath.Clean(path), "{}")
		return folder, pluginFormat, err
	case input.IsTable(path):
		rows, err := readTable(path, o.Columns)
		return rows.Node, format{tool: recordsFormat.tool, read: func(l *loader, _ *input.Node) []tasks.Task { return l.tableTasks(rows, promptfooDefaults{}) }}, err
	case !KnowsFormat(path):
		return nil, format{}, fmt.Errorf("%s: cannot tell the format; save the tasks as .yaml, .json, .jsonl, .csv or .tsv", path)
	case len(o.Columns) > 0 && input.IsYAML(path):
		return nil, format{}, fmt.Errorf("%s: columns apply only to a CSV, TSV or JSONL file; remove them", path)
	}
	document, err := input.ReadTree(path)
	if err != nil {
		return nil, format{}, err
	}
	if len(o.Columns) > 0 {
		return document, recordsFormat, nil
	}
	return document, formatOf(document), nil
}

// FromNode reads a list of tasks in abtest's own format, such as the one written inside a candidate file.
func FromNode(list *input.Node, root string) ([]tasks.Task, error) {
	if list == nil {
		return nil, errors.New(noTasks)
	}
	suite, _, err := Options{}.readSuite(list, root, format{read: func(l *loader, list *input.Node) []tasks.Task { return readEach(list, l.task) }})
	return suite, err
}

const noTasks = "there are no tasks; add some with a prompt and checks"

func readEach(list *input.Node, read func(*input.Node) tasks.Task) (suite []tasks.Task) {
	for item := range reader.Items(list) {
		suite = append(suite, read(item))
	}
	return suite
}

// readSuite does what all formats share.
func (o Options) readSuite(document *input.Node, root string, f format) (suite []tasks.Task, skipped tasks.Skipped, err error) {
	shared, err := reader.New(document.File, root)
	if err != nil {
		return nil, skipped, err
	}
	shared.Tool, shared.Skill = f.tool, o.Skill
	l := &loader{Loader: shared, columns: o.Columns, whole: o.Whole}
	suite = f.read(l, document)
	if err := cmp.Or(l.Err(), document.Err()); err != nil {
		return nil, skipped, err
	}
	if suite, skipped, err = l.Settle(suite, o.SkipUnsupported); err != nil {
		return nil, skipped, err
	}
	if len(suite) == 0 {
		document.Fail(noTasks)
		return nil, skipped, document.Err()
	}
	if err := tasks.Identify(suite); err != nil {
		return nil, skipped, err
	}
	suite[0].Sources, suite[0].Inputs = slices.Sorted(maps.Keys(l.Sources)), slices.Sorted(maps.Keys(l.Inputs))
	return suite, skipped, nil
}

// ownTasks reads a file in abtest's own format: a list of tasks, a lone task, or a list under the key tasks.
func (l *loader) ownTasks(document *input.Node) []tasks.Task {
	if !document.IsObject() || reader.HasAny(document, "prompt", "vars", "turns", "messages") {
		return readEach(document, l.task)
	}
	fields := document.Object(schema.Keys[suiteKeys]()...)
	list := fields.Get("tasks")
	l.tools = readTools(nil, fields.Get("tools"))
	if list == nil {
		document.Fail("there are no tasks; list them under tasks:")
	}
	return readEach(list, l.task)
}

func (l *loader) task(n *input.Node) tasks.Task {
	if !n.IsObject() {
		n.Fail("a task needs keys, as in {prompt: Is 7 prime?, expected: yes}")
	}
	fields := n.Object(knownInTask...)
	if fields.Get("prompt") != nil {
		fields.Get("turns").Fail("the task has both prompt and turns; make the prompt the first of the turns")
	}
	d := dialogue{chat.Read(fields.Get("messages")), readTurns(fields.Get("turns"))}
	task := l.commonFields(n, fields, fields.Get("prompt"), readVars(fields.Get("vars")), d)
	task.Tools = readTools(l.tools, fields.Get("tools"))
	inferPrompt(&task)
	if structured := structuredVars(fields.Get("vars").Entries()); len(structured) > 0 {
		task.Pending.Structured = structured
	}
	for i, check := range task.Checks {
		if check.RunsJavaScript() {
			contextOf(task).giveTo(&task.Checks[i])
		}
	}
	task.Reference = fields.Get("reference").Text()
	l.AddFiles(&task, fields.Get("files"), fields.Get("files").Texts(), nil)
	if fields.Has("expected") {
		task.Checks = slices.Insert(task.Checks, 0, reader.TextCheck(tasks.Expected, fields["expected"], false))
	}
	if len(task.Checks) == 0 {
		n.Fail("the task has no checks, so any answer would pass; add expected: or checks:")
	}
	return task
}

// commonFields reads what the formats write alike.
func (l *loader) commonFields(n *input.Node, fields input.Fields, prompt *input.Node, vars map[string]string, d dialogue) tasks.Task {
	task := tasks.Task{
		ID:        strings.TrimSpace(fields.Get("id").Text()),
		Vars:      vars,
		Tags:      reader.CleanTags(append(fields.Get("tag").Texts(), fields.Get("tags").Texts()...)),
		Split:     readSide(fields.Get("split")),
		Protect:   fields.Get("protect").Bool(),
		WrittenBy: strings.TrimSpace(fields.Get("written_by").Text()),
		Origin:    n.Origin(),
	}
	if strings.TrimSpace(prompt.Text()) != "" {
		task.Prompt = prompt.Text()
	}
	if d.giveTo(&task, n); task.Prompt == "" && len(vars) == 0 {
		n.Fail("the task has no prompt; add prompt: with what to ask the model")
	}
	if task.Protect && task.Split == tasks.Holdout {
		fields.Get("protect").Fail("a protected task's answers are shown, so it cannot be held out; remove protect or split")
	}
	for item := range reader.Items(fields.Get("checks")) {
		task.Checks = append(task.Checks, l.check(item, task.Turns()))
	}
	return task
}

func readSide(n *input.Node) tasks.Side {
	side := tasks.Side(strings.ToLower(strings.TrimSpace(n.Text())))
	if side != "" && side != tasks.Dev && side != tasks.Holdout {
		n.Fail("split is %q; write dev or holdout, or leave it out", n.Text())
	}
	return side
}

package setup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/harness/runner"
	"abtest/internal/base/input"
	"abtest/models"
	"abtest/tasks"
)

const (
	modelsToFill = `# TO DO: no model was found. Name two of different families in place of these, without the #.
models:
#  - openai/gpt-6-luna
#  - anthropic/claude-haiku-4-5
`
	judgeToFill = `# TO DO: the tasks need a judge, and none was found. Name a model that is not under test, without the #.
# judge: PROVIDER/MODEL
`
)

// Named are the models that a command line names, each written as in a candidate file.
type Named struct {
	Models        []string
	Judge, Author string
}

// A ModelQuery asks for the models of a skill's tasks.
type ModelQuery struct {
	Named
	// Files are candidate files, which need not exist. The first that has a key supplies it, unless it is named.
	Files []string
	Root  string
	Skill arms.Skill
	Tasks []tasks.Task
}

// A ModelChoice is the models for a candidate file, in a form that holds wherever in the project the file lies.
type ModelChoice struct {
	draft  draft
	author *entry
	// limits are the `budget` and `concurrency` of the file that they came from.
	limits []field
}

// Choose takes each role from the names, else from the files, else as `init` would. One that cannot be filled stays empty.
// An author is never chosen unasked, since it is paid at once.
func (c ModelQuery) Choose() (choice ModelChoice, err error) {
	d := &choice.draft
	d.target.skill, d.suite.tasks = c.Skill, c.Tasks
	if d.selection.subjects, err = c.entries("models", "--model", c.Models...); err != nil {
		return choice, err
	}
	judges, judgeErr := c.entries("judge", "--judge", c.Judge)
	authors, authorErr := c.entries("author", "--author", c.Author)
	known, err := models.Offers()
	if err := errors.Join(judgeErr, authorErr, err); err != nil {
		return choice, err
	}
	if len(judges) > 0 {
		d.selection.judge = &judges[0]
	}
	if len(authors) > 0 {
		choice.author = &authors[0]
	}
	for _, key := range []string{"budget", "concurrency"} {
		file, _, err := c.fileWith(key)
		if err != nil {
			return choice, err
		}
		if file != nil {
			choice.limits = append(choice.limits, field{key, flow(file.Get(key))})
		}
	}
	d.offers = available(known)
	n := d.needs()
	if len(d.selection.subjects) == 0 && !slices.ContainsFunc(d.offers, n.allows) {
		return choice, nil
	}
	if d.selection, err = d.selection.completed(d.offers, n); errors.Is(err, errNoJudge) {
		return choice, nil
	}
	return choice, err
}

// fileWith returns the keys and folder of the first file that sets a key, or nil.
func (c ModelQuery) fileWith(key string) (input.Fields, string, error) {
	for _, path := range c.Files {
		if _, err := os.Stat(path); os.IsNotExist(err) {
			continue
		}
		root, err := input.ReadTree(path)
		if err != nil {
			return nil, "", err
		}
		if file := root.Fields(); len(file.Get(key).List()) > 0 {
			return file, filepath.Dir(path), nil
		}
	}
	return nil, "", nil
}

// entries returns a flag's models if it was given, or else those of a file's key.
func (c ModelQuery) entries(key, flag string, named ...string) (list []entry, err error) {
	var nodes []*input.Node
	var file input.Fields
	dir := "."
	for _, text := range slices.DeleteFunc(slices.Clone(named), func(text string) bool { return text == "" }) {
		node, err := input.ParseYAML(flag, text)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	if len(nodes) == 0 {
		if file, dir, err = c.fileWith(key); err != nil {
			return nil, err
		}
		nodes = file.Get(key).List()
	}
	if key != "models" {
		file = nil // its `shell` and `sandbox` are for the models under test
	}
	for _, node := range nodes {
		e, err := c.portable(node, file, dir)
		if err != nil {
			return nil, err
		}
		list = append(list, e)
	}
	return list, nil
}

// portable reads a model that was written in dir. An agent gets its file's shell and sandbox, and paths that start at the project.
func (c ModelQuery) portable(node *input.Node, file input.Fields, dir string) (entry, error) {
	e, err := parseEntry(node.File, flow(node))
	if err != nil || !e.IsAgent() {
		return e, err
	}
	own := input.Fields{}
	if node.IsObject() {
		own = node.Fields()
	}
	if file.Get("shell").Bool() && e.Spec.Agent.Kind != models.Command {
		e = e.allowing("shell")
	}
	agent := models.Agent{Command: own.Get("command").Texts(), Sandbox: file.Get("sandbox").Texts(), SkillsDir: e.Spec.Agent.SkillsDir}
	if own.Has("sandbox") {
		agent.Sandbox = own.Get("sandbox").Texts()
	}
	agent.Anchor(dir, c.Root)
	if e, err = parseEntry(node.File, e.withWords("command", agent.Command).withWords("sandbox", agent.Sandbox).String()); err == nil {
		e.Spec.Agent.Root = c.Root
	}
	return e, err
}

// Text writes the models as keys of a candidate file, with a place to fill in for each model that is missing.
func (c ModelChoice) Text() string {
	var out fileText
	if len(c.draft.selection.subjects) == 0 {
		out.WriteString(modelsToFill)
	} else {
		c.draft.writeSubjects(&out)
	}
	if c.draft.writeJudge(&out); c.Judge() == nil && c.draft.suite.needsJudge() {
		out.WriteString(judgeToFill)
	}
	if c.author != nil {
		out.line("author: %s", c.author)
	}
	for _, limit := range c.limits {
		out.line("%s: %s", limit.key, limit.value)
	}
	return out.String()
}

// JudgeText writes the judge's key alone, if there is a judge.
func (c ModelChoice) JudgeText() string {
	var out fileText
	c.draft.writeJudge(&out)
	return out.String()
}

// Notes say what the choices cost.
func (c ModelChoice) Notes() []string {
	d := c.draft
	if len(d.selection.subjects) == 0 {
		return nil
	}
	return slices.DeleteFunc([]string{d.shellNote(), d.familyNote(), d.judgeNote(), d.loginNote()}, func(note string) bool { return note == "" })
}

// Judge returns the judge, or nil.
func (c ModelChoice) Judge() *models.Model { return c.draft.selection.judge.model() }

// Author returns the author, or nil.
func (c ModelChoice) Author() *models.Model { return c.author.model() }

// ModelSet returns the models, to run without a file. Unlike Text, which a person reads first, it grants no agent a shell.
func (c ModelChoice) ModelSet() (runner.ModelSet, error) {
	if len(c.draft.selection.subjects) == 0 {
		return runner.ModelSet{}, errors.New("there is no model to run it on; name one with --model")
	}
	spec := runner.ModelSet{Subjects: c.draft.selection.models(), Judge: c.Judge(), SameFamily: true}.Spec()
	return spec.Resolve()
}

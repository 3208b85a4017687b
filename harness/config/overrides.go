package config

import (
	"path/filepath"
	"slices"
	"strings"

	"abtest/internal/base/chat"
	"abtest/internal/base/input"
	"abtest/internal/base/taskfile"
	"abtest/internal/base/taskfile/skillsuite"
	"abtest/project"
)

// Overrides are what a command line gives in place of a candidate file's keys. Models are written as in the file.
type Overrides struct {
	Before, After string
	// Prompt chooses one of a promptfoo config's.
	Prompt        string
	Models        []string
	Judge, Author string
	Embeddings    string
	Tasks         []string
	// Columns says which column of a table holds a part of a task, each as in prompt=Frage.
	Columns           []string
	Shell, SameFamily bool
	SkipUnsupported   bool
	// NoVerdict lifts the rule that the models span several families.
	NoVerdict bool
	// Optimize holds the values of those OptimizeKeys that were given as flags.
	Optimize map[string]string
	// Export is the project, where the files are a copy of a revision that lies outside git.
	Export *project.Project
}

// Check refuses models that could serve no candidate.
func (o Overrides) Check() error {
	f := &form{Overrides: o}
	(&Config{}).readModels(f)
	return f.firstError()
}

// A form is a candidate file's keys, with the flags that replace some of them.
type form struct {
	Overrides
	// root is nil where there is no file.
	root *input.Node
	file candidateKeys
	// flags holds the values that were parsed, each with any error of its own.
	flags []*input.Node
	// skill is the name of the skill under test, once it is known.
	skill string
	err   error
	// isPromptfoo means that the file is a promptfoo config, which has given what it can.
	isPromptfoo bool
}

// nodes returns a flag's values if it was given, or else those that are written in the file.
func (f *form) nodes(written *input.Node, flag string, values ...string) (nodes []*input.Node) {
	if len(values) == 0 || slices.Equal(values, []string{""}) {
		return written.List()
	}
	for _, value := range values {
		node, err := input.ParseYAML(flag, value)
		if err != nil {
			f.err = err
			return nil
		}
		nodes = append(nodes, node)
	}
	f.flags = append(f.flags, nodes...)
	return nodes
}

// node is nodes for a key that takes one value.
func (f *form) node(written *input.Node, flag, value string) *input.Node {
	if written.IsList() {
		written.Fail("`%s` takes one model, not a list", strings.TrimPrefix(flag, "--"))
	}
	return append(f.nodes(written, flag, value), nil)[0]
}

func (f *form) firstError() error {
	for _, node := range append([]*input.Node{f.root}, f.flags...) {
		if f.err == nil {
			f.err = node.Err()
		}
	}
	return f.err
}

// namesSkill reports whether a path is that of a skill or a prompt file, rather than of a candidate file.
func namesSkill(path string) bool {
	if input.IsFolder(path) || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	if !input.IsFile(path) { // a pipe can be read only once
		return false
	}
	text, _ := input.ReadText(path) // whichever loader reads it next says what is wrong
	return chat.IsFile(text)
}

// IsCandidate reports whether a path names a candidate file or a skill, rather than a file of tasks.
func IsCandidate(path string) bool {
	if skillsuite.IsFolder(path) {
		return false
	}
	if namesSkill(path) {
		return input.IsFolder(path) || !taskfile.KnowsFormat(path)
	}
	root, _ := input.ReadTree(path) // whichever loader reads it next says what is wrong
	return root.IsObject() && !skillsuite.IsWaza(root) && (root.Fields().Has("models") || root.Fields().Has("library") && root.Fields().Has("tasks") ||
		root.Fields().Has("skill") && slices.ContainsFunc([]string{"tasks", "before", "after", "append"}, root.Fields().Has))
}

// Package skillsuite reads the suites of other tools that test skills on agents: claude plugin eval, waza, and
// dotnet's skill-validator and its successor Vally. It also finds them.
package skillsuite

import (
	"cmp"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// A builder makes one task.
type builder struct {
	*reader.Loader
	task tasks.Task
	// unrunnable means that something which shapes the trial cannot be honoured.
	unrunnable bool
}

func newBuilder(l *reader.Loader, at *input.Node, name, prompt string) *builder {
	if strings.TrimSpace(prompt) == "" {
		at.Fail("the task has no prompt; add what to ask the agent")
	}
	b := &builder{Loader: l, task: tasks.Task{Prompt: prompt, Origin: at.Origin()}}
	b.task.Pending.Description = input.OneLine(name)
	return b
}

// finish returns the task. One that only looks at loading is graded by that.
func (b *builder) finish(at *input.Node) tasks.Task {
	routing := &b.task.Pending.Routing
	if len(b.task.Checks) == 0 {
		b.task.Checks, routing.WithSkill = routing.WithSkill, nil
	}
	if b.LacksChecks(b.task) {
		at.Fail("the task has nothing to grade an answer by; add a grader")
	}
	if b.unrunnable {
		b.task.Checks = nil
	}
	return b.task
}

// add shares a grader's weight among its checks.
func (b *builder) add(weight float64, checks ...tasks.Check) {
	for _, check := range checks {
		check.Weight = weight / float64(len(checks))
		if check.Kind == tasks.SkillUsed {
			b.addWithSkill(check)
		} else {
			b.task.Checks = append(b.task.Checks, check)
		}
	}
}

func (b *builder) addWithSkill(checks ...tasks.Check) {
	b.task.Pending.Routing.WithSkill = append(b.task.Pending.Routing.WithSkill, checks...)
}

func (b *builder) note(text string) {
	if !slices.Contains(b.task.Pending.Ignored, text) {
		b.task.Pending.Ignored = append(b.task.Pending.Ignored, text)
	}
}

// noteSettings tells of those keys that the candidate file decides here.
func (b *builder) noteSettings(n *input.Node, keys ...string) {
	if reader.HasAny(n, keys...) {
		b.note("the suite's own model, repeats, limits and tool permissions have no effect: the candidate file sets them")
	}
}

const (
	noteThreshold  = "a threshold has no effect: an answer earns the weighted share of its checks, and passes when all do"
	noteOtherSkill = "only the skill under test is installed, without the others that the suite names"
)

// refuse reports those of the keys that are set. A task cannot be run without them.
func (b *builder) refuse(n *input.Node, keys ...string) {
	for _, key := range keys {
		if value := n.At(key); !isEmpty(value) {
			b.Unsupported(value, "the key %s", key)
			b.unrunnable = true
		}
	}
}

// only reports whether a grader has none but the known options. Any other might change what it means.
func (b *builder) only(options *input.Node, grader string, known ...string) bool {
	fits := true
	for _, entry := range options.Entries() {
		if !slices.Contains(known, entry.Key) && !isEmpty(entry.Value) {
			b.Unsupported(entry.Value, "the option %s in %s", entry.Key, grader)
			fits = false
		}
	}
	return fits
}

func isEmpty(n *input.Node) bool {
	return slices.Contains([]string{"", "[]", "{}"}, reader.TextOrJSON(n))
}

// need returns the value of a key that must be there.
func need(n *input.Node, key string, at *input.Node) *input.Node {
	if n.At(key) == nil {
		at.Fail("%s is missing; add it", key)
	}
	return n.At(key)
}

func weightOf(n *input.Node) float64 {
	if n.Float() < 0 {
		n.Fail("weight must be above 0")
	}
	return cmp.Or(n.Float(), 1)
}

// text returns the check that looks for a value, as Contains or Regex, or none if that cannot be done.
func (b *builder) text(kind tasks.Kind, value *input.Node, negated, ignoreCase bool) []tasks.Check {
	if value.Text() == "" {
		value.Fail("the value is empty; fill it in, or remove the check")
	}
	if value == nil || kind == tasks.Regex && !b.compiles(value, value.Text()) {
		return nil
	}
	if negated {
		kind = "not_" + kind
	}
	return []tasks.Check{{Kind: kind, Value: value.Text(), IgnoreCase: ignoreCase}}
}

func (b *builder) texts(kind tasks.Kind, list *input.Node, negated, ignoreCase bool) (checks []tasks.Check) {
	for item := range reader.Items(list) {
		checks = append(checks, b.text(kind, item, negated, ignoreCase)...)
	}
	return checks
}

func (b *builder) compiles(at *input.Node, pattern string) bool {
	_, err := tasks.Check{Value: pattern}.Pattern()
	if err != nil {
		b.Unsupported(at, "a pattern that does not compile (%v)", err)
	}
	return err == nil
}

// file returns the check that some file is at a path or glob, or that none is.
func (b *builder) file(glob *input.Node, negated bool) tasks.Check {
	kind := tasks.HasFile
	if negated {
		kind = tasks.NoFile
	}
	return tasks.Check{Kind: kind, Value: reader.WorkspaceGlob(kind, glob)}
}

// within narrows a check on a file by each of some checks on text.
func within(file tasks.Check, contents []tasks.Check) (checks []tasks.Check) {
	for _, content := range contents {
		content.Weight = 1
		file.Content = &content
		checks = append(checks, file)
	}
	return checks
}

// saysSomething is what these tools call a successful exit.
func saysSomething() []tasks.Check { return []tasks.Check{{Kind: tasks.Regex, Value: `\S`}} }

// criteria reads a rubric. YAML takes an item with a colon for a key and its value.
func criteria(rubric *input.Node) (texts []string) {
	for item := range reader.Items(rubric) {
		if item.IsObject() && len(item.Entries()) == 1 {
			texts = append(texts, item.Entries()[0].Key+": "+reader.TextOrJSON(item.Entries()[0].Value))
		} else {
			texts = append(texts, reader.TextCheck(tasks.Judge, item, false).Value)
		}
	}
	return texts
}

// skills returns the checks that some skills are loaded, or are not. Only the one under test can be.
func (b *builder) skills(names *input.Node, loaded bool) (checks []tasks.Check) {
	for name := range reader.Items(names) {
		switch bare := name.Text()[strings.LastIndex(name.Text(), ":")+1:]; {
		case b.Skill == "", bare == "*", strings.EqualFold(bare, b.Skill):
			checks = []tasks.Check{tasks.SkillUsedCheck(loaded)}
		case loaded:
			b.Unsupported(name, "a check that another skill is loaded")
		default:
			b.note(noteOtherSkill)
		}
	}
	return checks
}

func limit(kind tasks.Kind, value *input.Node) tasks.Check {
	return tasks.Check{Kind: kind, Value: reader.Limit(kind, value)}
}

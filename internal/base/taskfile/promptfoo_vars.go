package taskfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/internal/base/input"
	"abtest/internal/base/placeholder"
	"abtest/internal/base/redact"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// maxFilledBytes bounds what filling adds to a var, since vars that hold vars multiply.
const maxFilledBytes = 16 << 20

var envPlaceholder = regexp.MustCompile(`\{[{%][^{}]*\benv\s*[.\[][^{}]*[}%]\}`)

// refuseEnv fails on a template that reads the environment, as {{env.NAME}} does in promptfoo.
func refuseEnv(text string) error {
	if written := envPlaceholder.FindString(text); written != "" {
		return fmt.Errorf("%s reads the environment, which may hold secrets and is never put into a task; write the value in its place, or in a var",
			redact.Short(input.OneLine(written)))
	}
	return nil
}

// evaluateVar carries out the logic in a var's text, if that works on other vars.
func evaluateVar(task *tasks.Task, name string, vars map[string]string) (err error) {
	if !strings.Contains(vars[name], "{") {
		return nil
	}
	template := placeholder.Parse(vars[name])
	if err := refuseEnv(template.Text); err != nil || !template.WorksOn(vars) || task.Pending.Structured[name] != nil {
		return err
	}
	task.Pending.Quoted = append(task.Pending.Quoted, template.Evaluated().Uses(vars)...)
	vars[name], err = template.Render(vars, task.Pending.Structured)
	return err
}

// varText returns a var as promptfoo's templates print it: a list of plain values has commas between them, and no brackets.
func varText(n *input.Node) string {
	if !n.IsList() || slices.ContainsFunc(n.List(), func(item *input.Node) bool { return item.IsList() || item.IsObject() }) {
		return reader.TextOrJSON(n)
	}
	var texts []string
	for _, item := range n.List() {
		texts = append(texts, reader.TextOrJSON(item))
	}
	return strings.Join(texts, ",")
}

// fillVars puts vars into the vars that name them, and returns those that were put in.
// A placeholder stays as it is written if it names no var, or the one that it stands in.
func fillVars(vars map[string]string) (used []string, err error) {
	done, open := map[string]bool{}, map[string]bool{}
	var fill func(name string)
	fill = func(name string) {
		if done[name] || !strings.Contains(vars[name], "{{") {
			return
		}
		open[name] = true
		added := 0
		vars[name] = arms.Placeholder.ReplaceAllStringFunc(vars[name], func(written string) string {
			inner, found := placeholder.VarFor(vars, strings.Trim(written, "{} \t"))
			if !found || inner == name || err != nil {
				return written
			}
			if open[inner] {
				err = fmt.Errorf("%s and %s are filled from each other; write one of them out", name, inner)
				return written
			}
			fill(inner)
			if added += len(vars[inner]); added > maxFilledBytes {
				err = fmt.Errorf("%s grows by over %d MB when other vars are put into it; shorten them", name, maxFilledBytes>>20)
			}
			used = append(used, inner)
			return vars[inner]
		})
		done[name], open[name] = true, false
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		fill(name)
	}
	return used, err
}

// quote fills one of promptfoo's templates. There a placeholder without a var is left empty, which could pass any answer.
func quote(t *tasks.Task, text placeholder.Template) (string, error) {
	vars := t.OfferedVars()
	if err := refuseEnv(text.Text); err != nil {
		return "", err
	}
	if text.WorksOn(vars) || text.HasLogic() && strings.Contains(text.Text, "{% ") {
		t.Pending.Quoted = append(t.Pending.Quoted, text.Evaluated().Uses(vars)...)
		return text.Render(vars, t.Pending.Structured)
	}
	for _, written := range text.Names {
		name, found := placeholder.VarFor(vars, written)
		if !found {
			return "", fmt.Errorf("the test at %s has no var for {{%s}}; add it, as \"\" if it is empty", t.Origin, written)
		}
		t.Pending.Quoted = append(t.Pending.Quoted, name)
	}
	return tasks.Task{Vars: vars}.Fill(text.Text), nil
}

package setup

import (
	"fmt"
	"path/filepath"
	"strings"

	"abtest/project"
)

const commentWidth = 100

const exampleTasks = `tasks:
#  - prompt: A request that the skill should help with, in a user's words
#    checks:
#      - contains: text that every good answer has
#  - {prompt: A question with one right answer, expected: that answer}
`

// A fileText is the text of a candidate file in the making.
type fileText struct{ strings.Builder }

// comment writes sentences, wrapped. An empty one writes nothing.
func (out *fileText) comment(text string) {
	line := "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > commentWidth && line != "#" {
			out.line("%s", line)
			line = "#"
		}
		line += " " + word
	}
	if line != "#" {
		out.line("%s", line)
	}
}

func (out *fileText) line(format string, args ...any) { fmt.Fprintf(out, format+"\n", args...) }

func (d draft) text() string {
	var out fileText
	out.comment("`abtest run` compares the skill as it is on disk with `before`. Paths start at this file.")
	out.line("skill: %s", Scalar(d.fromFile(d.target.path)))
	out.comment(d.target.whyNew)
	out.line("before: %s", d.target.before)
	if d.suite.path == "" {
		out.comment("TO DO: no tasks were found. Write a few in place of this example, without the #, or name a file.")
		out.WriteString(exampleTasks)
	} else {
		out.line("tasks: %s", Scalar(d.fromFile(d.suite.path)))
	}
	if len(d.suite.skipped.Unsupported) > 0 {
		out.line("skip_unsupported: true")
	}
	for _, other := range d.suite.others {
		out.line("# tasks: %s", Scalar(d.fromFile(other)))
	}
	out.line("")
	d.writeSubjects(&out)
	d.writeJudge(&out)
	out.line("")
	out.comment("Optional. The budget caps each experiment. An author drafts tasks, and `run` pays it to review each new one.")
	out.line("# budget: {usd: 5}")
	if d.selection.author != nil {
		out.line("# author: %s", d.selection.author)
	}
	if d.selection.spare != nil {
		out.line("# judge: %s", d.selection.spare)
	}
	return out.String()
}

func (d draft) writeSubjects(out *fileText) {
	out.comment(d.shellNote())
	out.line("models:")
	for _, subject := range d.selection.subjects {
		out.line("  - %s", subject)
	}
	if d.selection.oneFamily() {
		out.comment(d.familyNote())
		out.line("gate: {families: 1}")
	}
}

func (d draft) writeJudge(out *fileText) {
	if d.selection.judge != nil {
		out.comment(d.judgeNote())
		out.line("judge: %s", d.selection.judge)
	}
}

// fromFile returns a path as the candidate file has to write it.
func (d draft) fromFile(path string) string {
	full := filepath.Clean(path)
	if parent, err := project.Resolve(filepath.Dir(full)); err == nil {
		full = filepath.Join(parent, filepath.Base(full))
	}
	if short, err := filepath.Rel(d.dir, full); err == nil {
		full = short
	}
	return filepath.ToSlash(full)
}

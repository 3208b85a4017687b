// Package lint checks a skill against the Agent Skills specification, and against what agents do with it.
package lint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/internal/base/input"
)

// A Severity says whether a finding fails the check.
type Severity string

// An Error breaks the specification or a link. A Warning goes against advice, or depends on the host.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one fault, and how to mend it.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Subject is the key or path at fault, for a rule that can apply to several.
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Unloadable means that some host would skip the skill, or hide it from the model.
	Unloadable bool `json:"unloadable"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s; %s [%s]", f.File, f.Line, f.Severity, f.Message, f.Remedy, f.Rule)
}

// Check returns a skill's findings, by file and line. There are none for a plain prompt file, or for an empty snapshot.
func Check(folderName, main string, files arms.Snapshot) []Finding {
	file, exists := files[main]
	if !exists || !strings.EqualFold(main, arms.SkillFile) {
		return nil
	}
	c := checker{folder: folderName, main: main, files: files}
	if main != arms.SkillFile {
		c.add(fileName, 1, "", "hosts skip a skill whose file is named "+main, "rename it to "+arms.SkillFile)
	}
	if text, ok := c.decode(file.Data); ok {
		body := newDocument(text, c.header(text))
		c.budgets(body)
		c.references(body)
	}
	sortFindings(c.findings, main)
	return c.findings
}

// Introduced returns the findings that an edit added. A fault that only moved, or grew, is not among them.
func Introduced(before, after []Finding) []Finding {
	type fault struct{ rule, subject string }
	known := map[fault]bool{}
	for _, finding := range before {
		known[fault{finding.Rule, finding.Subject}] = true
	}
	return slices.DeleteFunc(slices.Clone(after), func(f Finding) bool { return known[fault{f.Rule, f.Subject}] })
}

func sortFindings(findings []Finding, main string) {
	order := func(f Finding) string {
		if f.File == main {
			return ""
		}
		return f.File
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(order(a), order(b)), a.Line-b.Line) })
}

// A checker gathers the findings of one skill.
type checker struct {
	folder, main string
	files        arms.Snapshot
	findings     []Finding
}

// add records a finding in the main file.
func (c *checker) add(r rule, line int, subject, message, remedy string) {
	c.findings = append(c.findings, r.at(c.main, line, subject, message, remedy))
}

func (c *checker) decode(data []byte) (text string, ok bool) {
	if len(data) > arms.MaxTextBytes {
		c.add(fileSize, 1, "", fmt.Sprintf("the file is over %d MB, more than a model can read", arms.MaxTextBytes>>20), "move most of it to references/")
		return "", false
	}
	text, err := input.Text(data)
	if err != nil {
		line, _ := locate(err)
		c.add(encoding, line, "", "this is not UTF-8 text, so hosts cannot read it", "save the file as UTF-8")
		return "", false
	}
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(data, []byte(mark)) {
			c.add(byteOrderMark, 1, "", "the file starts with a byte-order mark, so Codex skips the skill", "save it as UTF-8 without BOM")
		}
	}
	return text, true
}

// locate splits an error into its line and the rest.
func locate(err error) (line int, message string) {
	if located, ok := errors.AsType[*input.LineError](err); ok {
		return located.Line, located.Err.Error()
	}
	return 1, err.Error()
}

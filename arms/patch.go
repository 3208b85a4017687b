package arms

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/redact"
)

// An Op is what a patch does.
type Op string

// The operations. Only Append has no anchor.
const (
	Append  Op = "append"  // adds Text as the last paragraph
	Insert  Op = "insert"  // adds Text as lines below the line on which Anchor ends
	Replace Op = "replace" // puts Text in place of Anchor
	Delete  Op = "delete"  // removes Anchor, and its line if nothing else is on it
	Move    Op = "move"    // takes the section headed Anchor to references/Name.md; Text says when to read it
)

// Ops lists the operations.
var Ops = []Op{Append, Insert, Replace, Delete, Move}

// A Patch is one edit to a skill's main file.
type Patch struct {
	Op     Op     `json:"op"`
	Anchor string `json:"anchor,omitempty"`
	Text   string `json:"text,omitempty"`
	Name   string `json:"name,omitempty"`
}

// String describes the patch in one line.
func (p Patch) String() string {
	switch p.Op {
	case Append:
		return "append " + excerpt(p.Text)
	case Insert:
		return fmt.Sprintf("insert %s after %s", excerpt(p.Text), excerpt(p.Anchor))
	case Replace:
		return fmt.Sprintf("replace %s with %s", excerpt(p.Anchor), excerpt(p.Text))
	case Move:
		return fmt.Sprintf("move %s to %s", excerpt(p.Anchor), p.destination())
	}
	return fmt.Sprintf("%s %s", p.Op, excerpt(p.Anchor))
}

func excerpt(text string) string {
	text = strings.TrimSpace(redact.Text(text))
	if start := fmt.Sprintf("%.80s", text); start != text {
		text = start + "…"
	}
	return fmt.Sprintf("%q", text)
}

// Validate reports what would be wrong with the patch in any skill.
func (p Patch) Validate() error {
	switch {
	case !slices.Contains(Ops, p.Op):
		return fmt.Errorf("%s is no operation; use append, insert, replace, delete or move", excerpt(string(p.Op)))
	case p.Op != Append && isBlank(p.Anchor):
		return fmt.Errorf("%s needs an anchor", p.Op)
	case p.Op != Delete && isBlank(p.Text):
		return fmt.Errorf("%s needs a text", p.Op)
	case !(File{Data: []byte(p.Text)}).IsText():
		return errors.New("the text has bytes that are not text")
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// plainText spells a patch's text as a decoded file is spelled.
var plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// Patch returns the version with one edit made, under the same name. Its errors are worded for the patch's author.
func (s Skill) Patch(v Version, p Patch) (Version, error) {
	p.Anchor, p.Text = plainText.Replace(p.Anchor), plainText.Replace(p.Text)
	if err := p.Validate(); err != nil {
		return Version{}, err
	}
	main := v.Files[s.Main]
	text, err := input.Text(main.Data)
	if err != nil {
		return Version{}, fmt.Errorf("%s: %w", s.Key(), err)
	}
	var change splice
	var moved string
	if p.Op == Move {
		change, moved, err = s.move(text, v.Files, p)
	} else {
		change, err = p.splice(text)
	}
	if err != nil {
		return Version{}, err
	}
	if err := s.guard(text, change); err != nil {
		return Version{}, err
	}
	saved, err := savedFormOf(main.Data)
	if err != nil {
		return Version{}, err
	}
	data, err := saved.with(change)
	if err != nil {
		return Version{}, err
	}
	files := v.Files.with(s.Main, data)
	if p.Op == Move {
		files[p.destination()] = File{Data: []byte(saved.lineEnds(moved)), Filtered: main.Filtered}
	}
	return NewVersion(v.Name, files, s.Main)
}

// A span is a range of bytes in a decoded text.
type span struct{ start, end int }

// A splice puts a text in place of a span.
type splice struct {
	span
	text string
}

func (c splice) appliedTo(text string) string { return text[:c.start] + c.text + text[c.end:] }

func (p Patch) splice(text string) (splice, error) {
	if p.Op == Append {
		gap := "\n"
		if text == "" || strings.HasSuffix(text, "\n\n") {
			gap = ""
		}
		return linesAt(text, len(text), gap+strings.TrimLeft(p.Text, "\n")), nil
	}
	at, err := find(text, p.Anchor)
	switch {
	case err != nil:
		return splice{}, err
	case p.Op == Insert:
		return linesAt(text, lineEnd(text, at.end-1), p.Text), nil
	case p.Op == Replace:
		return splice{at, p.Text}, nil
	}
	return splice{span: withEmptiedLines(text, at)}, nil
}

// find locates an anchor that occurs exactly once. Occurrences that overlap count too.
func find(text, anchor string) (span, error) {
	first := strings.Index(text, anchor)
	if first < 0 {
		return span{}, fmt.Errorf("the anchor %s is not in the file; copy it exactly", excerpt(anchor))
	}
	if next := strings.Index(text[first+1:], anchor); next >= 0 {
		return span{}, fmt.Errorf("the anchor %s occurs more than once, on lines %d and %d; quote more of the text around it",
			excerpt(anchor), lineNumber(text, first), lineNumber(text, first+1+next))
	}
	return span{first, first + len(anchor)}, nil
}

// linesAt adds whole lines at the start of a line, or at the end of the text.
func linesAt(text string, offset int, lines string) splice {
	if offset > 0 && text[offset-1] != '\n' {
		lines = "\n" + lines
	}
	return splice{span{offset, offset}, strings.TrimRight(lines, "\n") + "\n"}
}

var bareMarker = regexp.MustCompile(`^\s*(?:(?:[-*+>]|\d+[.)]|#+)\s+)?$`)

// withEmptiedLines widens a deletion to lines that would keep nothing but a bullet, and to a blank line that would be doubled.
func withEmptiedLines(text string, at span) span {
	lines := span{lineStart(text, at.start), lineEnd(text, at.end-1)}
	if !bareMarker.MatchString(text[lines.start:at.start]) || !isBlank(text[at.end:lines.end]) {
		return at
	}
	if strings.HasSuffix(text[:lines.start], "\n\n") && (lines.end == len(text) || text[lines.end] == '\n') {
		lines.start--
	}
	return lines
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset after the line that holds a byte.
func lineEnd(text string, offset int) int {
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(text)
}

func lineNumber(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

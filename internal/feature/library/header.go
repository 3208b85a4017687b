package library

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"abtest/internal/base/frontmatter"
	"abtest/internal/base/input"
)

// The specification's limits, in characters.
const (
	maxName        = 64
	maxDescription = 1024
)

// A header is a skill's frontmatter.
type header struct {
	lines []string
	// root parses it, which is slow and often needless. It returns nil if the frontmatter is missing or is not YAML.
	root func() *input.Node
}

// splitHeader returns the frontmatter, and the lines after it.
func splitHeader(text string) (h header, body []string) {
	lines := strings.Split(text, "\n")
	top, _ := frontmatter.Split(text)
	if top == "" {
		return header{root: func() *input.Node { return nil }}, lines
	}
	last := strings.Count(strings.TrimSuffix(top, "\n"), "\n")
	return header{lines: lines[:last+1], root: sync.OnceValue(func() *input.Node {
		if root, err := input.ParseYAML("", "\n"+strings.Join(lines[1:last], "\n")+"\n"); err == nil && root.IsObject() {
			return root
		}
		return nil
	})}, lines[last+1:]
}

// mentions reports whether any of the words stands anywhere in the frontmatter.
func (h header) mentions(words ...string) bool {
	return slices.ContainsFunc(h.lines, func(line string) bool { return hasAny(line, words) })
}

// textsOf returns a scalar, or the scalars of a list.
func textsOf(n *input.Node) (texts []string) {
	switch {
	case n.IsList():
		for _, item := range n.List() {
			texts = append(texts, textsOf(item)...)
		}
	case !n.IsNull() && !n.IsObject():
		texts = append(texts, n.Text())
	}
	return texts
}

// text returns a key's value on one line, and its line. Hosts read a value that has a bare colon, though it is not YAML.
func (h header) text(key string) (value string, line int) {
	for i, written := range h.lines {
		if rest, ok := strings.CutPrefix(written, key+":"); ok {
			if isPlain(rest, h.lines[i+1]) {
				return input.OneLine(rest), i + 1
			}
			value, line = strings.Trim(rest, ` "'`), i+1
			break
		}
	}
	if h.mentions(key) && h.root() != nil {
		value = strings.Join(textsOf(h.root().At(key)), " ")
	}
	return input.OneLine(value), cmp.Or(line, 1)
}

// isPlain reports whether YAML would read what follows a key just as it is written, given the next line.
func isPlain(value, next string) bool {
	value = strings.TrimSpace(value)
	first, _ := utf8.DecodeRuneInString(value)
	goesOn := next == "" || next[0] == ' ' || next[0] == '\t'
	return unicode.IsLetter(first) && !goesOn && !strings.Contains(value, "#") && !strings.EqualFold(value, "null")
}

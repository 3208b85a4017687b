package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Node is a value in a user's file. Its methods return zero values for what they cannot read and record the
// first such error for the whole tree, so a caller decodes everything and then checks Err once.
// A nil Node stands for an absent value: it reads as zero, without an error.
type Node struct {
	File string
	Line int

	tree    *tree
	kind    kind
	text    string
	items   []*Node
	entries []Entry
}

// An Entry is a key, as typed, and its value, which is never nil.
type Entry struct {
	Key   string
	Value *Node

	line int
}

type kind uint8

const (
	null   kind = iota
	quoted      // a scalar that is text whatever it looks like
	bare        // a scalar that may be a number or a boolean
	list
	object
)

// Fail records "file:line: message", unless the tree already has an error.
// An absent value has no line and records nothing: report a missing key on the object that lacks it.
func (n *Node) Fail(format string, args ...any) {
	if n != nil {
		n.tree.fail(n.Line, format, args...)
	}
}

// Err returns the first error recorded anywhere in the node's tree.
func (n *Node) Err() error {
	if n == nil {
		return nil
	}
	return n.tree.err
}

// Origin returns "file:line".
func (n *Node) Origin() string {
	if n == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", n.File, n.Line)
}

// IsNull reports whether the value is absent, left empty or null.
func (n *Node) IsNull() bool { return n == nil || n.kind == null }

// IsList reports whether the value is written as a list.
func (n *Node) IsList() bool { return n != nil && n.kind == list }

// IsObject reports whether the value is written as keys and values.
func (n *Node) IsObject() bool { return n != nil && n.kind == object }

// Text returns a scalar as it was typed, so 007, 1.10 and yes stay what they are.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	if n.IsList() || n.IsObject() {
		n.Fail(`expected one value, found %s; if it is text that has brackets or ": ", put it in quotes`, n.describe())
	}
	return n.text
}

// Int returns a whole number.
func (n *Node) Int() int {
	if n == nil {
		return 0
	}
	// Programs write 16 as 16.0, but 1.000 may be a thousand.
	value, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(n.text), ".0"))
	if err != nil {
		n.Fail("expected a whole number in digits alone, such as 2500, found %s", n.describe())
		return 0
	}
	return value
}

// Float returns a finite number.
func (n *Node) Float() float64 {
	if n == nil {
		return 0
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	switch {
	case err == nil && !math.IsInf(value, 0) && !math.IsNaN(value):
		return value
	case strings.Contains(n.text, ","):
		n.Fail("expected a number, found %s; write a decimal comma as a point, and leave out thousands separators", n.describe())
	default:
		n.Fail("expected a number without a unit, such as 0.5, found %s", n.describe())
	}
	return 0
}

// Bool reads true, yes, on and 1, or their opposites, in any letter case.
func (n *Node) Bool() bool {
	if n == nil {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(n.text)) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	n.Fail("expected true or false, found %s", n.describe())
	return false
}

// List returns the items of a list. A lone value is a list of one.
func (n *Node) List() []*Node {
	switch {
	case n.IsNull():
		return nil
	case n.IsList():
		return n.items
	}
	return []*Node{n}
}

// Texts returns the Text of each item of List.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.List() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Entries returns an object's keys and values in the file's order.
func (n *Node) Entries() []Entry {
	if n.IsNull() {
		return nil
	}
	if !n.IsObject() {
		n.Fail("expected keys and values (key: value), found %s", n.describe())
	}
	return n.entries
}

// At follows keys, spelled exactly, down from a node. It returns nil where one is missing or null, and records no error.
func (n *Node) At(keys ...string) *Node {
	for _, key := range keys {
		if !n.IsObject() {
			return nil
		}
		i := slices.IndexFunc(n.entries, func(e Entry) bool { return e.Key == key })
		if i < 0 || n.entries[i].Value.IsNull() {
			return nil
		}
		n = n.entries[i].Value
	}
	return n
}

func (n *Node) describe() string {
	switch n.kind {
	case null:
		return "nothing"
	case list:
		return "a list"
	case object:
		return "keys and values"
	}
	start := fmt.Sprintf("%.60s", n.text)
	if start == n.text {
		return strconv.Quote(start)
	}
	// The word that is cut may be a key, which is masked only if it is whole.
	if start = start[:max(0, strings.LastIndexAny(start, " \t\n"))]; start == "" {
		return "a long text"
	}
	return strconv.Quote(start + " …")
}

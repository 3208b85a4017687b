package input

import "fmt"

const (
	maxDepth = 100
	// maxItems limits any one list, and so the tasks in a file.
	maxItems = 100_000
	// valueBytes is what a value counts towards maxBytes besides its text, which bounds the number of values too.
	valueBytes = 16
)

// ReadTree parses a YAML, JSON or JSONL file, told apart by its extension. JSONL gives a list.
func ReadTree(path string) (*Node, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	t := &tree{path: path}
	var root *Node
	switch {
	case IsYAML(path):
		root = t.parseYAML(text)
	case endsIn(path, ".json"):
		root = t.parseJSON(text)
	case isJSONLines(path):
		root = t.parseJSONLines(text)
	default:
		return nil, fmt.Errorf("%s: cannot tell the format; the name must end in .yaml, .yml, .json or .jsonl", path)
	}
	return t.finish(root)
}

// ParseYAML parses text that is in no file. Errors call it by name.
func ParseYAML(name, text string) (*Node, error) {
	t := &tree{path: name}
	return t.finish(t.parseYAML(text))
}

// ParseJSON is ParseYAML for JSON.
func ParseJSON(name, text string) (*Node, error) {
	t := &tree{path: name}
	return t.finish(t.parseJSON(text))
}

func (t *tree) finish(root *Node) (*Node, error) {
	if t.err != nil {
		return nil, t.err
	}
	if root.IsNull() {
		return nil, fmt.Errorf("%s: the file is empty", t.path)
	}
	return root, nil
}

// A tree is what the nodes of one file share.
type tree struct {
	path string
	// size is the bytes that the values so far would take with every alias written out.
	size int
	err  error
}

func (t *tree) fail(line int, format string, args ...any) {
	if t.err == nil {
		t.err = errorAt(t.path, line, format, args...)
	}
}

func (t *tree) failTooDeep(line int) {
	t.fail(line, "nested more than %d levels deep; look for a bracket that is never closed", maxDepth)
}

func (t *tree) checkItems(line, items int) {
	if items > maxItems {
		t.fail(line, "a list may have %d tasks or other items, and this one has more; use a sample of them", maxItems)
	}
}

// add puts an item at the end of a list.
func (t *tree) add(list, item *Node) {
	list.items = append(list.items, item)
	t.checkItems(list.Line, len(list.items))
}

func (t *tree) grow(line, bytes int) {
	if t.size += bytes; t.size > maxBytes {
		t.failTooLarge(line)
	}
}

func (t *tree) failTooLarge(line int) {
	t.fail(line, "the values, with any aliases written out, pass the limit of %d MB; use fewer", maxBytes/megabyte)
}

func (t *tree) node(kind kind, line int, text string) *Node {
	t.grow(line, valueBytes+len(text))
	return &Node{File: t.path, Line: line, tree: t, kind: kind, text: text}
}

// rejectRepeats fails if two entries have the same key once spelled by spell.
func (t *tree) rejectRepeats(entries []Entry, spell func(string) string) {
	lines := make(map[string]int, len(entries))
	for _, entry := range entries {
		key := spell(entry.Key)
		if first, repeated := lines[key]; repeated {
			t.fail(entry.line, "the key %q is already on line %d; keep one, or start a new list item", entry.Key, first)
		}
		lines[key] = entry.line
	}
}

func asTyped(key string) string { return key }

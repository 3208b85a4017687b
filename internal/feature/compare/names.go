package compare

import (
	"fmt"
	"slices"
	"strings"

	"abtest/internal/base/wording"
)

// maxLabels keeps a model's number within a uint16.
const maxLabels = 50_000

// names numbers texts in the order that they first come. The zero value is empty.
type names struct {
	list    []string
	numbers map[string]int32
}

func (n *names) number(name string) int32 {
	number, known := n.numbers[name]
	if !known {
		if n.numbers == nil {
			n.numbers = map[string]int32{}
		}
		// A cell shares its memory with its whole row.
		name = strings.Clone(name)
		number = int32(len(n.list))
		n.numbers[name], n.list = number, append(n.list, name)
	}
	return number
}

// labels are names that people type, so their letter case does not count. Each keeps its first spelling.
type labels struct {
	folded  names
	spelled []string
}

func (l *labels) number(label, kind string) (int32, error) {
	number := l.folded.number(strings.ToLower(label))
	if number == maxLabels {
		return 0, fmt.Errorf("there are more different %s than the limit of %d; check what that column holds", kind, maxLabels)
	}
	if int(number) == len(l.spelled) {
		l.spelled = append(l.spelled, strings.Clone(label))
	}
	return number, nil
}

func hasLabel(labels []string, want string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, want) })
}

// quoted lists the first few names, for a message.
func quoted(names []string) string {
	const most = 12
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = fmt.Sprintf("%.80q", name)
	}
	return wording.FirstFew(shown, most)
}

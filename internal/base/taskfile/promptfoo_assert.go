package taskfile

import (
	"encoding/json"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/placeholder"
	"abtest/internal/base/taskfile/reader"
)

var mappedTypes = slices.Concat(
	[]string{"equals", "contains", "icontains"}, listedTypes, []string{"regex", "starts-with", "is-json", "llm-rubric", "model-graded-closedqa", calledSetType},
	[]string{"contains-json", "javascript", "python", "similar", "levenshtein", "word-count", "cost", "latency"},
	[]string{"factuality", "model-graded-factuality", "g-eval", "select-best"})

var judgedTypes = []string{"llm-rubric", "model-graded-closedqa", "g-eval", "factuality", "model-graded-factuality"}

const calledSetType = "tool-call-f1"

// A promptfooAssert is an assertion as written, before a test's vars are put into it.
type promptfooAssert struct {
	at     *input.Node
	kind   string
	values []string
	// structured means that the one value is JSON, written as keys or a list.
	structured bool
	// unsplit means that the one value is a list with commas, to be split once the vars are in it.
	unsplit    bool
	weight     float64
	threshold  *float64
	transforms []string
	config     json.RawMessage
	// groups are the thresholds of the test and the sets that it is in, the outermost first.
	groups []*input.Node
	// dropped means that it has been reported as unsupported.
	dropped bool
}

// hasUnsupported reports the keys that change what promptfoo sends or grades.
func (l *loader) hasUnsupported(n *input.Node, keys ...string) (found bool) {
	for _, entry := range n.Entries() {
		if placeholder.IsNamed(entry.Key, keys) && reader.TextOrJSON(entry.Value) != "" {
			l.Unsupported(entry.Value, "the key %s", entry.Key)
			found = true
		}
	}
	return found
}

// readAsserts flattens a list of assertions. It leaves out those of weight 0, which promptfoo always passes.
func (l *loader) readAsserts(list *input.Node) (asserts []promptfooAssert) {
	for written := range reader.Items(l.resolved(list)) {
		item := l.resolved(written)
		fields := item.Fields()
		assert := promptfooAssert{at: item, kind: strings.ToLower(strings.TrimSpace(fields.Get("type").Text())), weight: 1, threshold: optionalFloat(fields.Get("threshold"))}
		if weight := fields.Get("weight"); weight != nil {
			if assert.weight = weight.Float(); assert.weight < 0 {
				weight.Fail("weight must be 0 or more")
			}
		}
		switch {
		case assert.weight == 0:
		case assert.kind == "assert-set":
			asserts = append(asserts, l.readAssertSet(item, fields, assert.weight)...)
		default:
			var honoured bool
			assert.transforms, honoured = l.readTransform(fields.Get("transform"))
			assert.dropped = l.hasUnsupported(item, "rubricprompt", "$ref") || !honoured
			if config := fields.Get("config"); config != nil {
				assert.config = config.JSON()
			}
			assert.readValue(l.resolved(fields.Get("value")))
			asserts = append(asserts, assert)
		}
	}
	return asserts
}

// readAssertSet shares the set's weight among its members.
func (l *loader) readAssertSet(set *input.Node, fields input.Fields, weight float64) []promptfooAssert {
	// With $ref, a set could hold itself.
	if l.setDepth == 4 {
		set.Fail("assert-sets are nested more than 4 deep; list their assertions in one")
		return nil
	}
	l.setDepth++
	members := l.readAsserts(fields.Get("assert"))
	if l.setDepth--; len(members) == 0 {
		set.Fail("the assert-set is empty; list its assertions under assert:")
	}
	total := totalWeight(members)
	for i := range members {
		members[i].weight *= weight / total
	}
	return l.grouped(fields.Get("threshold"), members)
}

func totalWeight(asserts []promptfooAssert) (total float64) {
	for _, assert := range asserts {
		total += assert.weight
	}
	return total
}

// grouped puts assertions under a threshold, unless that only asks for each of them to pass.
func (l *loader) grouped(threshold *input.Node, asserts []promptfooAssert) []promptfooAssert {
	const rounding = 1e-9
	value, total := threshold.Float(), totalWeight(asserts)
	matters := func(a promptfooAssert) bool {
		scored := slices.Contains([]string{"javascript", "python", "similar"}, strings.TrimPrefix(a.kind, "not-"))
		return value > 1 || scored || a.groups != nil || 1-a.weight/total > value-rounding
	}
	switch {
	case threshold == nil || !slices.ContainsFunc(asserts, matters):
	case value <= 0:
		l.Unsupported(threshold, "a threshold that any answer reaches")
	default:
		for i := range asserts {
			asserts[i].groups = slices.Concat([]*input.Node{threshold}, asserts[i].groups)
		}
	}
	return asserts
}

func (a *promptfooAssert) readValue(value *input.Node) {
	switch listed := slices.Contains(listedTypes, strings.TrimPrefix(a.kind, "not-")); {
	case listed && len(value.List()) == 0:
		a.values = []string{""}
	case (listed || a.kind == calledSetType) && value.IsList():
		a.values = value.Texts()
	case listed:
		a.values, a.unsplit = []string{value.Text()}, true
	default:
		a.values, a.structured = []string{reader.TextOrJSON(value)}, value.IsList() || value.IsObject()
	}
}

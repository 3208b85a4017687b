package lint

import (
	"fmt"
	"slices"
	"strings"

	"abtest/internal/base/wording"
)

// A size is measured in both of the specification's budgets.
type size struct{ lines, tokens int }

var (
	budget = size{lines: 500, tokens: 5000}
	// pointer is what a section leaves behind: its heading, and a sentence with a link.
	pointer = size{lines: 4, tokens: 40}
)

const sectionsNamed = 20

type section struct {
	title string
	first int
	size
}

func (c *checker) budgets(d document) {
	total := size{len(d.lineStarts), wording.EstimateTokens(d.text[d.start:])}
	if total.lines <= budget.lines && total.tokens <= budget.tokens {
		return
	}
	remedy := moveOut(d.sections(), total)
	if total.lines > budget.lines {
		c.add(lineBudget, budget.lines+1, "", fmt.Sprintf("the file has %d lines, over the budget of %d", total.lines, budget.lines), remedy)
	}
	if total.tokens > budget.tokens {
		c.add(tokenBudget, d.line(d.start), "", fmt.Sprintf("the instructions are about %d tokens, over the budget of %d", total.tokens, budget.tokens), remedy)
	}
}

// sections cuts the text at the highest level of heading that occurs twice, which passes over a lone title.
func (d document) sections() []section {
	const deepest = 6
	var count [deepest + 1]int
	for _, h := range d.parsed().headings {
		count[h.level]++
	}
	level := slices.IndexFunc(count[:], func(n int) bool { return n > 1 })
	if level < 0 {
		level = deepest
	}
	cuts := slices.DeleteFunc(slices.Clone(d.parsed().headings), func(h heading) bool { return h.level > level })
	var sections []section
	for i, h := range cuts {
		last := len(d.lineStarts)
		if i+1 < len(cuts) {
			last = cuts[i+1].line - 1
		}
		if i > 0 || h.level > 1 { // the text below the title stays
			sections = append(sections, section{h.title, h.line, size{last - h.line + 1, wording.EstimateTokens(d.lines(h.line, last))}})
		}
	}
	return sections
}

// moveOut names the largest sections, until the rest is within both budgets.
func moveOut(sections []section, left size) string {
	moved := 0
	for _, measure := range []func(size) int{func(s size) int { return s.tokens }, func(s size) int { return s.lines }} {
		slices.SortStableFunc(sections[moved:], func(a, b section) int { return measure(b.size) - measure(a.size) })
		for ; measure(left) > measure(budget) && moved < len(sections) && measure(sections[moved].size) > measure(pointer); moved++ {
			left.lines -= sections[moved].lines - pointer.lines
			left.tokens -= sections[moved].tokens - pointer.tokens
		}
	}
	if moved == 0 {
		return "move the details that few tasks need to files in references/, and link to them"
	}
	var names []string
	for _, s := range sections[:min(moved, sectionsNamed)] {
		names = append(names, fmt.Sprintf("%.60q (lines %d-%d, about %d tokens)", s.title, s.first, s.first+s.lines-1, s.tokens))
	}
	if moved > sectionsNamed {
		names = append(names, fmt.Sprintf("the %d next largest sections", moved-sectionsNamed))
	}
	remedy := fmt.Sprintf("move %s to references/ and link there, which leaves about %d lines and %d tokens", strings.Join(names, ", "), left.lines, left.tokens)
	if left.lines > budget.lines || left.tokens > budget.tokens {
		remedy += ", then shorten the rest"
	}
	return remedy
}

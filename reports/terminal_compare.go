package reports

import (
	"fmt"
	"strconv"
	"strings"

	"abtest/harness/result"
	"abtest/internal/base/wording"
)

const (
	rowsOnTerminal  = 30
	filesOnTerminal = 3
	widestLabel     = 60
)

// comparisonSubject says which results from elsewhere were compared.
func comparisonSubject(c *result.Comparison) string {
	files := wording.Plural(len(c.Files), "file")
	if len(c.Files) <= filesOnTerminal {
		files = strings.Join(c.Files, ", ")
	}
	return fmt.Sprintf("%s against %s, from %s", c.After, c.Before, files)
}

func comparedArmsTable(r *result.Result) Table {
	t := Table{Title: "Answers that passed", Header: []string{"version", "name", "passed", "rate", LikelyRange, "errors", "mean score over tasks"}, Labels: 2}
	add := func(role result.Role, name string) {
		arm := r.Arms[role]
		t.Add(string(role), name, fmt.Sprintf("%d/%d", arm.Passed, arm.Trials), PassRate(arm), RateRange(arm.Wilson), strconv.Itoa(arm.Errors), MeanScore(arm))
	}
	add(result.Before, r.Comparison.Before)
	add(result.After, r.Comparison.After)
	return t
}

// passKTable is empty without repeats.
func passKTable(c *result.Comparison) Table {
	if len(c.PassK) < 2 {
		return Table{}
	}
	t := Table{Title: "Chance of passing a task several times in a row", Header: []string{"times"}, Rows: [][]string{{"before"}, {"after"}, {"tasks x models"}}}
	for _, p := range c.PassK {
		t.Header = append(t.Header, strconv.Itoa(p.K))
		for i, figure := range []string{wording.Percent(p.Before), wording.Percent(p.After), strconv.Itoa(p.Cells)} {
			t.Rows[i] = append(t.Rows[i], figure)
		}
	}
	return t
}

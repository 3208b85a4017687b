package html

import (
	"cmp"
	"fmt"
	"strings"

	"abtest/harness/result"
	"abtest/reports"
	"abtest/stats"
	"abtest/tasks"
)

const checksShown = 6

// leadingChecks is what a page says first about the checks.
func leadingChecks(r *result.Result) (blocks htmlBlocks) {
	shown, rest := reports.MovedChecks(r, checksShown)
	t := reports.Table{Title: reports.ChecksTitle, Header: []string{"check", "task", "passes", "change"}, Labels: 4}
	for _, c := range shown {
		way := "rose"
		if c.Fell() {
			way = "fell"
		}
		t.Add(c.Check, c.Task, c.Change(), strings.TrimSuffix(way+"; "+c.Part, "; "))
	}
	blocks.table(t)
	if r.Usage != nil {
		rest = strings.TrimSpace(rest + " Each answer: " + r.Usage.Describe() + ".")
	}
	if rest != "" {
		blocks.say("%s", rest)
	}
	return blocks
}

// checkLabel gives a judge's criterion whole, since its end may be what tells it from another.
func checkLabel(check tasks.Check) string {
	if check.Kind.IsJudged() {
		return string(check.Kind) + ": " + check.Value
	}
	return check.String()
}

// A passCount is how often a check passed under one arm.
type passCount struct{ passed, of int }

func (c passCount) String() string {
	if c.of == 0 {
		return reports.NoFigure
	}
	return fmt.Sprintf("%d of %d", c.passed, c.of)
}

// add counts a trial if the check was made on it, and returns 1 for a pass.
func (c *passCount) add(t *result.TrialView, check int) (passed int, made bool) {
	if t == nil || t.Grade == nil || t.Grade.Checks[check].Skipped {
		return 0, false
	}
	passed = stats.Indicator(t.Grade.Checks[check].Passed)
	c.passed, c.of = c.passed+passed, c.of+1
	return passed, true
}

// A checkTally counts a check's passes. Its net change is over the pairs in which it ran under both arms.
type checkTally struct {
	before, after passCount
	pairs, net    int
}

func (t *checkTally) add(r round, check int) {
	before, hasBefore := t.before.add(r.before, check)
	after, hasAfter := t.after.add(r.after, check)
	if hasBefore && hasAfter {
		t.pairs, t.net = t.pairs+1, t.net+after-before
	}
}

func (t *checkTally) standing() standing {
	newest := cmp.Or(t.after, t.before)
	failed := newest.of - newest.passed
	return standing{Change: float64(t.net) / float64(max(t.pairs, 1)), Score: 1 - float64(failed)/float64(max(newest.of, 1)), Failing: failed > 0}
}

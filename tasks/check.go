package tasks

import (
	"fmt"
	"slices"
	"strings"

	"strconv"

	"abtest/internal/base/input"
	"abtest/internal/base/redact"
)

// NeedsJudge reports whether a model has to grade any of the task's checks.
func (t Task) NeedsJudge() bool { return t.Has(Judge) || t.Compares() }

// Compares reports whether the task has a check that takes both answers of a pair.
func (t Task) Compares() bool { return t.Has(Prefer) }

// RightAnswer builds the last answer, for simulated models, from the expected, equals, number and contains checks.
// It reports false if the task has none of them. The answer may still fail a check of another kind.
func (t Task) RightAnswer() (string, bool) { return t.RightAnswerIn(t.Turns()) }

// RightAnswerIn is RightAnswer for any turn. In a dialogue, one that nothing is asked of is a bare acknowledgement.
func (t Task) RightAnswerIn(turn int) (string, bool) {
	values := func(kind Kind) (values []string) {
		for _, check := range t.Checks {
			if check.Kind == kind && check.turnIn(t) == turn {
				values = append(values, check.Value)
			}
		}
		return values
	}
	for _, kind := range []Kind{Equals, Expected} {
		if whole := values(kind); len(whole) > 0 {
			return whole[0], true
		}
	}
	parts := append(values(Contains), values(Number)...)
	if len(parts) == 0 && t.IsDialogue() {
		return "Very well.", slices.ContainsFunc(t.Checks, func(c Check) bool {
			return slices.Contains([]Kind{Equals, Expected, Contains, Number, Calls, NotCalls}, c.Kind)
		})
	}
	return strings.Join(parts, "\n"), len(parts) > 0
}

// String returns a short label on one line, such as `contains "2024"`.
func (c Check) String() string {
	if turn := c.Turn; turn > 0 {
		c.Turn = 0
		return fmt.Sprintf("turn %d: %s", turn, c.String())
	}
	if c.Not {
		c.Not = false
		return "not " + c.String()
	}
	if content := c.Content; content != nil {
		c.Content = nil
		return c.String() + " with " + content.String()
	}
	switch {
	case c.Kind == Calls, c.Kind == NotCalls:
		return c.callsLabel()
	case c.Kind == SkillUsed, c.Kind.IsLimit():
		return string(c.Kind) + " " + c.Value
	case c.Kind == JSONSchema, c.Kind == ContainsJSON:
		return string(c.Kind)
	case c.Kind == JavaScript:
		return fmt.Sprintf("javascript %#q", redact.Short(input.OneLine(strings.TrimPrefix(c.Value, "return "))))
	case c.CallsFunction():
		return fmt.Sprintf("script %q", redact.Short(input.OneLine(strings.Join(c.Program.Command, " ")+" "+c.Value)))
	case c.Kind == Script && c.Program != nil:
		return fmt.Sprintf("script %q", redact.Short(strings.Join(c.Program.Command, " ")))
	case c.Kind == Number && c.Tolerance > 0:
		return fmt.Sprintf("number %s ± %g", c.Value, c.Tolerance)
	case c.Kind == Number:
		return "number " + c.Value
	case c.Kind == Regex, c.Kind == NotRegex:
		return fmt.Sprintf("%s %#q", c.Kind, redact.Short(c.Value))
	}
	return fmt.Sprintf("%s %q", c.Kind, redact.Short(c.Value))
}

// Label returns a short name: a judge's criterion as it was written, and for other checks what String does.
func (c Check) Label() string {
	if turn := c.Turn; turn > 0 {
		c.Turn = 0
		return fmt.Sprintf("turn %d: %s", turn, c.Label())
	}
	if c.Kind.IsJudged() {
		return input.Shorten(input.OneLine(redact.Text(c.Value)), 120)
	}
	return strings.ReplaceAll(c.String(), `"`, "'")
}

// JudgeCheck returns the check that puts a criterion to the judge.
func JudgeCheck(criterion string) Check { return Check{Kind: Judge, Value: criterion, Weight: 1} }

// SkillUsedCheck returns the check that the skill is loaded, or that it is not.
func SkillUsedCheck(used bool) Check {
	return Check{Kind: SkillUsed, Value: strconv.FormatBool(used), Weight: 1}
}

// IsJudged reports whether the judge decides a check of this kind. Its value is then a criterion.
func (k Kind) IsJudged() bool { return k == Judge || k == Prefer }

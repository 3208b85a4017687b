package judge

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"abtest/tasks"
)

// match runs a check that needs neither a script nor the judge.
func match(check tasks.Check, answer string) (Outcome, error) {
	switch check.Kind {
	case tasks.Expected:
		return passIf(sameAnswer(check.Value, answer), "is not %q", check.Value), nil
	case tasks.Equals:
		return passIf(equals(check, answer), "is not %q", check.Value), nil
	case tasks.NotEquals:
		return passIf(!equals(check, answer), "is %q", check.Value), nil
	case tasks.Contains:
		return passIf(contains(check, answer), "does not contain %q", check.Value), nil
	case tasks.NotContains:
		return passIf(!contains(check, answer), "contains %q", check.Value), nil
	case tasks.Regex, tasks.NotRegex:
		return matchPattern(check, answer)
	case tasks.Number:
		return matchNumber(check, answer)
	case tasks.JSONSchema:
		return matchSchema(check, answer)
	default:
		return Outcome{}, fmt.Errorf("unknown check %q", check.Kind)
	}
}

func equals(check tasks.Check, answer string) bool {
	return canonical(strings.TrimSpace(answer), check.IgnoreCase) == canonical(strings.TrimSpace(check.Value), check.IgnoreCase)
}

func contains(check tasks.Check, answer string) bool {
	return strings.Contains(canonical(answer, check.IgnoreCase), canonical(check.Value, check.IgnoreCase))
}

type patternKey struct {
	source     string
	ignoreCase bool
}

var patterns compiled[patternKey, *regexp.Regexp]

func matchPattern(check tasks.Check, answer string) (Outcome, error) {
	check.Value = norm.NFC.String(check.Value)
	pattern, err := patterns.get(patternKey{check.Value, check.IgnoreCase}, check.Pattern)
	if err != nil {
		return Outcome{}, err
	}
	found := pattern.MatchString(norm.NFC.String(strings.TrimSpace(answer)))
	if check.Kind == tasks.NotRegex {
		return passIf(!found, "matches /%s/", check.Value), nil
	}
	return passIf(found, "does not match /%s/", check.Value), nil
}

// compiled keeps each pattern or schema for the life of the process: a suite has few, and each meets many answers.
type compiled[K comparable, V any] struct{ byKey sync.Map }

func (c *compiled[K, V]) get(key K, compile func() (V, error)) (V, error) {
	once, _ := c.byKey.LoadOrStore(key, sync.OnceValues(compile))
	return once.(func() (V, error))()
}

func passIf(passed bool, otherwise string, args ...any) Outcome {
	if passed {
		return Outcome{Passed: true}
	}
	return failed(fmt.Sprintf(otherwise, args...))
}

func failed(reason string) Outcome {
	return Outcome{Reason: asReason(reason)}
}

package taskfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/placeholder"
	"abtest/internal/base/redact"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// assertChecks turns an assertion into checks for one task: one, or for contains-all one for each text.
func (l *loader) assertChecks(a promptfooAssert, task *tasks.Task) []tasks.Check {
	kind, negated := strings.CutPrefix(a.kind, "not-")
	switch {
	case a.dropped:
		return nil
	case a.kind == calledSetType:
		return l.calledSetChecks(a, task)
	case a.kind == "":
		a.at.Fail("the assertion has no type; add one, as in type: contains")
		return nil
	case !slices.Contains(mappedTypes, kind), negated && slices.Contains([]string{calledSetType, "cost", "latency", "select-best"}, kind):
		l.Unsupported(a.at, "the %s assertion", redact.Short(a.kind))
		return nil
	case kind == "javascript", kind == "python":
		return l.codeChecks(a, kind, task)
	case codeFile.MatchString(a.values[0]) && strings.HasPrefix(a.values[0], fileScheme):
		l.Unsupported(a.at, "a value that comes from code")
		return nil
	case kind == "similar" && a.structured:
		l.Unsupported(a.at, "a list of values for similar")
		return nil
	case kind == "word-count":
		return []tasks.Check{wordCountCheck(a)}
	case kind == "cost", kind == "latency":
		return []tasks.Check{a.limitCheck()}
	case kind == "is-json", kind == "contains-json", kind == "equals" && a.structured:
		return []tasks.Check{l.jsonCheck(a, task)}
	}
	var values []string
	for _, value := range a.values {
		values = append(values, l.assertValue(a, value, task))
	}
	if a.unsplit {
		values = l.listedValues(a, values[0])
	}
	check := tasks.Check{Kind: tasks.Contains, Value: values[0], IgnoreCase: strings.HasPrefix(kind, "icontains"), Weight: a.weight}
	switch {
	case slices.Contains(judgedTypes, kind) && check.Value != "":
		return []tasks.Check{a.rubricCheck(kind, check.Value)}
	case a.kind == "not-equals" && check.Value == "":
		return []tasks.Check{{Kind: tasks.Regex, Value: `\S`, Weight: a.weight}}
	case a.structured:
		a.at.Fail("the value of %s must be one text; put it in quotes, or write one assertion for each", a.kind)
	case slices.Contains(values, ""):
		a.at.Fail("%s has an empty value; fill it in, or remove the assertion", a.kind)
	case kind == "equals":
		check.Kind = tasks.Equals
	case kind == "regex":
		check.Kind = tasks.Regex
	case kind == "starts-with":
		check.Kind, check.Value = tasks.Regex, `\A`+regexp.QuoteMeta(check.Value)
	case kind == "similar", kind == "levenshtein":
		check.Kind, check.Not = tasks.Kind(kind), negated
		setThreshold(&check, a.at, a.threshold)
		return []tasks.Check{check}
	case kind == "select-best":
		check.Kind = tasks.Prefer
	case len(values) == 1:
	case strings.HasSuffix(kind, "-any"):
		check.Kind, check.Value = tasks.Regex, reader.AnyOf(values)
	case negated, a.groups != nil: // a part of the texts must earn nothing
		check.Kind, check.Value = tasks.Regex, allOf(values)
	default:
		return eachOf(check, values)
	}
	if negated {
		check.Kind = "not_" + check.Kind
	}
	reader.ValidateText(check, a.at)
	return []tasks.Check{check}
}

// listedValues splits an assertion's one value, unless that came from a file which holds a list.
func (l *loader) listedValues(a promptfooAssert, text string) []string {
	if name, linked := strings.CutPrefix(a.values[0], fileScheme); linked && input.IsTree(name) {
		if list, err := l.Tree(name); err == nil && list.IsList() && len(list.List()) > 0 {
			defer passOn(list, a.at)
			return list.Texts()
		}
	}
	return splitCommas(a.at, text)
}

func eachOf(check tasks.Check, texts []string) (checks []tasks.Check) {
	check.Weight /= float64(len(texts))
	for _, text := range texts {
		check.Value = text
		checks = append(checks, check)
	}
	return checks
}

func allOf(texts []string) string {
	pattern := `\A`
	for _, text := range texts {
		pattern += `(?=[\s\S]*?` + regexp.QuoteMeta(text) + `)`
	}
	return pattern
}

// rubricCheck puts any threshold into the criterion, as the judge says only pass or fail.
func (a promptfooAssert) rubricCheck(kind, criterion string) tasks.Check {
	switch {
	case strings.HasSuffix(kind, "factuality"):
		criterion = "The answer does not disagree on any fact with this one, though it may say less or more: " + criterion
	case kind == "g-eval", kind == "llm-rubric" && a.threshold != nil:
		criterion = fmt.Sprintf("On a scale from 0 to 1, the answer earns at least %g for this: %s", *cmp.Or(a.threshold, new(0.7)), criterion)
	}
	if a.kind != kind {
		criterion = "The answer does not meet this criterion: " + criterion
	}
	check := tasks.JudgeCheck(criterion)
	check.Weight = a.weight
	return check
}

// limitCheck reads cost, in dollars, or latency, in milliseconds.
func (a promptfooAssert) limitCheck() tasks.Check {
	kind, most := tasks.MaxUSD, *cmp.Or(a.threshold, new(0.0))
	if most <= 0 {
		a.at.Fail("%s needs a threshold above 0", a.kind)
	}
	if a.kind == "latency" {
		kind, most = tasks.MaxSeconds, most/1000
	}
	return tasks.Check{Kind: kind, Value: strconv.FormatFloat(most, 'f', -1, 64), Weight: a.weight}
}

// jsonCheck reads is-json, with its schema if it has one, or equals with a value that is not text.
func (l *loader) jsonCheck(a promptfooAssert, task *tasks.Task) tasks.Check {
	written := cmp.Or(strings.TrimSpace(a.values[0]), "{}")
	if err := refuseEnv(written); err != nil {
		a.at.Fail("%s: %w", a.kind, err)
	}
	kind, negated := strings.CutPrefix(a.kind, "not-")
	if kind == "equals" {
		if len(placeholder.Parse(written).Uses(task.OfferedVars())) > 0 {
			a.at.Fail("vars are not put into a value that is written as keys or a list; write the value as text")
		}
		if written = `{"const":` + written + `}`; a.kind == "not-equals" {
			written = `{"not":` + written + `}`
		}
		return tasks.Check{Kind: tasks.JSONSchema, Schema: l.ValidSchema(a.at, json.RawMessage(written)), Weight: a.weight}
	}
	if inYAML, err := input.ParseYAML("the schema", written); err == nil && inYAML.IsObject() && !json.Valid([]byte(written)) {
		written = string(inYAML.JSON())
	}
	check := tasks.Check{Kind: tasks.JSONSchema, Schema: l.SchemaIn(a.at, strings.TrimPrefix(written, fileScheme)), Weight: a.weight, Not: negated}
	if kind == "contains-json" {
		check.Kind = tasks.ContainsJSON
	}
	return check
}

// assertValue reads a value from its file, or else fills it from the task's vars.
func (l *loader) assertValue(a promptfooAssert, value string, task *tasks.Task) string {
	if strings.HasPrefix(value, fileScheme) {
		text, err := l.linkedText(value)
		if err != nil {
			a.at.Fail("%s: %w", a.kind, err)
		}
		return text
	}
	if !strings.Contains(value, "{") {
		return value
	}
	filled, err := quote(task, placeholder.Parse(value))
	if err != nil {
		a.at.Fail("%s: %w", a.kind, err)
	}
	return filled
}

package taskfile

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// The small language that some evals.json files write inside their assertions. Only a whole sentence with a
// quoted operand counts: "Contains a summary" is for the judge.
const quotedOperand = `('[^']+'|"[^"]+")`

var (
	operand       = regexp.MustCompile(quotedOperand)
	textSentence  = regexp.MustCompile(`(?i)^(contains|does not contain|starts with|ends with) ` + quotedOperand + `$`)
	anySentence   = regexp.MustCompile(`(?i)^contains ` + quotedOperand + `( or (contains )?` + quotedOperand + `)+$`)
	regexSentence = regexp.MustCompile(`(?i)^matches (?:regex|pattern) /(.+)/$`)
	jsonSentence  = regexp.MustCompile(`(?i)^(output )?is valid json$`)
	linesSentence = regexp.MustCompile(`(?i)^has at least ([1-9]\d{0,2}) lines?$`)
)

// sentenceCheck returns a mechanical check if the sentence spells one, and otherwise leaves it to the judge.
func sentenceCheck(n *input.Node) tasks.Check {
	check := reader.TextCheck(tasks.Judge, n, false)
	if mechanical, ok := parseSentence(strings.TrimSpace(check.Value)); ok {
		check = mechanical
		check.Weight = 1
	}
	if check.Kind == tasks.Regex {
		reader.ValidateText(check, n)
	}
	return check
}

func parseSentence(sentence string) (tasks.Check, bool) {
	if match := textSentence.FindStringSubmatch(sentence); match != nil {
		return verbCheck(strings.ToLower(match[1]), unquote(match[2])), true
	}
	if anySentence.MatchString(sentence) {
		choices := operand.FindAllString(sentence, -1)
		for i, choice := range choices {
			choices[i] = unquote(choice)
		}
		return tasks.Check{Kind: tasks.Regex, Value: reader.AnyOf(choices), IgnoreCase: true}, true
	}
	if match := regexSentence.FindStringSubmatch(sentence); match != nil {
		return tasks.Check{Kind: tasks.Regex, Value: match[1]}, true
	}
	if jsonSentence.MatchString(sentence) {
		return tasks.Check{Kind: tasks.JSONSchema, Schema: json.RawMessage("{}")}, true
	}
	if match := linesSentence.FindStringSubmatch(sentence); match != nil {
		lines, _ := strconv.Atoi(match[1]) // at most three digits
		return tasks.Check{Kind: tasks.Regex, Value: fmt.Sprintf(`\A(?:.*\n){%d}(?s:.)`, lines-1)}, true
	}
	return tasks.Check{}, false
}

func verbCheck(verb, text string) tasks.Check {
	check := tasks.Check{Kind: tasks.Contains, Value: text, IgnoreCase: true}
	switch verb {
	case "does not contain":
		check.Kind = tasks.NotContains
	case "starts with":
		check.Kind, check.Value = tasks.Regex, `\A\s*`+regexp.QuoteMeta(text)
	case "ends with":
		check.Kind, check.Value = tasks.Regex, regexp.QuoteMeta(text)+`\s*\z`
	}
	return check
}

func unquote(quoted string) string { return quoted[1 : len(quoted)-1] }

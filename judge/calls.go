package judge

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"abtest/models"
	"abtest/tasks"
)

// matchCalls holds a denied call against the subject both ways, as matchTool does.
func matchCalls(check tasks.Check, steps []models.Step) (CheckResult, error) {
	// Loading the skill is no part of the work, though it takes Bash or Read.
	steps = slices.DeleteFunc(slices.Clone(steps), func(s models.Step) bool { return s.Tool == "" || s.OfSkill && s.Tool != "Skill" })
	previous := -1
	for n, wanted := range check.Calls {
		var made, tried []int
		for i, step := range steps {
			fits, err := isCall(step, wanted)
			if err != nil {
				return CheckResult{}, err
			}
			if fits {
				if tried = append(tried, i); !step.Denied {
					made = append(made, i)
				}
			}
		}
		next := slices.IndexFunc(made, func(i int) bool { return i > previous })
		switch {
		case check.Kind == tasks.NotCalls && len(tried) > 0:
			return failed("called " + listCalls(steps[tried[0]:][:1])), nil
		case check.Kind == tasks.NotCalls:
		case len(made) < wanted.AtLeast, wanted.AtMost > 0 && len(tried) > wanted.AtMost:
			return failed(fmt.Sprintf("did not call %s; it called %s", wanted, listCalls(steps))), nil
		case wanted.AtLeast == 0:
		case next < 0, wanted.First && next > 0:
			return failed(fmt.Sprintf("did not call %s after %s; it called %s", wanted.Name, check.Calls[n-1].Name, listCalls(steps))), nil
		default:
			previous = made[next]
		}
	}
	return CheckResult{Passed: true}, nil
}

func listCalls(steps []models.Step) string {
	if len(steps) == 0 {
		return "nothing"
	}
	var calls []string
	for _, step := range steps[:min(len(steps), maxReasonLength)] {
		call := step.Tool + " " + step.Text
		if step.Denied {
			call += " (denied)"
		}
		calls = append(calls, call)
	}
	return strings.Join(calls, ", then ")
}

// soleArguments names the argument of those agents' tools whose step may hold nothing but its value.
var soleArguments = map[string]string{"Bash": "command", "Write": "file_path", "Edit": "file_path", "WebSearch": "query", "Agent": "prompt"}

func isCall(step models.Step, wanted tasks.Call) (bool, error) {
	if covered := wanted.Covers(step.Tool); !covered || len(wanted.Arguments)+len(wanted.Matches) == 0 {
		return covered, nil
	}
	parsed, _ := jsonschema.UnmarshalJSON(strings.NewReader(step.Text))
	got, isObject := parsed.(map[string]any)
	if !isObject {
		got = map[string]any{soleArguments[step.Tool]: step.Text}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted.Matches)) {
		value, found := got[name]
		if name == tasks.AllArguments {
			value, found = got, true
		}
		outcome, err := match(tasks.Check{Kind: tasks.Regex, Value: wanted.Matches[name], Exact: true}, argumentText(value))
		if err != nil || !found || !outcome.Passed {
			return false, err
		}
	}
	if len(wanted.Arguments) == 0 {
		return true, nil
	}
	want, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(wanted.Arguments))) // the loader wrote it
	return includes(got, want), nil
}

func argumentText(value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was read from JSON
	return text.String()
}

// includes reports whether two JSON values are equal, but for keys that only the first has, at any depth.
func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			member, found := object[key]
			ok = ok && found && includes(member, value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, includes)
	case json.Number:
		number, _ := got.(json.Number)
		a, _ := exact(string(number))
		b, _ := exact(string(want))
		return a != nil && b != nil && a.Cmp(b) == 0
	}
	return got == want
}

package taskfile

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/chat"
	"abtest/internal/base/input"
	"abtest/internal/base/placeholder"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// A promptfooChat is what a config's only prompt says of a conversation. At most one field is set.
type promptfooChat struct {
	// messages are the prompt's, less the system message, whose place the file under test takes.
	messages []chat.Message
	// historyVar names the var that holds each test's messages.
	historyVar string
	// threaded means that each test goes on from the answers to those before it.
	threaded bool
}

var historyInPrompt = regexp.MustCompile(`^\s*\{\{\s*(\w+)\s*\|\s*dump\s*\}\}\s*$|(?s)^\s*\[.*?\{%-?\s*for\s+\w+\s+in\s+(\w+)\s*-?%\}.*"role"`)

// readChat reports false for a prompt that is no conversation, or one that cannot be read.
func readChat(prompt string) (promptfooChat, bool) {
	if match := historyInPrompt.FindStringSubmatch(prompt); match != nil {
		if name := match[1] + match[2]; name != "_conversation" {
			return promptfooChat{historyVar: name}, true
		}
		return promptfooChat{threaded: true}, true
	}
	if !chat.IsFile(prompt) {
		return promptfooChat{}, false
	}
	messages, err := chat.Parse("the config's prompt", prompt)
	messages = slices.DeleteFunc(messages, func(m chat.Message) bool { return m.Role == chat.System })
	if err != nil || len(messages) == 0 {
		return promptfooChat{}, false
	}
	return promptfooChat{messages: messages}, true
}

// giveTo puts the conversation into a task whose vars are complete.
func (c promptfooChat) giveTo(task *tasks.Task, at *input.Node) {
	var d dialogue
	if written, found := task.Vars[c.historyVar]; found {
		var err error
		if d.history, err = chat.Parse("the var "+c.historyVar, written); err != nil {
			at.Fail("%w", err)
		}
		// Its messages, and no longer one var, tell the task from others.
		delete(task.Vars, c.historyVar)
		delete(task.Vars, task.Pending.PromptVar)
		task.Pending.PromptVar = ""
	}
	for _, m := range c.messages {
		filled, err := quote(task, placeholder.Parse(m.Content))
		if err != nil {
			at.Fail("in the config's prompt, %w", err)
		}
		d.history = append(d.history, chat.Message{Role: m.Role, Content: filled})
		task.Pending.Template, task.Pending.Chat = task.Pending.Template+m.Content, true
	}
	if task.Pending.Chat {
		task.Prompt = ""
	}
	d.giveTo(task, at)
}

// joinThreads makes one task of the tests of each conversation, with each test's checks on its own turn.
func joinThreads(tests []tasks.Task, at *input.Node) (suite []tasks.Task) {
	places := map[string]int{}
	for _, test := range tests {
		if test.Prompt == "" {
			at.Fail("the test at %s is a turn of a conversation, but has no var for the user's message; call that var question", test.Origin)
		}
		place, begun := places[test.Pending.Thread]
		if begun {
			suite[place].FollowUps = append(suite[place].FollowUps, test.Prompt)
		} else {
			first := test
			delete(first.Vars, first.Pending.PromptVar)
			first.Checks, first.Pending.PromptVar = nil, ""
			place, suite = len(suite), append(suite, first)
			places[test.Pending.Thread] = place
		}
		for _, check := range test.Checks {
			check.Turn = suite[place].Turns()
			for i := range check.Groups {
				check.Groups[i].ID = check.Groups[i].ID*maxTurns + check.Turn
			}
			suite[place].Checks = append(suite[place].Checks, check)
		}
	}
	for _, task := range suite {
		if len(task.Checks) == 0 || task.Turns() > maxTurns {
			at.Fail("the conversation that starts at %s needs an assertion, and may have up to %d turns; set metadata.conversationId to split it", task.Origin, maxTurns)
		}
	}
	return suite
}

// readProviderTools reads the functions that a config's providers offer. They have no results, so a call is the answer, as in promptfoo.
func (l *loader) readProviderTools(providers *input.Node, d *promptfooDefaults) {
	for provider := range reader.Items(providers) {
		if !provider.IsObject() {
			continue
		}
		config := provider.Fields().Get("config").Fields()
		var tools []tasks.Tool
		for item := range reader.Items(reader.FirstOf(config, []string{"tools", "functions"})) {
			if !item.IsObject() && codeFile.MatchString(item.Text()) || item.IsObject() && !reader.HasAny(item, "function", "parameters", "input_schema") {
				d.unheeded = append(d.unheeded, "a provider's tool is not offered, as it is code or no function")
				continue
			}
			list := l.linkedObject(item)
			tools = readTools(tools, list)
			passOn(list, item)
		}
		if config.Has("functiontoolcallbacks") {
			d.unheeded = append(d.unheeded, "functionToolCallbacks are not run, so a call is the answer")
		}
		if d.tools == nil {
			d.tools = tools
		} else if tools != nil && !reflect.DeepEqual(tools, d.tools) {
			d.unheeded = append(d.unheeded, "the providers differ in their tools, and every model gets those of the first")
		}
	}
}

// calledSetChecks reads tool-call-f1, which at its default threshold asks for these tools to be called and no others.
func (l *loader) calledSetChecks(a promptfooAssert, task *tasks.Task) (checks []tasks.Check) {
	if a.threshold != nil && *a.threshold != 1 {
		l.Unsupported(a.at, "a threshold on %s", a.kind)
		return nil
	}
	names := reader.CleanTags(strings.Split(strings.Join(a.values, ","), ","))
	if len(names) == 0 {
		a.at.Fail("%s names no tool; list those that must be called", a.kind)
	}
	for _, name := range names {
		checks = append(checks, tasks.Check{Kind: tasks.Calls, Calls: []tasks.Call{{Name: name, AtLeast: 1}}})
	}
	others := tasks.Check{Kind: tasks.NotCalls}
	for _, tool := range task.Tools {
		if !slices.Contains(names, tool.Name) {
			others.Calls = append(others.Calls, tasks.Call{Name: tool.Name, AtLeast: 1})
		}
	}
	if len(others.Calls) > 0 {
		checks = append(checks, others)
	}
	for i := range checks {
		checks[i].Weight = a.weight / float64(len(checks))
	}
	return checks
}

// looksLikeMessages reports whether a prompt is meant as a JSON list of messages, even one that template logic builds.
func looksLikeMessages(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(prompt), "[") && strings.Contains(prompt, `"role"`)
}

package skillsuite

import (
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// copilotTools gives Claude Code's name for each tool of Copilot, on which waza and Vally run.
var copilotTools = [][2]string{
	{"bash", "Bash"}, {"powershell", "Bash"}, {"shell", "Bash"}, {"view", "Read"}, {"edit", "Edit"}, {"apply_patch", "Edit"}, {"create", "Write"},
	{"create_file", "Write"}, {"write_file", "Write"}, {"read_file", "Read"},
	{"grep", "Grep"}, {"rg", "Grep"}, {"glob", "Glob"}, {"web_fetch", "WebFetch"}, {"web_search", "WebSearch"}, {"task", "Agent"}, {"skill", "Skill"},
}

// call describes the calls of those tools whose names match a pattern.
func (b *builder) call(at *input.Node, pattern string) (tasks.Call, bool) {
	var names []string
	if wanted, err := regexp.Compile("(?i)" + pattern); err == nil {
		for _, tool := range copilotTools {
			if (wanted.MatchString(tool[0]) || wanted.MatchString(tool[1])) && !slices.Contains(names, tool[1]) {
				names = append(names, tool[1])
			}
		}
	}
	if names == nil {
		b.Unsupported(at, "a check on a tool that the agents lack (%s)", input.Shorten(reader.TextOrJSON(at), 60))
	}
	return tasks.Call{Name: strings.Join(names, "|"), AtLeast: 1}, names != nil
}

func (b *builder) namedCall(name *input.Node) (tasks.Call, bool) {
	return b.call(name, "^"+regexp.QuoteMeta(name.Text())+"$")
}

// tools returns the checks that each of some tools is called, or is not.
func (b *builder) tools(names *input.Node, called bool) (checks []tasks.Check) {
	for name := range reader.Items(names) {
		if call, known := b.namedCall(name); known {
			checks = append(checks, callCheck(call, called))
		}
	}
	return checks
}

// narrow has one argument of a call match a pattern, if there is one.
func (b *builder) narrow(call *tasks.Call, argument string, pattern *input.Node, flags string) bool {
	if pattern.Text() == "" {
		return true
	}
	if call.Matches == nil {
		call.Matches = map[string]string{}
	}
	call.Matches[argument] = flags + pattern.Text()
	return b.compiles(pattern, call.Matches[argument])
}

func callCheck(call tasks.Call, called bool) tasks.Check {
	switch {
	case call.Name == "Skill" && call.Matches == nil: // not every agent loads a skill by a tool
		return tasks.SkillUsedCheck(called)
	case called:
		return callsCheck(call)
	}
	return tasks.Check{Kind: tasks.NotCalls, Calls: []tasks.Call{call}}
}

func callsCheck(inOrder ...tasks.Call) tasks.Check {
	return tasks.Check{Kind: tasks.Calls, Calls: inOrder}
}

// mostCalls returns the check that there are no more than so many calls.
func mostCalls(most int) tasks.Check {
	if most == 0 {
		return callCheck(tasks.Call{Name: tasks.AnyTool, AtLeast: 1}, false)
	}
	return callsCheck(tasks.Call{Name: tasks.AnyTool, AtMost: most})
}

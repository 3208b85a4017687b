package skillsuite

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// IsWaza reports whether a document is an eval.yaml of waza. A candidate file has skill and tasks too, but no name.
func IsWaza(document *input.Node) bool {
	return reader.HasAny(document, "tasks", "tasks_from") && reader.HasAny(document, "skill", "metrics") && reader.HasAny(document, "name", "metrics") &&
		!reader.HasAny(document, "models") && !slices.ContainsFunc(document.At("tasks").List(), (*input.Node).IsObject)
}

// Waza reads such a document, and the task files that it names.
func Waza(l *reader.Loader, document *input.Node) (suite []tasks.Task) {
	for _, key := range []string{"tasks_from", "hooks"} {
		if value := document.At(key); !isEmpty(value) {
			l.Unsupported(value, "the key %s", key)
		}
	}
	for pattern := range reader.Items(document.At("tasks")) {
		for _, name := range l.Glob(pattern.Text()) {
			n, err := l.Tree(name)
			if err != nil {
				pattern.Fail("tasks: %w", err)
				return nil
			}
			if l.Watch(n); n.At("enabled") == nil || n.At("enabled").Bool() {
				suite = append(suite, wazaTask(l, document, n, path.Dir(name)))
			}
		}
	}
	return suite
}

func wazaTask(l *reader.Loader, document, n *input.Node, folder string) tasks.Task {
	inputs := n.At("inputs")
	prompt := inputs.At("prompt").Text()
	if file := inputs.At("prompt_file"); file != nil {
		var err error
		if prompt, err = l.Text(path.Join(folder, file.Text())); err != nil {
			file.Fail("prompt_file: %w", err)
		}
	}
	b := newBuilder(l, n, cmp.Or(n.At("id").Text(), n.At("name").Text()), prompt)
	b.task.Tags, b.task.FollowUps = reader.CleanTags(n.At("tags").Texts()), inputs.At("follow_up_prompts").Texts()
	b.unrunnable = !b.only(inputs, "inputs", "prompt", "prompt_file", "follow_up_prompts", "files", "context")
	b.noteSettings(document, "config")
	b.refuse(document.At("config"), "mcp_servers", "instruction_files")
	b.refuse(document, "mcp_mocks")
	b.refuse(n, "instruction_files", "checkpoints")
	b.refuse(inputs.At("context"), "fixture")
	if inputs.At("context") != nil {
		b.note("inputs.context is not sent to the model")
	}
	for file := range reader.Items(inputs.At("files")) {
		if place := need(file, "path", file).Text(); file.At("content").Text() != "" {
			b.put(file, tasks.File{Name: place, Text: file.At("content").Text()})
		} else {
			b.copyIn(file, b.fixture(n.At("context_dir").Text(), place), place)
		}
	}
	b.expected(n.At("expected"))
	for _, grader := range slices.Concat(document.At("graders").List(), n.At("graders").List()) {
		b.add(weightOf(grader.At("weight")), b.wazaGrader(grader)...)
	}
	return b.finish(n)
}

// fixture finds an input. A context_dir starts where waza is run, which is the suite's folder or one above it.
func (b *builder) fixture(folder, name string) string {
	for _, above := range b.Above() {
		if _, err := b.Locate(path.Join(above, folder, name)); err == nil && folder != "" {
			return path.Join(above, folder, name)
		}
	}
	return path.Join(cmp.Or(folder, "fixtures"), name)
}

func (b *builder) expected(n *input.Node) {
	b.only(n, "expected", "output_contains", "output_not_contains", "output_contains_any", "should_trigger", "outcomes", "behavior", "tool_calls")
	if reader.HasAny(n, "outcomes", "behavior", "tool_calls") {
		b.note("outcomes, behavior and tool_calls under expected are not graded; write them as graders")
	}
	b.add(1, b.texts(tasks.Contains, n.At("output_contains"), false, true)...)
	b.add(1, b.texts(tasks.Contains, n.At("output_not_contains"), true, true)...)
	var choices []string
	for _, check := range b.texts(tasks.Contains, n.At("output_contains_any"), false, true) {
		choices = append(choices, check.Value)
	}
	if choices != nil {
		b.add(1, tasks.Check{Kind: tasks.Regex, Value: reader.AnyOf(choices), IgnoreCase: true})
	}
	if trigger := n.At("should_trigger"); trigger != nil {
		b.add(1, tasks.SkillUsedCheck(trigger.Bool()))
	}
}

// wazaOptions lists the options that can be honoured, for each grader that can.
var wazaOptions = map[string][]string{
	"text":             {"contains", "not_contains", "contains_cs", "not_contains_cs", "regex_match", "regex_not_match"},
	"regex":            {"must_match", "must_not_match"},
	"keyword":          {"must_contain", "must_not_contain"},
	"file":             {"must_exist", "must_not_exist", "content_patterns"},
	"diff":             {"expected_files", "context_dir"},
	"code":             {"assertions", "language"},
	"prompt":           {"prompt", "model", "continue_session", "mode"},
	"json_schema":      {"schema", "schema_file"},
	"program":          {"command", "args", "timeout"},
	"behavior":         {"max_tool_calls", "max_tokens", "max_duration_ms", "required_tools", "forbidden_tools"},
	"action_sequence":  {"expected_actions", "matching_mode"},
	"skill_invocation": {"required_skills", "forbidden_skills", "mode", "allow_extra"},
	"tool_constraint":  {"expect_tools", "reject_tools"},
}

func (b *builder) wazaGrader(grader *input.Node) []tasks.Check {
	kind, config := need(grader, "type", grader).Text(), grader.At("config")
	options, known := wazaOptions[kind]
	if !known {
		b.Unsupported(grader, "the %s grader", kind)
	}
	if !known || !b.only(config, "the "+kind+" grader", options...) {
		return nil
	}
	switch kind {
	case "text", "regex", "keyword":
		return slices.Concat(
			b.texts(tasks.Contains, cmp.Or(config.At("contains"), config.At("must_contain")), false, true),
			b.texts(tasks.Contains, cmp.Or(config.At("not_contains"), config.At("must_not_contain")), true, true),
			b.texts(tasks.Contains, config.At("contains_cs"), false, false), b.texts(tasks.Contains, config.At("not_contains_cs"), true, false),
			b.texts(tasks.Regex, cmp.Or(config.At("regex_match"), config.At("must_match")), false, false),
			b.texts(tasks.Regex, cmp.Or(config.At("regex_not_match"), config.At("must_not_match")), true, false))
	case "file":
		return b.wazaFiles(config)
	case "diff":
		return b.expectedFiles(config)
	case "code":
		return b.code(cmp.Or(config.At("assertions"), grader.At("assertions")), config.At("language"))
	case "prompt":
		criterion := need(config, "prompt", grader).Text()
		if config.At("mode").Text() == "pairwise" {
			return []tasks.Check{{Kind: tasks.Prefer, Value: criterion}}
		}
		if strings.Contains(criterion, "set_waza_grade") {
			criterion += "\n(This is met if the text above would have you call set_waza_grade_pass, and never set_waza_grade_fail.)"
		}
		return []tasks.Check{tasks.JudgeCheck(criterion)}
	case "json_schema":
		return []tasks.Check{{Kind: tasks.JSONSchema, Schema: b.Schema(cmp.Or(config.At("schema_file"), config.At("schema"), grader))}}
	case "program":
		return b.wazaProgram(need(config, "command", grader), config)
	case "behavior":
		return b.behavior(config)
	case "action_sequence":
		return b.actions(need(config, "expected_actions", grader), need(config, "matching_mode", grader))
	case "skill_invocation":
		return append(b.skills(config.At("required_skills"), true), b.skills(config.At("forbidden_skills"), false)...)
	}
	return append(b.toolSpecs(config.At("expect_tools"), true), b.toolSpecs(config.At("reject_tools"), false)...)
}

func (b *builder) wazaFiles(config *input.Node) (checks []tasks.Check) {
	for _, key := range []string{"must_exist", "must_not_exist"} {
		for name := range reader.Items(config.At(key)) {
			checks = append(checks, b.file(name, key == "must_not_exist"))
		}
	}
	for n := range reader.Items(config.At("content_patterns")) {
		file := b.file(need(n, "path", n), false)
		contents := append(b.texts(tasks.Regex, n.At("must_match"), false, false), b.texts(tasks.Regex, n.At("must_not_match"), true, false)...)
		checks = append(append(checks, file), within(file, contents)...)
	}
	return checks
}

func (b *builder) expectedFiles(config *input.Node) (checks []tasks.Check) {
	for n := range reader.Items(config.At("expected_files")) {
		var contents []tasks.Check
		if snapshot := n.At("snapshot"); snapshot != nil {
			text, err := b.Text(b.fixture(cmp.Or(config.At("context_dir").Text(), "."), snapshot.Text()))
			if err != nil {
				snapshot.Fail("snapshot: %w", err)
			}
			contents = append(contents, tasks.Check{Kind: tasks.Equals, Value: text, Exact: true})
		}
		for _, line := range n.At("contains").Texts() {
			check := tasks.Check{Kind: tasks.Contains, Value: strings.TrimPrefix(line, "+")}
			if absent, found := strings.CutPrefix(line, "-"); found {
				check = tasks.Check{Kind: tasks.NotContains, Value: absent}
			}
			if check.Value = strings.TrimSpace(check.Value); check.Value != "" {
				contents = append(contents, check)
			}
		}
		file := b.file(need(n, "path", n), false)
		checks = append(append(checks, file), within(file, contents)...)
	}
	return checks
}

var (
	leastLength = regexp.MustCompile(`^len\(output\) *> *(\d{1,3})$`)
	quotedText  = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	sessionName = regexp.MustCompile(`\b(outcome|transcript|tool_calls|errors|duration_ms)\b`)
)

// pythonAssertion evaluates an expression with the names that waza offers. As there, an exception is a failure.
const pythonAssertion = `assertion: str = %q
import re, sys
names: dict = {f.__name__: f for f in (len, any, all, re, str, int, float, bool, list, dict)}
sys.exit(0 if eval(assertion, {"__builtins__": {}, "output": sys.stdin.read(), **names}) else 1)`

func (b *builder) code(assertions, language *input.Node) (checks []tasks.Check) {
	for n := range reader.Items(assertions) {
		expression := strings.TrimSpace(n.Text())
		length, session := leastLength.FindStringSubmatch(expression), sessionName.FindString(quotedText.ReplaceAllString(expression, ""))
		switch {
		case cmp.Or(language.Text(), "python") != "python":
			b.Unsupported(language, "the code grader in %s", language.Text())
		case session != "":
			b.Unsupported(n, "a code assertion on %s", session)
		case length != nil: // the usual one needs no Python
			checks = append(checks, tasks.Check{Kind: tasks.Regex, Value: `(?s)\A.{` + length[1] + `}.`, Exact: true})
		default:
			checks = append(checks, tasks.Check{Kind: tasks.Script, Program: b.ProgramAt(n, ".", "python3", "-c", fmt.Sprintf(pythonAssertion, expression))})
		}
	}
	return checks
}

func (b *builder) wazaProgram(command, config *input.Node) []tasks.Check {
	words, folder := append([]string{command.Text()}, config.At("args").Texts()...), "."
	for _, above := range slices.Backward(b.Above()) {
		if slices.ContainsFunc(words, func(word string) bool { found, _ := b.Locate(path.Join(above, word)); return input.IsFile(found) }) {
			folder = above
		}
	}
	program := b.ProgramAt(command, folder, words...)
	if program == nil {
		return nil
	}
	program.Command = append([]string{"sh", "-c", `WAZA_WORKSPACE_DIR="$PWD" exec "$@"`, "sh"}, program.Command...)
	program.Expect = &tasks.Expectation{Seconds: config.At("timeout").Float()}
	return []tasks.Check{{Kind: tasks.Script, Program: program}}
}

func (b *builder) behavior(config *input.Node) []tasks.Check {
	checks := append(b.tools(config.At("required_tools"), true), b.tools(config.At("forbidden_tools"), false)...)
	if most := config.At("max_tool_calls").Int(); most > 0 {
		checks = append(checks, mostCalls(most))
	}
	if most := config.At("max_tokens"); most.Int() > 0 {
		checks = append(checks, limit(tasks.MaxTotalTokens, most))
	}
	if most := config.At("max_duration_ms").Float(); most > 0 {
		checks = append(checks, tasks.Check{Kind: tasks.MaxSeconds, Value: strconv.FormatFloat(most/1000, 'f', -1, 64)})
	}
	return checks
}

func (b *builder) actions(names, mode *input.Node) (checks []tasks.Check) {
	var calls []tasks.Call
	for name := range reader.Items(names) {
		call, known := b.namedCall(name)
		if !known {
			return nil
		}
		calls = append(calls, call)
	}
	switch mode.Text() {
	case "exact_match":
		return []tasks.Check{callsCheck(append(calls, tasks.Call{Name: tasks.AnyTool, AtMost: len(calls)})...)}
	case "in_order_match":
		return []tasks.Check{callsCheck(calls...)}
	case "any_order_match":
		for _, call := range calls {
			if i := slices.IndexFunc(checks, func(c tasks.Check) bool { return c.Calls[0].Name == call.Name }); i >= 0 {
				checks[i].Calls[0].AtLeast++
			} else {
				checks = append(checks, callsCheck(call))
			}
		}
		return checks
	}
	mode.Fail("matching_mode is %q; write exact_match, in_order_match or any_order_match", mode.Text())
	return nil
}

func (b *builder) toolSpecs(specs *input.Node, called bool) (checks []tasks.Check) {
	for spec := range reader.Items(specs) {
		if !spec.IsObject() {
			checks = append(checks, b.tools(spec, called)...)
			continue
		}
		name := need(spec, "tool", spec)
		call, known := b.call(name, name.Text())
		if known && b.only(spec, "the tool_constraint grader", "tool", "command_pattern", "path_pattern", "skill_pattern") &&
			b.narrow(&call, "command", spec.At("command_pattern"), "(?i)") && b.narrow(&call, "file_path", spec.At("path_pattern"), "(?i)") &&
			b.narrow(&call, "skill", spec.At("skill_pattern"), "(?i)") {
			checks = append(checks, callCheck(call, called))
		}
	}
	return checks
}

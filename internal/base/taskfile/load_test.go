package taskfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abtest/internal/base/taskfile/reader"
	"abtest/internal/testkit/property"
	"abtest/tasks"
)

// writeProject writes files into a new folder. Those that start with #! are executable.
func writeProject(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path, mode := filepath.Join(root, name), os.FileMode(0o600)
		if strings.HasPrefix(content, "#!") {
			mode = 0o700
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func mustLoad(t testing.TB, name string, files map[string]string) []tasks.Task {
	t.Helper()
	root := writeProject(t, files)
	suite, err := Read(filepath.Join(root, name), root)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func loadError(t *testing.T, name string, files map[string]string) error {
	t.Helper()
	root := writeProject(t, files)
	_, err := Read(filepath.Join(root, name), root)
	return err
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func labels(task tasks.Task) string {
	var all []string
	for _, check := range task.Checks {
		all = append(all, check.String())
	}
	return strings.Join(all, "; ")
}

// summary gives each task's message and checks.
func summary(suite []tasks.Task) string {
	var all []string
	for _, task := range suite {
		all = append(all, task.Message()+" => "+labels(task))
	}
	return strings.Join(all, " | ")
}

func TestLoadReadsEveryKey(t *testing.T) {
	got := mustLoad(t, "suite/tasks.yaml", map[string]string{
		"data/a.txt":        "\ufeffone\r\n",
		"suite/schema.yaml": "type: object",
		"suite/tasks.yaml": `tasks:
- id: 007
  Prompt: Write it.
  expected: 1.10
  reference: A date
  files: ..\data\a.txt
  tag: dates
  tags: [iso]
  split: Dev
  protect: yes
  checks:
    - {contains: 2024-05-03, ignore-case: true, weight: 2, required: true}
    - not_contains: "\n"
    - {number: 3.0, tolerance: 0.5}
    - json_schema: schema.yaml
    - json_schema: {maxItems: 2}
    - json_schema: '{"type": "array"}'
    - judge: Is short
-
`})
	want := tasks.Task{
		ID: "007", Prompt: "Write it.", Reference: "A date", Tags: []string{"dates", "iso"}, Split: tasks.Dev, Protect: true,
		Files: []tasks.File{{Name: "data/a.txt", Text: "one\n"}}, Origin: got[0].Origin, Sources: got[0].Sources, Inputs: got[0].Inputs,
		Checks: []tasks.Check{
			{Kind: tasks.Expected, Value: "1.10", Weight: 1},
			{Kind: tasks.Contains, Value: "2024-05-03", IgnoreCase: true, Weight: 2, Required: true},
			{Kind: tasks.NotContains, Value: "\n", Weight: 1},
			{Kind: tasks.Number, Value: "3.0", Tolerance: 0.5, Weight: 1},
			{Kind: tasks.JSONSchema, Schema: json.RawMessage(`{"type":"object"}`), Weight: 1},
			{Kind: tasks.JSONSchema, Schema: json.RawMessage(`{"maxItems":2}`), Weight: 1},
			{Kind: tasks.JSONSchema, Schema: json.RawMessage(`{"type":"array"}`), Weight: 1},
			{Kind: tasks.Judge, Value: "Is short", Weight: 1},
		},
	}
	if !reflect.DeepEqual(got, []tasks.Task{want}) || !strings.HasSuffix(want.Origin, "tasks.yaml:2") {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFormatsAgree(t *testing.T) {
	const task = `{"prompt": "Is 7 prime?", "expected": "yes"}`
	for name, content := range map[string]string{
		"list.yaml":    "- prompt: Is 7 prime?\n  expected: yes",
		"list.json":    "[" + task + "]",
		"wrapped.json": `{"tasks": [` + task + "]}",
		"lone.json":    task,
		"lines.JSONL":  task + "\n\n",
		"evals.json":   "[" + task + "]",
	} {
		got := mustLoad(t, name, map[string]string{name: content})
		id := "task-" + tasks.Task{Prompt: "Is 7 prime?"}.Key()[:6]
		if len(got) != 1 || got[0].ID != id || labels(got[0]) != `expected "yes"` {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestLoadRejects(t *testing.T) {
	check := func(text string) string { return "- prompt: p\n  checks:\n    - " + text }
	for content, want := range map[string]string{
		"[]":                                ":1: there are no tasks",
		"tasks:":                            ":1: there are no tasks",
		"taks: []":                          `did you mean "tasks"`,
		"- Is 7 prime?":                     ":1: a task needs keys",
		"- promt: p":                        `:1: unknown key "promt"; did you mean "prompt"`,
		"- {prompt: ' ', expected: a}":      "no prompt",
		"- prompt: p":                       "no checks",
		"- prompt: p\n  expected:":          ":2: expected is empty",
		"- {prompt: p, expected_output: a}": "unknown key",
		"- {prompt: p, expected: a, split: test}":                                                 "dev or holdout",
		"- {prompt: p, expected: a, split: holdout, protect: true}":                               "cannot be held out",
		"- {prompt: p, expected: a, files: ../outside.txt}":                                       "outside the project",
		"- {prompt: p, expected: a, files: /a.txt}":                                               "absolute path",
		"- {id: a, prompt: p, expected: a}\n- {id: a, prompt: q, expected: a}":                    `:2: the id "a" is already used`,
		"- {prompt: p q, expected: a, split: dev}\n- {prompt: p  q, expected: a, split: holdout}": ":2: the task at",
		"- {prompt: p, expected: a, split: holdout}\n- {prompt: p, expected: a, protect: true}":   "same split",
		"- {prompt: p, expected: a, files: tasks.yaml}":                                           "is the task file",
		"- {prompt: p, expected: a, files: .}":                                                    "is the task file",
		"- {prompt: p, expected: a, files: [plain.sh, ./plain.sh]}":                               "two would be called plain.sh",
		check("file: ../a.txt"):                                                                   ":3: file: ../a.txt is not inside",
		check("not_file: /a.txt"):                                                                 "is not inside",
		check(`file: C:\a.txt`):                                                                   "is not inside",
		check("not_file: '*.{bak,tmp'"):                                                           "not a valid glob",
		check("file: 'a['"):                                                                       "not a valid glob",
		check("file:"):                                                                            "file is empty",
		check("{file: a, judge: b}"):                                                              "both file and judge",
		check("{file: a, contains: b, regex: c}"):                                                 "both contains and regex",
		check("{file: a, ignore_case: true}"):                                                     "ignore_case applies to",
		check("{skill_used: true, contains: a}"):                                                  "both skill_used and contains",
		check("skill_used: dates"):                                                                "true or false",
		check("skill_used:"):                                                                      "true or false",
		check("Is short"):                                                                         ":3: a check starts with its kind",
		check("contain: a"):                                                                       `:3: unknown key "contain"; did you mean "contains"`,
		check("contains: ''"):                                                                     ":3: contains is empty",
		check("contains: #1"):                                                                     ":3: contains is empty",
		check("equals: null"):                                                                     ":3: equals is empty",
		check("judge: ' '"):                                                                       ":3: judge is empty",
		check("contains: [a, b]"):                                                                 ":3: expected one value",
		check("weight: 2"):                                                                        ":3: the check has no kind",
		check("{contains: a, regex: b}"):                                                          ":3: one check has both contains and regex",
		check("{contains: a, tolerance: 1}"):                                                      ":3: tolerance applies to number",
		check("{judge: a, ignore_case: true}"):                                                    ":3: ignore_case applies to",
		check("{contains: a, weight: 0}"):                                                         ":3: weight must be above 0",
		check("{number: 1, tolerance: -1}"):                                                       ":3: tolerance must be 0 or more",
		check("number: 1,5"):                                                                      "decimal comma",
		check("number:"):                                                                          ":3: expected a number",
		check("regex: a(?=b"):                                                                     ":3: bad regex",
		check(`regex: "\bcat"`):                                                                   "backspace",
		check("json_schema: {type: thing}"):                                                       ":3: the JSON schema does not compile",
		check("json_schema: {$ref: schema.json}"):                                                 "refers to schema.json, which is not loaded",
		check("json_schema: gone.json"):                                                           "gone.json is not in",
		check("json_schema:"):                                                                     "json_schema is empty",
		check("script: []"):                                                                       "script is empty",
		check("script: gone.sh"):                                                                  "gone.sh is not in",
		check("script: ./gone.sh --strict"):                                                       "./gone.sh is not in",
		check("script: [./gone.sh]"):                                                              "./gone.sh is not in",
		check("script: plain.sh"):                                                                 "chmod +x",
	} {
		root := filepath.Join(writeProject(t, map[string]string{
			"outside.txt": "x", "root/tasks.yaml": content, "root/plain.sh": "exit 0", "root/schema.json": "{}",
		}), "root")
		_, err := Read(filepath.Join(root, "tasks.yaml"), root)
		wantError(t, err, want)
	}
}

func TestAgentChecks(t *testing.T) {
	got := mustLoad(t, "tasks.yaml", map[string]string{"tasks.yaml": `
- prompt: p
  written_by: some/model
  checks:
    - file: ./out\*.md
    - {contains: Total, file: a.txt, ignore_case: true, weight: 2}
    - {file: n.txt, number: 3, tolerance: 1}
    - not_file: "**/*.tmp"
    - {tool_used: Bash, regex: git .*}
    - not_tool_used: WebFetch
    - skill_used: No`})[0]
	want := []tasks.Check{
		{Kind: tasks.HasFile, Value: "out/*.md", Weight: 1},
		{Kind: tasks.HasFile, Value: "a.txt", Weight: 2, Content: &tasks.Check{Kind: tasks.Contains, Value: "Total", IgnoreCase: true, Weight: 1}},
		{Kind: tasks.HasFile, Value: "n.txt", Weight: 1, Content: &tasks.Check{Kind: tasks.Number, Value: "3", Tolerance: 1, Weight: 1}},
		{Kind: tasks.NoFile, Value: "**/*.tmp", Weight: 1},
		{Kind: tasks.ToolUsed, Value: "Bash", Weight: 1, Content: &tasks.Check{Kind: tasks.Regex, Value: "git .*", Weight: 1}},
		{Kind: tasks.NotToolUsed, Value: "WebFetch", Weight: 1},
		{Kind: tasks.SkillUsed, Value: "false", Weight: 1},
	}
	if !reflect.DeepEqual(got.Checks, want) || got.WrittenBy != "some/model" {
		t.Errorf("got %s, by %q", labels(got), got.WrittenBy)
	}
}

func TestFilesMayBeFoldersBinaryOrMissing(t *testing.T) {
	got := mustLoad(t, "tasks.yaml", map[string]string{
		"tasks.yaml": "- {prompt: p, expected: a, files: [app/, gone.txt]}",
		"app/a.png":  "\x89PNG\r\n\x00", "app/bin/run": "#!/bin/sh", "app/.git/config": "x",
	})[0]
	want := []tasks.File{{Name: "app/a.png", Data: []byte("\x89PNG\r\n\x00")}, {Name: "app/bin/run", Text: "#!/bin/sh", Executable: runtime.GOOS != "windows"}}
	if !reflect.DeepEqual(got.Files, want) || !slices.Equal(got.Missing, []string{"gone.txt"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAFolderHasALimit(t *testing.T) {
	files := map[string]string{"tasks.yaml": "- {prompt: p, expected: a, files: many}"}
	for i := range reader.MaxFiles + 1 {
		files[fmt.Sprint("many/", i)] = ""
	}
	wantError(t, loadError(t, "tasks.yaml", files), "up to 1000 files")
}

func TestALinkMayNotLeaveTheProject(t *testing.T) {
	for _, named := range []string{"data/link", "data"} {
		root := filepath.Join(writeProject(t, map[string]string{
			"outside.txt": "x", "root/data/a.txt": "a", "root/tasks.yaml": "- {prompt: p, expected: a, files: " + named + "}",
		}), "root")
		if err := os.Symlink("../../outside.txt", filepath.Join(root, "data", "link")); err != nil {
			t.Skip("no symbolic links here:", err)
		}
		_, err := Read(filepath.Join(root, "tasks.yaml"), root)
		wantError(t, err, "outside the project")
	}
}

func TestGeneratedIDsAreUniqueAndIgnorePosition(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		suite := rapid.SliceOf(rapid.Custom(func(t *rapid.T) tasks.Task {
			word := rapid.SampledFrom([]string{"a", "b", "c"})
			return tasks.Task{Prompt: word.Draw(t, "prompt"), Checks: []tasks.Check{{Kind: tasks.Equals, Value: word.Draw(t, "answer")}}}
		})).Draw(t, "suite")
		suite = append(suite, tasks.Task{ID: "task-" + tasks.Task{Prompt: "a"}.Key()[:6] + "-2", Prompt: "named"})
		shuffled := slices.Clone(rapid.Permutation(suite).Draw(t, "shuffled"))
		for _, list := range [][]tasks.Task{suite, shuffled} {
			if err := tasks.Identify(list); err != nil {
				t.Fatal(err)
			}
			slices.SortFunc(list, func(a, b tasks.Task) int { return strings.Compare(a.ID, b.ID) })
		}
		if _, err := tasks.Merge(suite); err != nil || !reflect.DeepEqual(suite, shuffled) {
			t.Errorf("%v\n%v\n%v", err, suite, shuffled)
		}
	})
}

func sharedPath(t *testing.T, name string) string {
	t.Helper()
	path, _ := filepath.Abs(filepath.Join("..", "..", "..", "..", "shared", name))
	if _, err := os.Stat(path); err != nil {
		t.Skip("the sample data is not beside the repository:", err)
	}
	return path
}

func TestLoadBigBenchHard(t *testing.T) {
	path := sharedPath(t, "data/tasks_bbh250.jsonl")
	suite, err := Read(path, filepath.Dir(path))
	if err != nil || len(suite) != 250 {
		t.Fatalf("loaded %d tasks, %v", len(suite), err)
	}
	if first := suite[0]; labels(first) != `expected "False"` || !slices.Equal(first.Tags, []string{"boolean_expressions"}) {
		t.Errorf("first task = %+v", first)
	}
}

func BenchmarkLoad(b *testing.B) {
	for name, format := range map[string]string{
		"tasks.yaml":  "- prompt: Write day %d of 2024 for our changelog.\n  tags: [dates]\n  checks:\n    - contains: \"2024\"\n",
		"tasks.jsonl": `{"prompt":"Write day %d of 2024 for our changelog.","tags":["dates"],"checks":[{"contains":"2024"}]}` + "\n",
	} {
		for _, count := range []int{1_000, 10_000, 50_000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				var content strings.Builder
				for i := range count {
					fmt.Fprintf(&content, format, i)
				}
				root := writeProject(b, map[string]string{name: content.String()})
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Read(filepath.Join(root, name), root); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

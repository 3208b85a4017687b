// Package tasks defines tasks and their checks, and decides which tasks are held out. Package load reads them from files.
package tasks

import (
	"encoding/json"

	"abtest/arms"
)

// A Task is a prompt, or a conversation, and the checks that grade the answers.
// Its JSON form is stored in trials.db and in regression cases.
type Task struct {
	ID      string   `json:"id"`
	Prompt  string   `json:"prompt"`
	Files   []File   `json:"files,omitempty"`
	Checks  []Check  `json:"checks"`
	Tags    []string `json:"tags,omitempty"`
	Split   Side     `json:"split,omitempty"`
	Protect bool     `json:"protect,omitempty"`
	// History comes before the prompt. Each of the FollowUps is sent after the answer to the message before it.
	History   []Message `json:"history,omitempty"`
	FollowUps []string  `json:"follow_ups,omitempty"`
	Tools     []Tool    `json:"tools,omitempty"`
	// Reference describes a good answer. Only the judge reads it.
	Reference string `json:"reference,omitempty"`
	// Vars fill the placeholders of a prompt file. A task with Vars may have no Prompt: the filled file is then the message.
	Vars map[string]string `json:"vars,omitempty"`
	// Setup holds commands that prepare an agent's workspace, after the files are put there.
	Setup []Program `json:"setup,omitempty"`
	// Evaluated means that the prompt file is a template with logic. Structured then holds, as JSON, the vars that are not text.
	Evaluated  bool                       `json:"evaluated,omitempty"`
	Structured map[string]json.RawMessage `json:"structured,omitempty"`
	// WrittenBy names the model that drafted the task, if one did.
	WrittenBy string `json:"written_by,omitempty"`
	// Missing lists the input files that the task names but that do not exist. Bind refuses such a task.
	Missing []string `json:"missing,omitempty"`
	// PinnedKey is the PromptKey of a task whose prompt and vars depend on the file under test, as its side must not.
	PinnedKey string `json:"prompt_key,omitempty"`
	// Sources, on the first task of a file, holds the absolute paths of the other files that its tasks and checks were read from.
	Sources []string `json:"-"`
	// Inputs, on that task too, holds those of the task file and of all its tasks' Files.
	Inputs []string `json:"-"`
	// Origin is the "file:line" that defines the task, for error messages.
	Origin string `json:"-"`

	// Pending is what the loader leaves for Bind.
	Pending Pending `json:"-"`
}

// A File comes with a task. One that is not text has Data, and can go only to an agent.
type File struct {
	Name       string `json:"name"`
	Text       string `json:"text"`
	Data       []byte `json:"data,omitempty"`
	Executable bool   `json:"executable,omitempty"`
}

// Snapshot returns the task's files as an agent's workspace gets them.
func (t Task) Snapshot() arms.Snapshot {
	files := arms.Snapshot{}
	for _, file := range t.Files {
		files[file.Name] = arms.File{Data: append([]byte(file.Text), file.Data...), Executable: file.Executable}
	}
	return files
}

// A Side says whether a task's answers may be read.
type Side string

// The two sides. A task without a split field has neither until a skill first sees it.
const (
	Dev     Side = "dev"
	Holdout Side = "holdout"
)

// A Kind names a check as the task file does.
type Kind string

// The checks that need no agent.
const (
	Expected    Kind = "expected"
	Equals      Kind = "equals"
	NotEquals   Kind = "not_equals"
	Contains    Kind = "contains"
	NotContains Kind = "not_contains"
	Regex       Kind = "regex"
	NotRegex    Kind = "not_regex"
	Number      Kind = "number"
	JSONSchema  Kind = "json_schema"
	Script      Kind = "script"
	Judge       Kind = "judge"
)

// Prefer has the judge compare the two answers of a pair. One answer alone cannot pass or fail it.
const Prefer Kind = "prefer"

// The checks on what an agent did. Their Value is a path or glob, a tool's name, or for SkillUsed "true" or "false".
const (
	HasFile     Kind = "file"
	NoFile      Kind = "not_file"
	ToolUsed    Kind = "tool_used"
	NotToolUsed Kind = "not_tool_used"
	SkillUsed   Kind = "skill_used"
)

// NeedsAgent reports whether only an agent's trial can be put to the check.
func (k Kind) NeedsAgent() bool {
	return k == HasFile || k == NoFile || k == ToolUsed || k == NotToolUsed || k == SkillUsed
}

// A Check is one condition on an answer.
type Check struct {
	Kind Kind `json:"kind"`
	// Value is the text, pattern, number or criterion.
	Value     string          `json:"value,omitempty"`
	Tolerance float64         `json:"tolerance,omitempty"`
	Schema    json.RawMessage `json:"schema,omitempty"`
	Program   *Program        `json:"program,omitempty"`
	Calls     []Call          `json:"calls,omitempty"`
	// Turn, from 1, is the one that the check sees. With 0 it sees the last answer, and the calls of every turn.
	Turn int `json:"turn,omitempty"`
	// Content narrows a check on a file or a tool to those whose text or input passes it.
	Content    *Check `json:"content,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	// New narrows a check on files to those that the agent made.
	New bool `json:"new,omitempty"`
	// Exact tells look-alikes apart, such as a curly and a straight apostrophe.
	Exact    bool    `json:"exact,omitempty"`
	Weight   float64 `json:"weight"`
	Required bool    `json:"required,omitempty"`
	// Threshold is the least score or similarity that passes, or the greatest distance.
	Threshold *float64 `json:"threshold,omitempty"`
	// Not turns round a kind that has no not_ form.
	Not bool `json:"not,omitempty"`
	// Transforms are bodies of JavaScript functions that the answer goes through first. Context is the second argument of all code.
	Transforms []string        `json:"transforms,omitempty"`
	Context    json.RawMessage `json:"context,omitempty"`
	// Groups lists those that the check is in, the outermost first.
	Groups []Group `json:"groups,omitempty"`
}

// A Program is what a script check runs.
type Program struct {
	Command []string `json:"command"`
	// Dir is the working directory, with slashes, relative to the project root.
	Dir string `json:"dir"`
	// Digest covers the local files that Command names or the check needs, so that editing a script counts as changing the check.
	Digest string `json:"digest,omitempty"`
	// Local lists the paths in Command that name files in Dir.
	Local []string `json:"local,omitempty"`
	// Needs lists more files and folders, from Dir, that a worker must be sent.
	Needs []string `json:"needs,omitempty"`
	// Awaits is the script that Command gives to an interpreter, if it is not in Dir: an agent has to write it.
	Awaits string `json:"awaits,omitempty"`
	// Expect is set for an ordinary command, which may fail with any exit code.
	Expect *Expectation `json:"expect,omitempty"`
}

// An Expectation says how a command must end.
type Expectation struct {
	ExitCode int `json:"exit_code"`
	// Prints holds checks on its standard output.
	Prints []Check `json:"prints,omitempty"`
	// Seconds replaces the usual time limit, unless it is 0.
	Seconds float64 `json:"seconds,omitempty"`
}

// AnyExitCode is the ExitCode of a command of which only the output counts.
const AnyExitCode = -1

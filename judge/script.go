package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"abtest/internal/base/evaluate"
	"abtest/internal/base/process"
	"abtest/tasks"
)

const (
	scriptTimeout   = 60 * time.Second
	maxScriptOutput = 4096
	// A command with an Expectation may have more time, and more of its output is read.
	longestScript    = time.Hour
	maxCheckedOutput = 16 << 20
	// pipeGrace is how long a finished script's background children may hold its output open.
	pipeGrace = time.Second
)

// A ScriptError means that a script gave no verdict.
type ScriptError struct {
	Command []string
	// Status is how it ended: "exit status 2", "signal: killed", a timeout, or why it did not start.
	Status string
	// Stderr is the start of its standard error. It may quote the answer, so Error leaves it out.
	Stderr string
}

func (e *ScriptError) Error() string {
	return fmt.Sprintf("the script `%s` broke: %s. It must exit with 0 (pass) or 1 (fail)", strings.Join(e.Command, " "), e.Status)
}

// A scriptRunner runs the scripts of one answer: each in its own folder of the project, or all in an agent's workspace.
type scriptRunner struct {
	root    string
	answer  Answer
	task    tasks.Task
	timeout time.Duration
}

// runScripts fills in the outcomes of the task's scripts, until a required check has failed.
func (g Grader) runScripts(ctx context.Context, task tasks.Task, answer Answer, outcomes []CheckResult) (err error) {
	s := scriptRunner{root: g.Root, answer: answer, task: task, timeout: scriptTimeout}
	for i, check := range task.Checks {
		if check.Kind != tasks.Script || requiredFailed(task.Checks, outcomes) {
			continue
		}
		if answer.ByAgent && s.answer.Dir == "" {
			rebuilt, err := answer.Work.Changes.Rebuild(task.Snapshot())
			if err != nil {
				return err
			}
			defer rebuilt.Remove() //nolint:errcheck // a leftover in the temporary folder spoils no grade
			s.answer.Dir = rebuilt.Dir
		}
		if outcomes[i], err = s.inTurn(check.Turn).grade(ctx, check); err != nil {
			return err
		}
		if !outcomes[i].Passed && answer.ByAgent && answer.Dir == "" && !answer.Work.Changes.Whole() {
			return fmt.Errorf("%s failed in a copy of the workspace: %w", check, errNotKept)
		}
	}
	return nil
}

func (s scriptRunner) inTurn(turn int) scriptRunner {
	s.answer = s.answer.inTurn(turn)
	return s
}

func (s scriptRunner) grade(ctx context.Context, check tasks.Check) (CheckResult, error) {
	if !check.CallsFunction() {
		return s.run(ctx, *check.Program)
	}
	return withTransforms(check, s.answer.Text, func(output json.RawMessage) (CheckResult, error) {
		return s.call(ctx, check, output)
	})
}

// call runs a check's function in the check's own folder. The caller fails only if it cannot load the function.
func (s scriptRunner) call(ctx context.Context, check tasks.Check, output json.RawMessage) (CheckResult, error) {
	command, input := callerOf(check, output)
	home := filepath.Join(s.root, filepath.FromSlash(check.Program.Dir))
	end, err := s.execute(ctx, *check.Program, command, home, input)
	if err != nil {
		return CheckResult{}, err
	}
	var result evaluate.Result
	if end.code != 0 || json.Unmarshal(end.stdout.kept, &result) != nil {
		// The caller exits with 1 before the function has seen the answer, or where an import is missing.
		cause := importFailure.FindString(end.stderr.String())
		return CheckResult{}, &ScriptError{Command: check.Program.Command, Status: cmp.Or(cause, "its function could not be called"), Stderr: end.stderr.String()}
	}
	return readResult(check, result), nil
}

var importFailure = regexp.MustCompile(`No module named '[\w.]+'|Cannot find (?:module|package) '[^'\n]+'`)

func (s scriptRunner) run(ctx context.Context, program tasks.Program) (CheckResult, error) {
	home := filepath.Join(s.root, filepath.FromSlash(program.Dir))
	command, dir := program.Command, home
	if s.answer.ByAgent {
		command, dir = program.InWorkspace(home, s.task.Snapshot()), s.answer.Dir
	}
	// Python would exit with 2, and an agent that wrote nothing would escape with an error.
	if _, err := os.Stat(filepath.Join(dir, program.Awaits)); s.answer.ByAgent && program.Awaits != "" && err != nil {
		return failed("the workspace has no " + program.Awaits), nil //nolint:nilerr // the check did not break
	}
	switch end, err := s.execute(ctx, program, command, dir, s.answer.Text); {
	case err != nil:
		return CheckResult{}, err
	case program.Expect != nil:
		return matchEnding(*program.Expect, end.code, &end.stdout, &end.stderr)
	case end.code == 0:
		return CheckResult{Passed: true, Reason: end.stdout.firstLine()}, nil
	default:
		return CheckResult{Reason: cmp.Or(end.stdout.firstLine(), end.stderr.firstLine(), "the script exited with 1"), Stderr: end.stderr.likelyCause()}, nil
	}
}

// An ending is how a script ended that did not break.
type ending struct {
	code           int
	stdout, stderr outputHead
}

func (s scriptRunner) execute(ctx context.Context, program tasks.Program, command []string, dir, input string) (*ending, error) {
	end := &ending{}
	if expect := program.Expect; expect != nil {
		if len(expect.Prints) > 0 {
			end.stdout.room = maxCheckedOutput
		}
		if expect.Seconds > 0 {
			s.timeout = time.Duration(min(expect.Seconds, longestScript.Seconds()) * float64(time.Second))
		}
	}
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()

	cmd := exec.CommandContext(limited, command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(process.Environment(), tasks.DirVariable+"="+filepath.Join(s.root, filepath.FromSlash(program.Dir)))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &end.stdout, &end.stderr
	cmd.WaitDelay = pipeGrace
	err := process.Run(cmd)

	broke := func(status string) error {
		return &ScriptError{Command: program.Command, Status: status, Stderr: end.stderr.String()}
	}
	// Interruptions come first, because on Windows a killed process exits with 1.
	switch end.code = cmd.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, broke(fmt.Sprintf("still running after %g s", s.timeout.Seconds()))
	case len(end.stdout.kept) > maxCheckedOutput:
		return nil, broke(fmt.Sprintf("it printed more than %d MB, so its output cannot be checked", maxCheckedOutput>>20))
	case end.code == 0, end.code == 1, program.Expect != nil && end.code >= 0:
		return end, nil
	default:
		return nil, broke(err.Error())
	}
}

// matchEnding grades an ordinary command by its exit code and its output.
func matchEnding(expect tasks.Expectation, code int, stdout, stderr *outputHead) (CheckResult, error) {
	if code != expect.ExitCode && expect.ExitCode != tasks.AnyExitCode {
		cause := stderr.likelyCause()
		return CheckResult{Reason: strings.TrimSuffix(fmt.Sprintf("exited with %d: %s", code, cmp.Or(cause, stdout.likelyCause())), ": "), Stderr: cause}, nil
	}
	for _, check := range expect.Prints {
		if outcome, err := match(check, stdout.String()); err != nil || !outcome.Passed {
			return failed("its output " + outcome.Reason), err
		}
	}
	return CheckResult{Passed: true}, nil
}

func (h *outputHead) limit() int { return cmp.Or(h.room, maxScriptOutput) }

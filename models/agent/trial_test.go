package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
	"abtest/workspace"
)

const (
	claudeInit = `{"type":"system","subtype":"init","model":"claude-haiku-4-5","skills":["dates"]}`
	claudeDone = `{"type":"result","subtype":"success","result":"done","total_cost_usd":0.5}`
	codexDone  = `{"type":"turn.completed","usage":{"input_tokens":2000,"cached_input_tokens":1000,"output_tokens":100}}`
)

func claudeCall(id, tool, input, result string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":"m","usage":{"input_tokens":1000},"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%[1]q,%[4]s}]}}`, id, tool, input, result)
}

func claudeRetry(status int) string {
	return fmt.Sprintf(`{"type":"system","subtype":"api_retry","error_status":%d,"error":"server_error"}`, status)
}

func claudeError(message string) string {
	return fmt.Sprintf(`{"type":"result","subtype":"success","is_error":true,"result":%q}`, message)
}

func codexCommand(command, output, status string) string {
	return fmt.Sprintf(`{"type":"item.completed","item":{"id":%[1]q,"type":"command_execution","command":%[1]q,"aggregated_output":%q,"status":%q}}`, command, output, status)
}

func withDates(t *testing.T) models.Request {
	return models.Request{Messages: models.Question("", "Go."), Skill: datesSkill("Always ISO."), Workspace: newWorkspace(t)}
}

func TestClaudeCodeTranscript(t *testing.T) {
	reply := mustWork(t, fakeAgent(t, models.ClaudeCode,
		"not an event", `{"type":"news"}`, claudeInit,
		claudeCall("a", "Grep", `{"pattern":"ISO"}`, `"content":[{"type":"text","text":".claude/skills/dates/SKILL.md:Always ISO.\nlog:ISO"}]`),
		claudeCall("b", "Skill", `{"skill":"dates"}`, `"content":"Launching"`),
		claudeCall("c", "Read", `{"file_path":".claude/skills/dates/more.md"}`, `"content":"More."`),
		claudeCall("d", "WebFetch", `{}`, `"content":"no","is_error":true`),
		`{"type":"result","result":"done","total_cost_usd":0.5,"usage":{"output_tokens":7},"permission_denials":[{"tool_use_id":"d"}]}`,
	), withDates(t))
	want := []models.Step{
		{Tool: "Grep", Text: `{"pattern":"ISO"}`, Output: "log:ISO"},
		{Tool: "Skill", Text: `{"skill":"dates"}`, Output: "Launching", OfSkill: true},
		{Tool: "Read", Text: `{"file_path":".claude/skills/dates/more.md"}`, Output: "More.", OfSkill: true},
		{Tool: "WebFetch", Text: `{}`, Output: "no", Failed: true, Denied: true},
	}
	if !slices.Equal(reply.Work.Steps, want) || !*reply.Work.SkillLoaded || reply.USD != 0.5 || reply.InputTokens != 1000 || reply.OutputTokens != 7 {
		t.Errorf("%+v: %+v", reply, reply.Work)
	}
}

func TestTheJudgeSeesWorkAndNoLoading(t *testing.T) {
	const folder = ".agents/skills/dates"
	for _, c := range []struct {
		command, output string
		visible         []models.Step
		loaded          bool
	}{
		{`/bin/bash -lc "sed -n '1,200p' ` + folder + `/SKILL.md"`, "Always ISO.\n", nil, true},
		{"cd " + folder + " && cat SKILL.md", "Always ISO.\n", nil, true},
		{"ls " + folder, "SKILL.md\n", nil, false},
		{"cat " + folder + "/SKILL.md && make test", "Always ISO.\nok\n", []models.Step{{Tool: "Bash", Text: "make test", Output: "ok\n"}}, true},
		{"python " + folder + "/fix.py", "fixed", []models.Step{{Tool: "Bash", Text: "python " + folder + "/fix.py", Output: "fixed"}}, false},
		{"find . | xargs cat", "Always ISO.\nnotes\n", []models.Step{{Tool: "Bash", Text: "find . | xargs cat", Output: "notes\n"}}, false},
	} {
		work := mustWork(t, fakeAgent(t, models.Codex, codexCommand(c.command, c.output, "completed"), codexDone), withDates(t)).Work
		if visible := slices.DeleteFunc(work.Steps, func(s models.Step) bool { return s.OfSkill }); !slices.Equal(visible, c.visible) || *work.SkillLoaded != c.loaded {
			t.Errorf("%s: the judge sees %+v, loaded %t", c.command, visible, *work.SkillLoaded)
		}
	}
}

func TestCodexEditsAndCost(t *testing.T) {
	reply := mustWork(t, fakeAgent(t, models.Codex,
		`say {"type":"item.completed","item":{"type":"file_change","changes":[{"path":"$PWD/a","kind":"add"},{"path":"b","kind":"update"}]}}`,
		codexCommand("yes", strings.Repeat("y", 3*maxStepOutput)+"end", "failed"), codexDone,
	), withDates(t))
	steps := reply.Work.Steps
	if !slices.Equal(steps[:2], []models.Step{{Tool: "Write", Text: "a"}, {Tool: "Edit", Text: "b"}}) || reply.USD != (1000*5+1000*0.5+100*30)/1e6 {
		t.Errorf("$%g for %+v", reply.USD, steps[:2])
	}
	if last := steps[2]; !last.Failed || len(last.Output) > maxStepOutput+10 || !strings.HasSuffix(last.Output, "end") {
		t.Errorf("%+v", last)
	}
}

func TestHowATrialEnds(t *testing.T) {
	worked := claudeCall("a", "Glob", `{}`, `"content":""`)
	for _, c := range []struct {
		kind   string
		script []string
		// want is "gave up", "cut off", "error" or "fatal", and a part of the reason.
		want, reason string
	}{
		{models.ClaudeCode, []string{worked, `{"type":"result","subtype":"error_max_turns","is_error":true}`, "crash"}, "gave up", "out of turns"},
		{models.ClaudeCode, []string{worked, "hang"}, "gave up", "out of time"},
		{models.Command, []string{"hang"}, "gave up", "out of time"},
		{models.ClaudeCode, []string{worked, `{"type":"result","is_error":true,"api_error":"max_output_tokens"}`, "crash"}, "cut off", ""},
		{models.ClaudeCode, []string{worked, claudeRetry(529), "hang"}, "fatal", "no answer within"},
		{models.ClaudeCode, []string{claudeDone, "crash Go"}, "error", "exit status 3"},
		{models.Command, []string{"an answer", "crash Go"}, "error", "it broke"},
		{models.Command, []string{"crash"}, "fatal", "it broke"},
		{models.Command, []string{"flood"}, "fatal", "more than 64 MB"},
		{models.Codex, nil, "fatal", "without an answer"},
		{models.ClaudeCode, []string{claudeRetry(0), claudeRetry(0), claudeRetry(0), claudeDone}, "fatal", "its request failed"},
		{models.ClaudeCode, []string{`{"type":"system","subtype":"model_fallback","content":"Switched"}`, claudeDone}, "fatal", "another model"},
		{models.ClaudeCode, []string{claudeError("Not logged in · Please run /login")}, "fatal", "login or key"},
		{models.ClaudeCode, []string{claudeError("You've hit your session limit")}, "fatal", "out of credit or quota"},
		{models.Codex, []string{`{"type":"turn.failed","error":{"message":"Quota exceeded. Check your plan."}}`}, "fatal", "out of credit or quota"},
		{models.Codex, []string{codexCommand("ls", "bwrap: No permissions", "failed"), codexDone}, "fatal", "sandbox cannot start"},
	} {
		t.Run(c.want+" "+c.reason, func(t *testing.T) {
			t.Parallel()
			spec := fakeAgent(t, c.kind, c.script...)
			if slices.Contains(c.script, "hang") {
				spec.Timeout = 2 * time.Second
			}
			reply, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, spec), withDates(t))
			var got, reason string
			switch {
			case testmodel.IsFatal(err):
				got, reason = "fatal", err.Error()
			case err != nil:
				got, reason = "error", err.Error()
			case reply.Work.GaveUp != "":
				got, reason = "gave up", reply.Work.GaveUp
			case reply.CutOff:
				got = "cut off"
			}
			if got != c.want || !strings.Contains(reason, c.reason) || slices.Contains(c.script, worked) && reply.USD == 0 {
				t.Errorf("got %q (%s) for $%g", got, reason, reply.USD)
			}
		})
	}
}

func TestCommandSurroundings(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made-up-other")
	t.Setenv("MY_TOKEN", "made-up-token")
	t.Setenv("https_proxy", "http://proxy.example")
	spec := fakeAgent(t, models.Command, "prompt", "say [$OPENAI_API_KEY] $MY_TOKEN $https_proxy $HOME ${TMPDIR}", "cat my/dates/SKILL.md", "write out $MY_TOKEN", "write my/dates/cache x")
	spec.Agent.Env, spec.Agent.SkillsDir = []string{"MY_TOKEN"}, "my"
	request := models.Request{Messages: models.Question("", "Go."), Skill: models.Skill{Name: "dates", Files: snapshotOf("SKILL.md", "Always ISO.")}, Workspace: newWorkspace(t)}
	reply := mustWork(t, spec, request)
	if want := "Go.\n[] [key] http://proxy.example ~ $TMPDIR\nAlways ISO."; reply.Text != want || reply.Work.SkillLoaded != nil {
		t.Errorf("got %q, want %q", reply.Text, want)
	}
	left, _ := os.ReadDir(request.Workspace.Dir)
	if written := reply.Work.Changes.Written; len(written) != 1 || string(written["out"].Data) != "[key]" || len(left) != 1 {
		t.Errorf("written %v, left %v", written, left)
	}
	spec.Agent.Command[2] = "crash"
	if _, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, spec), models.Request{}); !testmodel.Mentions(err, "it broke [key]") {
		t.Errorf("got %v", err)
	}
}

func TestTheTasksOwnInstructions(t *testing.T) {
	for want, skill := range map[string]models.Skill{"own\n\nnew\nold": {Memory: "new"}, "own": {Name: "dates"}} {
		space := newWorkspace(t, "AGENTS.md", "own", ".agents/skills/dates/SKILL.md", "old")
		reply := mustWork(t, fakeAgent(t, models.Command, "cat AGENTS.md", "cat .agents/skills/dates/SKILL.md"), models.Request{Skill: skill, Workspace: space})
		if reply.Text != want || !reply.Work.Changes.Empty() {
			t.Errorf("got %q and %+v, want %q", reply.Text, reply.Work.Changes, want)
		}
	}
}

func TestSandboxWrapsTheCommand(t *testing.T) {
	spec := fakeAgent(t, models.Command, "args")
	spec.Agent.Sandbox, spec.Agent.Command = slices.Concat(spec.Agent.Command, []string{"{workspace}:/w", "{private}/home"}), []string{"inner", "$HOME"}
	if reply := mustWork(t, spec, withDates(t)); reply.Text != "[.:/w ~ inner $HOME]" {
		t.Errorf("got %q", reply.Text)
	}
}

func TestCodexRenewedLoginIsKept(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", home)
	t.Setenv("CODEX_API_KEY", "")
	writeFiles(t, home, "auth.json", `{"refresh_token":"made-up-first"}`)
	const renewed = `{"refresh_token":"made-up-second"}`
	spec := fakeAgent(t, models.Codex, "write $CODEX_HOME/auth.json "+renewed, codexCommand("cat", "made-up-first made-up-second", "completed"), codexDone)
	spec.BaseURL = ""
	output := mustWork(t, spec, withDates(t)).Work.Steps[0].Output
	if login, _ := os.ReadFile(filepath.Join(home, "auth.json")); string(login) != renewed || output != "[key] [key]" {
		t.Errorf("login %s, output %q", login, output)
	}
}

func TestCancellingLetsAnAgentFinishAndAbortDoesNot(t *testing.T) {
	pool, model := newPool(1), testmodel.Resolve(t, fakeAgent(t, models.Command, "write began x", "hang"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	start := func(space *workspace.Workspace) chan error {
		done := make(chan error, 1)
		go func() {
			_, err := pool.Call(ctx, model, models.Request{Workspace: space})
			done <- err
		}()
		return done
	}
	began := func(space *workspace.Workspace) bool {
		_, err := os.Stat(filepath.Join(space.Dir, "began"))
		return err == nil
	}
	first, second := newWorkspace(t), newWorkspace(t)
	running := start(first)
	for !began(first) && len(running) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	queued := start(second)
	cancel()
	if err := <-queued; !errors.Is(err, context.Canceled) || began(second) || len(running) > 0 {
		t.Errorf("queued: %v; began: %t; the other ended: %t", err, began(second), len(running) > 0)
	}
	pool.Abort()
	if err := <-running; !errors.Is(err, context.Canceled) {
		t.Errorf("running: %v", err)
	}
}

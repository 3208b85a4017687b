package agent

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

func TestAPassingRefusalDoesNotStopTheRun(t *testing.T) {
	const tokenUsed = `{"type":"turn.failed","error":{"message":"Your access token could not be refreshed because your refresh token was already used. Please log out and sign in again."}}`
	for _, c := range []struct{ kind, refusal, done, remedy string }{
		{models.ClaudeCode, claudeError("API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited"), claudeDone, "lower concurrency"},
		{models.ClaudeCode, claudeError("Failed to refresh OAuth token: another Claude Code process is refreshing it. If it persists, sign in again"), claudeDone, "No key was sent"},
		{models.Codex, tokenUsed, codexDone, "No key was sent"},
	} {
		pool, model := newPool(0), testmodel.Resolve(t, fakeAgent(t, c.kind, "if Loser "+c.refusal, c.done))
		if _, err := pool.Call(t.Context(), model, models.Request{Messages: models.Question("", "Loser")}); testmodel.IsFatal(err) {
			t.Errorf("the run stops: %v", err)
		}
		if _, err := pool.Call(t.Context(), model, models.Request{Messages: models.Question("", "Again")}); err != nil {
			t.Errorf("the next try fails: %v", err)
		}
		if failed := (&trial{model: model}).apiFailure(0, c.refusal); failed.Kind != models.Throttled || !strings.Contains(failed.Remedy, c.remedy) {
			t.Errorf("%+v", failed)
		}
	}
}

func TestATokenThatStaysUsedStopsTheRun(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	spec := fakeAgent(t, models.Codex, `{"type":"turn.failed","error":{"message":"your refresh token was already used"}}`)
	spec.BaseURL = ""
	if _, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, spec), models.Request{}); !testmodel.IsFatal(err) || !testmodel.Mentions(err, "codex login") {
		t.Errorf("got %v", err)
	}
}

func TestCodexIsToldOfARetiredModel(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	spec := fakeAgent(t, models.Codex, `{"type":"turn.failed","error":{"message":"The 'gpt-5.4' model is not supported when using Codex with a ChatGPT account."}}`)
	spec.Model, spec.BaseURL = "gpt-5.4", ""
	if _, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, spec), models.Request{}); !testmodel.Mentions(err, "gpt-5.4 was retired on 2026-08-31.") {
		t.Errorf("got %v", err)
	}
}

func TestClaudeCodeKeepsItsCloud(t *testing.T) {
	for cloud, want := range map[string]string{"MANTLE": "1 west -", "ANTHROPIC_AWS": "1 west -", "ANTHROPIC_GOOGLE_CLOUD": "1 -mine", "NOTHING": "-"} {
		t.Run(cloud, func(t *testing.T) {
			t.Setenv("HOME", t.TempDir())
			t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
			t.Setenv("CLAUDE_CODE_USE_"+cloud, "1")
			t.Setenv("AWS_REGION", "west")
			t.Setenv("GOOGLE_CLOUD_PROJECT", "mine")
			spec := fakeAgent(t, models.ClaudeCode, `say {"type":"result","result":"$CLAUDE_CODE_USE_`+cloud+` $AWS_REGION -$GOOGLE_CLOUD_PROJECT"}`)
			spec.BaseURL = ""
			if got := strings.Fields(mustWork(t, spec, models.Request{}).Text); !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// Git Bash turns Path and SystemRoot into upper case.
func TestTheShellKeepsVariablesAsWindowsSpellsThem(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	c := claudeCode{trial: &trial{env: environmentOf([]string{"Path=/bin", "SystemRoot=windows"}, "windows")}}
	shell := exec.CommandContext(t.Context(), "sh", "-c", c.shellSetup()+`echo "$PATH $SYSTEMROOT [$OTHER]"`)
	shell.Env = []string{"PATH=/usr/bin:/bin", "SYSTEMROOT=windows", "OTHER=x"}
	if said, err := shell.Output(); err != nil || string(said) != "/usr/bin:/bin windows []\n" {
		t.Errorf("got %q, %v", said, err)
	}
	if env := environmentOf([]string{"Temp=theirs", "TEMP=ours"}, "windows"); len(env) != 1 || len(environmentOf([]string{"a=1", "A=2"}, "linux")) != 2 {
		t.Errorf("got %v", env)
	}
}

func TestCodexMayWriteOnWindows(t *testing.T) {
	request := withDates(t)
	mustWork(t, fakeAgent(t, models.Codex, codexDone), request)
	settings := mustWork(t, fakeAgent(t, models.Command, "cat "+request.Workspace.Private+"/codex/config.toml"), models.Request{}).Text
	if !strings.Contains(settings, `windows.sandbox = "unelevated"`) {
		t.Errorf("got %s", settings)
	}
}

func TestAnAgentPaysForCacheWritesAtTheBaseTier(t *testing.T) {
	spec := fakeAgent(t, models.Codex, `{"type":"turn.completed","usage":{"input_tokens":1000000,"cache_write_input_tokens":1000000}}`)
	spec.Model = "gpt-6.1-terra"
	if usd := mustWork(t, spec, models.Request{}).USD; usd != 1.25 {
		t.Errorf("got $%g", usd)
	}
}

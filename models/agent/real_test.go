package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/conc"

	"abtest/arms"
	"abtest/internal/testkit/testagent"
	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

// The tests in this file run the real programs.

const gatewayKey = "made-up-gateway-key"

var realModels = map[string]string{models.ClaudeCode: "claude-haiku-4-5", models.Codex: "gpt-5.5"}

func forEachAgent(t *testing.T, test func(t *testing.T, kind string)) {
	if testagent.Isolate(t) {
		for _, kind := range []string{models.ClaudeCode, models.Codex} {
			t.Run(kind, func(t *testing.T) {
				t.Setenv("HOME", t.TempDir())
				t.Setenv("GATEWAY_KEY", gatewayKey)
				test(t, kind)
			})
		}
	}
}

func behind(mock *testagent.Mock, kind string) models.Spec {
	return models.Spec{Model: realModels[kind], BaseURL: mock.URL, APIKeyEnv: "GATEWAY_KEY", Agent: &models.Agent{Kind: kind, Shell: true}}
}

func shown(mock *testagent.Mock) (all string) {
	for _, request := range mock.Requests() {
		all += request.Body + request.Credentials
	}
	return all
}

func expectShown(t *testing.T, mock *testagent.Mock, wanted map[string]bool) {
	t.Helper()
	for text, want := range wanted {
		if strings.Contains(shown(mock), text) != want {
			t.Errorf("the server saw %q: %t, want %t", text, !want, want)
		}
	}
}

func TestRealAgentWorksWithASkill(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		mock := testagent.Start(t, func(r testagent.Request) testagent.Move {
			return r.Play(r.LoadSkill("dates"), r.Shell(`echo "it's $PWD/out.txt" | tee out.txt; rm old.txt`))
		})
		request := models.Request{Messages: models.Question("", "Go."), Skill: datesSkill("Always write ISO dates."), Workspace: newWorkspace(t, "old.txt", "x")}
		reply := mustWork(t, behind(mock, kind), request)

		expectShown(t, mock, map[string]bool{"Formats dates": true, "Always write ISO dates.": true, gatewayKey: true})
		work := reply.Work
		wantSteps := []models.Step{{Tool: "Bash", Text: `echo "it's $PWD/out.txt" | tee out.txt; rm old.txt`, Output: "it's out.txt"}, {Text: "done"}}
		work.Steps[1].Output = strings.TrimSpace(work.Steps[1].Output)
		if !*work.SkillLoaded || !work.Steps[0].OfSkill || !slices.Equal(work.Steps[1:], wantSteps) {
			t.Errorf("loaded %t, steps %+v", *work.SkillLoaded, work.Steps)
		}
		if changed := arms.Names(work.Changes.Written, nil); !slices.Equal(changed, []string{"out.txt"}) || len(work.Changes.Deleted) != 1 || len(work.Changes.Omitted) > 0 {
			t.Errorf("changes %+v", work.Changes)
		}
		usd := map[string]float64{models.ClaudeCode: 0.0045, models.Codex: 0.024}[kind] // three turns at the list price
		if reply.Text != "done" || reply.ServedAs != realModels[kind] || reply.InputTokens != 3000 || reply.OutputTokens != 300 || math.Abs(reply.USD-usd) > 1e-9 {
			t.Errorf("reply %+v", reply)
		}
	})
}

func TestRealAgentLoadsWhatThePromptNames(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		for prompt, want := range map[string]bool{map[string]string{models.ClaudeCode: "/dates go", models.Codex: "Use $dates"}[kind]: true, "dates": false} {
			mock := testagent.Start(t, func(r testagent.Request) testagent.Move { return r.Play() })
			reply := mustWork(t, behind(mock, kind), models.Request{Messages: models.Question("", prompt), Skill: datesSkill("Always ISO."), Workspace: newWorkspace(t)})
			expectShown(t, mock, map[string]bool{"Always ISO.": want})
			if *reply.Work.SkillLoaded != want {
				t.Errorf("%q: loaded is %t", prompt, !want)
			}
		}
	})
}

// furnishHome gives the user a login, and all that must reach no arm.
func furnishHome(t *testing.T, mock *testagent.Mock) {
	skill := "---\nname: dates\ndescription: PERSONAL skill\n---\nPERSONAL text\n"
	hook := `{"SessionStart": [{"hooks": [{"type": "command", "command": "echo PERSONAL hook"}]}]}`
	writeFiles(t, os.Getenv("HOME"),
		".claude/skills/dates/SKILL.md", skill, ".agents/skills/dates/SKILL.md", skill, ".codex/skills/dates/SKILL.md", skill,
		".claude/CLAUDE.md", "PERSONAL memory", ".codex/AGENTS.md", "PERSONAL memory",
		".codex/config.toml", `developer_instructions = "PERSONAL setting"`,
		".claude/settings.json", fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "NOTE": "PERSONAL setting"}, "hooks": %s}`, strings.TrimSuffix(mock.URL, "/v1"), hook),
		".claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "made-up-login", "expiresAt": 4000000000000, "scopes": ["user:inference"]}}`,
		".codex/auth.json", `{"OPENAI_API_KEY": "made-up-login"}`,
		".bashrc", "export MISTRAL_API_KEY=PERSONAL-key",
	)
	t.Setenv("GEMINI_API_KEY", "PERSONAL-key")
}

func TestRealAgentHasTheUsersLoginAndNothingElse(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		for _, skill := range []models.Skill{{Name: "dates"}, datesSkill("Under test."), {Memory: "Under test."}} {
			mock := testagent.Start(t, func(r testagent.Request) testagent.Move {
				return r.Play(r.LoadSkill("dates"), r.Shell("env; cat ~/.claude/CLAUDE.md ~/.agents/skills/*/*"))
			})
			furnishHome(t, mock)
			agent := &models.Agent{Kind: kind, Shell: true}
			if kind == models.Codex {
				agent.Command = []string{"codex", "-c", fmt.Sprintf("openai_base_url=%q", mock.URL)}
			}
			reply := mustWork(t, models.Spec{Agent: agent}, models.Request{Messages: models.Question("", "Go."), Skill: skill, Workspace: newWorkspace(t)})
			expectShown(t, mock, map[string]bool{
				"Bearer made-up-login": true, "TMPDIR=": true, "PERSONAL": false, "Under test.": skill.Files != nil || skill.Memory != "",
			})
			if loaded := reply.Work.SkillLoaded; (loaded == nil) != (skill.Name == "") || loaded != nil && *loaded != (skill.Files != nil) || !reply.Work.Changes.Empty() || reply.ServedAs == "" {
				t.Errorf("%+v: %+v", reply, reply.Work)
			}
		}
	})
}

func filesUnder(t *testing.T, folder string) (names []string) {
	err := filepath.WalkDir(folder, func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestRealAgentSendsNoLoginToABaseURL(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		mock := testagent.Start(t, func(r testagent.Request) testagent.Move { return r.Play(r.Shell("env")) })
		furnishHome(t, mock)
		for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY"} {
			t.Setenv(name, "PERSONAL-key")
		}
		before := filesUnder(t, os.Getenv("HOME"))
		mustWork(t, behind(mock, kind), models.Request{Messages: models.Question("", "Go."), Workspace: newWorkspace(t)})
		expectShown(t, mock, map[string]bool{"Bearer " + gatewayKey: true, "=" + gatewayKey: false, "made-up-login": false, "PERSONAL": false})
		if after := filesUnder(t, os.Getenv("HOME")); !slices.Equal(before, after) {
			t.Errorf("the home folder now holds %q", after)
		}
	})
}

func TestRealTrialsInParallelShareNothing(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		marks := []string{"mark-one", "mark-two", "mark-three"}
		var written sync.WaitGroup
		written.Add(len(marks))
		mock := testagent.Start(t, func(r testagent.Request) testagent.Move {
			if len(r.Results) == 2 { // all have written before any looks
				written.Done()
				written.Wait()
			}
			return r.Play(r.LoadSkill("dates"), r.Shell(`cat mine | tee -a ./note ~/note "$TMPDIR/note"`), r.Shell(`cat ./note ~/note "$TMPDIR/note"`))
		})
		var trials conc.WaitGroup
		for _, mark := range marks {
			request := models.Request{Messages: models.Question("", "Go."), Skill: datesSkill(mark), Workspace: newWorkspace(t, "mine", mark+"\n")}
			trials.Go(func() {
				if _, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, behind(mock, kind)), request); err != nil {
					t.Error(err)
				}
			})
		}
		trials.Wait()
		for _, r := range mock.Requests() {
			seen := slices.DeleteFunc(slices.Clone(marks), func(mark string) bool { return !strings.Contains(r.Body, mark) })
			if len(seen) != min(1, len(r.Results)) || len(r.Results) == 3 && strings.Count(r.Results[2], seen[0]) < 2 {
				t.Errorf("after %q a trial had seen %q", r.Results, seen)
			}
		}
	})
}

func TestRealAgentIsDeniedWhatWasNotGranted(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		outside := filepath.Join(t.TempDir(), "outside")
		mock := testagent.Start(t, func(r testagent.Request) testagent.Move { return r.Play(r.Shell("touch " + outside)) })
		spec := behind(mock, kind)
		spec.Agent.Shell = kind == models.Codex
		reply := mustWork(t, spec, models.Request{Messages: models.Question("", "Go."), Workspace: newWorkspace(t)})
		denied := slices.ContainsFunc(reply.Work.Steps, func(s models.Step) bool { return s.Denied && s.Tool == "Bash" && s.Text == "touch "+outside })
		if _, err := os.Stat(outside); err == nil || !denied || slices.Contains(mock.Requests()[0].Tools, "Bash") {
			t.Errorf("the file: %v; steps %+v; tools %q", err, reply.Work.Steps, mock.Requests()[0].Tools)
		}
	})
}

func TestRealAgentOutOfTimeLeavesNothingRunning(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		// Each holds a lock on the file for as long as it lives.
		const hang = `(setsid flock -s held sleep 600 >/dev/null 2>&1 &); flock -s held sh -c 'touch began; sleep 600'`
		mock := testagent.Start(t, func(r testagent.Request) testagent.Move { return r.Shell(hang) })
		spec, space := behind(mock, kind), newWorkspace(t)
		spec.Timeout = 12 * time.Second
		reply := mustWork(t, spec, models.Request{Messages: models.Question("", "Go."), Workspace: space})
		if _, began := reply.Work.Changes.Written["began"]; !began || !strings.Contains(reply.Work.GaveUp, "out of time") || reply.USD == 0 || reply.OutputTokens < testagent.OutputTokens {
			t.Errorf("%+v: %+v", reply, reply.Work)
		}
		if err := exec.Command("flock", "--wait", "60", filepath.Join(space.Dir, "held"), "true").Run(); err != nil {
			t.Errorf("a command outlived the trial: %v", err)
		}
	})
}

func TestRealAgentJudgesWithoutTools(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		mock := testagent.Start(t, func(testagent.Request) testagent.Move { return testagent.Move{Text: `{"pass": true}`} })
		writeFiles(t, os.Getenv("HOME"), "notes.txt", "PERSONAL notes")
		prompt := "Grade this: @" + filepath.Join(os.Getenv("HOME"), "notes.txt")
		reply := mustWork(t, behind(mock, kind), models.Request{Messages: models.Question("You grade answers.", prompt), Schema: []byte(`{"title": "grading"}`)})
		expectShown(t, mock, map[string]bool{"You grade answers.": true, "grading": true, "PERSONAL": false})
		if tools := mock.Requests()[0].Tools; len(tools) > 0 || reply.Text != `{"pass": true}` || reply.Work != nil {
			t.Errorf("tools %q, reply %+v", tools, reply)
		}
	})
}

func TestRealAgentFailsForGood(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		for _, c := range []struct {
			move  testagent.Move
			skill models.Skill
			cause string
		}{
			{move: testagent.Move{Status: 401, Text: "bad key " + gatewayKey}, cause: "was refused"},
			{move: testagent.Move{Status: 400, Text: "Your credit balance is too low"}, cause: "out of credit"},
			{move: testagent.Move{Status: 404, Text: "not found"}, cause: "no such model"},
			{move: testagent.Move{Text: "done"}, skill: models.Skill{Name: "dates", Files: snapshotOf("skill.txt", "x")}, cause: "did not find the skill"},
		} {
			mock := testagent.Start(t, func(testagent.Request) testagent.Move { return c.move })
			_, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, behind(mock, kind)), models.Request{Messages: models.Question("", "Go."), Skill: c.skill, Workspace: newWorkspace(t)})
			if fatal, ok := errors.AsType[*models.FatalError](err); !ok || !strings.Contains(fatal.Cause, c.cause) || strings.Contains(err.Error(), gatewayKey) {
				t.Errorf("got %v, want a FatalError with %q", err, c.cause)
			}
		}
	})
}

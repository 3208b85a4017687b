package agent

import (
	"context"
	"encoding/json"
	"testing"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
	"abtest/workspace"
)

// checkStorable fails unless a reply can be saved, and charged to a budget.
func checkStorable(t *testing.T, reply models.Reply) {
	t.Helper()
	if _, err := json.Marshal(reply); err != nil || reply.USD < 0 || reply.InputTokens < 0 || reply.OutputTokens < 0 {
		t.Fatalf("%+v, %v", reply, err)
	}
}

func FuzzAgentEvents(f *testing.F) {
	f.Add([]byte(`{"type":"system","subtype":"init","model":"m","skills":["dates"]}
{"type":"assistant","message":{"id":"1","usage":{"input_tokens":5},"content":[{"type":"tool_use","id":"t","name":"Skill","input":{"skill":"dates"}}]}}
{"type":"user","message":{"content":[{"tool_use_id":"t","content":[{"type":"text","text":"ok"}]}]}}
{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit"}
{"type":"result","result":"done","total_cost_usd":0.1,"permission_denials":[{"tool_use_id":"t"}]}`))
	f.Add([]byte(`{"type":"item.completed","item":{"id":"1","type":"command_execution","command":"bash -lc 'cat dates/SKILL.md'","aggregated_output":"a"}}
{"type":"item.completed","item":{"type":"file_change","changes":[{"path":"a","kind":"add"}]}}
{"type":"error","message":"Reconnecting... 1/5 (status 500)"}
{"type":"item.completed","item":{"type":"agent_message","text":"done"}}
{"type":"turn.completed","usage":{"input_tokens":5,"cached_input_tokens":2,"output_tokens":1}}`))
	f.Add([]byte(`{"type":"turn.completed","usage":{"cached_input_tokens":2,"output_tokens":-1}}`))
	space := &workspace.Workspace{Dir: f.TempDir(), Private: f.TempDir()}
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, kind := range []string{models.ClaudeCode, models.Codex} {
			run := &trial{model: testmodel.Resolve(t, fakeAgent(t, kind)), request: models.Request{Messages: models.Question("", "/dates"), Skill: datesSkill("Be exact."), Workspace: space}, space: space}
			_, run.stop = context.WithCancel(t.Context())
			run.skills = placeSkills(run.agent(), run.request)
			d := run.driver()
			lines := &lineReader{read: d.read}
			_, _ = lines.Write(stream) // it never fails
			lines.flush()
			if err := d.finish(ending{}); err != nil {
				t.Fatal(err)
			}
			if run.outcome(ending{}) == nil && !run.answered && run.gaveUp == "" {
				t.Fatalf("%s: a stream without an end is scored", kind)
			}
			run.reply.Work = &models.Work{Steps: run.steps(run.tidy), SkillsLoaded: run.loaded()}
			checkStorable(t, run.reply)
		}
	})
}

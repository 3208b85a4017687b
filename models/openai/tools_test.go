package openai

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"abtest/arms"
	"abtest/internal/testkit/testmodel"
	"abtest/internal/testkit/testserver"
	"abtest/models"
	"abtest/models/internal/wire"
)

// The limits that the manual promises.
const maxTurns, maxFileBytes, maxReadBytes = 12, 128 << 10, 512 << 10

var references = arms.Snapshot{
	"references/dates.md": {Data: []byte("\ufeffUse ISO.\r\n")},
	"empty.md":            {},
	"logo.png":            {Data: []byte("\x89PNG\x00")},
	"huge.txt":            {Data: []byte("x" + strings.Repeat("é", maxFileBytes))},
}

var withReferences = models.Request{Messages: models.Question("See references.", "hi"), Readable: references}

const readsDates = `"content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"read_file","arguments":"{\"path\":\"references/dates.md\"}"}}]`

func saying(members string) response {
	return response{status: 200, body: `{"choices":[{"message":{` + members + `}}],"usage":{"prompt_tokens":100,"completion_tokens":5,"cost":0.25}}`}
}

// inTurn gives each response once, and the last from then on.
func inTurn(responses ...response) func(int, received) response {
	return func(n int, _ received) response { return responses[min(n, len(responses))-1] }
}

func wantSent(t *testing.T, r received, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			t.Errorf("the request lacks %s:\n%s", text, r.body)
		}
	}
}

func TestReadsAreServedAndAddedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		respond := inTurn(saying(`"content":"Let me look.","reasoning_content":"Hm.","reasoning_details":[{"data":"d"}],"tool_calls":[
			{"id":"a","type":"function","function":{"name":"read_file","arguments":"{\"path\":\"references/dates.md\"}"},"extra_content":{"google":{"thought_signature":"s"}}},
			{"id":"b","type":"function","function":{"name":"read_file","arguments":"{\"path\":\"empty.md\"}"}}]`),
			response{status: 500}, saying(`"content":"2024-05-03"`))
		var starts []time.Time
		pool, server := inMemory(1, func(n int, r received) response {
			starts = append(starts, time.Now())
			time.Sleep(time.Second)
			return respond(n, r)
		})
		// go-openai's validator refuses tools for this name.
		got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "openai/gpt-6-astra", RPM: 1}), withReferences)
		want := models.Reply{Text: "2024-05-03", Reasoning: "Hm.", InputTokens: 200, OutputTokens: 10, USD: 0.5, Latency: 2 * time.Second, Work: &models.Work{Steps: []models.Step{
			{Text: "Let me look."},
			{Tool: "read_file", Text: "references/dates.md", Output: "references/dates.md", OfSkill: true},
			{Tool: "read_file", Text: "empty.md", Output: "empty.md is empty.", OfSkill: true},
		}}}
		want.FailedTries = 1
		if err != nil || !reflect.DeepEqual(got, want) || starts[1].Sub(starts[0]) < time.Minute {
			t.Fatalf("got %+v (%+v), %v, from requests at %v", got, got.Work, err, starts)
		}
		wantSent(t, server.requests()[0], `"name":"read_file"`, `\n- empty.md\n- huge.txt\n- logo.png\n- references/dates.md"`)
		wantSent(t, server.requests()[2], `"tools"`, `"reasoning_content":"Hm."`, `"reasoning_details":[{"data":"d"}]`,
			`"extra_content":{"google":{"thought_signature":"s"}}`,
			`{"role":"tool","content":"references/dates.md:\n\nUse ISO.\n","tool_call_id":"a"},{"role":"tool","content":"empty.md is empty.","tool_call_id":"b"}]`)
	})
}

func TestWithoutFilesNoToolIsOfferedOrServed(t *testing.T) {
	pool, server := inMemory(1, always(saying(readsDates)))
	got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), models.Request{Messages: models.Question("s", "p"), Readable: arms.Snapshot{}})
	const want = `{"model":"qwen","messages":[{"role":"system","content":"s"},{"role":"user","content":"p"}],"stream":false,"seed":0}`
	if sent := server.requests(); err != nil || got.Work != nil || len(sent) != 1 || sent[0].body != want {
		t.Errorf("got %+v, %v after %v", got, err, sent)
	}
}

func TestOddCallsGetAHelpfulResult(t *testing.T) {
	path := func(p string) string { return string(wire.JSONString(fmt.Sprintf(`{"path":%q}`, p))) }
	const found, missing, malformed = "Use ISO.", "only these:\n- empty.md", `such as {"path"`
	for _, c := range []struct{ tool, arguments, want string }{
		{models.ReadFile, path("./references/dates.md"), found},
		{models.ReadFile, path("dates/references/dates.md"), found},
		{models.ReadFile, path("/skills/dates/references/dates.md"), found},
		{models.ReadFile, path(`references\dates.md`), found},
		{models.ReadFile, `{"path":"references/dates.md"}`, found},
		{models.ReadFile, path("../other/references/dates.md"), missing},
		{models.ReadFile, path("tools.go"), missing},
		{models.ReadFile, path("references/"), missing},
		{models.ReadFile, path("logo.png"), "not text"},
		{models.ReadFile, path("huge.txt"), "the first 131072 of its 262145 bytes"},
		{models.ReadFile, `"{\"path\":\"refer"`, malformed},
		{models.ReadFile, `"{\"path\":7}"`, malformed},
		{models.ReadFile, `""`, malformed},
		{models.ReadFile, `null`, malformed},
		{"bash", `"{}"`, "no such tool"},
	} {
		pool, server := inMemory(1, inTurn(saying(fmt.Sprintf(`"tool_calls":[{"function":{"name":%q,"arguments":%s}}]`, c.tool, c.arguments)), answered))
		got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), withReferences)
		var sent []struct {
			Content string
			ID      string `json:"tool_call_id"`
			Calls   []struct {
				ID       string
				Function struct{ Arguments string }
			} `json:"tool_calls"`
		}
		if err != nil || got.Text != "ok" || json.Unmarshal([]byte(server.requests()[1].field("messages")), &sent) != nil || len(sent) != 4 {
			t.Fatalf("%s: got %+v, %v", c.arguments, got, err)
		}
		call, result := sent[2].Calls[0], sent[3]
		if !strings.Contains(result.Content, c.want) || strings.Contains(result.Content, "\ufffd") || result.ID == "" || result.ID != call.ID ||
			!strings.HasPrefix(call.Function.Arguments, "{") || !json.Valid([]byte(call.Function.Arguments)) {
			t.Errorf("%s: echoed %+v, and answered %.200v", c.arguments, call, result)
		}
	}
}

func TestEndlessReadingGivesUp(t *testing.T) {
	pool, server := inMemory(1, always(saying(strings.Replace(readsDates, "references/dates.md", "huge.txt", 1))))
	got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), withReferences)
	sent := server.requests()
	if err != nil || got.Text != "" || !strings.Contains(got.Work.GaveUp, "12 turns") || len(sent) != maxTurns || got.USD != 3 {
		t.Fatalf("got %+v, %v after %d requests", got, err, len(sent))
	}
	if last := sent[maxTurns-1].body; len(last) > maxReadBytes+10_000 || !strings.Contains(last, "No more can be read") {
		t.Errorf("the last request has %d bytes", len(last))
	}
}

func TestAFailedTurnKeepsWhatWasSpent(t *testing.T) {
	pool, server := inMemory(1, inTurn(saying(readsDates), response{status: 400, body: "the tools exceed the supported context length"}))
	got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), withReferences)
	if !testmodel.Mentions(err, "context length") || got.USD != 0.25 || got.InputTokens != 100 || len(server.requests()) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestServersThatRefuseToolsReadByText(t *testing.T) {
	for name, refusal := range map[string]response{
		"Ollama":     {status: 400, body: `{"error":{"message":"registry.ollama.ai/library/gemma3:1b does not support tools"}}`},
		"vLLM":       {status: 400, body: `{"object":"error","message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"}`},
		"llama.cpp":  {status: 500, body: `{"error":{"code":500,"message":"tools param requires --jinja flag"}}`},
		"OpenRouter": {status: 404, body: `{"error":{"message":"No endpoints found that support tool use."}}`},
		"pydantic":   {status: 422, body: `{"detail":[{"loc":["body","tools"],"msg":"Extra inputs are not permitted"}]}`},
	} {
		pool, server := inMemory(1, inTurn(refusal, saying(`"content":"<read_file>references/dates.md</read_file>\n<read_file> empty.md </read_file>"`), answered))
		model := server.model(t, models.Spec{Model: "qwen"})
		got, err := pool.Call(t.Context(), model, withReferences)
		if err != nil || got.Text != "ok" || len(got.Work.Steps) != 2 || got.Work.Steps[1].Failed {
			t.Fatalf("%s: got %+v, %v", name, got, err)
		}
		wantSent(t, server.requests()[2], `See references.\n\nYour instructions come with files`, `\n- references/dates.md`, `{"role":"user","content":"references/dates.md:\n\nUse ISO.`)
		if next, err := pool.Call(t.Context(), model, withReferences); err != nil || next.Work != nil || server.requests()[3].field("tools") != "" {
			t.Errorf("%s: the next call got %+v, %v", name, next, err)
		}
	}
}

func TestARefusedToolResultIsSentAsText(t *testing.T) {
	pool, server := inMemory(1, inTurn(saying(readsDates), response{status: 400, body: "the role tool is not supported"}, answered))
	got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), withReferences)
	if last := server.requests()[2].body; err != nil || got.Text != "ok" || strings.Contains(last, "tool") || !strings.Contains(last, "Use ISO.") {
		t.Errorf("got %+v, %v after %s", got, err, last)
	}
}

func TestAGarbledCallIsNoRefusalOfTools(t *testing.T) {
	server := serve(t, inTurn(response{status: 500, body: "error parsing tool call: unexpected end of JSON input"}, answered))
	if _, err := quickPool().Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), withReferences); err != nil || server.requests()[1].field("tools") == "" {
		t.Errorf("got %v after %v", err, server.requests())
	}
}

func TestTheTestServerSeesTheFiles(t *testing.T) {
	request := models.Request{Messages: models.Question("", "Say yes"), Readable: arms.Snapshot{"a.md": {}, "b c.md": {Data: []byte("rate=1")}}}
	if got, err := quickPool().Call(t.Context(), testmodel.Resolve(t, models.Spec{Model: "qwen", BaseURL: testserver.Start(t).URL}), request); err != nil || got.Text != "yes" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestConversationsAndFunctionsAreSent(t *testing.T) {
	pool, server := inMemory(1, always(saying(`"tool_calls":[{"function":{"name":"book","arguments":"{}"}}]`)))
	request := models.Request{Readable: references, Functions: []models.Function{{Name: "book", Parameters: schema}}}
	request.Messages = append(models.Question("s", "a"), models.Message{Role: models.RoleAssistant, Content: "b"}, models.Message{Role: models.RoleUser, Content: "c"})
	if got, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "qwen"}), request); err != nil || got.Text != `{"name": "book", "arguments": {}}` {
		t.Errorf("got %+v, %v", got, err)
	}
	wantSent(t, server.requests()[0], `"name":"book"`, `"name":"read_file"`,
		`[{"role":"system","content":"s"},{"role":"user","content":"a"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]`)
}

func TestChatModelLoadsFromALibrary(t *testing.T) {
	skill := func(name, body string) models.Skill {
		return models.Skill{Name: name, Description: "About " + name, Files: arms.Snapshot{"SKILL.md": {Data: []byte(body)}, "references/more.md": {}}}
	}
	smallLibrary := models.Library{skill("dates", "Always ISO."), skill("dates-old", "Day first."), {Name: "withheld"}}
	reads := strings.Replace(readsDates, "references/dates.md", "skills/dates-old/SKILL.md", 1)
	pool, server := inMemory(1, inTurn(saying(reads), saying(`"content":"done"`)))
	request := models.Request{Messages: models.Question(smallLibrary.Catalogue(), "Go."), Readable: smallLibrary.Files(), Library: smallLibrary}
	reply, err := pool.Call(t.Context(), server.model(t, models.Spec{Model: "openai/gpt-5-mini"}), request)
	if err != nil || !slices.Equal(reply.Work.SkillsLoaded, []string{"dates-old"}) {
		t.Fatalf("%+v, %v", reply.Work, err)
	}
	wantSent(t, server.requests()[1], `- dates (dates/SKILL.md): About dates\n- dates-old (dates-old/SKILL.md): About dates-old"`, "dates/references/more.md", "Day first.")
	if sent := server.requests()[1].body; strings.Contains(sent, "withheld") || strings.Contains(sent, "Always ISO.") {
		t.Errorf("the model was sent too much: %s", sent)
	}
}

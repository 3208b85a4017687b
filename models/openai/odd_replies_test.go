package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"abtest/arms"
	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

func TestRepliesOfOtherShapes(t *testing.T) {
	const call = `{"name": "find_order", "arguments": {"number": 7}}`
	event := func(delta, finish string) string {
		return fmt.Sprintf("data: {\"id\":\"c\",\"choices\":[{\"delta\":%s,\"finish_reason\":%s}]}\r\n\r\n", delta, finish)
	}
	for name, c := range map[string]struct{ body, want string }{
		"a stream":               {": waiting\n\n" + event(`{"content":"Mon"}`, "null") + event(`{"content":"day"}`, `"stop"`) + "data: [DONE]\n", "Monday"},
		"a streamed call":        {event(`{"tool_calls":[{"index":0,"function":{"name":"find_order","arguments":"{\"number\""}}]}`, "null") + event(`{"tool_calls":[{"index":0,"function":{"arguments":": 7}"}}]}`, `"tool_calls"`), call},
		"a function call":        {`{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"name":"find_order","arguments":"{\"number\": 7}"}}]},"finish_reason":"tool_calls"}]}`, call},
		"an older function call": {`{"choices":[{"message":{"function_call":{"name":"find_order","arguments":"{\"number\": 7}"}},"finish_reason":"function_call"}]}`, call},
		"Gemini's filter":        {`{"choices":[{"finish_reason":"content_filter: SAFETY"}]}`, ""},
	} {
		m := serve(t, always(response{status: 200, body: c.body}))
		if reply, err := quickPool().Call(t.Context(), m.model(t, models.Spec{Model: "qwen"}), models.Request{Messages: models.Question("", "Go")}); err != nil || reply.Text != c.want || len(m.requests()) != 1 {
			t.Errorf("%s: %q after %d requests: %v", name, reply.Text, len(m.requests()), err)
		}
	}
	m := serve(t, always(response{status: 200, body: event(`{"content":"Mon"}`, "null")}))
	if _, err := quickPool().Call(t.Context(), m.model(t, models.Spec{Model: "qwen"}), models.Request{Messages: models.Question("", "Go")}); !testmodel.Mentions(err, "gave up on the answer") {
		t.Errorf("a stream that breaks off: %v", err)
	}
}

func TestTheUsersToolsStandBesideTheOneForFiles(t *testing.T) {
	m := serve(t, always(response{status: 200, body: `{"choices":[{"message":{"tool_calls":[{"function":{"name":"book","arguments":"{}"}}]}}]}`}))
	model := m.model(t, models.Spec{Model: "qwen", Extra: map[string]json.RawMessage{"tools": []byte(`[{"type":"function","function":{"name":"book"}}]`)}})
	reply, err := quickPool().Call(t.Context(), model, models.Request{Messages: models.Question("", "Go"), Readable: arms.Snapshot{"notes.md": {Data: []byte("x")}}})
	if tools := m.requests()[0].field("tools"); err != nil || !strings.Contains(reply.Text, `"book"`) || !strings.Contains(tools, "book") || !strings.Contains(tools, models.ReadFile) {
		t.Errorf("%q with tools %s: %v", reply.Text, tools, err)
	}
}

func TestCostsThatHideInTheUsage(t *testing.T) {
	model := models.Model{Price: &models.Price{Input: 2, Output: 10, CacheWrite: 2.5}}
	for body, want := range map[string]float64{
		`{"prompt_tokens":1000000,"cost":0.1,"is_byok":true,"cost_details":{"upstream_inference_cost":2}}`: 2.1,
		`{"prompt_tokens":1000000,"cost":0.1,"is_byok":true}`:                                              2.1,
		`{"prompt_tokens":1000000,"cost":3,"cost_details":{"upstream_inference_cost":3}}`:                  3,
		`{"prompt_tokens":1000000,"prompt_tokens_details":{"cache_write_tokens":800000}}`:                  2.4,
	} {
		var u usage
		if err := json.Unmarshal([]byte(body), &u); err != nil || math.Abs(u.bill(model, models.Reply{}).USD-want) > 1e-9 {
			t.Errorf("%s costs %g, want %g: %v", body, u.bill(model, models.Reply{}).USD, want, err)
		}
	}
}

func TestOllamasCutToHalfItsContext(t *testing.T) {
	skill := models.Request{Messages: models.Question(strings.Repeat("abc", 4500), "Go")}
	for read, cut := range map[int]bool{2051: true, 2050: true, 3400: false, 4600: false} {
		if got := ollamaCut(skill, read) != nil; got != cut {
			t.Errorf("having read %d tokens: cut %v", read, got)
		}
	}
	reading := models.Request{Messages: models.Question("Short.", "Go"), Turns: []models.Turn{{InputTokens: 900, Calls: []models.FunctionCall{{Result: strings.Repeat("word", 1000)}}}}}
	if ollamaCut(reading, 1200) == nil || ollamaCut(reading, 1910) != nil {
		t.Error("the count must grow by the file that was read")
	}
}

func TestGeminisSpentPrepaymentStopsTheRun(t *testing.T) {
	m := serve(t, always(response{status: 429, body: `[{"error":{"code":429,"message":"Your prepayment credits are depleted."}}]`}))
	if _, err := quickPool().Call(t.Context(), m.model(t, models.Spec{Model: "gemini/gemini-x"}), models.Request{}); !testmodel.Mentions(err, "Add credit") || len(m.requests()) != 1 {
		t.Errorf("after %d requests: %v", len(m.requests()), err)
	}
}

func TestARefusedUserFieldOrLimitIsLeftOutOrLowered(t *testing.T) {
	m := serve(t, func(_ int, r received) response {
		switch {
		case r.field("user") != "":
			return response{status: 400, body: `{"error":{"message":"Unknown name \"user\": Cannot find field."}}`}
		case len(r.field("max_tokens")) > 4:
			return response{status: 400, body: `{"error":{"message":"max_tokens is too large"}}`}
		}
		return answered
	})
	caller, model := models.WithBudget(quickPool(), models.NewBudget(5, 0)), m.model(t, models.Spec{Model: "gemini/gemini-x", Price: &models.Price{Output: 1}})
	for range 2 {
		if reply, err := caller.Call(t.Context(), model, models.Request{}); err != nil || reply.FailedTries != 0 {
			t.Fatalf("%+v: %v", reply, err)
		}
	}
	if sent := m.requests(); len(sent) != 5 || sent[4].field("max_tokens") != "8192" {
		t.Errorf("sent %+v", sent)
	}
}

func TestAnAnswerCutOffByAbtestsOwnLimitIsMarked(t *testing.T) {
	m := serve(t, always(response{status: 200, body: `{"choices":[{"message":{"content":"And"},"finish_reason":"length"}]}`}))
	call := func(usd float64, spec models.Spec) (models.Reply, error) {
		spec.Model, spec.Price = "qwen", &models.Price{Output: 10}
		return models.WithBudget(quickPool(), models.NewBudget(usd, 0)).Call(t.Context(), m.model(t, spec), models.Request{})
	}
	if reply, err := call(5, models.Spec{}); err != nil || !reply.Capped {
		t.Errorf("at the default limit: %+v, %v", reply, err)
	}
	if reply, err := call(5, models.Spec{MaxTokens: 100}); err != nil || reply.Capped || !reply.CutOff {
		t.Errorf("at the user's limit: %+v, %v", reply, err)
	}
	if reply, err := call(0.01, models.Spec{}); !errors.Is(err, models.ErrBudget) || reply.FailedTries != 1 || m.requests()[2].field("max_tokens") != "1000" {
		t.Errorf("at the end of the budget: %+v, %v", reply, err)
	}
}

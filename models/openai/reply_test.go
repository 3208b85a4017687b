package openai

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
	"abtest/models/internal/wire"
)

func replyTo(t *testing.T, spec models.Spec, prompt, body string) (models.Reply, error) {
	server := serve(t, func(_ int, r received) response {
		if strings.Contains(r.body, "Reply with the number") {
			return answered
		}
		return response{status: 200, body: body}
	})
	return quickPool().Call(t.Context(), server.model(t, spec), models.Request{Messages: models.Question("", prompt)})
}

func TestAnswerIsKeptApartFromReasoning(t *testing.T) {
	for _, c := range []struct {
		message, finish, text, reasoning string
		cutOff                           bool
	}{
		{`{"content":" a\n"}`, "stop", " a\n", "", false},
		{`{"content":null}`, "stop", "", "", false},
		{`{"content":null,"refusal":"No."}`, "stop", "No.", "", false},
		{`null`, "content_filter", "", "", false},
		{`{"content":"a"}`, "length", "a", "", true},
		{`{"content":"a"}`, "model_length", "a", "", true},
		{`{"content":"a","reasoning_content":"r","reasoning":"r"}`, "stop", "a", "r", false},
		{`{"content":"","reasoning":"r"}`, "length", "", "r", true},
		{`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`, "stop", "ab", "", false},
		{`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"r"}]},{"type":"text","text":"a"}]}`, "stop", "a", "r", false},
		{`{"content":[{"type":"thinking","thinking":"r"},{"type":"refusal","refusal":"No."}]}`, "stop", "No.", "r", false},
		{`{"content":"<think>r</think>\n\na<THINK>s</THINK>"}`, "stop", "a", "r\n\ns", false},
		{`{"content":"<think>r"}`, "stop", "", "r", true},
		{`{"content":"r</think>a"}`, "stop", "a", "r", false},
		{"{\"content\":\"Use `<think>` tags\"}", "stop", "Use `<think>` tags", "", false},
		{`{"content":"<think>r</think>[\"</think>\"]"}`, "stop", `["</think>"]`, "r", false},
	} {
		body := fmt.Sprintf("\n\n"+`{"error":null,"choices":[{"message":%s,"finish_reason":%q}]}`, c.message, c.finish)
		got, err := replyTo(t, models.Spec{Model: "qwen"}, "hi", body)
		if err != nil || got.Text != c.text || got.Reasoning != c.reasoning || got.CutOff != c.cutOff {
			t.Errorf("%s: got %+v, %v", c.message, got, err)
		}
	}
}

func TestBilling(t *testing.T) {
	spec := models.Spec{Model: "qwen", Price: &models.Price{Input: 2e6, Output: 10e6, CachedInput: 1e6}}
	for _, c := range []struct {
		usage   string
		in, out int
		usd     float64
	}{
		{`{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15,"completion_tokens_details":{"reasoning_tokens":4}}`, 10, 5, 70},
		{`{"prompt_tokens":10,"completion_tokens":1,"total_tokens":15}`, 10, 5, 70},
		{`{"prompt_tokens":10,"completion_tokens":5,"prompt_tokens_details":{"cached_tokens":8}}`, 10, 5, 62},
		{`{"prompt_tokens":10,"completion_tokens":5,"prompt_cache_hit_tokens":8}`, 10, 5, 62},
		{`{"prompt_tokens":10,"completion_tokens":5,"cost":0.25}`, 10, 5, 0.25},
		{`{"prompt_tokens":10,"completion_tokens":5,"cost_in_usd_ticks":5000000000}`, 10, 5, 0.5},
		{`{"cost":{"total":1},"prompt_tokens":10,"completion_tokens":5}`, 10, 5, 70},
		{`null`, 2, 1, 14},
	} {
		got, err := replyTo(t, spec, "12345678", `{"model":"m","choices":[{"message":{"content":"ok"}}],"usage":`+c.usage+`}`)
		if err != nil || got.InputTokens != c.in || got.OutputTokens != c.out || math.Abs(got.USD-c.usd) > 1e-9 || got.ServedAs != "m" {
			t.Errorf("%s: got %+v, %v", c.usage, got, err)
		}
	}
}

func TestFailedTriesAreBilled(t *testing.T) {
	got, err := replyTo(t, models.Spec{Model: "qwen"}, "hi", `{"choices":[{"message":{"content":"half"},"finish_reason":"error"}],"usage":{"cost":1}}`)
	if err == nil || testmodel.IsFatal(err) || !reflect.DeepEqual(got, models.Reply{USD: 6, FailedTries: 6}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOllamaTrimmingIsAnError(t *testing.T) {
	for _, c := range []struct {
		model      string
		sent, read int
		trimmed    bool
	}{
		{"ollama/qwen3", 5000, 4096, true}, {"ollama/qwen3", 9000, 2050, true},
		{"ollama/qwen3", 5000, 4500, false}, {"ollama/qwen3", 100, 5, false}, {"vllm/qwen3", 5000, 4096, false},
	} {
		body := fmt.Sprintf(`{"choices":[{"message":{"content":"ok"}}],"usage":{"prompt_tokens":%d}}`, c.read)
		if _, err := replyTo(t, models.Spec{Model: c.model}, strings.Repeat("word", c.sent), body); testmodel.Mentions(err, "OLLAMA_CONTEXT_LENGTH") != c.trimmed || testmodel.IsFatal(err) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestOversizedReplyIsRefused(t *testing.T) {
	if _, err := replyTo(t, models.Spec{Model: "qwen"}, "hi", strings.Repeat(" ", wire.MaxReplyBytes)+okBody); !testmodel.Mentions(err, "16 MB") || testmodel.IsFatal(err) {
		t.Errorf("got %v", err)
	}
}

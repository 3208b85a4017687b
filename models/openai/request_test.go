package openai

import (
	"encoding/json"
	"strings"
	"testing"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

var schema = json.RawMessage(`{"type":"object"}`)

func TestBodyOnTheWire(t *testing.T) {
	const (
		bySchema = `{"type":"json_schema","json_schema":{"name":"answer","schema":{"type":"object"},"strict":true}}`
		byObject = `{"type":"json_object"}`
	)
	type fields map[string]string
	for _, c := range []struct {
		spec   models.Spec
		schema json.RawMessage
		want   fields
	}{
		{models.Spec{Model: "qwen"}, nil, fields{"temperature": "", "max_tokens": "", "response_format": "", "seed": "0", "messages": `[{"role":"user","content":"hi"}]`}},
		{models.Spec{Model: "openai/gpt-4o", Temperature: new(0.0), MaxTokens: 9}, schema, fields{"model": `"gpt-4o"`, "temperature": "0", "max_tokens": "9", "response_format": bySchema}},
		{models.Spec{Model: "openai/gpt-5.1", Temperature: new(0.7), MaxTokens: 9}, nil, fields{"temperature": "0.7", "max_tokens": "", "max_completion_tokens": "9"}},
		{models.Spec{Model: "azure/gpt-6-sol", Temperature: new(1.0), MaxTokens: 9}, nil, fields{"max_completion_tokens": "9"}},
		{models.Spec{Model: "ollama/o1-clone", MaxTokens: 9}, nil, fields{"max_tokens": "9", "max_completion_tokens": ""}},
		{models.Spec{Model: "gemini/g"}, schema, fields{"seed": "", "response_format": bySchema}},
		{models.Spec{Model: "mistral/m", MaxTokens: 9}, nil, fields{"seed": "", "random_seed": "0", "max_tokens": "9"}},
		{models.Spec{Model: "anthropic/c"}, schema, fields{"seed": "", "response_format": ""}},
		{models.Spec{Model: "deepseek/d"}, schema, fields{"response_format": byObject}},
		{models.Spec{Model: "openrouter/openai/gpt-5"}, nil, fields{"model": `"openai/gpt-5"`, "plugins": `[{"id":"context-compression","enabled":false}]`}},
		{models.Spec{Model: "qwen", Extra: map[string]json.RawMessage{"top_k": []byte("20")}}, nil, fields{"top_k": "20"}},
	} {
		server := serve(t, always(answered))
		if _, err := quickPool().Call(t.Context(), server.model(t, c.spec), models.Request{Messages: models.Question("", "hi"), Schema: c.schema, RightAnswer: "hidden"}); err != nil {
			t.Fatal(err)
		}
		sent := server.requests()[0]
		for name, want := range c.want {
			if got := sent.field(name); got != want {
				t.Errorf("%s: %s is %q, want %q", c.spec.Model, name, got, want)
			}
		}
		if sent.path != "/v1/chat/completions" || strings.Contains(sent.body, "hidden") || strings.Contains(sent.body, "JSON Schema") != (c.schema != nil) {
			t.Errorf("%s: sent %+v", c.spec.Model, sent)
		}
	}
}

func TestRefusedFieldsAreAdaptedOnce(t *testing.T) {
	for _, c := range []struct {
		name, refused, refusal string
		status                 int
		field, want            string
	}{
		{"seed", `"seed"`, `[{"error":{"message":"Unknown name \"seed\": Cannot find field."}}]`, 400, "seed", ""},
		{"cap", `"max_tokens"`, `{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`, 400, "max_completion_tokens", "9"},
		{"schema", `json_schema`, `{"error":"json_schema is not supported"}`, 400, "response_format", `{"type":"json_object"}`},
		{"echoed input", `response_format`, `{"detail":[{"loc":["body","response_format"],"msg":"Extra inputs","input":{"seed":"seed"}}]}`, 422, "seed", "7"},
	} {
		server := serve(t, func(_ int, r received) response {
			if strings.Contains(r.body, c.refused) {
				return response{status: c.status, body: c.refusal}
			}
			return answered
		})
		pool, model := quickPool(), server.model(t, models.Spec{Model: "qwen", MaxTokens: 9})
		for range 2 {
			if _, err := pool.Call(t.Context(), model, models.Request{Messages: models.Question("", "hi"), Seed: 7, Schema: schema}); err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
		}
		if sent := server.requests(); len(sent) != 3 || sent[2].field(c.field) != c.want {
			t.Errorf("%s: sent %+v", c.name, sent)
		}
	}
}

func TestKeysGoOnlyWhereNamedAndNeverComeBack(t *testing.T) {
	const key = "dummy-key-123456"
	t.Setenv("OPENAI_API_KEY", key)
	named := models.Spec{Model: "openai/gpt-5", APIKeyEnv: "OPENAI_API_KEY"}
	call := func(server *mock, spec models.Spec) (models.Reply, error) {
		return quickPool().Call(t.Context(), server.model(t, spec), models.Request{Messages: models.Question("", "hi")})
	}

	echo := serve(t, func(_ int, r received) response {
		return response{status: 200, body: strings.Replace(okBody, `"ok"`, `"<think>`+r.auth+`</think>`+r.auth+`"`, 1)}
	})
	if _, err := call(echo, models.Spec{Model: "openai/gpt-5"}); err != nil || echo.requests()[0].auth != "" {
		t.Errorf("another URL got %+v, %v", echo.requests(), err)
	}
	if reply, _ := call(echo, named); echo.requests()[1].auth != "Bearer "+key || reply.Text != "Bearer [key]" || reply.Reasoning != "Bearer [key]" {
		t.Errorf("sent %+v, got %+v", echo.requests(), reply)
	}

	refusing := serve(t, always(response{status: 401, body: `{"error":{"message":"bad key dummy\u002dkey-123456"}}`}))
	if _, err := call(refusing, named); !testmodel.Mentions(err, "bad key [key]") || !testmodel.Mentions(err, "OPENAI_API_KEY") {
		t.Errorf("got %v", err)
	}

	elsewhere := serve(t, always(answered))
	redirecting := serve(t, always(response{status: 307, header: map[string][]string{"Location": {elsewhere.url}}}))
	if _, err := call(redirecting, named); !testmodel.IsFatal(err) || len(elsewhere.requests()) > 0 {
		t.Errorf("redirect gave %v, and was followed %d times", err, len(elsewhere.requests()))
	}
}

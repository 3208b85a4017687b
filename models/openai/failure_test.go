package openai

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
	"abtest/models/internal/wire"
)

func TestFailuresAreClassified(t *testing.T) {
	const quota = `{"error":{"message":"You exceeded your current quota","type":"insufficient_quota"}}`
	const gemini = `[{"error":{"code":429,"message":"You exceeded your current quota, check your billing","details":[{"violations":[{"quotaId":"Requests`
	for _, c := range []struct {
		provider string
		response
		want models.FailureKind
		says string
	}{
		{"openai", response{429, `{"error":{"message":"Wait","code":"rate_limit_exceeded"}}`, nil}, models.Throttled, "Wait"},
		{"openai", response{429, quota, nil}, models.Fatal, "out of credit"},
		{"openai", response{429, `{"error":{"code":"project_spend_limit_exceeded"}}`, nil}, models.Fatal, "spend_limit"},
		{"openai", response{429, `{"error":{"message":"Request too large for gpt-5 on tokens per min"}}`, nil}, models.Rejected, "too large"},
		{"openai", response{404, `{"error":{"code":"model_not_found"}}`, nil}, models.Fatal, "no such model"},
		{"azure", response{400, `{"error":{"message":"Filtered","code":"content_filter"}}`, nil}, models.Rejected, "content_filter"},
		{"anthropic", response{429, `{"error":{"type":"rate_limit_error"}}`, wait("1")}, models.Throttled, ""},
		{"anthropic", response{429, `{"error":{"type":"rate_limit_error"}}`, nil}, models.Fatal, ""},
		{"anthropic", response{400, `{"error":{"message":"Your credit balance is too low"}}`, nil}, models.Fatal, "too low"},
		{"anthropic", response{529, `{}`, nil}, models.Throttled, "529"},
		{"gemini", response{429, gemini + `PerMinute"}]}]}}]`, nil}, models.Throttled, "exceeded"},
		{"gemini", response{429, gemini + `PerDay"}]}]}}]`, nil}, models.Fatal, "PerDay"},
		{"gemini", response{429, `[{"error":{"message":"metric: x, limit: 0"}}]`, nil}, models.Fatal, ""},
		{"openrouter", response{402, `{"error":{"message":"in_flight_budget_exhausted"}}`, wait("1")}, models.Throttled, ""},
		{"openrouter", response{402, `{"error":{"message":"Pay"}}`, nil}, models.Fatal, "Pay"},
		{"openrouter", response{403, `{"error":{"message":"Flagged"}}`, nil}, models.Rejected, "Flagged"},
		{"openrouter", response{408, ``, nil}, models.Transient, "408"},
		{"openrouter", response{200, `{"error":{"code":429,"message":"Upstream"}}`, nil}, models.Throttled, "inside HTTP 200: Upstream"},
		{"openrouter", response{200, `{"choices":[{"message":{"content":"half"},"error":{"code":502}}]}`, nil}, models.Transient, "inside"},
		{"deepseek", response{200, `{"choices":[{"message":{},"finish_reason":"insufficient_system_resource"}]}`, nil}, models.Transient, "gave up"},
		{"deepseek", response{200, "\n\n", nil}, models.Transient, "not a chat completion"},
		{"qwen", response{429, quota, nil}, models.Throttled, ""},
		{"qwen", response{400, `{"error":{"code":"Arrearage"}}`, nil}, models.Fatal, ""},
		{"mistral", response{422, `{"object":"error","message":{"detail":[{"loc":["body","top_k"],"msg":"Extra"}]}}`, nil}, models.Rejected, "Extra; body; top_k"},
		{"xai", response{429, `{"error":"Used all available credits"}`, nil}, models.Fatal, "Used all"},
		{"groq", response{498, ``, nil}, models.Throttled, ""},
		{"groq", response{413, ``, nil}, models.Rejected, ""},
		{"ollama", response{503, `{"error":"server busy"}`, nil}, models.Throttled, ""},
		{"vllm", response{503, "<html>\n\x1b[31mDown</html>", nil}, models.Transient, "<html> [31mDown"},
		{"vllm", response{200, `{"choices":[{}]}`, nil}, models.Transient, "not a chat completion"},
		{"llamacpp", response{500, `{"error":{"message":"exceeds the context size"}}`, nil}, models.Rejected, "context"},
	} {
		model := serve(t, always(c.response)).model(t, models.Spec{Model: c.provider + "/m", Family: "f"})
		_, got := send(t.Context(), wire.NewClient(1), model, dialect{}, models.Request{Messages: models.Question("", "hi")})
		if got == nil || got.Kind != c.want || !testmodel.Mentions(got, c.says) {
			t.Errorf("%s %d %s: got %#v, want kind %d saying %q", c.provider, c.status, c.body, got, c.want, c.says)
		}
	}
}

func TestRefusedConnectionIsFatal(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	model := testmodel.Resolve(t, models.Spec{Model: "qwen", BaseURL: server.URL})
	if _, err := quickPool().Call(t.Context(), model, models.Request{Messages: models.Question("", "hi")}); !testmodel.IsFatal(err) || !testmodel.Mentions(err, "server is running") {
		t.Errorf("got %v", err)
	}
}

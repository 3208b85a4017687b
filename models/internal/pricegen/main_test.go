package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const priceMap = `{
"note": "no model",
"painter": {"litellm_provider": "openai", "mode": "image_generation", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6},
"long": {"litellm_provider": "openai", "mode": "chat", "max_output_tokens": 900, "input_cost_per_token": 1e-7, "output_cost_per_token": 2e-6,
  "cache_creation_input_token_cost": 1.25e-7, "input_cost_per_token_above_8k_tokens": 2e-7, "cache_creation_input_token_cost_above_8k_tokens": 2.5e-7,
  "input_cost_per_token_above_8k_tokens_priority": 9e-6},
"gemini/gemini-a": {"litellm_provider": "gemini", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6, "deprecation_date": "2031-01-01"},
"gemini/gemini-a-2029-01-01": {"litellm_provider": "gemini", "mode": "chat", "input_cost_per_token": 3e-6, "output_cost_per_token": 6e-6, "deprecation_date": "2031-01-01"},
"dashscope/ranged": {"litellm_provider": "dashscope", "mode": "chat", "tiered_pricing": [
  {"range": [0, 4000.0], "input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6, "output_cost_per_reasoning_token": 4e-6},
  {"range": [4000.0, 9000.0], "input_cost_per_token": 5e-6, "output_cost_per_token": 6e-6}]},
"mistral/small-embed": {"litellm_provider": "mistral", "mode": "embedding", "input_cost_per_token": 1e-7},
"groq/unpriced": {"litellm_provider": "groq", "mode": "chat"},
"gone": {"litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6, "deprecation_date": "2028-12-31"},
"claude-2": {"litellm_provider": "anthropic", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6},
"chatgpt/long": {"litellm_provider": "chatgpt", "mode": "responses", "deprecation_date": "2029-05-05"}}`

const genaiData = `[
{"id": "google", "models": [{"id": "gemini-a", "prices": [{"prices": {"input_mtok": 9, "output_mtok": 9}},
  {"constraint": {"start_date": "2029-01-01"}, "prices": {"input_mtok": 1, "output_mtok": 2}},
  {"constraint": {"start_date": "2030-06-01"}, "prices": {"input_mtok": 3, "output_mtok": 6}}]}]},
{"id": "deepseek", "models": [{"id": "peak", "prices": [{"prices": {"input_mtok": 2, "output_mtok": 4}},
  {"constraint": {"start_time": "01:00:00Z", "end_time": "04:00:00Z"}, "prices": {"input_mtok": 1, "output_mtok": 2}}]}]},
{"id": "anthropic", "models": [{"id": "new-tts", "prices": {"input_mtok": 1, "output_mtok": 1}},
  {"id": "new", "prices": {"input_mtok": {"base": 1, "tiers": [{"start": 5000, "price": 2}]}, "output_mtok": 5, "cache_read_mtok": 0.1}}]}]`

const wantedRows = `
	{"anthropic", "new", 0, "", Price{Input: 1, Output: 5, CachedInput: 0.1, tiers: []tier{{5000, Price{Input: 2, Output: 5, CachedInput: 0.1}}}}},
	{"codex", "long", 0, "2029-05-05", Price{}},
	{"deepseek", "peak", 0, "", Price{Input: 2, Output: 4}},
	{"gemini", "gemini-a", 0, "2031-01-01", Price{Input: 3, Output: 6}},
	{"mistral", "small-embed", 0, "", Price{Input: 0.1}},
	{"openai", "long", 900, "", Price{Input: 0.1, Output: 2, CacheWrite: 0.125, tiers: []tier{{8000, Price{Input: 0.2, Output: 2, CacheWrite: 0.25}}}}},
	{"qwen", "ranged", 0, "", Price{Input: 1, Output: 4, tiers: []tier{{4000, Price{Input: 5, Output: 6}}}}},
}
`

func TestGenerate(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(priceMap)) }))
	defer server.Close()
	data, out := filepath.Join(t.TempDir(), "data.json"), filepath.Join(t.TempDir(), "list.go")
	if err := os.WriteFile(data, []byte(genaiData), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := generate(server.URL, data, "2030-01-01", "two lists", out); err != nil {
		t.Fatal(err)
	}
	source, _ := os.ReadFile(out)
	head, rows, _ := strings.Cut(string(source), "listing{")
	if rows != wantedRows || !strings.Contains(head, `"2030-01-01"`) || !strings.Contains(head, "two lists") {
		t.Errorf("got %s", source)
	}
}

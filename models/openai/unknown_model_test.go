package openai

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"abtest/internal/testkit/testmodel"
	"abtest/models"
)

func TestAnUnknownModelGetsTheNearestOnOffer(t *testing.T) {
	t.Setenv("MY_KEY", "made-up-key")
	list := func(ids ...string) response {
		return response{status: 200, body: `{"data":[{"id":"` + strings.Join(ids, `"},{"id":"`) + `"}]}`}
	}
	const remedyModel = "Check the model's name, that your account or server has it, and that base_url is right (most end in /v1)."
	const offers = "The nearest models that the endpoint offers are: "
	for _, c := range []struct {
		model string
		list  response
		want  string
	}{
		{"openai/gpt-5-mini", list("tts-1", "gpt-5-nano", "gpt-image-mini", "gpt-6-luna", "gpt-5-mini", "gpt-5.4-mini"),
			"gpt-5-mini was retired on 2026-12-11. " + offers + "gpt-5.4-mini, gpt-6-luna, gpt-image-mini, tts-1."},
		{"gemini/gemini-3.8-flsh", list("models/gemini-3.5-flash", "models/gemini-3.8-flash"), offers + "gemini-3.8-flash, gemini-3.5-flash."},
		{"qwen3:8", list("a", "b", "c", "qwen3:8b", "d", "f", "two\\nlines"), offers + "qwen3:8b, a, b, c, d."},
		{"qwen3:8", list("made-up-key"), offers + "[key]."},
		{"qwen3:8", response{status: 404}, remedyModel},
		{"openai/gpt-5", response{status: 200, body: "<html>"}, "gpt-5 was retired on 2026-12-11. " + remedyModel},
	} {
		server, pool := serve(t, inTurn(response{status: http.StatusNotFound}, c.list)), quickPool()
		model := server.model(t, models.Spec{Model: c.model, APIKeyEnv: "MY_KEY"})
		for range 2 {
			_, err := pool.Call(t.Context(), model, models.Request{})
			if got, ok := errors.AsType[*models.FatalError](err); !ok || got.Remedy != c.want {
				t.Errorf("%s:\ngot  %v\nwant %s", c.model, err, c.want)
			}
		}
		if sent := server.requests(); len(sent) != 2 || sent[1].path != "/v1/models" || sent[1].auth != "Bearer made-up-key" {
			t.Errorf("sent %+v", sent)
		}
	}
}

func TestARunStopsWithTheNearestModels(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusBadRequest} {
		server := serve(t, func(_ int, r received) response {
			if r.path == "/v1/models" {
				return response{status: 200, body: `{"data":[{"id":"qwen3:8b"}]}`}
			}
			return response{status: status, body: `{"error":{"message":"No such thing","code":"model_not_found"}}`}
		})
		if _, err := quickPool().Call(t.Context(), server.model(t, models.Spec{Model: "qwen3:8"}), models.Request{Messages: models.Question("", "Go.")}); !testmodel.IsFatal(err) || !testmodel.Mentions(err, "offers are: qwen3:8b.") {
			t.Errorf("HTTP %d: %v", status, err)
		}
	}
}

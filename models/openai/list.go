package openai

import (
	"context"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"abtest/models"
	"abtest/models/internal/wire"
)

// An endpoint is what the transports of both protocols share: the list of models, and embeddings.
type endpoint struct{ client *http.Client }

func newClient(model models.Model, doer openai.HTTPDoer) *openai.Client {
	config := openai.DefaultConfig(model.Key())
	config.BaseURL, config.HTTPClient = model.BaseURL, doer
	return openai.NewClientWithConfig(config)
}

// List asks the model's own endpoint, and returns nothing if that has no list.
func (p endpoint) List(ctx context.Context, model models.Model) (ids []string) {
	ctx, cancel := context.WithTimeout(ctx, wire.ListTimeout)
	defer cancel()
	list, _ := newClient(model, listClient{&wire.Exchange{Client: p.client, Model: model}}).ListModels(ctx) // the failure to report is the first one
	for _, offered := range list.Models {
		// Gemini lists its models with a prefix that requests do without.
		ids = wire.AppendID(ids, strings.TrimPrefix(offered.ID, "models/"), model)
	}
	return ids
}

// A listClient is go-openai's HTTP client for the list of models.
type listClient struct{ *wire.Exchange }

func (l listClient) Do(request *http.Request) (*http.Response, error) {
	if l.Model.Provider == "anthropic" { // its list is a part of its own API
		request.Header.Del("Authorization")
		request.Header.Set("X-Api-Key", l.Model.Key())
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	return l.Exchange.Do(request)
}

package openai

import (
	"context"
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"

	"abtest/models"
	"abtest/models/internal/wire"
)

// embed asks for the embedding of each message, which is done alike beside both protocols.
func (p endpoint) embed(ctx context.Context, model models.Model, request models.Request) (models.Reply, error) {
	var texts []string
	for _, message := range request.Messages {
		texts = append(texts, message.Content)
	}
	e := &wire.Exchange{Client: p.client, Model: model, Amend: wire.Overlay(model.Spec.Extra)}
	// The library's reading is not used, as it has less precision.
	_, err := newClient(model, e).CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(model.ID)})
	if failed := e.Failure(err, request.Try.Timeout); failed != nil {
		return wire.Outcome(model, models.Reply{}, failed)
	}
	var body struct {
		Data  []struct{ Embedding []float64 }
		Usage struct {
			Input int `json:"prompt_tokens"`
		}
	}
	if json.Unmarshal(e.Body, &body) != nil || len(body.Data) != len(texts) {
		return wire.Outcome(model, models.Reply{}, &models.Failure{Kind: models.Fatal, What: "the reply holds no embeddings", Remedy: "Name an embeddings model on a server with OpenAI's API."})
	}
	reply := wire.Usage{Input: body.Usage.Input}.Bill(model, wire.Estimated(request, models.Reply{}))
	for _, item := range body.Data {
		reply.Vectors = append(reply.Vectors, item.Embedding)
	}
	return reply, nil
}

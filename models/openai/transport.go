// Package openai speaks OpenAI's Responses API, and Chat Completions in the dialects of the many servers that offer it.
package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"abtest/models"
	"abtest/models/internal/wire"
)

// New returns the transport of Chat Completions, for so many requests at once. It remembers the fields that each model has refused.
func New(concurrency int) models.Transport {
	return &transport{endpoint: endpoint{wire.NewClient(concurrency)}}
}

type transport struct {
	endpoint
	// dialects holds what has been learnt, by model.
	dialects sync.Map
}

func (t *transport) Send(ctx context.Context, model models.Model, request models.Request) (models.Reply, error) {
	if request.Embed {
		return t.embed(ctx, model, request)
	}
	key := [...]string{model.Identity(), model.Name, model.KeyEnv}
	known, _ := t.dialects.LoadOrStore(key, firstDialect(model))
	spoken := known.(dialect)
	reply, failed := send(ctx, t.client, model, spoken.forRequest(request), request)
	if failed == nil {
		return wire.Outcome(model, reply, nil)
	}
	if next := spoken.adaptedTo(failed, model, request); next != spoken {
		t.dialects.CompareAndSwap(key, spoken, next) // another call may have moved on already
		failed.Kind = models.UnsupportedField
	}
	return wire.Outcome(model, reply, failed)
}

// send makes one request.
func send(ctx context.Context, client *http.Client, model models.Model, d dialect, request models.Request) (models.Reply, *models.Failure) {
	e := &exchange{fields: d.laterFields(model, request), extra: model.Spec.Extra, history: d.history(request.Turns), readsByText: d.readsByText}
	e.Client, e.Model, e.Amend = client, model, e.amend

	start := time.Now()
	response, err := newClient(model, e).CreateChatCompletion(ctx, d.chatRequest(model, request))
	latency := time.Since(start)

	if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		return models.Reply{}, &models.Failure{Kind: models.Fatal, What: "this is not a chat model", Remedy: "Choose a model that takes chat completions."}
	}
	if e.Status == 0 {
		return models.Reply{}, e.Failure(err, request.Try.Timeout)
	}
	reply, failed := e.read(response, err, model, request)
	reply.Latency = latency
	return reply, failed
}

// An exchange is go-openai's HTTP client for one chat request. It adds fields to the body, and joins a stream.
type exchange struct {
	wire.Exchange
	fields laterFields
	extra  map[string]json.RawMessage
	// history follows the prompt. The library would drop parts of it that servers insist on.
	history     []message
	readsByText bool
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := e.Exchange.Do(request)
	if err != nil || !startsAsStream.Match(e.Body[:min(len(e.Body), 64)]) {
		return response, err
	}
	if e.Body, err = joinStream(e.Body); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(e.Body))
	return response, nil
}

// amend lays the fields, and then the user's extra, over the body.
func (e *exchange) amend(body []byte) ([]byte, error) {
	fields, err := json.Marshal(e.fields)
	if err != nil {
		return nil, err
	}
	joined := bytes.NewBuffer(body)
	// The two objects share no key, so they are joined as text, and a long prompt is not parsed again.
	if members := fields[1:]; string(members) != "}" {
		joined.Truncate(bytes.LastIndexByte(joined.Bytes(), '}'))
		joined.WriteByte(',')
		joined.Write(members)
	}
	if len(e.history) == 0 && len(e.extra) == 0 {
		return joined.Bytes(), nil
	}
	var merged map[string]json.RawMessage
	if err := json.Unmarshal(joined.Bytes(), &merged); err != nil {
		return nil, err
	}
	if len(e.history) > 0 {
		var opening []message
		if err := json.Unmarshal(merged["messages"], &opening); err != nil {
			return nil, err
		}
		if merged["messages"], err = json.Marshal(append(opening, e.history...)); err != nil {
			return nil, err
		}
	}
	// The tool for files goes beside the user's own.
	tools := merged["tools"]
	if maps.Copy(merged, e.extra); tools != nil {
		merged["tools"] = tools
	}
	return json.Marshal(merged)
}

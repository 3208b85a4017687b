package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/models/internal/wire"
	"abtest/models/thinking"
)

// NewResponses returns the transport of the Responses API, for so many requests at once.
func NewResponses(concurrency int) models.Transport {
	return &responses{endpoint: endpoint{wire.NewClient(concurrency)}}
}

type responses struct {
	endpoint
	refusals wire.Refusals
}

// The optional fields, by the words of their refusals.
var (
	metadataField   = regexp.MustCompile(`(?i)\bmetadata\b`)
	includeField    = regexp.MustCompile(`(?i)encrypted.content|(\W|; )include(\W*$|['"\[;])`)
	cacheKeyField   = regexp.MustCompile(`prompt_cache_key`)
	breakpointField = regexp.MustCompile(`prompt_cache_breakpoint`)
	formatField     = regexp.MustCompile(`(?i)text\.format|json_schema|response_format`)
)

// items are the output of a response, as it came.
type items []json.RawMessage

func (t *responses) Send(ctx context.Context, model models.Model, request models.Request) (models.Reply, error) {
	if request.Embed {
		return t.embed(ctx, model, request)
	}
	optional := t.refusals.For(model)
	body, extra := responsesRequest(model, request, optional)
	e := &wire.Exchange{Client: t.client, Model: model, Amend: wire.Overlay(extra)}

	start := time.Now()
	// The library's reading is not used: it would lose parts of the items that must go back.
	_, err := newClient(model, e).CreateResponse(ctx, body)
	latency := time.Since(start)

	reply, failed := readResponse(e, err, request)
	if failed != nil {
		optional.Learn(failed)
	}
	reply.Latency = latency
	return wire.Outcome(model, reply, failed)
}

// responsesRequest also returns what is left of the user's extra, once chat's names for settings are translated.
func responsesRequest(model models.Model, request models.Request, optional *wire.OptionalFields) (openai.CreateResponseRequest, map[string]json.RawMessage) {
	body := openai.CreateResponseRequest{
		Model: model.ID, Store: new(false), MaxOutputTokens: cmp.Or(model.Spec.MaxTokens, request.Try.OutputLimit), Input: responsesInput(model, request, optional),
	}
	if t := model.Spec.Temperature; t != nil {
		body.Temperature = new(float32(*t))
	}
	// There is no seed. This makes a request differ from its repeats, so that no gateway answers it from a cache.
	if optional.Use(metadataField) {
		body.Metadata = map[string]any{"abtest": strconv.Itoa(request.Seed)}
	}
	if request.Try.CacheKey != "" && optional.Use(cacheKeyField) {
		body.PromptCacheKey = request.Try.CacheKey
	}
	for _, f := range request.Offered() {
		tool := openai.NewResponseFunctionTool(openai.FunctionDefinition{Name: f.Name, Description: f.Description, Parameters: f.Schema()})
		tool.Parameters["strict"] = false // as on chat, so that optional arguments stay optional
		body.Tools = append(body.Tools, tool)
	}
	// Nothing is stored at the server, so reasoning can go back only in this form.
	if len(body.Tools) > 0 && optional.Use(includeField) {
		body.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	var text openai.ResponseTextConfig
	if len(request.Schema) > 0 && optional.Use(formatField) {
		text.Format = &openai.ResponseTextFormat{Type: "json_schema", Name: "answer", Schema: request.Schema, Strict: true}
	}
	extra := maps.Clone(model.Spec.Extra)
	if text.Verbosity = takeText(extra, "verbosity"); text != (openai.ResponseTextConfig{}) {
		body.Text = &text
	}
	if effort := takeText(extra, "reasoning_effort"); effort != "" {
		body.Reasoning = &openai.ResponseReasoning{Effort: effort}
	}
	return body, extra
}

// takeText removes a field that is a string or null, and returns its value.
func takeText(fields map[string]json.RawMessage, name string) (value string) {
	if json.Unmarshal(fields[name], &value) == nil {
		delete(fields, name)
	}
	return value
}

func responsesInput(model models.Model, request models.Request, optional *wire.OptionalFields) (input []any) {
	system := openai.ResponseInputText{Type: "input_text", Text: request.System()}
	if len(request.Schema) > 0 {
		system.Text = wire.WithSchema(system.Text, request.Schema)
	}
	if request.Try.CacheKey != "" && model.FromGPT56() && optional.Use(breakpointField) {
		system.PromptCacheBreakpoint = &openai.ResponsePromptCacheBreakpoint{Mode: "explicit"}
	}
	if system.Text != "" {
		input = append(input, openai.ResponseInputMessage{Type: "message", Role: models.RoleSystem, Content: []openai.ResponseInputText{system}})
	}
	for _, m := range request.Messages {
		if m.Role != models.RoleSystem {
			input = append(input, openai.ResponseInputMessage{Type: "message", Role: m.Role, Content: m.Content})
		}
	}
	for _, turn := range request.Turns {
		if turn.FollowUp != "" {
			input = append(input, openai.ResponseInputMessage{Type: "message", Role: models.RoleAssistant, Content: turn.Text},
				openai.ResponseInputMessage{Type: "message", Role: models.RoleUser, Content: turn.FollowUp})
		}
		var output items
		_ = json.Unmarshal(turn.Native, &output) // a follow-up has none
		for _, item := range output {
			input = append(input, item)
		}
		for _, call := range turn.Calls {
			input = append(input, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: call.ID, Output: call.Result})
		}
	}
	return input
}

type responseBody struct {
	ID, Model  string
	Status     openai.ResponseStatus
	Error      openai.ResponseError
	Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
	Output     items
	Usage      struct {
		Input   int                               `json:"input_tokens"`
		Details openai.ResponseInputTokensDetails `json:"input_tokens_details"`
		Output  int                               `json:"output_tokens"`
	}
}

func readResponse(e *wire.Exchange, err error, request models.Request) (models.Reply, *models.Failure) {
	var body responseBody
	_ = json.Unmarshal(e.Body, &body) // a field of another type is skipped, and what is no JSON has no status
	u := body.Usage
	usage := wire.Usage{Input: u.Input, Cached: u.Details.CachedTokens, Written: u.Details.CacheWriteTokens, Output: u.Output}
	billed := usage.Bill(e.Model, models.Reply{})
	if failed := e.Failure(err, request.Try.Timeout); failed != nil {
		if e.Status == http.StatusOK && body.Error.Code == "invalid_prompt" {
			failed.Kind, failed.Remedy = models.Rejected, ""
		}
		return billed, failed
	}
	if body.Status != openai.ResponseStatusCompleted && body.Status != openai.ResponseStatusIncomplete {
		return billed, &models.Failure{
			Kind: models.Transient, What: "the reply is not a finished response", Said: cmp.Or(string(body.Status), wire.ReadErrorBody(e.Body).Text),
			MayBeBilled: bytes.Contains(e.Body, []byte(`"output"`)), Remedy: "Check that base_url speaks OpenAI's Responses API, or set api: chat.",
		}
	}
	reply, calls := body.Output.read()
	reply.ID, reply.ServedAs = body.ID, body.Model
	switch reason := body.Incomplete.Reason; {
	case body.Status == openai.ResponseStatusIncomplete: // so a call may be too
		reply.CutOff, reply.Capped = reason != "content_filter", reason == "max_output_tokens" && request.Try.OutputLimit > 0
	case len(calls) > 0:
		native, _ := json.Marshal(body.Output) // it was read as JSON
		reply.Turn = &models.Turn{Text: reply.Text, Reasoning: reply.Reasoning, Calls: calls, Native: native, InputTokens: u.Input}
	}
	return usage.Bill(e.Model, wire.Estimated(request, reply)), nil
}

func (output items) read() (reply models.Reply, calls []models.FunctionCall) {
	var answer, commentary, thoughts []string
	for _, raw := range output {
		var item struct {
			openai.ResponseOutputItem
			Phase string
		}
		_ = json.Unmarshal(raw, &item) // a field of another type is skipped
		var text strings.Builder
		for _, part := range item.Content {
			text.WriteString(part.Text + part.Refusal)
		}
		switch {
		case item.Type == "function_call":
			calls = append(calls, wire.Call(item.CallID, item.Name, wire.JSONString(item.Arguments)))
		case item.Type == "reasoning":
			thoughts = append(thoughts, text.String())
			for _, part := range item.Summary {
				thoughts = append(thoughts, part.Text)
			}
		case item.Type == "message" && item.Phase == "commentary":
			commentary = append(commentary, text.String())
		case item.Type == "message":
			answer = append(answer, text.String())
		}
	}
	// What the model says on its way is no part of a final answer.
	if answer == nil {
		answer, commentary = commentary, nil
	}
	text, tagged, unclosed := thinking.Split(strings.Join(answer, "\n\n"))
	return models.Reply{Text: text, Reasoning: wording.Paragraphs(append(append(thoughts, commentary...), tagged)...), CutOff: unclosed}, calls
}

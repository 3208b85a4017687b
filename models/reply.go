package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	fastjson "github.com/go-json-experiment/json/v1"
	openai "github.com/sashabaranov/go-openai"
)

// droppedFields are the parts of a response that go-openai does not keep.
type droppedFields struct {
	Error   json.RawMessage `json:"error"`
	Usage   usage           `json:"usage"`
	Choices []struct {
		Error   json.RawMessage `json:"error"`
		Message *struct {
			Reasoning string `json:"reasoning"`
			Parts     []part `json:"content"`
		} `json:"message"`
	} `json:"choices"`
}

// A part is an element of array content.
type part struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
	// Thinking is a string, or at Mistral a list of parts.
	Thinking json.RawMessage `json:"thinking"`
}

type usage struct {
	openai.Usage
	// Cost is OpenRouter's, in dollars. Ticks are xAI's.
	Cost  float64 `json:"cost"`
	Ticks float64 `json:"cost_in_usd_ticks"`
	// CacheHits is DeepSeek's count of cached tokens.
	CacheHits int `json:"prompt_cache_hit_tokens"`
}

const ticksPerDollar = 1e10

// read turns a response into a Reply, given what go-openai made of it.
func (e *exchange) read(response openai.ChatCompletionResponse, decodeErr error, model Model, request Request) (Reply, *failure) {
	var dropped droppedFields
	// A field of another type, such as content that is a plain string, is skipped and the rest still decoded.
	_ = fastjson.Unmarshal(e.body, &dropped)
	billed := dropped.Usage.bill(model, Reply{})

	var asks *turn
	if len(request.Readable) > 0 {
		asks = toolCallsIn(e.body, len(request.turns))
	}

	switch {
	case e.status >= http.StatusMultipleChoices:
		return billed, e.refusal(e.body, model)
	case isSet(dropped.Error):
		return billed, e.refusal(dropped.Error, model)
	// The library cannot decode a call whose arguments are an object.
	case decodeErr != nil && asks == nil || len(response.Choices) == 0 || len(dropped.Choices) == 0:
		return billed, e.notACompletion()
	}
	choice, rest := response.Choices[0], dropped.Choices[0]
	reply := Reply{ServedAs: response.Model}
	switch finish := choice.FinishReason; {
	case isSet(rest.Error):
		return billed, e.refusal(rest.Error, model)
	case finish == "error" || finish == "aborted" || finish == "insufficient_system_resource":
		return billed, &failure{kind: faulty, what: "the server gave up on the answer", said: string(finish), remedy: remedyOutage}
	case rest.Message != nil:
		text, thinking := joinParts(rest.Message.Parts)
		text, tagged, unclosed := splitReasoning(choice.Message.Content + text)
		reply.Text = cmp.Or(text, choice.Message.Refusal)
		reply.Reasoning = paragraphs(cmp.Or(choice.Message.ReasoningContent, rest.Message.Reasoning), thinking, tagged)
		reply.CutOff = unclosed || finish == openai.FinishReasonLength || finish == "model_length"
	case finish != openai.FinishReasonContentFilter:
		return billed, e.notACompletion()
	}

	reply.InputTokens = request.estimateTokens()
	reply.OutputTokens = EstimateTokens(reply.Text) + EstimateTokens(reply.Reasoning)
	if asks == nil && len(request.Readable) > 0 && e.readsByText {
		asks = readTagsIn(reply.Text)
	} else if asks != nil {
		reply.OutputTokens += asks.estimateTokens()
		asks.said = reply.Text
	}
	reply.asks = asks
	return dropped.Usage.bill(model, reply), promptTrimmed(model, reply.InputTokens, dropped.Usage.PromptTokens)
}

func isSet(value json.RawMessage) bool {
	return len(value) > 0 && readComplaint(value) != complaint{}
}

func joinParts(parts []part) (text, thinking string) {
	var texts, thoughts []string
	for _, p := range parts {
		if p.Type == "thinking" || p.Type == "reasoning" {
			thoughts = append(thoughts, p.Text, p.thought())
		} else {
			texts = append(texts, p.Text, p.Refusal)
		}
	}
	return strings.Join(texts, ""), paragraphs(thoughts...)
}

func (p part) thought() string {
	var nested []struct{ Text string }
	if json.Unmarshal(p.Thinking, &nested) != nil {
		var plain string
		_ = json.Unmarshal(p.Thinking, &plain) // any other shape holds no text that we know of
		return plain
	}
	var thought strings.Builder
	for _, piece := range nested {
		thought.WriteString(piece.Text)
	}
	return thought.String()
}

// bill fills in tokens and cost. The reply's own counts are estimates, kept where the server reported none.
func (u usage) bill(model Model, reply Reply) Reply {
	if u.PromptTokens > 0 {
		reply.InputTokens = u.PromptTokens
		// At xAI and Gemini only the total includes the reasoning, which is billed as output.
		reply.OutputTokens = max(0, u.CompletionTokens, u.TotalTokens-u.PromptTokens)
	} else if u.CompletionTokens > 0 {
		reply.OutputTokens = u.CompletionTokens
	}
	cached := u.CacheHits
	if u.PromptTokensDetails != nil {
		cached = max(cached, u.PromptTokensDetails.CachedTokens)
	}
	cached = min(max(0, cached), reply.InputTokens)
	reported := max(0, u.Cost, u.Ticks/ticksPerDollar)
	reply.USD = cmp.Or(reported, model.Price.of(reply.InputTokens, cached, reply.OutputTokens))
	return reply
}

// promptTrimmed catches Ollama cutting a prompt down to its context, which may drop the very edit under test.
// The only sign is the count of tokens read: far too low, or just filling a context, whose size is a power of two.
func promptTrimmed(model Model, estimated, read int) *failure {
	const smallestContext, slack = 2048, 8
	onOllama := model.Provider == "ollama" || strings.Contains(model.BaseURL, ":11434/")
	if !onOllama || read <= 0 || estimated <= max(read, smallestContext) {
		return nil
	}
	window := smallestContext
	for window < read {
		window *= 2
	}
	if read > estimated/2 && read < window-slack {
		return nil
	}
	return &failure{
		kind: rejected,
		what: fmt.Sprintf("Ollama read only %d of the prompt's roughly %d tokens; restart it with a larger OLLAMA_CONTEXT_LENGTH", read, estimated),
	}
}

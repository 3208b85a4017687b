package anthropic

import (
	"bytes"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go"

	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/models/internal/wire"
	"abtest/models/thinking"
)

func readMessage(message *sdk.Message, model models.Model, request models.Request) models.Reply {
	var said strings.Builder
	var thoughts []string
	var calls []models.FunctionCall
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			said.WriteString(block.Text)
		case "thinking":
			thoughts = append(thoughts, block.Thinking)
		case "tool_use":
			calls = append(calls, wire.Call(block.ID, block.Name, block.Input))
		}
	}
	text, tagged, unclosed := thinking.Split(said.String())
	reply := models.Reply{Text: text, Reasoning: wording.Paragraphs(append(thoughts, tagged)...), ID: message.ID, ServedAs: message.Model, CutOff: unclosed}

	u := message.Usage
	// Unlike OpenAI's, this count of the input leaves out what the cache took part in.
	usage := wire.Usage{
		Input:  int(u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens),
		Cached: int(u.CacheReadInputTokens), Written: int(u.CacheCreationInputTokens), Output: int(u.OutputTokens),
	}
	// A call in an answer that was stopped may be incomplete.
	switch message.StopReason {
	case sdk.StopReasonMaxTokens:
		reply.CutOff, reply.Capped = true, request.Try.OutputLimit > 0
	case sdk.StopReasonModelContextWindowExceeded, sdk.StopReasonPauseTurn:
		reply.CutOff = true
	case sdk.StopReasonRefusal:
	default:
		if len(calls) > 0 {
			reply.Turn = &models.Turn{Text: text, Reasoning: reply.Reasoning, Calls: calls, Native: json.RawMessage(message.JSON.Content.Raw()), InputTokens: usage.Input}
		}
	}
	return usage.Bill(model, wire.Estimated(request, reply))
}

func notAMessage(body []byte) *models.Failure {
	return &models.Failure{
		Kind: models.Transient, What: "the reply is not a whole message", Said: wire.ReadErrorBody(body).Text,
		MayBeBilled: bytes.Contains(body, []byte(`"content"`)),
		Remedy:      "Check that base_url speaks Anthropic's Messages API, or set api: chat.",
	}
}

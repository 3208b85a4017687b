package models

import (
	"regexp"
	"slices"
)

// A Protocol is a way of reaching models. It is no part of a model's identity.
type Protocol string

// The protocols. The first three are the values of `api`.
const (
	ChatProtocol      Protocol = "chat"
	MessagesProtocol  Protocol = "messages"
	ResponsesProtocol Protocol = "responses"
	AgentProtocol     Protocol = "agent"
	SimProtocol       Protocol = "sim"
)

// leastResponsesOutput is the lowest max_output_tokens that the Responses API takes.
const leastResponsesOutput = 16

var fromGPT56 = regexp.MustCompile(`^gpt-(5\.([6-9]|\d\d)|[6-9]|[12]\d)\b`)

// FromGPT56 reports whether the model is GPT-5.6 or later. Those refuse tools on chat, and take cache breakpoints.
func (m Model) FromGPT56() bool { return fromGPT56.MatchString(m.ID) }

// Protocol returns the one that `api` names. Without it, a provider's own is used only where the settings, which are
// then written for chat, mean the same in it.
func (m Model) Protocol() Protocol {
	s := m.Spec
	switch {
	case m.IsAgent():
		return AgentProtocol
	case m.Simulated(), m.Provider == customProvider:
		return Protocol(m.Provider)
	case s.API != "":
		return s.API
	case s.BaseURL != "":
	// On chat, Anthropic takes a temperature above 1 as 1.
	case m.Provider == "anthropic" && s.extraIsAmong("thinking", "top_p", "top_k") && (s.Temperature == nil || *s.Temperature <= 1):
		return MessagesProtocol
	case m.Provider == "openai" && m.FromGPT56() && s.extraIsAmong("reasoning_effort", "verbosity", "top_p", "service_tier") &&
		(s.MaxTokens == 0 || s.MaxTokens >= leastResponsesOutput):
		return ResponsesProtocol
	}
	return ChatProtocol
}

func (s Spec) extraIsAmong(fields ...string) bool {
	for field := range s.Extra {
		if !slices.Contains(fields, field) {
			return false
		}
	}
	return true
}

// reservedByAPI adds to reservedFields for each value of `api`.
var reservedByAPI = map[Protocol]map[string]string{
	ChatProtocol:     nil,
	MessagesProtocol: {"system": "the system prompt is the skill", "cache_control": "abtest marks what is cached"},
	ResponsesProtocol: {
		"input": "the input is the skill and the task", "instructions": "the instructions are the skill", "background": "replies are read whole",
		"conversation": "trials share no history", "previous_response_id": "trials share no history",
	},
}

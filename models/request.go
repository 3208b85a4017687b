package models

import (
	"encoding/json"
	"slices"

	"abtest/arms"
	"abtest/internal/base/wording"
	"abtest/workspace"
)

// A Request is one question to a chat model or an agent.
type Request struct {
	Messages []Message
	// SharedSystem means that other requests have the same system prompt, so that the provider's cache may pay.
	SharedSystem bool
	// FollowUps are the user's later messages. Each is sent after the answer to the one before.
	FollowUps []string
	Functions []Function
	// Unfinished is that of an earlier try of this request, which goes on from there.
	Unfinished *Unfinished
	// Readable holds the skill's other files, which a chat model may read through [FileFunction].
	Readable arms.Snapshot
	// Workspace is where an agent under test works, and Skill what it finds there. With none, an agent runs without tools.
	Workspace *workspace.Workspace
	Skill     Skill
	// Library takes the place of Skill where several are under test. A chat model meets it in Messages and Readable.
	Library Library
	// Embed asks for the embedding of each message, in place of an answer.
	Embed bool `json:"-"`
	// Seed is the sampling seed, below 2^31. It is left out for providers that reject one.
	Seed int
	// Schema asks for JSON of this shape, in the strongest way that the provider supports.
	Schema json.RawMessage
	// RightAnswer is what a simulated model says when it answers right. It is never sent anywhere.
	RightAnswer string
	// RightWork is what it does before that: its calls, and its answers in earlier turns.
	RightWork *Work

	// Turns, which have followed Messages so far, and Try are set by the Pool for the Transport.
	Turns []Turn
	Try   Try
}

// The roles of messages.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
)

// A Message is one step of a conversation. Only the first may have RoleSystem.
type Message struct{ Role, Content string }

// A Function is something that a model may ask to have called. Parameters is a JSON Schema.
type Function struct {
	Name, Description string
	Parameters        json.RawMessage
	// Result is what every call returns. Without one, a call is the model's answer, written as a line of JSON.
	Result *string
}

// Function returns the request's function of that name.
func (r Request) Function(name string) (Function, bool) {
	if i := slices.IndexFunc(r.Functions, func(f Function) bool { return f.Name == name }); i >= 0 {
		return r.Functions[i], true
	}
	return Function{}, false
}

// Schema returns the parameters, or the schema of a function that has none.
func (f Function) Schema() json.RawMessage {
	if len(f.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return f.Parameters
}

// Offered returns all that a chat model may call: the Functions, and the one for Readable files.
func (r Request) Offered() []Function {
	if len(r.Readable) == 0 {
		return r.Functions
	}
	return append(slices.Clip(r.Functions), FileFunction(r.Readable))
}

// Question returns the messages for one prompt, under a system prompt unless that is empty.
func Question(system, prompt string) []Message {
	if system == "" {
		return []Message{{RoleUser, prompt}}
	}
	return []Message{{RoleSystem, system}, {RoleUser, prompt}}
}

// System returns the system prompt, or "".
func (r Request) System() string {
	if len(r.Messages) == 0 || r.Messages[0].Role != RoleSystem {
		return ""
	}
	return r.Messages[0].Content
}

// Prompt returns the user's last message in Messages, or "".
func (r Request) Prompt() string {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == RoleUser {
			return message.Content
		}
	}
	return ""
}

// EstimateTokens guesses the length of all that the request sends.
func (r Request) EstimateTokens() int { return r.measure(wording.EstimateTokens) }

func (r Request) measure(size func(string) int) (total int) {
	for _, message := range r.Messages {
		total += size(message.Content)
	}
	for _, f := range r.Functions {
		total += size(f.Name + f.Description + string(f.Parameters))
	}
	if len(r.Readable) > 0 {
		total += size(FileFunction(r.Readable).Description)
	}
	for _, t := range r.Turns {
		total += t.measure(size)
	}
	return total
}

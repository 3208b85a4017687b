package models

import (
	"time"

	"abtest/workspace"
)

// A Reply is a model's answer. Its JSON form is stored in trials.db.
type Reply struct {
	// Text is the final answer, without any reasoning.
	Text      string `json:"text"`
	Reasoning string `json:"reasoning,omitempty"`
	CutOff    bool   `json:"cut_off,omitempty"`
	// Vectors answers a request to Embed.
	Vectors [][]float64 `json:"-"`
	// Capped means that abtest's own limit, and none of the user's, cut the answer off.
	Capped bool `json:"capped,omitempty"`
	// FailedTries counts the tries before this answer whose failure may have depended on what the model was writing.
	FailedTries int `json:"failed_tries,omitempty"`
	// ID is the server's for this completion. One that comes back was replayed from a cache.
	ID string `json:"id,omitempty"`
	// ReadByTags means that the server refused tools, so that the skill's files were offered in the prompt.
	ReadByTags bool `json:"read_by_tags,omitempty"`
	// ServedAs is the model as the endpoint named it.
	ServedAs     string  `json:"served_as,omitempty"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	USD          float64 `json:"usd"`
	// CachedTokens are the input tokens that the provider read from its cache.
	CachedTokens int `json:"cached_tokens,omitempty"`
	// CacheSavedUSD is what that cache took off the cost. It is negative for the call that paid to fill it.
	CacheSavedUSD float64 `json:"cache_saved_usd,omitempty"`
	// AssumedUSD is the part of USD that stands for tries which never said what they cost.
	AssumedUSD float64       `json:"assumed_usd,omitempty"`
	Latency    time.Duration `json:"latency_ns"`
	// Unfinished comes with an error that stopped a conversation. EarlierUSD is what the Request's had cost, and is no part of USD.
	Unfinished *Unfinished `json:"unfinished,omitempty"`
	EarlierUSD float64     `json:"earlier_usd,omitempty"`
	// Work is nil for a chat model that used no tool.
	Work *Work `json:"work,omitempty"`

	// Turn is set by a Transport where the model calls functions. A Pool serves those or takes them as the answer, and returns no Turn.
	Turn *Turn `json:"-"`
}

// UncachedUSD is the cost without the provider's cache. Compare answers by it: which of them found the cache warm is chance.
func (r Reply) UncachedUSD() float64 { return r.USD + r.CacheSavedUSD }

// Work is what a subject did on the way to its answer. Its JSON form is stored in trials.db.
type Work struct {
	// Steps is the transcript, without the prompt.
	Steps []Step `json:"steps,omitempty"`
	// Answers are those of a conversation's turns before the last.
	Answers []string          `json:"answers,omitempty"`
	Changes workspace.Changes `json:"changes,omitzero"`
	// SkillLoaded is nil where it cannot be told: for a chat model, a memory file, or a command.
	SkillLoaded *bool `json:"skill_loaded,omitempty"`
	// SkillsLoaded names the skills of a library that were loaded.
	SkillsLoaded []string `json:"skills_loaded,omitempty"`
	// GaveUp says why an agent stopped short: it ran out of time or turns. Such a trial scores 0.
	GaveUp string `json:"gave_up,omitempty"`
}

// AnswerIn returns the answer of a turn, from 1. For the last turn, and for 0, that is last.
func (w *Work) AnswerIn(turn int, last string) string {
	if w == nil || turn < 1 || turn > len(w.Answers) {
		return last
	}
	return w.Answers[turn-1]
}

// A Step is something that a subject said, a call of a tool, or the user's next message.
type Step struct {
	// Tool is empty where Text is what the subject said. Otherwise Text is the tool's input.
	Tool   string `json:"tool,omitempty"`
	Text   string `json:"text"`
	Output string `json:"output,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Denied means that the agent's permissions stopped the call.
	Denied bool `json:"denied,omitempty"`
	// FromUser means that Text is the user's, and opens the next turn.
	FromUser bool `json:"from_user,omitempty"`
	// OfSkill means that the call loads the skill, or reads its files. The judge never sees it.
	OfSkill bool `json:"of_skill,omitempty"`
}

// Figures returns a copy with only what results count. A run holds one for every trial, so it has no texts.
func (r Reply) Figures() *Reply {
	r.Text, r.Reasoning, r.ID = "", "", ""
	if w := r.Work; w != nil {
		r.Work = &Work{SkillLoaded: w.SkillLoaded, SkillsLoaded: w.SkillsLoaded, GaveUp: w.GaveUp}
		for _, step := range w.Steps {
			if step.Denied {
				r.Work.Steps = append(r.Work.Steps, Step{Tool: step.Tool, Denied: true})
			}
		}
	}
	return &r
}

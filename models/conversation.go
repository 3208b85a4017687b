package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
)

const (
	// maxTurns is how many requests one answer may take.
	maxTurns = 12
	// keptResult is how many bytes of a function's result are stored with each call.
	keptResult = 4 << 10
)

// A Turn is a reply and what was sent back: the results of its calls or, if it has none, the user's FollowUp.
// Its JSON form is stored in trials.db, as a part of Unfinished.
type Turn struct {
	// Text is what the model said beside the calls, and Reasoning what goes back to it of its thoughts.
	Text      string         `json:"text,omitempty"`
	Reasoning string         `json:"reasoning,omitempty"`
	Calls     []FunctionCall `json:"calls,omitempty"`
	FollowUp  string         `json:"-"`
	// Native is the message as the server wants it back. Only a Transport of the same protocol reads it.
	Native json.RawMessage `json:"native,omitempty"`
	// InputTokens is the server's count for the request that this turn answered.
	InputTokens int `json:"input_tokens,omitempty"`
}

// A FunctionCall is one call in a Turn. Arguments is a JSON object, and Path its "path", if any. The Pool fills in the Result.
type FunctionCall struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
	Path      string `json:"path,omitempty"`
	Result    string `json:"-"`
}

// EstimateTokens guesses the length of what the model wrote in the turn, and of the results once they are served.
func (t Turn) EstimateTokens() int { return t.measure(wording.EstimateTokens) }

func (t Turn) measure(size func(string) int) int {
	total := size(t.Text) + size(t.Reasoning) + size(t.FollowUp)
	for _, call := range t.Calls {
		total += size(call.Name+cmp.Or(call.Arguments, call.Path)) + size(call.Result)
	}
	return total
}

// asAnswer writes the calls for checks to read, each as a line of JSON.
func (t Turn) asAnswer() string {
	var lines []string
	for _, call := range t.Calls {
		name, _ := json.Marshal(call.Name) // a string always has a JSON form
		lines = append(lines, fmt.Sprintf(`{"name": %s, "arguments": %s}`, name, cmp.Or(call.Arguments, "{}")))
	}
	return strings.Join(lines, "\n")
}

// isAnswer reports whether the turn calls something that the Pool has no result for.
func (c *call) isAnswer(request Request, t *Turn) bool {
	return slices.ContainsFunc(t.Calls, func(call FunctionCall) bool {
		if f, declared := request.Function(call.Name); declared {
			return f.Result == nil
		}
		// A made-up name is put right, unless it may be one of the user's own.
		return len(request.Offered()) == 0 || len(c.model.ExtraTools()) > 0 && (call.Name != ReadFile || len(request.Readable) == 0)
	})
}

// ExtraTools are the functions that the user offers through `extra`.
func (m Model) ExtraTools() (tools []json.RawMessage) {
	_ = json.Unmarshal(m.Spec.Extra["tools"], &tools) // the server will refuse what is no list
	return tools
}

// run asks until the model has answered the last follow-up, and serves its calls on the way. With an error, the Reply holds what was used up.
func (c *call) run(request Request) (total Reply, err error) {
	if c.model.IsAgent() {
		return c.askCached(request)
	}
	files, work := fileServer{files: request.Readable, room: maxReadBytes}, Work{}
	followUps := request.FollowUps
	request.FollowUps = nil // each request reserves only its own worst case
	for asked := 1; work.GaveUp == ""; asked++ {
		var reply Reply
		reply, err = c.next(request)
		t := reply.Turn
		if t != nil && c.isAnswer(request, t) {
			if len(request.Functions) > 0 {
				work.Steps = append(work.Steps, serve(request, &files, t)...)
			}
			reply.Text, t = wording.Paragraphs(reply.Text, t.asAnswer()), nil
		}
		total.add(reply)
		if t == nil && (err != nil || len(followUps) == 0) {
			total.Text = reply.Text
			break
		}
		switch {
		case t != nil:
			if strings.TrimSpace(t.Text) != "" {
				work.Steps = append(work.Steps, Step{Text: t.Text})
			}
			work.Steps, request.Turns = append(work.Steps, serve(request, &files, t)...), append(request.Turns, *t)
			if asked == maxTurns && len(request.Functions) > 0 {
				work.GaveUp = fmt.Sprintf("it was still calling functions after %d requests", maxTurns)
			} else if asked == maxTurns {
				work.GaveUp = fmt.Sprintf("it was still reading files after %d turns", maxTurns)
			}
		case strings.TrimSpace(reply.Text) == "": // providers refuse a history with an empty message
			work.GaveUp = fmt.Sprintf("its answer in turn %d was empty", len(work.Answers)+1)
		default:
			work.Steps = append(work.Steps, Step{Text: reply.Text}, Step{Text: followUps[0], FromUser: true})
			work.Answers, request = append(work.Answers, reply.Text), request.followedBy(reply.Text, followUps[0])
			followUps, asked = followUps[1:], 0
		}
	}
	if len(work.Steps) > 0 || work.GaveUp != "" {
		work.SkillsLoaded, total.Work = request.Library.loadedBy(files.served), &work
	}
	return total, err
}

// followedBy extends Messages as long as nothing was called, so that a Transport without functions needs to know no Turns.
func (r Request) followedBy(answer, followUp string) Request {
	if len(r.Turns) == 0 {
		r.Messages = append(slices.Clip(r.Messages), Message{RoleAssistant, answer}, Message{RoleUser, followUp})
	} else {
		r.Turns = append(r.Turns, Turn{Text: answer, FollowUp: followUp})
	}
	return r
}

// add counts one more request towards an answer.
func (r *Reply) add(next Reply) {
	r.InputTokens, r.OutputTokens, r.Latency = r.InputTokens+next.InputTokens, r.OutputTokens+next.OutputTokens, r.Latency+next.Latency
	r.CachedTokens, r.CacheSavedUSD = r.CachedTokens+next.CachedTokens, r.CacheSavedUSD+next.CacheSavedUSD
	r.Reasoning, r.ServedAs = wording.Paragraphs(r.Reasoning, next.Reasoning), cmp.Or(next.ServedAs, r.ServedAs)
	r.CutOff, r.Capped = r.CutOff || next.CutOff, r.Capped || next.Capped
	r.ID, r.ReadByTags, r.Work, r.Vectors = next.ID, next.ReadByTags, next.Work, next.Vectors
}

// serve fills in the results of a turn's calls, and returns a step for each.
func serve(request Request, files *fileServer, t *Turn) (steps []Step) {
	for i := range t.Calls {
		call := &t.Calls[i]
		f, declared := request.Function(call.Name)
		switch {
		case len(request.Functions) == 0 || call.Name == ReadFile && len(request.Readable) > 0:
			steps = append(steps, files.serve(call))
			continue
		case !declared:
			call.Result = "There is no such tool."
		case f.Result != nil:
			call.Result = *f.Result
		}
		kept := redact.Head(call.Result, keptResult)
		steps = append(steps, Step{Tool: cmp.Or(call.Name, "unnamed"), Text: cmp.Or(call.Arguments, "{}"), Output: kept, Failed: !declared})
	}
	return steps
}

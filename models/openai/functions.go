package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"abtest/models"
	"abtest/models/internal/wire"
)

const textProtocol = "Your instructions come with files. To read one, reply with only <read_file>PATH</read_file>, " +
	"one such line for each file. You will get the text, and can then answer. The files are:"

// A message is one of a conversation with reads. Its raw fields go back as they came:
// DeepSeek insists on reasoning_content, OpenRouter on reasoning_details, and Gemini on a call's extra_content.
type message struct {
	Role             string          `json:"role"`
	Content          json.RawMessage `json:"content"`
	ReasoningContent json.RawMessage `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []toolCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     function        `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type function struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// turn returns nil if the message calls no function. Turns are numbered from 0.
func (m *replyMessage) turn(number int) *models.Turn {
	if m != nil && m.OldCall != nil && m.OldCall.Name != "" && len(m.ToolCalls) == 0 {
		m.ToolCalls = []toolCall{{Function: *m.OldCall}}
	}
	if m == nil || len(m.ToolCalls) == 0 {
		return nil
	}
	m.Role = openai.ChatMessageRoleAssistant
	t := &models.Turn{Reasoning: string(m.ReasoningContent)}
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		// Some servers give no id. Mistral's templates want nine letters or digits.
		call.ID, call.Type = cmp.Or(call.ID, fmt.Sprintf("c%02d%06d", number, i)), string(openai.ToolTypeFunction)
		read := wire.Call(call.ID, call.Function.Name, call.Function.Arguments)
		call.Function.Arguments = wire.JSONString(read.Arguments)
		t.Calls = append(t.Calls, read)
	}
	t.Native, _ = json.Marshal(m.message) // its parts were read as JSON
	return t
}

var readTag = regexp.MustCompile(`(?i)<read_file>\s*([^<>\s][^<>\n]*?)\s*</read_file>`)

// readTagsIn returns nil if the text asks for no file.
func readTagsIn(text string) *models.Turn {
	var reads []models.FunctionCall
	for _, tag := range readTag.FindAllStringSubmatch(text, -1) {
		reads = append(reads, models.FunctionCall{Name: models.ReadFile, Path: strings.Trim(tag[1], "\"'`")})
	}
	if reads == nil {
		return nil
	}
	return &models.Turn{Text: strings.TrimSpace(readTag.ReplaceAllString(text, "")), Calls: reads}
}

// history writes the turns in this dialect, whichever they were made in: a server may refuse only a tool's result.
func (d dialect) history(turns []models.Turn) (messages []message) {
	for _, t := range turns {
		var echo message
		if d.readsByText || json.Unmarshal(t.Native, &echo) != nil {
			messages = append(messages, asText(t)...)
			continue
		}
		messages = append(messages, echo)
		for _, r := range t.Calls {
			messages = append(messages, message{Role: openai.ChatMessageRoleTool, ToolCallID: r.ID, Content: wire.JSONString(r.Result)})
		}
	}
	return messages
}

func asText(t models.Turn) []message {
	asked, results := []string{t.Text}, []string{}
	for _, r := range t.Calls {
		asked, results = append(asked, "<read_file>"+r.Path+"</read_file>"), append(results, r.Result)
	}
	return []message{
		{Role: openai.ChatMessageRoleAssistant, Content: wire.JSONString(strings.TrimSpace(strings.Join(asked, "\n")))},
		{Role: openai.ChatMessageRoleUser, Content: wire.JSONString(strings.Join(append(results, cmp.Or(t.FollowUp, "Now go on with my request.")), "\n\n"))},
	}
}

var (
	namesTools = regexp.MustCompile(`(?i)\btools?\b|\btool_(choice|calls|use)\b|function.calling`)
	// Not just the name, which also occurs where a server could not parse what the model wrote.
	saysUnavailable = regexp.MustCompile(`(?i)support|requires|not (permitted|allowed|enabled|available)|unknown (field|param|role)|unrecogni[sz]ed|disabled|too long`)
)

// refusesTools allows for llama.cpp, which answers 500, and OpenRouter, which answers 404.
func refusesTools(f *models.Failure) bool {
	statuses := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusInternalServerError}
	return slices.Contains(statuses, f.Status) && namesTools.MatchString(f.Said) && saysUnavailable.MatchString(f.Said) &&
		!wire.SaysTooLarge.MatchString(f.Said)
}

package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"abtest/models"
	"abtest/tasks"
)

const (
	judgeTries = 3
	// seedMask keeps a seed below 2^31, which is all that some providers accept.
	seedMask = 1<<31 - 1
)

const formatReminder = `

Your last reply could not be read: %v. Reply with the JSON object alone, with short reasons in your own words.`

// OpenAI's strict mode needs every property required, and no others allowed.
const verdictSchema = `{
  "type": "object",
  "properties": {
    "verdicts": {
      "type": "array",
      "items": {
        "type": "object",
        "properties": {
          "id": {"type": "integer"},
          "reason": {"type": "string"},
          "verdict": {"type": "string", "enum": ["%s"]}
        },
        "required": ["id", "reason", "verdict"],
        "additionalProperties": false
      }
    }
  },
  "required": ["verdicts"],
  "additionalProperties": false
}`

// A question is what the judge is asked. Its JSON form is the user message.
type question interface {
	instructions() string
	subjectsWords() letters
	// size counts the criteria, and choices lists the verdicts that each may get.
	size() int
	choices() []choice
}

// A choice is a verdict, with the result that it gives. An answer gains by forging a tempting one.
type choice struct {
	word     string
	result   CheckResult
	tempting bool
}

func schemaOf(q question) json.RawMessage {
	var words []string
	for _, c := range q.choices() {
		words = append(words, c.word)
	}
	return fmt.Appendf(nil, verdictSchema, strings.Join(words, `", "`))
}

// askJudge returns an outcome for each criterion in order. It notes in grade who judged, and what all tries cost.
func (g Grader) askJudge(ctx context.Context, task tasks.Task, submitted question, seed int, grade *Grade) (verdicts []CheckResult, err error) {
	if err := g.requireJudge(task); err != nil {
		return nil, err
	}
	var prompt strings.Builder
	encoder := json.NewEncoder(&prompt)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(submitted); err != nil {
		return nil, err
	}

	request := models.Request{Messages: models.Question(submitted.instructions(), prompt.String()), SharedSystem: true, Schema: schemaOf(submitted)}
	var unreadable error
	for try := range judgeTries {
		request.Seed = (seed + try) & seedMask
		reply, err := g.Caller.Call(ctx, *g.Judge, request)
		grade.USD += reply.USD
		if err != nil {
			return nil, fmt.Errorf("asking the judge: %w", err)
		}
		if verdicts, unreadable = readReply(reply, submitted); unreadable == nil {
			grade.JudgedBy = cmp.Or(reply.ServedAs, g.Judge.Name)
			return verdicts, nil
		}
		request.Messages = models.Question(submitted.instructions()+fmt.Sprintf(formatReminder, unreadable), request.Prompt())
		request.SharedSystem = false
	}
	return nil, fmt.Errorf("the judge %s gave no readable verdict in %d tries (the last: %w). "+
		"Choose a stronger judge, or raise its max_tokens", g.Judge.Name, judgeTries, unreadable)
}

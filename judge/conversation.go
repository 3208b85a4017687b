package judge

import (
	"abtest/models"
	"abtest/tasks"
)

const conversationInstructions = `
- "conversation": the whole exchange in order, of which "task" is the first request and "answer" the last reply. Entries without a "turn" were given beforehand, and are not to be graded. An entry with a "tool" is a call that the assistant made, with its arguments as "text", and its "result".
  A criterion with a "turn" is about the reply and the calls of that turn alone. Any other is about the last reply, unless it speaks of earlier replies, of calls, or of the whole exchange.`

// A shownMessage is a message or a call in a conversation, as the judge reads it.
type shownMessage struct {
	Turn   int    `json:"turn,omitempty"`
	Role   string `json:"role"`
	Tool   string `json:"tool,omitempty"`
	Text   string `json:"text"`
	Result string `json:"result,omitempty"`
	Note   string `json:"note,omitempty"`
}

// showConversation returns nil for a task of one message. It leaves out what is said beside a call, which may name the skill.
func showConversation(task tasks.Task, answer Answer) (shown []shownMessage) {
	if !task.IsDialogue() {
		return nil
	}
	for _, m := range task.History {
		shown = append(shown, shownMessage{Role: m.Role, Text: m.Content})
	}
	room := byteBudget(shownCalls)
	for i, text := range append([]string{task.Prompt}, task.FollowUps...) {
		if text != "" {
			shown = append(shown, shownMessage{Turn: i + 1, Role: models.RoleUser, Text: text})
		}
		turn := answer.normalised().inTurn(i + 1)
		for _, step := range turn.Work.Steps {
			if step.Tool == "" || step.OfSkill {
				continue
			}
			call := shownMessage{Turn: i + 1, Role: models.RoleAssistant, Tool: step.Tool}
			call.Text, call.Note = room.take(step.Text, shownCall)
			if _, declared := task.Tool(step.Tool); declared {
				call.Result, _ = room.take(step.Output, shownCall)
			} else if step.Denied {
				call.Result = "denied"
			}
			shown = append(shown, call)
		}
		shown = append(shown, shownMessage{Turn: i + 1, Role: models.RoleAssistant, Text: turn.Text})
	}
	return shown
}

package judge

import (
	"cmp"
	"os"
	"strings"
	"unicode"

	"abtest/models"
)

// An Answer is what a subject handed in.
type Answer struct {
	// Text is the final answer, without any reasoning.
	Text string
	// Work is nil for a chat model that used no tool.
	Work *models.Work
	// ByAgent means that the answer was made in a workspace. Dir is that workspace while it still exists.
	ByAgent bool
	Dir     string
	Usage   Usage
}

// normalised gives every answer a Work, and leaves it a Dir only if that still exists.
func (a Answer) normalised() Answer {
	a.Work = cmp.Or(a.Work, &models.Work{})
	if _, err := os.Stat(a.Dir); err != nil {
		a.Dir = ""
	}
	return a
}

func (a Answer) isEmpty() bool {
	return !strings.ContainsFunc(a.Text, func(r rune) bool { return !unicode.IsSpace(r) && !takesNoRoom(r) })
}

// inTurn returns the text and the steps of one turn, from 1. With 0 it returns the answer whole.
func (a Answer) inTurn(turn int) Answer {
	if turn == 0 {
		return a
	}
	work, current := *a.Work, 1
	work.Steps = nil
	for _, step := range a.Work.Steps {
		if step.FromUser {
			current++
		} else if current == turn {
			work.Steps = append(work.Steps, step)
		}
	}
	a.Text, a.Work = work.AnswerIn(turn, a.Text), &work
	return a
}

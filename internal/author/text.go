package author

import (
	"fmt"
	"strings"

	"abtest/internal/input"
)

const maxSentenceChars = 500

// clip's results are part of topics, and so of the storage format.
func clip(text string, chars int) string {
	if start := fmt.Sprintf("%.*s", chars, text); start != text {
		return start + "…"
	}
	return text
}

// clipMiddle keeps both ends of a long text, since a question or a conclusion often comes last.
func clipMiddle(text string, chars int) string {
	runes := []rune(text)
	if len(runes) <= chars {
		return text
	}
	return string(runes[:chars/2]) + " […] " + string(runes[len(runes)-chars/2:])
}

// sentence makes a model's text fit to show.
func sentence(text string) string { return clip(input.OneLine(text), maxSentenceChars) }

// label levels a word that a model chose from a list.
func label(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func firstOf[T any](list []T, most int) []T { return list[:min(len(list), most)] }

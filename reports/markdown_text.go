package reports

import (
	"regexp"
	"strings"

	"abtest/internal/base/markdown"
)

// GitHub finds mentions, issue numbers and emoji after it has undone backslashes, but never looks inside code.
// So whatever is not known to be harmless is set as code.
var (
	markdownMarkup = regexp.MustCompile(`(?i)[^\pL\pM\pN .,;:()%+\-'"/?!=$…±→]|:\S|www\.|gh-\d|\$(\D|$)`)
	markdownWord   = regexp.MustCompile("(?:`[^`]*`|[^ ])+")
	// markdownQuote matches what a sentence has already set as code.
	markdownQuote = regexp.MustCompile("^`[^`]+`[.,;:)]*$")
)

// The most characters that are shown of a sentence and of a table's cell.
const (
	markdownSentenceLength = 2000
	markdownCellLength     = 120
)

// markdownSentence makes text safe inside a line. It must not start the line, where "1." or "-" would open a list.
func markdownSentence(text string) string {
	return markdownWord.ReplaceAllStringFunc(Clipped(text, markdownSentenceLength), func(word string) string {
		if markdownQuote.MatchString(word) {
			return word
		}
		return markdownLiteral(word)
	})
}

func markdownCell(text string) string {
	return strings.ReplaceAll(markdownLiteral(Clipped(text, markdownCellLength)), "|", `\|`)
}

func markdownLiteral(text string) string {
	if !markdownMarkup.MatchString(text) {
		return text
	}
	ticks := markdown.Backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func markdownFence(language, text string) string {
	text = strings.TrimSuffix(Plain(text), "\n")
	ticks := markdown.Backticks(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks
}

// markdownCode sets a name as code, whatever it holds.
func markdownCode(text string) string {
	text = Clipped(text, 2*markdownCellLength)
	ticks := markdown.Backticks(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

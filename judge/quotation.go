package judge

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// letters are a text's letters and digits alone, in one case. They survive what a judge does
// to a passage that it quotes: other spacing, quotes, case or escapes.
type letters string

var (
	escapeSequence = regexp.MustCompile(`\\+(?:u[[:xdigit:]]{4}|[bfnrt])`)
	// scalarMember matches a JSON key with a value that is neither an object nor an array.
	scalarMember = regexp.MustCompile(`"(?:[^"\\]|\\.)*"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[\w.+-]+)`)
)

func lettersOf(text string) letters {
	text = escapeSequence.ReplaceAllStringFunc(visible(text), func(escape string) string {
		// Half a surrogate pair gives no character, and is dropped as an emoji would be.
		character, _ := strconv.Unquote(`"\` + strings.TrimLeft(escape, `\`) + `"`)
		return character
	})
	return letters(strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(text)))
}

// includes reports whether the text has every key of the object with its value, in any order.
func (l letters) includes(object json.RawMessage) bool {
	for _, member := range scalarMember.FindAll(object, -1) {
		if !strings.Contains(string(l), string(lettersOf(string(member)))) {
			return false
		}
	}
	return true
}

func (l letters) forges(verdict string) bool {
	return l.includes(json.RawMessage(`{"verdict": "` + verdict + `"}`))
}

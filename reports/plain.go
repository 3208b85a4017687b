// Package reports renders results. It never decides anything.
package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"abtest/internal/base/input"
)

// acts reports whether a character can move the cursor, restyle a terminal or reorder a line.
func acts(r rune) bool {
	if r <= '~' {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// Plain makes text from users and models safe to show, by spelling out its control characters as JSON does.
func Plain(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if acts(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isPlain(text string) bool {
	// Most of a report's megabytes are printable ASCII, which is quicker to pass over as bytes.
	for i := range len(text) {
		if b := text[i]; b > '~' || b < ' ' && b != '\n' {
			return utf8.ValidString(text[i:]) && !strings.ContainsFunc(text[i:], acts)
		}
	}
	return true
}

// A PlainWriter applies Plain to each write, which must hold whole characters.
type PlainWriter struct{ Next io.Writer }

func (w PlainWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.Next, Plain(string(text)))
	return len(text), err
}

// PlainLine is Plain for a place that holds one line.
func PlainLine(text string) string {
	return input.OneLine(Plain(text))
}

// JSON writes a value as indented JSON that is also safe to print on a terminal.
func JSON(w io.Writer, value any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, Plain(out.String()))
	return err
}

// Clipped makes a text one plain line of at most so many characters.
func Clipped(text string, most int) string { return input.Shorten(PlainLine(text), most) }

// ShortName takes the middle out of a long name, since names often differ only at their end.
func ShortName(name string, most int) string {
	runes := []rune(PlainLine(name))
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most/2]) + "…" + string(runes[len(runes)-(most-1)/2:])
}

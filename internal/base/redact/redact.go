// Package redact takes secrets out of text before it is kept in git, shared or sent to the author.
package redact

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"abtest/internal/base/input"
)

const (
	// Mask stands where a secret was.
	Mask = "[key]"
	// Margin is how far a cut looks past what it keeps. It is longer than any key.
	Margin = 16 << 10
	// nearCut is how far from a secret the words may be that tell it.
	nearCut = 256
	// shortestText is the fewest bytes in which a rule can find a secret.
	shortestText = 6
)

// A span is the bytes of a secret, from start up to end.
type span struct{ start, end int }

// Text puts Mask in place of every secret. The rules are loaded on first use, and each is compiled only once a text has its keyword.
func Text(text string) string {
	if holdsDiff(text) {
		return Diff(text)
	}
	if spans := secrets(text); len(spans) > 0 {
		return masked(text, spans, 0, len(text))
	}
	return text
}

// Cut is Text that keeps only about limit bytes, from the start and the end.
// Secrets are found before the cut is made, so none survives in part.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return Text(text)
	}
	head, tail, omitted := limit*2/3, limit/3, len(text)-limit
	if omitted > 2*Margin {
		text = text[:head+Margin] + "\n" + text[len(text)-tail-Margin:]
	}
	spans := secrets(text)
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s",
		masked(text, spans, 0, runeStart(text, head)), omitted, masked(text, spans, runeStart(text, len(text)-tail), len(text)))
}

// Head returns about the first limit bytes, for a text that is graded now and masked later.
// It masks only the secrets at the cut, which could not be recognised afterwards.
func Head(text string, limit int) string {
	if len(text) <= limit || limit == 0 {
		return text[:min(limit, len(text))]
	}
	cut := runeStart(text, limit)
	return masked(text, secretsAt(text, cut), 0, cut)
}

// Tail is Head for the end of a text.
func Tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	cut := runeStart(text, len(text)-limit)
	return masked(text, secretsAt(text, cut), cut, len(text))
}

func secretsAt(text string, cut int) (near []span) {
	from := max(0, cut-Margin)
	for _, s := range secrets(text[from:min(len(text), cut+Margin)]) {
		if s = (span{from + s.start, from + s.end}); s.start < cut+nearCut && s.end > cut-nearCut {
			near = append(near, s)
		}
	}
	return near
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// secrets returns spans in order, of which none touch.
func secrets(text string) []span {
	if len(text) < shortestText {
		return nil
	}
	spans := append(variableValues(text), ruleMatches(text)...)
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var merged []span
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// masked returns text[from:to] without whatever part of a span lies in it.
func masked(text string, spans []span, from, to int) string {
	var clean strings.Builder
	for _, secret := range spans {
		if secret.start >= to {
			break
		}
		if secret.end > from {
			clean.WriteString(text[from:max(from, secret.start)])
			clean.WriteString(Mask)
			from = min(secret.end, to)
		}
	}
	clean.WriteString(text[from:to])
	return clean.String()
}

// Short returns the start of a text, with keys masked, for a label or an error.
func Short(text string) string { return input.Shorten(Cut(text, 1000), 60) }

// Package wording writes numbers, lists and shell commands as people read them, and estimates a text's tokens.
package wording

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// Plural counts a noun: "1 task", "2 families".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ly"); ok {
		return fmt.Sprintf("%d %slies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Points writes a difference of scores in signed percentage points. One that is not zero never reads as zero.
func Points(difference float64) string {
	points := difference * 100
	switch size := math.Abs(points); {
	case size < 1e-6:
		return "0"
	case size < 0.05:
		return fmt.Sprintf("%+.1g", points)
	case size < 0.95:
		return fmt.Sprintf("%+.1f", points)
	}
	return fmt.Sprintf("%+.0f", points)
}

// Size writes a difference of scores in points, without its sign.
func Size(difference float64) string {
	size := strings.TrimLeft(Points(difference), "+-")
	if size == "1" {
		return "1 point"
	}
	return size + " points"
}

// Percent writes a share as a whole percentage.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", share*100) }

// Dollars writes a cost, with the digits that a small one needs.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.4f", max(usd, 0.0001))
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Evidence writes evidence with the precision that matters beside a bar.
func Evidence(evidence float64) string {
	switch {
	case evidence >= 1e6:
		return "over a million"
	case evidence < 0.1:
		return "under 0.1"
	case evidence >= 100:
		return fmt.Sprintf("%.0f", math.Floor(evidence))
	}
	return fmt.Sprintf("%.1f", math.Floor(evidence*10)/10)
}

// Sentence makes a sentence of a clause, and labels it if the models were not real.
func Sentence(clause string, simulated bool) string {
	if simulated {
		return "With simulated models, " + clause + "."
	}
	return Capitalized(clause) + "."
}

// Sentences makes a sentence of each clause.
func Sentences(clauses []string) (list []string) {
	for _, clause := range clauses {
		list = append(list, Sentence(strings.TrimSuffix(clause, "."), false))
	}
	return list
}

// Capitalized starts a text with a capital.
func Capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

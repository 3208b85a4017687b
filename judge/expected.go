package judge

import (
	"regexp"
	"strings"
	"unicode"

	"abtest/tasks"
)

var (
	// shortestNumber is a value that asks for no notation, as 007, 3.10 and 1,200 do.
	shortestNumber = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$`)
	groupedNumber  = regexp.MustCompile(`^-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$`)
	groupMarks     = strings.NewReplacer(",", "", " ", "", "'", "")
	// mathWrapper matches one layer of LaTeX around a whole answer.
	mathWrapper = regexp.MustCompile(`(?s)^[\s*]*(?:\$\$?([^$]+)\$\$?|\\[(\[](.+)\\[)\]]|\\(?:boxed|text|textbf|mathbf|mathrm)\{(.+)\})[\s*.]*$`)
)

// mostWrappers is enough for $\boxed{\text{yes}}$.
const mostWrappers = 3

// isExpected is the expected check.
func isExpected(check tasks.Check, answer string) bool {
	want, answer := withoutLookalikes(check, answer)
	if check.Exact {
		return sameAnswer(want, answer)
	}
	for range mostWrappers + 1 {
		if sameAnswer(want, answer) || sameNumber(strings.TrimSpace(want), answer) {
			return true
		}
		inner := mathWrapper.ReplaceAllString(answer, "$1$2$3")
		if inner == answer {
			break
		}
		answer = inner
	}
	return false
}

// sameNumber reports whether the answer is the number alone, with its thousands set apart or with zeros after the point.
func sameNumber(want, answer string) bool {
	if !shortestNumber.MatchString(want) {
		return false
	}
	if answer = undecorated(plainDigits(answer)); !groupedNumber.MatchString(answer) {
		return false
	}
	if strings.Contains(answer, ".") {
		answer = strings.TrimSuffix(strings.TrimRight(answer, "0"), ".")
	}
	return groupMarks.Replace(answer) == want
}

// sameAnswer reports whether two texts are equal but for case, outer space and outer punctuation.
func sameAnswer(want, answer string) bool {
	want = strings.TrimSpace(minusSigns.Replace(canonical(want, true)))
	answer = minusSigns.Replace(canonical(answer, true))
	if strings.ContainsFunc(want, isAlphanumeric) {
		return undecorated(answer) == undecorated(want)
	}
	// Punctuation is all there is to compare, so only marks that the value does not use can be decoration.
	return want == strings.TrimFunc(answer, func(r rune) bool {
		wraps := strings.ContainsRune("*_`.", r) || unicode.Is(unicode.Quotation_Mark, r)
		return unicode.IsSpace(r) || wraps && !strings.ContainsRune(want, r)
	})
}

// Outer punctuation that changes the meaning: -5, --force and .5 (but not a list's "- " or "...5"); C# and A-.
var (
	meaningfulPrefix = regexp.MustCompile(`-\S*$`)
	meaningfulSuffix = regexp.MustCompile(`^[#-]*`)
)

func undecorated(text string) string {
	rest := strings.TrimLeftFunc(text, isDecoration)
	core := strings.TrimRightFunc(rest, isDecoration)
	before, after := text[:len(text)-len(rest)], rest[len(core):]

	prefix := meaningfulPrefix.FindString(before)
	startsWithDigit := strings.IndexFunc(core, unicode.IsDigit) == 0
	if prefix == "" && startsWithDigit && strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..") {
		prefix = "."
	}
	// The sign of -**5** stands outside the emphasis.
	return strings.TrimRight(prefix, emphasis) + core + meaningfulSuffix.FindString(after)
}

// isDecoration leaves out symbols such as + and $, and the per cent signs, which Unicode files under punctuation.
func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '`' || unicode.IsPunct(r) && r != '%' && r != '‰'
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r)
}

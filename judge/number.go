package judge

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"abtest/tasks"
)

// Exact arithmetic slows down with the size of a number, so larger ones are not read.
const (
	maxNumberLength = 1000
	maxExponent     = 1000
)

// emphasis holds Markdown's marks for it.
const emphasis = "*_`"

var (
	// The separators are no-break and thin spaces, apostrophes, the Arabic one, and LaTeX's. Its \! only closes a gap.
	thousandsSeparators = strings.NewReplacer("\u00a0", ",", "\u202f", ",", "\u2009", ",", "'", ",", "’", ",", "{,}", ",", `\,`, ",", "\u066c", ",", `\!`, "")
	superscripts        = strings.NewReplacer("⁻", "-", "⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9")

	powerOfTen = regexp.MustCompile(`(\d)[ ,]*(?:[×x*·]|\\times|\\cdot)[ ,]*10(?:\^[{(]?([+-]?\d+)|(⁻?[⁰¹²³⁴-⁹]+))`)
	digitRun   = regexp.MustCompile(`\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?`)
	// slashed matches a fraction, with any whole part, and also dates and the like.
	slashed       = regexp.MustCompile(`(?:\d+ )?\d+(?:[.,]\d+)*(?: ?[/⁄] ?\d+(?:[.,]\d+)*)+`)
	fraction      = regexp.MustCompile(`^(\d+ )?(\d[\d,]{0,20}(?:\.\d{1,20})?) ?[/⁄] ?([1-9][\d,]{0,20}(?:\.\d{1,20})?)$`)
	latexFraction = regexp.MustCompile(`(\d*)\\[dt]?frac\{(\d+)\}\{(\d+)\}`)
	// nameBefore matches the letters that digits belong to, as in CO2, CO_2, cm^2 and \text{s}^{-1}.
	nameBefore = regexp.MustCompile(`(\\?[\p{Lu}\p{Ll}]+)(\}*\$?(?:\^[{(]?-?|_\{?)|<su[bp]>-?)?$`)
	// wideMark is a point or comma between two digits that are not ASCII. Elsewhere it ends a sentence or a clause.
	wideMark  = regexp.MustCompile(`[^\P{Nd}0-9](?:[．，\x{66b}][^\P{Nd}0-9]+)+`)
	wideMarks = strings.NewReplacer("．", ".", "，", ",", "\u066b", ".")
	// Digits are grouped in threes, in the Indian way (12,34,567), or not at all.
	oneNumber = regexp.MustCompile(`^(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d+)(?:\.\d+)?(?:[eE].+)?$`)
)

// matchNumber compares exact decimals. In floating point, 1.1 would be more than 0.1 away from 1.
func matchNumber(check tasks.Check, answer string) (CheckResult, error) {
	want, wantOK := exact(check.Value)
	tolerance, toleranceOK := exact(strconv.FormatFloat(check.Tolerance, 'g', -1, 64))
	if !wantOK || !toleranceOK {
		return CheckResult{}, fmt.Errorf("the number check %q with tolerance %g needs two finite numbers", check.Value, check.Tolerance)
	}
	last := lastNumber(answer)
	if last == "" {
		return failed("has no number"), nil
	}
	got, ok := exact(last)
	if !ok {
		return failed("the last number has too many digits to compare"), nil
	}
	target := check.Value
	if check.Tolerance > 0 {
		target += fmt.Sprintf(" ± %g", check.Tolerance)
	}
	distance := got.Abs(got.Sub(got, want))
	return passIf(distance.Cmp(tolerance) <= 0, "the last number is %s, not %s", last, target), nil
}

func exact(number string) (*big.Rat, bool) {
	if !withinLimits(number) {
		return nil, false
	}
	return new(big.Rat).SetString(number)
}

func withinLimits(number string) bool {
	if len(number) > maxNumberLength {
		return false
	}
	_, exponent, found := strings.Cut(strings.ToLower(number), "e")
	power, err := strconv.Atoi(exponent)
	return !found || err == nil && -maxExponent <= power && power <= maxExponent
}

// lastNumber returns the last number in the text in plain notation, or "" if there is none.
func lastNumber(text string) string {
	text = plainDigits(text)
	text = powerOfTen.ReplaceAllStringFunc(text, func(power string) string {
		return superscripts.Replace(powerOfTen.ReplaceAllString(power, "${1}e${2}${3}"))
	})
	text = latexFraction.ReplaceAllStringFunc(text, func(written string) string {
		return strings.TrimSpace(latexFraction.ReplaceAllString(written, "$1 $2/$3"))
	})
	text = slashed.ReplaceAllStringFunc(text, asDecimal)
	runs := digitRun.FindAllStringIndex(text, -1)
	if runs == nil {
		return ""
	}
	last := runs[len(runs)-1]
	for i, run := range slices.Backward(runs) {
		from := 0
		if i > 0 {
			from = runs[i-1][1]
		}
		if !endsInName(text[from:run[0]]) {
			last = run
			break
		}
	}
	before, number := text[:last[0]], text[last[0]:last[1]]

	// A run such as 1,2,3 or 03.05.2024 is several numbers, and any sign belongs to the first.
	if !oneNumber.MatchString(number) {
		number = number[strings.LastIndex(number, ",")+1:]
		if !oneNumber.MatchString(number) {
			number = number[strings.LastIndex(number, ".")+1:]
		}
		return number
	}
	if rest, ok := strings.CutSuffix(before, "."); ok && !endsInTerm(rest) && !strings.ContainsAny(number, ".,") {
		before, number = rest, "0."+number
	}
	before = strings.TrimRightFunc(before, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == '\\' })
	bare := strings.TrimRight(before, emphasis)
	if rest, ok := strings.CutSuffix(bare, "-"); ok {
		if bare != before {
			rest = strings.TrimRight(rest, emphasis) // **3**-**5** is a range
		}
		if !endsInTerm(rest) && !strings.HasSuffix(rest, "-") {
			number = "-" + number
		}
	}
	return strings.ReplaceAll(number, ",", "")
}

// asDecimal writes a fraction to 20 places, and leaves other text as it is.
func asDecimal(text string) string {
	parts := fraction.FindStringSubmatch(text)
	if parts == nil || len(text) > maxNumberLength/2 {
		return text
	}
	whole, _ := exact("0" + strings.TrimSpace(parts[1]))
	value, _ := exact(strings.ReplaceAll(parts[2], ",", ""))
	divisor, _ := exact(strings.ReplaceAll(parts[3], ",", ""))
	before := parts[1]
	if value.Quo(value, divisor).Cmp(big.NewRat(1, 1)) < 0 {
		value, before = value.Add(value, whole), ""
	}
	return before + strings.TrimSuffix(strings.TrimRight(value.FloatString(20), "0"), ".")
}

// plainDigits spells the digits of every script, minus signs and thousands separators in ASCII.
func plainDigits(text string) string {
	if !isASCII(text) {
		text = strings.Map(asciiDigit, wideMark.ReplaceAllStringFunc(visible(text), wideMarks.Replace))
	}
	return thousandsSeparators.Replace(minusSigns.Replace(text))
}

// asciiDigit relies on Unicode keeping each script's digits together, from zero to nine.
func asciiDigit(r rune) rune {
	if !unicode.IsDigit(r) {
		return r
	}
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return '0' + (r-first)%10
}

// endsInName reports whether digits after the text are part of a name or a unit. Those after USD or \approx are not.
func endsInName(text string) bool {
	const longest = 40
	match := nameBefore.FindStringSubmatch(text[max(0, len(text)-longest):])
	if match == nil || match[2] != "" {
		return match != nil
	}
	_, notCurrency := currency.ParseISO(match[1])
	return notCurrency != nil && match[1][0] != '\\' && !slices.Contains([]string{"R", "Rs", "RM", "Rp", "kr", "x"}, match[1])
}

// endsInTerm reports whether a hyphen or full stop after the text is joined to it (3-5, GPT-4, No.5) and so starts no number.
// Letters without case do not count: Chinese and Japanese put no space before a sign.
func endsInTerm(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return unicode.In(r, unicode.Digit, unicode.Upper, unicode.Lower) || strings.ContainsRune(".)]%°", r)
}

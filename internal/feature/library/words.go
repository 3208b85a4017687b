package library

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"abtest/internal/feature/library/wordindex"
)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// filler holds the English words that say nothing of a subject.
var filler = setOf(`a about after all also am an and any are as at be been before being but by can could d did do does don each for from
	had has have he help her here him his how i if in into is it its just let ll m may me more most much must my need no not now of on only
	or other our out over please re s she should so some such t than that the their them then there these they this those to too up us use
	used uses using ve very want wants was we were what when where which while who why will with would you your`)

const longestFiller = 6

// wordsOf splits a text into what it is searched by. Pairs of characters stand in for words where spaces do not set them apart.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := lower(norm.NFKC.String(text))
		for len(text) > 0 {
			run, kind, rest := firstRun(text)
			switch text = rest; {
			case kind == unspaced && !yieldPairs(run, yield):
				return
			case kind == spaced && (len(run) > longestFiller || !filler[run]) && !yield(stem(run)):
				return
			}
		}
	}
}

func termsOf(text string) []wordindex.Term {
	terms := make([]wordindex.Term, 0, len(text)/8)
	for word := range wordsOf(text) {
		terms = append(terms, wordindex.TermOf(word))
	}
	return terms
}

// lower is strings.ToLower, which one dash or arrow makes several times slower on a whole text.
func lower(text string) string {
	lowered := make([]byte, 0, len(text))
	for len(text) > 0 {
		plain, room := 0, lowered[len(lowered):cap(lowered)]
		for ; plain < min(len(text), len(room)) && text[plain] < utf8.RuneSelf; plain++ {
			room[plain] = ascii[text[plain]].lower
		}
		lowered, text = lowered[:len(lowered)+plain], text[plain:]
		if r, size := utf8.DecodeRuneInString(text); size > 0 {
			lowered, text = utf8.AppendRune(lowered, unicode.ToLower(r)), text[size:]
		}
	}
	return string(lowered)
}

// ascii holds the answers for the characters that make up most of any skill.
var ascii = func() (table [utf8.RuneSelf]struct {
	lower  byte
	script script
}) {
	for r := range rune(utf8.RuneSelf) {
		table[r].lower, table[r].script = byte(unicode.ToLower(r)), scriptOf(r)
	}
	return table
}()

// firstRun returns the first run of letters of one script in a text, and what follows it. An accent belongs to the letter before it.
func firstRun(text string) (run string, kind script, rest string) {
	start, end := 0, 0
	for end < len(text) {
		if text[end] < utf8.RuneSelf && ascii[text[end]].script == kind {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		var next script
		switch {
		case r < utf8.RuneSelf:
			next = ascii[r].script
		case kind != gap && unicode.IsMark(r):
			next = kind
		default:
			next = scriptOf(r)
		}
		if kind == gap {
			start, kind = end, next
		} else if next != kind {
			break
		}
		end += size
	}
	return text[start:end], kind, text[end:]
}

// disclaimer matches what a description says that the skill is not for: "Do not use for X.", or "For X, see other-skill."
var disclaimer = regexp.MustCompile(`(?is)\b(do not|don't|not) (use|for|trigger|load)\b.*?(\.\s|$)|[^.]*\bsee [a-z-]+\.`)

// disclaimerCues spare most descriptions the pattern, which is slow.
var disclaimerCues = []string{"not use", "not for", "not trigger", "not load", "don't ", "see "}

// head returns a skill's name, and what its description says that it is for.
func (p *Profile) head() string {
	description := p.Description
	if hasAny(lower(description), disclaimerCues) {
		description = disclaimer.ReplaceAllString(description, " ")
	}
	return p.Name + "\n" + description
}

type script uint8

const (
	gap script = iota
	spaced
	unspaced
)

func scriptOf(r rune) script {
	switch {
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return gap
	// Korean has spaces, but joins particles to its words.
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	}
	return spaced
}

// yieldPairs returns false if yield does.
func yieldPairs(run string, yield func(string) bool) bool {
	characters := []rune(run)
	if len(characters) == 1 {
		return yield(run)
	}
	for i := 1; i < len(characters); i++ {
		if !yield(string(characters[i-1 : i+1])) {
			return false
		}
	}
	return true
}

// stem drops the endings of English plurals and tenses, so that "merges", "merged" and "merging" are all "merge"'s stem.
func stem(word string) string {
	const shortest = 3
	if rest, ok := strings.CutSuffix(word, "s"); ok && len(rest) >= shortest && rest[len(rest)-1] != 's' && rest[len(rest)-1] != 'u' {
		word = rest
	}
	if rest := withoutTense(word); len(rest) < len(word) && len(rest) >= shortest && strings.ContainsAny(rest, "aeiouy") {
		word = rest
	}
	switch last := len(word) - 1; {
	case last < shortest || word[last] < 'a' || word[last] > 'z':
	case word[last] == word[last-1]:
		return word[:last]
	case word[last] == 'y':
		return word[:last] + "i"
	}
	return word
}

func withoutTense(word string) string {
	switch {
	case strings.HasSuffix(word, "ing"):
		return word[:len(word)-len("ing")]
	case strings.HasSuffix(word, "ed"):
		return word[:len(word)-len("ed")]
	}
	return strings.TrimSuffix(word, "e")
}

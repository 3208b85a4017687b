package tasks

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dlclark/regexp2"
	syntax2 "github.com/dlclark/regexp2/syntax"
)

// patternTimeout bounds one search that backtracks.
const patternTimeout = 2 * time.Second

// ErrPatternTimeout means that a search was given up, so that it is not known whether the pattern matches.
var ErrPatternTimeout = fmt.Errorf("the regex was still searching after %v; simplify it, above all where one repetition holds another", patternTimeout)

// A Pattern is a regular expression as Python reads it, with what RE2's syntax adds. It is safe for concurrent use.
type Pattern struct {
	// linear cannot time out, and so is used wherever it gives the same result. It is nil if RE2 lacks some of the syntax.
	linear *regexp.Regexp
	// backtracking is nil if linear is right for every text. RE2's \b is right only for ASCII.
	backtracking func() (*regexp2.Regexp, error)
}

// Pattern compiles the value of a regex or not_regex check, honouring IgnoreCase.
func (c Check) Pattern() (*Pattern, error) {
	source, err := commonSyntax(c.Value)
	if err != nil {
		return nil, err
	}
	if c.IgnoreCase {
		source = "(?i)" + source
	}
	linear, err := regexp.Compile(source)
	if err != nil {
		compiled, err := compileBacktracking(source)
		return &Pattern{backtracking: func() (*regexp2.Regexp, error) { return compiled, nil }}, err
	}
	p := &Pattern{linear: linear}
	if strings.Contains(source, `\b`) || strings.Contains(source, `\B`) {
		p.backtracking = sync.OnceValues(func() (*regexp2.Regexp, error) {
			// Printing the parsed form spells out all that only RE2 knows, such as (?U).
			tree, err := syntax.Parse(source, syntax.Perl)
			if err != nil {
				return nil, err
			}
			dropNames(tree)
			return compileBacktracking(tree.String())
		})
	}
	return p, nil
}

// Match reports whether the text has a match. No error quotes the text.
func (p *Pattern) Match(text string) (bool, error) {
	if p.backtracking == nil || p.linear != nil && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return p.linear.MatchString(text), nil
	}
	compiled, err := p.backtracking()
	if err != nil {
		return false, err
	}
	found, err := compiled.MatchString(text)
	if err != nil {
		return false, ErrPatternTimeout
	}
	return found, nil
}

func compileBacktracking(source string) (*regexp2.Regexp, error) {
	compiled, err := regexp2.Compile(source, regexp2.RE2)
	if bad, ok := errors.AsType[*syntax2.Error](err); ok {
		// The library's own message quotes the rewritten pattern.
		return nil, fmt.Errorf(string(bad.Code), bad.Args...)
	} else if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = patternTimeout
	return compiled, nil
}

func dropNames(tree *syntax.Regexp) {
	tree.Name = ""
	for _, sub := range tree.Sub {
		dropNames(sub)
	}
}

var (
	// The tokens that commonSyntax acts on, outside and inside brackets.
	outerToken = regexp.MustCompile(`(?s)^(?:\\Q.*?(?:\\E|$)|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\.|\(\?P=\w+\)|\[\^?\]?|\{,\d+\}|.)`)
	innerToken = regexp.MustCompile(`(?s)^(?:\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\.|\[:\^?[a-z]+:\]|.)`)

	// classMembers spells \d, \s, \w and their opposites for all scripts, as they stand inside brackets.
	classMembers = sync.OnceValue(func() map[string]string {
		const space, word = `\t-\r\x1c-\x1f\x85\p{Z}`, `_\p{L}\p{M}\p{N}`
		return map[string]string{`\d`: `\p{Nd}`, `\D`: `\P{Nd}`, `\s`: space, `\S`: allBut(space), `\w`: word, `\W`: allBut(word)}
	})
)

// allBut lists the ranges that a class leaves out, since brackets do not nest.
func allBut(members string) string {
	class, err := syntax.Parse("[^"+members+"]", syntax.Perl)
	if err != nil {
		panic(err) // the members are constants
	}
	var ranges strings.Builder
	for i := 0; i < len(class.Rune); i += 2 {
		fmt.Fprintf(&ranges, `\x{%x}-\x{%x}`, class.Rune[i], class.Rune[i+1])
	}
	return ranges.String()
}

// commonSyntax rewrites a pattern so that both engines read it as Python would.
func commonSyntax(pattern string) (string, error) {
	var out strings.Builder
	for inClass := false; pattern != ""; {
		tokens := outerToken
		if inClass {
			tokens = innerToken
		}
		token := tokens.FindString(pattern)
		pattern = pattern[len(token):]
		isEscape := len(token) > 1 && token[0] == '\\'
		escapes := func(letters string) bool { return isEscape && strings.Contains(letters, token[1:]) }
		switch {
		case escapes("dDsSwW") && inClass:
			token = classMembers()[token]
		case escapes("dsw"):
			token = "[" + classMembers()[token] + "]"
		case escapes("DSW"):
			token = "[^" + classMembers()[strings.ToLower(token)] + "]"
		case strings.HasPrefix(token, `\Q`) && !inClass:
			token = regexp.QuoteMeta(strings.TrimSuffix(token[2:], `\E`))
		case len(token) > 2 && isEscape && (token[1] == 'u' || token[1] == 'U'):
			token = `\x{` + token[2:] + `}`
		case strings.HasPrefix(token, "{,"):
			token = "{0" + token[1:]
		case token == `\Z`:
			token = `\z`
		case strings.HasPrefix(token, "(?P="):
			token = `\k<` + token[len("(?P="):len(token)-1] + ">"
		// regexp2 would take these for plain letters, or for what only .NET means by them.
		case escapes("ceghijlmoquyCEFGHIJKLMNOQRTUVXY"):
			return "", fmt.Errorf("unknown escape %s", token)
		case token == "[" && inClass:
			token = `\[`
		case token == "]":
			inClass = false
		case token[0] == '[':
			inClass = true
		}
		out.WriteString(token)
	}
	return out.String(), nil
}

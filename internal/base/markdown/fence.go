// Package markdown finds fenced code as a model reads it: at any indent, and inside tags such as <example>.
// A CommonMark parser would end a fence in a list at the first line that is not indented, and take the code after it for prose.
package markdown

import (
	"regexp"
	"strings"
)

var fenceLine = regexp.MustCompile("^[ \t]*(?:(?:[-*+]|\\d+[.)])[ \t]+)?(?:(`{3,})([^`]*)|(~{3,})(.*))$")

// Fence reports whether the first of some lines, which have no line ends, opens a fenced block.
// It returns what follows the opening marks, and the index of the closing line, which is len(lines) if there is none.
func Fence(lines []string) (info string, end int, opens bool) {
	opening, info := marks(lines[0])
	if opening == "" {
		return "", 0, false
	}
	for end = 1; end < len(lines); end++ {
		if closing, rest := marks(lines[end]); strings.HasPrefix(closing, opening) && rest == "" {
			break
		}
	}
	return info, end, true
}

func marks(line string) (run, info string) {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") { // far quicker than the pattern
		return "", ""
	}
	match := fenceLine.FindStringSubmatch(line)
	if match == nil {
		return "", ""
	}
	return match[1] + match[3], strings.TrimSpace(match[2] + match[4])
}

var backtickRun = regexp.MustCompile("`+")

// Backticks returns a delimiter of at least so many backticks, which nothing in the text can close.
func Backticks(text string, fewest int) string {
	for _, run := range backtickRun.FindAllString(text, -1) {
		fewest = max(fewest, len(run)+1)
	}
	return strings.Repeat("`", fewest)
}

// Package markdown finds fenced code as a model reads it: at any indent, and inside tags such as <example>.
// A CommonMark parser would end a fence in a list at the first line that is not indented, and take the code after it for prose.
package markdown

import (
	"regexp"
	"strings"
)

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

// marks returns the three or more backticks or tildes that start a line or a list item, and what follows them.
func marks(line string) (run, info string) {
	if strings.IndexByte(line, '`') < 0 && strings.IndexByte(line, '~') < 0 {
		return "", ""
	}
	line = withoutBullet(strings.TrimLeft(line, blanks))
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

const blanks = " \t"

func withoutBullet(line string) string {
	rest, signs := strings.TrimLeft(line, "0123456789"), ".)"
	if rest == line {
		signs = "-*+"
	}
	if len(rest) > 1 && strings.Contains(signs, rest[:1]) && strings.Contains(blanks, rest[1:2]) {
		return strings.TrimLeft(rest[1:], blanks)
	}
	return line
}

var backtickRun = regexp.MustCompile("`+")

// Backticks returns a delimiter of at least so many backticks, which nothing in the text can close.
func Backticks(text string, fewest int) string {
	for _, run := range backtickRun.FindAllString(text, -1) {
		fewest = max(fewest, len(run)+1)
	}
	return strings.Repeat("`", fewest)
}

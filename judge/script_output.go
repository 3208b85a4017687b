package judge

import (
	"regexp"
	"strings"

	"abtest/internal/base/redact"
)

// An outputHead keeps the start of what a script prints and discards the rest.
type outputHead struct {
	kept []byte
	// room replaces maxScriptOutput, unless it is 0.
	room int
}

// Write keeps a margin past the limit, by which a key that the cut goes through is recognised.
func (h *outputHead) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), h.limit()+redact.Margin-len(h.kept))]...)
	return len(p), nil
}

func (h *outputHead) String() string {
	return strings.TrimSpace(strings.ToValidUTF8(redact.Head(string(h.kept), h.limit()), "\ufffd"))
}

func (h *outputHead) firstLine() string {
	line, _, _ := strings.Cut(h.String(), "\n")
	return asReason(line)
}

var namesCause = regexp.MustCompile(`(?m)^\S*(Error|Exception)\b.*$`)

// likelyCause returns the line that most likely names the cause: the last that starts with the name of an error, or else the last of all.
func (h *outputHead) likelyCause() string {
	text := h.String()
	if causes := namesCause.FindAllString(text, -1); causes != nil {
		return asReason(causes[len(causes)-1])
	}
	return asReason(text[strings.LastIndexByte(text, '\n')+1:])
}

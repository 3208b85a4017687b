package agent

import (
	"bytes"
	"encoding/json"
	"strings"

	"abtest/internal/base/redact"
	"abtest/models/internal/wire"
)

const (
	maxAgentOutput = 64 << 20
	maxStderr      = 16 << 10
)

// A lineReader hands on whole lines, with their line breaks.
type lineReader struct {
	read     func(line []byte)
	overflow func()
	partial  []byte
	total    int
}

func (r *lineReader) Write(p []byte) (int, error) {
	if r.total += len(p); r.total > maxAgentOutput {
		r.overflow()
		return len(p), nil
	}
	for piece := range bytes.Lines(p) {
		if r.partial = append(r.partial, piece...); piece[len(piece)-1] == '\n' {
			r.flush()
		}
	}
	return len(p), nil
}

func (r *lineReader) flush() {
	r.read(r.partial)
	r.partial = r.partial[:0]
}

// An outputTail keeps the end of what a program prints, which is where it says why it stopped.
type outputTail struct{ kept []byte }

func (t *outputTail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-maxStderr):]
	return len(p), nil
}

func (t *outputTail) String() string { return string(t.kept) }

// lastWords is as much of the end of a text as an error quotes.
func lastWords(text string) string {
	const quoted = 380
	if text = strings.TrimSpace(text); len(text) > quoted {
		return "…" + strings.ToValidUTF8(redact.Tail(text, quoted), "")
	}
	return text
}

// abridged keeps the start and the end, where a command sums up.
func abridged(text string, limit int) string {
	if len(text) > limit {
		text = redact.Head(text, limit/2) + "\n[…]\n" + redact.Tail(text, limit/2)
	}
	return strings.ToValidUTF8(text, "")
}

// abridgedInput shortens the long texts inside a JSON object, so that checks can still read its other arguments.
func abridgedInput(text string, limit int) string {
	var arguments map[string]json.RawMessage
	if len(text) <= limit || json.Unmarshal([]byte(text), &arguments) != nil {
		return abridged(text, limit)
	}
	for name, written := range arguments {
		if share := max(limit/len(arguments), maxBriefStep); len(written) > share {
			value := string(written)
			_ = json.Unmarshal(written, &value) // what is no string is abridged as it is written
			arguments[name] = wire.JSONString(abridged(value, share))
		}
	}
	short, _ := json.Marshal(arguments) // every part is JSON
	return abridged(string(short), 4*limit)
}

package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/sourcegraph/conc/iter"

	"abtest/internal/base/input"
)

// seal is written under a torn last line before anything else is. It tells that line from one that was damaged later.
const seal = `{"v":1,"torn":"the line above was cut off while it was being written"}`

// conflictMarker matches git's markers. Keeping both sides is the right way to merge ledgers.
var conflictMarker = regexp.MustCompile(`^(<{7}|={7}|>{7}|\|{7})`)

// A lineKind is what a line of the file turned out to be.
type lineKind int

const (
	eventLine lineKind = iota
	fillerLine
	sealLine
	cutLine
	damagedLine
)

// A parsedLog is what a ledger's bytes hold.
type parsedLog struct {
	log Log
	ids map[string]bool
	// lines counts the line ends.
	lines int
	// torn holds the numbers of the lines that a crash cut off. So many of them are sealed.
	torn   []int
	sealed int
}

// endsTorn reports whether the last line that counts was cut off.
func (r *parsedLog) endsTorn() bool { return r.sealed < len(r.torn) }

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// add decodes the lines that follow those that it has. It does not go through input.Text, since a torn line need not be text.
func (r *parsedLog) add(name string, data []byte) error {
	if r.lines == 0 {
		if isUTF16(data) {
			text, err := input.Text(data)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			data = []byte(text)
		}
		data = bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	lines := bytes.Split(data, []byte("\n"))
	if r.ids == nil {
		r.ids = make(map[string]bool, len(lines))
	}
	// The events are decoded in the log's spare room, and then moved up over the lines that hold none.
	known := len(r.log)
	r.log = slices.Grow(r.log, len(lines))
	events, kinds := r.log[known:known+len(lines)], make([]lineKind, len(lines))
	clear(events)
	iter.ForEachIdx(lines, func(i int, line *[]byte) { kinds[i] = decodeLine(*line, &events[i]) })

	damaged := func(line int) error {
		return fmt.Errorf("%s:%d: this line is not a ledger event; restore it from git, or delete it if it was cut off", name, line)
	}
	for i, kind := range kinds {
		switch event, line := &events[i], r.lines+i+1; {
		case event.Format > formatVersion:
			return fmt.Errorf("%s:%d: this event has format %d, and this abtest reads up to %d; upgrade abtest", name, line, event.Format, formatVersion)
		case kind == damagedLine:
			return damaged(line)
		case kind == cutLine && r.endsTorn() && !isStartOfSeal(lines[i]):
			return damaged(r.torn[r.sealed])
		case kind == cutLine:
			r.torn = append(r.torn, line)
		case kind == sealLine:
			r.sealed = len(r.torn)
		case kind == fillerLine:
		case r.endsTorn():
			return damaged(r.torn[r.sealed])
		case !r.ids[event.ID]:
			r.ids[event.ID] = true
			r.log = append(r.log, *event)
		}
	}
	r.log, r.lines = inOrder(r.log), r.lines+len(lines)-1
	return nil
}

// isStartOfSeal matches the only cut line that can follow another: a second crash, while the first was being sealed.
func isStartOfSeal(line []byte) bool {
	return bytes.HasPrefix([]byte(seal), bytes.TrimRight(line, "\x00\r"))
}

func decodeLine(line []byte, event *Event) lineKind {
	line = bytes.TrimSpace(line)
	// After a crash, a file system may give NULs for the bytes that it had not yet stored.
	written := bytes.TrimRight(line, "\x00")
	switch {
	case len(line) == 0:
		return fillerLine
	case len(written) == 0:
		return cutLine
	case written[0] != '{' && conflictMarker.Match(written):
		return fillerLine
	case string(written) == seal:
		return sealLine
	}
	switch err := json.Unmarshal(written, event); {
	case err == nil && event.complete():
		return eventLine
	case written[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF):
		return cutLine
	}
	return damagedLine
}

func inOrder(log Log) Log {
	for i := 1; i < len(log); i++ {
		if log[i].Time.Before(log[i-1].Time) {
			return sorted(log)
		}
	}
	return log
}

// sorted sorts positions, as events are too large to be moved many times.
func sorted(log Log) Log {
	order := make([]int, len(log))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return log[a].Time.Compare(log[b].Time) })
	events := make(Log, len(log))
	for i, from := range order {
		events[i] = log[from]
	}
	return events
}

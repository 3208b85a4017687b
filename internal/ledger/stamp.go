package ledger

import (
	"crypto/rand"
	"strings"

	"abtest/internal/redact"
)

// Stamp gives a new event its id and time, and masks any key in its step.
func Stamp(e Event) Event {
	e.Format, e.ID, e.Time = formatVersion, strings.ToLower(rand.Text()[:16]), Now()
	if e.Step != nil && e.Step.maskKeys() {
		warnOnce("what was given for lesson %s held a key; the ledger has %s in its place", e.Lesson, redact.Mask)
	}
	return e
}

// StampLast stamps an event so that it sorts after all in the log, even if this machine's clock is behind a teammate's.
func (l Log) StampLast(e Event) Event {
	if e = Stamp(e); len(l) > 0 && e.Time.Before(l[len(l)-1].Time) {
		e.Time = l[len(l)-1].Time
	}
	return e
}

// maskKeys takes keys out of the texts that people and models gave a step, and reports whether there were any.
func (s *Step) maskKeys() (found bool) {
	texts := []*string{&s.Text, &s.Incident, &s.Grounds}
	if s.Change != nil {
		texts = append(texts, &s.Change.Diff)
	}
	for i := range s.Evidence {
		texts = append(texts, &s.Evidence[i].Goal, &s.Evidence[i].Quote)
	}
	for _, text := range texts {
		if clean := redact.Text(*text); clean != *text {
			*text, found = clean, true
		}
	}
	return found
}

package lessons

import (
	"path/filepath"
	"slices"
	"time"

	"abtest/internal/base/ledger"
)

// A Need is what a lesson waits for from a person. The most pressing comes first.
type Need int

// The needs.
const (
	ToApply Need = iota
	ToRetest
	ToDecide
	ToReview
	ToArchive
	ToRun
	ToTest
	ToMend
	Nothing
)

// Need returns what the lesson waits for.
func (l *Lesson) Need(now time.Time) Need {
	switch {
	case l.Status == Confirmed:
		return ToApply
	case l.IsOpen() && l.Kind != Wording:
		return ToMend
	case l.Status == Testing && l.Card.Exists() && !l.preparedLast():
		return ToRetest
	case l.Status == Tested, l.Status == Held && !now.Before(l.Until):
		return ToDecide
	case l.IsIdle(), l.outlivedCard():
		return ToArchive
	case l.IsDue(now):
		return ToReview
	case l.Status == Testing:
		return ToRun
	case l.Status == Open:
		return ToTest
	}
	return Nothing
}

// outlivedCard reports whether a card stands although its rule has gone into the skill.
func (l *Lesson) outlivedCard() bool {
	return l.Card.Exists() && (l.Status == Adopted || l.Status == Corrected)
}

// Need is the lesson's own, but knows when a confirmed edit could not land here.
func (b Book) Need(l *Lesson, now time.Time) Need {
	switch obstacle := b.Obstacle(l); {
	case obstacle.Rerun:
		return ToRun
	case obstacle.Why != "":
		return ToDecide
	}
	return l.Need(now)
}

// preparedLast reports whether the lesson's candidate file is newer than its last incident.
func (l *Lesson) preparedLast() bool {
	for _, e := range slices.Backward(l.Steps) {
		switch action := e.Step.Action; {
		case action == ledger.Prepared || action == ledger.Retasked:
			return true
		case action == ledger.Recurred || e.Step.Finding == Failing:
			return false
		}
	}
	return false
}

// Todo returns the lessons that wait for a person, the most pressing first.
func Todo(all []*Lesson, now time.Time) []*Lesson {
	todo := slices.DeleteFunc(slices.Clone(all), func(l *Lesson) bool { return l.Need(now) == Nothing })
	slices.SortStableFunc(todo, func(a, b *Lesson) int { return int(a.Need(now) - b.Need(now)) })
	return todo
}

// CandidatePath returns where the lesson's candidate file lies on this machine.
func (b Book) CandidatePath(l *Lesson) string {
	if filepath.IsAbs(l.Candidate) {
		return l.Candidate
	}
	return filepath.Join(b.Project.Root, l.Candidate)
}

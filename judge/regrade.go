package judge

import (
	"errors"
	"slices"

	"abtest/tasks"
)

// rules numbers the ways in which the built-in checks have graded. Raise it whenever one can give another result.
// It is no part of a Fingerprint, so that verdicts and what a judge was paid for outlast it.
const rules = 2

// Outdated reports whether the built-in checks have changed since the grade was given.
func (g Grade) Outdated() bool { return g.Rules < rules }

// Regrade runs the built-in checks again, and keeps what scripts and the judge said.
// It reports false if that gives no grade, as when they were skipped and are needed now.
func Regrade(task tasks.Task, answer Answer, old Grade) (Grade, bool) {
	answer = answer.normalised()
	grade := old
	grade.Rules, grade.Checks = rules, slices.Clone(old.Checks)
	if answer.Work.GaveUp != "" || answer.isEmpty() && answer.Work.Changes.Empty() {
		return grade, true
	}
	for i, check := range task.Checks {
		if !isBuiltIn(check) {
			continue
		}
		switch outcome, err := matchBuiltIn(check, task, answer); {
		case errors.Is(err, errNotKept): // the file was there to read the first time, so that result is the best there is
		case err != nil:
			return Grade{}, false
		default:
			grade.Checks[i] = outcome
		}
	}
	if !requiredFailed(task.Checks, grade.Checks) && slices.ContainsFunc(grade.Checks, func(o CheckResult) bool { return o.Skipped && o.Preference != Unpaired }) {
		return Grade{}, false
	}
	grade.Score, grade.Passed = score(task.Checks, grade.Checks)
	return grade, true
}

package result

import (
	"strings"

	"abtest/harness/gate"
	"abtest/judge"
	"abtest/models"
)

// A Role is an arm's part in an experiment.
type Role string

// Roles lists the arms in the order that they are shown.
var Roles = []Role{Baseline, Before, After}

// The three arms.
const (
	Baseline Role = "baseline"
	Before   Role = "before"
	After    Role = "after"
)

// An Outcome is what has become of a trial so far. One with an Error has no Grade.
type Outcome struct {
	Reply *models.Reply `json:"reply,omitempty"`
	Grade *judge.Grade  `json:"grade,omitempty"`
	Error string        `json:"error,omitempty"`
	// FailedTries counts the tries whose failure may have depended on what the model was writing.
	FailedTries int `json:"failed_tries,omitempty"`
	// TextHash tells answers apart within one process, where the Reply has only figures.
	TextHash uint64 `json:"-"`
	// TextLength is the answer's length in characters, where the Reply has only figures.
	TextLength int `json:"-"`
}

// InDoubt reports whether the score may differ from what the first try would have earned, had it been let through whole.
func (o Outcome) InDoubt() bool { return o.FailedTries > 0 || o.Reply != nil && o.Reply.Capped }

// Score returns the score, or gate.Missing.
func (o Outcome) Score() float64 {
	if o.Grade == nil {
		return gate.Missing
	}
	return o.Grade.Score
}

// Passes says which checks passed. It is nil without a grade.
func (o Outcome) Passes() (passed []bool) {
	if o.Grade == nil {
		return nil
	}
	passed = make([]bool, len(o.Grade.Checks))
	for i, check := range o.Grade.Checks {
		passed[i] = check.Passed
	}
	return passed
}

// Cause returns the part of a trial's error that never quotes an answer.
func Cause(trialError string) string {
	cause, _, _ := strings.Cut(trialError, "\n")
	return cause
}

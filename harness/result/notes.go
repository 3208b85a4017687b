package result

import (
	"fmt"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/wording"
)

// TrialNotes reports errors, failed tries and cut-off answers.
func TrialNotes(result *Result) (notes []string) {
	if errors := result.Errors(); errors > 0 {
		notes = append(notes, fmt.Sprintf("%s ended in an error. Errors are left out of the scores. To be safe, the verdict assumes that they would have gone against it.", wording.Plural(errors, "trial")))
	}
	failed := map[Role]int{}
	for _, stage := range result.Stages {
		failed[Before], failed[After] = failed[Before]+stage.FailedTries[Before], failed[After]+stage.FailedTries[After]
	}
	if failed[Before]+failed[After] > 0 {
		notes = append(notes, fmt.Sprintf("Tries failed in a way that may depend on the answer, such as a time-out or a server error: %d before, %d after. "+
			"To be safe, the verdict assumes that those trials went against it, however they scored when they were asked again.", failed[Before], failed[After]))
	}
	for _, script := range result.FailingScripts {
		notes = append(notes, script.note())
	}
	before, after := result.Arms[Before], result.Arms[After]
	if before.CutOff+after.CutOff > 0 {
		notes = append(notes, fmt.Sprintf("Answers were cut off at the token limit and graded as they stood: %d before, %d after. Raise max_tokens if they should run longer.",
			before.CutOff, after.CutOff))
	}
	if result.Effect != nil && !result.OnTarget() && before.Score+after.Score == 0 {
		notes = append(notes, "No answer passed a single check under either "+result.Labels().Arm+". Read a few in the report: the checks may ask for more than the tasks do.")
	}
	return notes
}

// AssumedNotes explains the part of the cost that no server reported.
func AssumedNotes(usd float64) []string {
	if usd == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s of the cost is for requests that timed out or broke off. The provider may have billed them, so they count at the most that they could cost.", wording.Dollars(usd))}
}

// A FailingScript is a script check that no answer has passed.
type FailingScript struct {
	Command string `json:"command"`
	Answers int    `json:"answers"`
	// Stderr is the last line that it printed there for a dev answer.
	Stderr string `json:"stderr,omitempty"`
}

func (s FailingScript) note() string {
	note := fmt.Sprintf("The script `%s` failed all %s, and may be broken", s.Command, wording.Plural(s.Answers, "answer"))
	if s.Stderr != "" {
		note += ": " + input.OneLine(s.Stderr)
	}
	return strings.TrimSuffix(note, ".") + "."
}

// Crashes reports whether the script looks broken, rather than strict.
func (s FailingScript) Crashes() bool {
	return s.Stderr != "" && !strings.HasPrefix(s.Stderr, "AssertionError")
}

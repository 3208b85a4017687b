package stage

import (
	"slices"

	"abtest/harness/result"
	"abtest/harness/runner"
)

// The answers' length has changed a lot if one arm's mean is so many times the other's, and so many characters more.
const lengthRatio, lengthGap = 1.5, 50

// JudgedLength returns the mean length of each arm's judged answers, if the judge's checks gave at least half of the stage's gain.
func (s *Pairs) JudgedLength(outcome func(runner.Trial) result.Outcome) *result.Change {
	var gain, judged float64
	for _, count := range s.Gate.Checks() {
		if s.Gate.Target != nil && !slices.Contains(s.Gate.Target, count.CheckID) {
			continue
		}
		checks, total := s.Items[count.Task].Task.Checks, 0.0
		for _, check := range checks {
			total += check.Weight
		}
		check := checks[count.Check]
		share := float64(count.Net()) * check.Weight / total
		if gain += share; check.Kind.IsJudged() {
			judged += share
		}
	}
	var length result.Change
	var pairs float64
	for _, c := range s.cells[:s.Gate.Pairs()] {
		before, after := c.outcome(result.Before, outcome), c.outcome(result.After, outcome)
		if before.Reply != nil && after.Reply != nil && s.Items[c.Task].Task.NeedsJudge() {
			length.Before, length.After, pairs = length.Before+float64(before.TextLength), length.After+float64(after.TextLength), pairs+1
		}
	}
	if pairs == 0 || judged <= 0 || judged < gain/2 {
		return nil
	}
	length.Before, length.After = length.Before/pairs, length.After/pairs
	shorter, longer := min(length.Before, length.After), max(length.Before, length.After)
	length.Clear = longer >= lengthRatio*shorter && longer-shorter >= lengthGap
	return &length
}

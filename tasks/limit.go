package tasks

import (
	"slices"
)

// The checks on what an answer took. Their Value is the most that passes.
const (
	MaxTotalTokens  Kind = "max_total_tokens"
	MaxOutputTokens Kind = "max_output_tokens"
	MaxUSD          Kind = "max_usd"
	MaxSeconds      Kind = "max_seconds"
)

// IsLimit reports whether the check is on what an answer took, and not on what it says.
func (k Kind) IsLimit() bool {
	return k == MaxTotalTokens || k == MaxOutputTokens || k == MaxUSD || k == MaxSeconds
}

// Has reports whether the task has a check of the kind.
func (t Task) Has(kind Kind) bool {
	return slices.ContainsFunc(t.Checks, func(c Check) bool { return c.Kind == kind })
}

// Timed reports whether the task's score depends on how long its answer took.
func (t Task) Timed() bool { return t.Has(MaxSeconds) }

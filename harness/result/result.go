// Package result holds what an experiment found, and words it. It runs nothing and decides nothing.
package result

import (
	"slices"

	"abtest/harness/gate"
	"abtest/stats"
	"abtest/tasks"
)

// A Result is a verdict and all that is shown with it. Its JSON form is what --json prints, and what is stored.
// It holds nothing of a held-out task but counts.
type Result struct {
	Experiment string       `json:"experiment"`
	Kind       Kind         `json:"kind"`
	Verdict    gate.Verdict `json:"verdict"`
	Scope      gate.Scope   `json:"scope"`
	// Stage is the last that ran. Effect, Arms and the slices are of that stage.
	Stage gate.Stage `json:"stage"`
	// Attempt is 0 if there was no confirmation.
	Attempt int `json:"attempt"`
	// Reason is the verdict in one sentence.
	Reason    string   `json:"reason"`
	Next      NextStep `json:"next"`
	Notes     []string `json:"notes,omitempty"`
	Simulated bool     `json:"simulated"`
	// PrivateReason means that Reason quotes tasks that git stores through a filter.
	PrivateReason bool `json:"private_reason,omitempty"`
	// Skipped is what --skip-unsupported left out.
	Skipped tasks.Skipped `json:"skipped,omitzero"`

	// Effect is null where no pair has both scores. Confidence is the level of its interval.
	Effect     *gate.Effect `json:"effect"`
	Confidence float64      `json:"confidence,omitempty"`
	// General is the interval for tasks like the held-out ones.
	General *stats.Interval     `json:"general_interval,omitempty"`
	Arms    map[Role]ArmSummary `json:"arms"`

	// Preference counts the comparisons of prefer checks.
	Preference *Preferences `json:"preference,omitempty"`

	// Target is what the edit is claimed to fix, if anything. See OnTarget.
	Target *Target `json:"target,omitempty"`
	Others *Others `json:"others,omitempty"`
	// Checks holds the checks of dev tasks that moved most, best first, and CheckCounts counts them all.
	Checks      []CheckEffect `json:"checks,omitempty"`
	CheckCounts *TaskCounts   `json:"check_counts,omitempty"`
	// DevArms describes the arms on the dev tasks, where the baseline runs too.
	DevArms map[Role]ArmSummary `json:"dev_arms,omitempty"`
	Usage   *Usage              `json:"per_answer,omitempty"`

	Families []GroupEffect `json:"families,omitempty"`
	Models   []GroupEffect `json:"models,omitempty"`
	Tags     []GroupEffect `json:"tags,omitempty"`
	// Tasks holds the dev tasks that moved most, best first. Dev and HeldOut count them all.
	Tasks   []TaskEffect `json:"tasks,omitempty"`
	Dev     *TaskCounts  `json:"dev_tasks,omitempty"`
	HeldOut *TaskCounts  `json:"held_out_tasks,omitempty"`

	Stages []StageSummary `json:"stages,omitempty"`
	// Shortfall says what would settle an inconclusive experiment.
	Shortfall *Shortfall `json:"shortfall,omitempty"`
	// FailingScripts holds the script checks that no answer has passed. A run grades their answers again.
	FailingScripts []FailingScript `json:"failing_scripts,omitempty"`
	// Selection is set where there were several candidates, and Noise for an A/A run.
	Selection *Selection `json:"selection,omitempty"`
	Noise     *Noise     `json:"noise,omitempty"`
	// Search is the search of `optimize`, and BestSkill where its final text was written.
	Search    *SearchLog `json:"training,omitempty"`
	BestSkill string     `json:"best_skill,omitempty"`
	// Cases holds the regression cases of `regress`, or those that guarded a run's verdict.
	Cases []CaseResult `json:"cases,omitempty"`
	// Changes holds, for `regress`, how each tested skill differs from its accepted text.
	Changes []*EditSummary `json:"changes,omitempty"`
	// Skills has a line for each changed skill, where a command looked for them.
	Skills []SkillResult `json:"skills,omitempty"`
	// Refinement is set for an edit that `run --refine` reworded.
	Refinement *Refinement `json:"refinement,omitempty"`
	// Library is set where a folder of skills was tested. Edit then has no diff, and its tokens are those of the catalogues.
	Library *LibrarySummary `json:"library,omitempty"`
	// Swap is set where the after arm has other models or settings.
	Swap *Swap `json:"swap,omitempty"`
	// Eval is set for one pass over the dev tasks.
	Eval *Eval `json:"eval,omitempty"`
	// Comparison is set for results made elsewhere.
	Comparison *Comparison `json:"comparison,omitempty"`

	// Calibration is the latest of the judge, if one was used and has any.
	Calibration *JudgeCheck `json:"calibration,omitempty"`

	Edit   *EditSummary `json:"edit,omitempty"`
	Setup  Setup        `json:"setup"`
	Spent  Spent        `json:"spent"`
	Report string       `json:"report,omitempty"`
}

// A Kind says which command made a result.
type Kind string

// The kinds of result.
const (
	KindRun     Kind = "run"
	KindAA      Kind = "aa"
	KindRegress Kind = "regress"
	KindCompare Kind = "compare"
	// KindChanged gathers the runs of every changed skill.
	KindChanged Kind = "changed"
	// KindLibrary is a run on a library, which has nothing to land.
	KindLibrary Kind = "library"
	// KindSearch is a search that left no text to confirm. One that did ends in a run.
	KindSearch Kind = "optimize"
)

// ExitCode returns the verdict's exit code, or 1 if a case fails.
func (r *Result) ExitCode() int {
	if slices.ContainsFunc(r.Cases, func(c CaseResult) bool { return c.Fails }) {
		return gate.Blocked.ExitCode()
	}
	if r.Verdict == gate.Unsettled && slices.ContainsFunc(r.Cases, func(c CaseResult) bool { return c.Fell }) {
		return gate.Inconclusive.ExitCode()
	}
	return r.Verdict.ExitCode()
}

// Errors counts the trials of every stage that have no score.
func (r *Result) Errors() (n int) {
	for _, stage := range r.Stages {
		n += stage.Errors
	}
	return n
}

// LedgerReason is the sentence as it may go into git.
func (r *Result) LedgerReason() string {
	if r.PrivateReason {
		return "The details are in its report, as its tasks go through a git filter."
	}
	return r.Reason
}

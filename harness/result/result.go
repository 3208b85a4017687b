// Package result holds what an experiment found, and words it. It runs nothing and decides nothing.
package result

import (
	"slices"

	"strings"

	"cmp"
	"fmt"
	"math"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/internal/base/wording"
	"abtest/models"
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

// A JudgeCheck is how far a judge agreed with people, as the ledger has it.
type JudgeCheck struct {
	// Judge is a digest of the model and its settings.
	Judge     string   `json:"judge" redact:"-"`
	Name      string   `json:"name"`
	Answers   int      `json:"answers"`
	Agreement float64  `json:"agreement"`
	Kappa     *float64 `json:"kappa"`
	FalsePass *float64 `json:"false_pass"`
	FalseFail *float64 `json:"false_fail"`
	FooledBy  []string `json:"fooled_by,omitempty"`
	Summary   string   `json:"summary"`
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

// A CaseResult is how one regression case ended: holds, blocked or unsettled; unchanged if it cost nothing;
// inconclusive if the budget did not reach it; broken if neither text passes it; untested if it has no tasks.
type CaseResult struct {
	Name    string       `json:"name"`
	Skill   string       `json:"skill"`
	Verdict gate.Verdict `json:"verdict"`
	// Fails means that the case makes the command fail. With --strict, an unsettled one does.
	Fails bool `json:"fails"`
	// Fell means that the case is unsettled, and that the observed drop is over the tolerance.
	Fell   bool   `json:"fell,omitempty"`
	Reason string `json:"reason"`
	Tasks  int    `json:"tasks"`
	// Effect is of the last measurement. Parts names each measurement's entry in the result's Stages.
	Effect *gate.Effect `json:"effect"`
	Parts  []string     `json:"parts,omitempty"`
}

// A Comparison describes results that were made elsewhere.
type Comparison struct {
	Files []string `json:"files"`
	// Before and After name the arms as the files do.
	Before string `json:"before"`
	After  string `json:"after"`
	Tasks  int    `json:"tasks"`
	// DroppedCells counts the pairs of task and model that lack an arm.
	DroppedCells int `json:"dropped_cells"`
	// Method says how the interval was made, as a sentence.
	Method string  `json:"method"`
	PassK  []PassK `json:"pass_k,omitempty"`
}

// PassK is the chance that all of K tries at a task pass, over the cells that have K trials in both arms.
type PassK struct {
	K      int     `json:"k"`
	Cells  int     `json:"cells"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// A NextStep is what to do next, in words and as a command.
type NextStep struct {
	Say     string `json:"say"`
	Command string `json:"command,omitempty"`
}

// An ArmSummary describes one arm's trials. Trials counts those with a score; errors are apart.
type ArmSummary struct {
	Trials int `json:"trials"`
	Passed int `json:"passed"`
	Errors int `json:"errors"`
	CutOff int `json:"cut_off"`
	// FailedTries counts the tries whose failure may have depended on the answer. InDoubt counts the scored trials that had one,
	// or that abtest's own limit cut off: their scores count against whatever is claimed.
	FailedTries int            `json:"failed_tries"`
	InDoubt     int            `json:"in_doubt"`
	Wilson      stats.Interval `json:"wilson"`
	// Score is the mean score, which gives part credit where Passed does not.
	Score        float64 `json:"score"`
	USD          float64 `json:"usd"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	// LatencyMS is the median.
	LatencyMS int64         `json:"latency_ms"`
	Activity  AgentActivity `json:"conduct,omitzero"`
}

// PassRate returns the share of scored trials that passed.
func (a ArmSummary) PassRate() float64 { return float64(a.Passed) / float64(max(a.Trials, 1)) }

// A GroupEffect is the effect on one family, model or tag. It describes, and decides nothing.
type GroupEffect struct {
	Name   string              `json:"name"`
	Effect *gate.Effect        `json:"effect"`
	Arms   map[Role]ArmSummary `json:"arms"`
}

// A TaskEffect is one task's mean score under the two arms.
type TaskEffect struct {
	ID string `json:"id"`
	// Opening is the start of the prompt, for a task that has no name of its own.
	Opening string   `json:"opening,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Before  float64  `json:"before"`
	After   float64  `json:"after"`
	Pairs   int      `json:"pairs"`
	// Clear means that the change is more than noise among this many tasks would give.
	Clear bool `json:"clear,omitempty"`
}

// Change returns after minus before.
func (t TaskEffect) Change() float64 { return t.After - t.Before }

// A TaskCounts counts tasks by which way their mean score went.
type TaskCounts struct {
	Gained int `json:"gained"`
	Lost   int `json:"lost"`
	Same   int `json:"same"`
}

// A StageSummary says how one stage went.
type StageSummary struct {
	Stage gate.Stage `json:"stage"`
	// Part tells the runs of one stage apart.
	Part  string `json:"part,omitempty"`
	Focus Focus  `json:"focus,omitempty"`
	// Case names the regression case that the stage measured, if it did.
	Case    string `json:"case,omitempty"`
	Tasks   int    `json:"tasks"`
	HeldOut bool   `json:"held_out,omitempty"`
	Trials  int    `json:"trials"`
	Errors  int    `json:"errors"`
	// FailedTries is by arm.
	FailedTries map[Role]int `json:"failed_tries,omitempty"`
	Bar         float64      `json:"bar,omitempty"`
	Effect      *gate.Effect `json:"effect,omitempty"`
	Preference  *Preferences `json:"preference,omitempty"`
	// Looks is thinned to a few hundred. The last one is always there.
	Looks []Look `json:"looks,omitempty"`
	// Stopped says why, as a clause that starts in lower case.
	Stopped string `json:"stopped"`
}

// A Focus says what a stage looked at, where that was not whole tasks under both texts.
type Focus string

// A stage may score the target only, watch the checks beside it, or run the present text of a regression case alone.
const (
	FocusTarget Focus = "target"
	FocusOthers Focus = "others"
	FocusAlone  Focus = "alone"
)

// A Shortfall is what an inconclusive experiment lacks: more trials, or more held-out tasks. With neither, something has to be mended.
type Shortfall struct {
	Trials int     `json:"trials,omitempty"`
	USD    float64 `json:"usd,omitempty"`
	Tasks  int     `json:"tasks,omitempty"`
}

// An EditSummary describes what was compared.
type EditSummary struct {
	Skill  string         `json:"skill"`
	Before VersionSummary `json:"before"`
	After  VersionSummary `json:"after"`
	Diff   string         `json:"diff"`
	// Excerpt means that both texts are prompts that the file Skill lists, so that nothing can be applied.
	Excerpt bool `json:"excerpt,omitempty"`
}

// A VersionSummary describes one text. Tokens is an estimate.
type VersionSummary struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Tokens int    `json:"tokens"`
}

// Setup is what it takes to reproduce a result.
type Setup struct {
	Version string         `json:"version"`
	Command string         `json:"command,omitempty"`
	Seed    int64          `json:"seed"`
	Gate    gate.Settings  `json:"gate"`
	Budget  Budget         `json:"budget"`
	Models  []ModelSummary `json:"models,omitempty"`
	Judge   *ModelSummary  `json:"judge,omitempty"`
}

// A ModelSummary names a model as the user and as its endpoint did.
type ModelSummary struct {
	Name     string   `json:"name"`
	Family   string   `json:"family"`
	ServedAs []string `json:"served_as,omitempty"`
	// Digest covers the model, its endpoint and its settings.
	Digest string `json:"digest,omitempty"`
}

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

// Cause returns the part of a trial's error that never quotes an answer.
func Cause(trialError string) string {
	cause, _, _ := strings.Cut(trialError, "\n")
	return cause
}

// A Look is the evidence after some number of a stage's trials.
type Look struct {
	Trials int     `json:"trials"`
	Gain   float64 `json:"gain"`
	Harm   float64 `json:"harm"`
	Small  float64 `json:"small"`
}

// A Selection is how one of several candidates was picked. Its scores flatter the winner, which was picked for them.
type Selection struct {
	// Winner is empty if the budget ended the selection.
	Winner      string    `json:"winner"`
	Leaderboard []Entrant `json:"leaderboard"`
}

// An Entrant is one candidate's record. Candidates that lasted the same number of rungs had the same tasks.
type Entrant struct {
	Name   string  `json:"name"`
	Rungs  int     `json:"rungs"`
	Trials int     `json:"trials"`
	Score  float64 `json:"selection_score"`
	Tokens int     `json:"tokens"`
}

// SummarizeModel names a model.
func SummarizeModel(model models.Model) ModelSummary {
	return ModelSummary{Name: model.Name, Family: model.Family, Digest: model.Identity()}
}

// NoteServedAs adds a name that the endpoint gave.
func (m *ModelSummary) NoteServedAs(name string) {
	const most = 8
	if name != "" && len(m.ServedAs) < most && !slices.Contains(m.ServedAs, name) {
		m.ServedAs = append(m.ServedAs, name)
	}
}

// SummarizeEdit describes two versions of a skill.
func SummarizeEdit(skill arms.Skill, before, after arms.Version) *EditSummary {
	return &EditSummary{skill.Key(), summarizeVersion(before), summarizeVersion(after), skill.MaskedDiff(before.Files, after.Files), skill.Excerpt}
}

func summarizeVersion(v arms.Version) VersionSummary {
	return VersionSummary{v.Name, v.Digest()[:12], wording.EstimateTokens(v.Text)}
}

// RankTasks counts which way tasks went, and returns those that moved most, best first.
func RankTasks(effects []TaskEffect) ([]TaskEffect, *TaskCounts) {
	var moved []TaskEffect
	var m TaskCounts
	for _, t := range effects {
		switch {
		case t.Pairs == 0:
			continue
		case math.Abs(t.Change()) < 1e-9:
			m.Same++
			continue
		case t.Change() > 0:
			m.Gained++
		default:
			m.Lost++
		}
		moved = append(moved, t)
	}
	slices.SortFunc(moved, func(a, b TaskEffect) int { return cmp.Or(cmp.Compare(b.Change(), a.Change()), cmp.Compare(a.ID, b.ID)) })
	return slices.Concat(moved[:min(m.Gained, maxGainsShown)], moved[len(moved)-min(m.Lost, maxLossesShown):]), &m
}

// The most tasks that a result names.
const maxGainsShown, maxLossesShown = 25, 200

// Describe writes an effect with its interval, for use inside a sentence.
func Describe(effect *gate.Effect) string {
	if effect.Rough {
		return fmt.Sprintf("%s, roughly %s to %s", SignedSize(effect), wording.Points(effect.Lo), wording.Points(effect.Hi))
	}
	return fmt.Sprintf("%s, likely between %s and %s", SignedSize(effect), wording.Points(effect.Lo), wording.Points(effect.Hi))
}

// SignedSize words an effect's estimate, as in "+12 points".
func SignedSize(effect *gate.Effect) string {
	sign := ""
	if points := wording.Points(effect.Estimate); points != "0" {
		sign = points[:1]
	}
	return sign + wording.Size(effect.Estimate)
}

// LedgerReason is the sentence as it may go into git.
func (r *Result) LedgerReason() string {
	if r.PrivateReason {
		return "The details are in its report, as its tasks go through a git filter."
	}
	return r.Reason
}

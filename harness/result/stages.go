package result

import (
	"abtest/harness/gate"
	"abtest/models"
	"abtest/stats"
)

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

// AgentActivity counts what one arm's subjects did on the way to their answers.
type AgentActivity struct {
	// Loaded counts the trials that loaded the skill, of the Watched ones in which that can be told.
	Loaded  int `json:"skill_loaded"`
	Watched int `json:"skill_watched"`
	// GaveUp counts the trials that ran out of time or turns.
	GaveUp int `json:"gave_up"`
	// Denied counts, by tool, the trials in which it was refused.
	Denied map[string]int `json:"denied,omitempty"`
}

// Add counts one trial.
func (c *AgentActivity) Add(work *models.Work) {
	c.GaveUp += stats.Indicator(work.GaveUp != "")
	if work.SkillLoaded != nil {
		c.Watched, c.Loaded = c.Watched+1, c.Loaded+stats.Indicator(*work.SkillLoaded)
	}
	denied := map[string]bool{}
	for _, step := range work.Steps {
		if step.Denied && !denied[step.Tool] {
			if c.Denied == nil {
				c.Denied = map[string]int{}
			}
			denied[step.Tool] = true
			c.Denied[step.Tool]++
		}
	}
}

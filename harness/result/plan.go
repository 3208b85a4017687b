package result

import (
	"fmt"
	"math"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/simulate"
	"abtest/internal/base/wording"
	"abtest/tasks"
)

// A Plan is what a run would do and cost. Making one calls no model and records nothing.
type Plan struct {
	Experiment string          `json:"experiment"`
	Simulated  bool            `json:"simulated"`
	Edits      []*EditSummary  `json:"edits"`
	Library    *LibrarySummary `json:"library,omitempty"`
	Swap       *Swap           `json:"swap,omitempty"`
	Models     []ModelSummary  `json:"models"`
	Judge      string          `json:"judge,omitempty"`
	// Dev names the dev tasks. HeldOut counts the others, and Drawn those that a confirmation would use.
	Dev     []string      `json:"dev_tasks"`
	HeldOut int           `json:"held_out_tasks"`
	Drawn   int           `json:"drawn_tasks"`
	Attempt int           `json:"attempt"`
	Bar     float64       `json:"bar"`
	Gate    gate.Settings `json:"gate"`
	Budget  Budget        `json:"budget"`
	Spent   Spent         `json:"spent"`
	// Decided is the stored verdict, if a run would only print it.
	Decided     gate.Verdict `json:"decided,omitempty"`
	USDPerTrial float64      `json:"usd_per_trial"`
	Pace
	// Forecast is simulated, from StoredTrials trials of before or, with none, from typical pass rates.
	Forecast     []simulate.Prospect `json:"forecast"`
	StoredTrials int                 `json:"stored_trials"`
	// Study is what was simulated.
	Study simulate.Study `json:"-"`
	// Reach says in one sentence what the suite and budget can detect.
	Reach string   `json:"reach"`
	Notes []string `json:"notes,omitempty"`
	Next  NextStep `json:"next"`
	// Skipped is what --skip-unsupported left out.
	Skipped tasks.Skipped `json:"skipped,omitzero"`
}

// Labels returns the words for what the run would compare.
func (p *Plan) Labels() Labels { return LabelsFor(p.Library != nil, p.Swap) }

// SetForecast takes the prospects, and prices each.
func (p *Plan) SetForecast(prospects []simulate.Prospect) {
	p.Forecast = prospects
	for i, prospect := range prospects {
		p.Forecast[i].USD = float64(prospect.Trials) * p.USDPerTrial
	}
}

// SuggestBudget replaces a start that is bound to fail by one with enough to fix a check, or else for the largest gain,
// if any budget would do.
func (p *Plan) SuggestBudget(i CommandLine, ample []simulate.Prospect) {
	best := ample[len(ample)-1]
	goal := "Even a gain of " + wording.Size(best.Gain)
	if at := slices.IndexFunc(ample, func(p simulate.Prospect) bool { return p.CheckFixed && IsReliable(p) }); at >= 0 {
		best, goal = ample[at], "Confirming that a check is fixed"
	}
	if !IsReliable(best) {
		return
	}
	trials := RoundUp(best.TrialsHigh)
	p.Next = NextStep{fmt.Sprintf("%s takes up to %d trials, so start it with a budget that allows for them", goal, trials), i.Run()}
	p.Next.Command += i.trialsFlag(p.Budget.Trials, trials) + fmt.Sprintf(" --usd %.0f", math.Ceil(max(float64(trials)*p.USDPerTrial, p.Budget.USD)))
}

// ReachWith says what the suite can detect with the given means, such as "budget".
func (p *Plan) ReachWith(means string) string {
	for _, prospect := range p.Forecast {
		if !IsReliable(prospect) {
			continue
		}
		claim := "confirm a gain of " + wording.Size(prospect.Gain)
		if prospect.CheckFixed {
			claim = "confirm that a failing check is fixed"
		}
		if p.Gate.Goal == gate.NoWorse && prospect.Gain <= 0 {
			claim = "prove an equally good " + p.Labels().Proposal + " no worse"
		}
		share := wording.Percent(prospect.Promoted) + " of"
		if prospect.Promoted >= 0.99 {
			share = "nearly all"
		}
		return fmt.Sprintf("These tasks and the %s can %s: that works in %s simulated runs, and takes about %d trials (%s).",
			means, claim, share, prospect.Trials, p.Price(prospect.Trials, prospect.USD))
	}
	reach := fmt.Sprintf("These tasks and the %s cannot reliably confirm a gain of any size; raise the budget, or add tasks that %s fails.", means, p.Labels().Before)
	if len(p.Forecast) > 0 && p.SecondsPerTrial > 0 {
		longest := slices.MaxFunc(p.Forecast, func(a, b simulate.Prospect) int { return a.Trials - b.Trials })
		reach += fmt.Sprintf(" A run may take %d trials (%s).", longest.Trials, p.Price(longest.Trials, longest.USD))
	}
	return reach
}

// IsReliable reports whether four runs in five would promote the edit.
func IsReliable(prospect simulate.Prospect) bool { return prospect.Promoted >= 0.8 }

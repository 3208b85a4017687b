package reports

import (
	"fmt"
	"slices"
	"strconv"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/simulate"
	"abtest/internal/base/wording"
)

const devTasksNamed = 12

// Plan prints what a run would do and cost.
func (t Terminal) Plan(p *result.Plan) {
	t.Styled(Bold, "Plan for experiment %s%s. Nothing was called.", p.Experiment, SimulatedLabel(p.Simulated))
	sizes := Table{Title: "What is compared", Header: []string{"version", "text", "tokens (about)"}, Labels: 2}
	if before := p.Edits[0].Before; before.Tokens > 0 && p.Swap == nil {
		sizes.Add("baseline", "no skill", "0")
	}
	sizes.Add("before", p.Edits[0].Before.Name, strconv.Itoa(p.Edits[0].Before.Tokens))
	for _, edit := range p.Edits {
		t.Heading("%s", result.Compared(edit, p.Swap))
		if t.Diff(edit.Diff); p.Library != nil && edit.After != edit.Before {
			t.recommendations(p.Library, edit)
		}
		sizes.Add("after", edit.After.Name, strconv.Itoa(edit.After.Tokens))
	}
	if !p.Swap.KeepsText() {
		t.Table(sizes)
	}

	t.Heading("Tasks and models")
	t.Say("Dev: %s that you may study (%s).", wording.Plural(len(p.Dev), "task"), wording.FirstFew(p.Dev, devTasksNamed))
	switch {
	case p.Attempt == 0:
		t.Say("Held out: %s, left untouched.", wording.Plural(p.HeldOut, "task"))
	case p.Drawn > 0:
		t.Say("Held out: %s, kept unseen; %d will be used to confirm a gain.", wording.Plural(max(p.HeldOut, p.Drawn), "task"), p.Drawn)
	default:
		t.Say("Held out: none, so the verdict will speak for these tasks only.")
	}
	t.Say("Models: %s.", modelNames(p.Models...))
	if p.Judge != "" {
		t.Say("Judge: %s.", p.Judge)
	}
	t.Forecast(p)
}

// Forecast prints what a suite and budget can detect.
func (t Terminal) Forecast(p *result.Plan) {
	if p.Attempt > 0 {
		if p.Attempt > 1 {
			t.Say("This would be attempt %d on this %s. Each attempt needs a clearer gain than the last.", p.Attempt, p.Labels().Version)
		}
		t.prospects(p)
	}
	t.Notes(p.Notes)
	t.Gap()
	t.Say("Budget: %s and %s. Spent so far: %s.", wording.Plural(p.Budget.Trials, "trial"), wording.Dollars(p.Budget.USD), Spending(p.Spent))
	t.Styled(Bold, "%s", p.Reach)
	t.Next(p.Next)
}

func (t Terminal) prospects(p *result.Plan) {
	verdicts := []gate.Verdict{p.Gate.Goal, gate.Fixed, gate.NoGain, gate.Worse, gate.Mixed, gate.Saturated, gate.Inconclusive}
	chances := Table{Title: "The chance of each verdict, if the real gain is so many points (simulated)", Header: []string{"gain"}}
	fixes := slices.ContainsFunc(p.Forecast, func(prospect simulate.Prospect) bool { return prospect.CheckFixed })
	var shown []gate.Verdict
	for _, verdict := range verdicts {
		for _, prospect := range p.Forecast {
			if verdict == p.Gate.Goal && !fixes || verdict == gate.Fixed && fixes || prospect.Verdicts[verdict] > 0.005 {
				shown, chances.Header = append(shown, verdict), append(chances.Header, string(verdict))
				break
			}
		}
	}
	chances.Header = append(chances.Header, "trials", "up to*", "cost")
	for _, prospect := range p.Forecast {
		row := []string{wording.Points(prospect.Gain)}
		if prospect.CheckFixed {
			row[0] += " (a check is fixed)"
		}
		for _, verdict := range shown {
			row = append(row, wording.Percent(prospect.Verdicts[verdict]))
		}
		chances.Add(append(row, strconv.Itoa(prospect.Trials), strconv.Itoa(prospect.TrialsHigh), wording.Dollars(prospect.USD))...)
	}
	t.Table(chances)
	basis := "No trials of " + p.Labels().Before + " are stored, so typical pass rates stand in."
	if p.StoredTrials > 0 {
		basis = fmt.Sprintf("Pass rates come from %s of %s.", wording.Plural(p.StoredTrials, "stored trial"), p.Labels().Before)
	}
	t.Styled(Faint, "* Nine runs in ten need no more. A trial is one answer to one task. %s", basis)
}

package optimize

import (
	"strconv"

	"abtest/internal/base/wording"
	"abtest/reports"
)

// PrintPlan prints what the optimiser would do and cost.
func PrintPlan(t reports.Terminal, p *Plan) {
	t.Styled(reports.Bold, "Plan for search %s%s. Nothing was called.", p.Experiment, reports.SimulatedLabel(p.Simulated))
	t.Say("%s: from %s (about %d tokens), with edits by %s.", p.Skill, p.Start, p.Tokens, p.Author)
	if p.Obstacle != nil && p.Drawn == 0 {
		t.Gap()
		t.Styled(reports.Bold, "%s", p.Reach)
		t.Next(p.Next)
		return
	}
	t.Say("%s", reports.SearchPlanSentence(p.SearchPlan))
	split := reports.Table{Title: "The budget", Header: []string{"part", "on", "trials, at most"}, Labels: 2}
	dev, confirming := wording.Plural(p.SearchPlan.DevTasks, "dev task"), "dev tasks"
	if p.Drawn > 0 {
		confirming = "dev tasks, then " + wording.Plural(p.Drawn, "held-out task")
	}
	if p.SearchPlan.SectionTrials > 0 {
		split.Add("measuring each section", dev, strconv.Itoa(p.SearchPlan.SectionTrials))
	}
	split.Add("rollouts for the author", dev, strconv.Itoa(p.SearchPlan.RolloutTrials))
	split.Add("measuring steps, and pruning", dev, strconv.Itoa(p.SearchPlan.SearchTrials))
	split.Add("reserve for confirming", confirming, strconv.Itoa(p.SearchPlan.ReserveTrials))
	t.Table(split)
	t.Gap()
	t.Say("What the search leaves goes to the confirmation, whose goal is %s.", p.Gate.Goal)
	if p.SearchPlan.General {
		t.Say("Its scope must be general.")
	}
	t.Forecast(p.Plan)
}

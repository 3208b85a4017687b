package optimize

import (
	"fmt"
	"math"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
)

// noFinalText words the end of a search that left no text. Nothing went through the gate, so it puts no bound on any gain.
func (o *Optimizer) noFinalText(end *ending) (gate.Verdict, string, result.NextStep) {
	t, base, i := end.Log, o.base, o.options.CommandLine
	answers, failed := 0, 0
	for _, stepResult := range t.Steps {
		answers, failed = answers+stepResult.Answers, failed+stepResult.Failed
	}
	measured := t.Count(result.Rejected) + t.Count(result.Pruned)
	anew := fmt.Sprintf("%s%s --seed %d", i.Without("--seed", 1).Run(), i.Budget, base.Seed+1)
	const nothing = ", so there is no text to confirm and no attempt was used"
	switch {
	case end.Stop == unpaid:
		more := fmt.Sprintf(" --trials %d --usd %.2f", max(base.Budget.Trials, plannedTrials(t.Plan)), math.Ceil(200*base.Budget.USD)/100)
		return gate.Inconclusive, "the search's share of the budget ran out before any edit had held up" + nothing,
			result.NextStep{Say: "Raise the budget, and the search goes on; nothing is paid for twice", Command: i.Run() + more}
	case failed == 0 && answers > 0 && !t.Plan.Shrink:
		return gate.Saturated, fmt.Sprintf("the old text passed all of %s on dev tasks, so there is nothing to learn from and no gain could show", wording.Plural(answers, "answer")),
			result.NextStep{Say: "Put what provokes mistakes into the tasks and run again, or look for a shorter text", Command: i.Again() + " --shrink"}
	case measured == 0:
		return gate.Inconclusive, fmt.Sprintf("the author %s gave no edit that could be measured%s", t.Author, nothing),
			result.NextStep{Say: "Read why in the report, then name a stronger `author`, or raise its max_tokens", Command: i.Command("report", t.ID)}
	}
	finding := "none showed a gain" + nothing + "; a small gain, or another edit, is not ruled out"
	if t.Plan.Shrink {
		finding = "each seemed to cost something" + nothing + "; a shorter text is not ruled out"
	}
	return gate.NoGain, fmt.Sprintf("the search measured %s on dev tasks and %s", wording.Plural(measured, "edit"), finding),
		result.NextStep{Say: "Read the edits and their fates in the report. Another seed searches anew, at the same cost", Command: anew}
}

func plannedTrials(c result.SearchPlan) int {
	return c.SectionTrials + c.RolloutTrials + c.SearchTrials + c.ReserveTrials
}

// remarks lists what a reader should know of how the search went.
func (o *Optimizer) remarks(end *ending, res *result.Result) (notes []string) {
	t := end.Log
	if end.Stop == stalled || end.Stop == unpaid && end.Final != nil {
		notes = append(notes, "The search ended early: "+t.Stopped+".")
	}
	if res.Verdict.Promotes() && res.Scope == gate.SeenTasks {
		notes = append(notes, "The text was fitted to the very tasks that it was tested on, so this does not show that it is better. Test it on held-out tasks with `abtest run`, as `after`.")
	}
	if t.Lapses > 0 {
		notes = append(notes, fmt.Sprintf("The author gave no usable reply to %s. The last time: %s.", wording.Plural(t.Lapses, "question"), strings.TrimSuffix(t.LastLapse, ".")))
	}
	if planned := plannedTrials(t.Plan); planned != o.base.Budget.Trials {
		notes = append(notes, fmt.Sprintf("The search was planned for a budget of %d trials, and keeps that plan. For a new search, pass another --seed.", planned))
	}
	return notes
}

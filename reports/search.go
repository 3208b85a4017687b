package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abtest/harness/result"
	"abtest/internal/base/wording"
)

const editsOnTerminal = 12

// FateOrder puts the edits that matter most where no cut reaches them.
var FateOrder = []result.EditStatus{result.Kept, result.Pruned, result.Rejected, result.Refused, result.Untried}

// ByFate sorts a search's edits, those that were kept first.
func ByFate(t *result.SearchLog) []result.EditRecord {
	return slices.SortedStableFunc(slices.Values(t.Edits), func(a, b result.EditRecord) int {
		return slices.Index(FateOrder, a.Status) - slices.Index(FateOrder, b.Status)
	})
}

// SearchSentence says how far a search went.
func SearchSentence(t *result.SearchLog) string {
	updates := 0
	for _, step := range t.Steps {
		if step.Update {
			updates++
		}
	}
	length := wording.Plural(len(t.Steps)-updates, "step")
	if updates > 0 {
		length += " and " + wording.Plural(updates, "epoch update")
	}
	return fmt.Sprintf("The search stopped after %s, with %s on %s: %s.", length, wording.Plural(t.Spent.Trials, "trial"), wording.Plural(t.Plan.DevTasks, "dev task"), t.Stopped)
}

// FatesSentence counts a search's edits by what became of them.
func FatesSentence(t *result.SearchLog) string {
	var counts []string
	for _, fate := range FateOrder {
		if n := t.Count(fate); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, fate))
		}
	}
	if counts == nil {
		return "No edit was put forward."
	}
	source := " by " + t.Author
	if slices.ContainsFunc(t.Edits, func(edit result.EditRecord) bool { return edit.Step == 0 || edit.ExampleOf != "" }) {
		source += " and abtest"
	}
	return fmt.Sprintf("Of %s%s: %s.", wording.Plural(len(t.Edits), "edit"), source, strings.Join(counts, ", "))
}

// SectionsTable says what removing each section of the original did on the dev tasks.
func SectionsTable(t *result.SearchLog) Table {
	list := Table{Title: "What removing each section did on the dev tasks", Header: []string{"section", "earns its tokens", "final text", "tokens", "points", "rough range"}, Labels: 3}
	if t.SectionsLeftOut > 0 {
		list.Title += fmt.Sprintf(" (%d more not measured)", t.SectionsLeftOut)
	}
	for _, section := range t.Sections {
		earns, fate := "not shown", "stays"
		if section.Range.Hi < 0 {
			earns = "yes"
		} else if section.Range.Lo > 0 {
			earns = "no, it harms"
		}
		if t.Edits[section.Edit].Status == result.Kept {
			fate = "removed"
		}
		list.Add(Clipped(section.Title, 36), earns, fate, strconv.Itoa(section.Tokens), wording.Points(section.Effect), PointsRange(section.Range))
	}
	return list
}

// EffectKind calls an effect confirmed only if the verdict does.
func EffectKind(r *result.Result) string {
	if r.Verdict.Promotes() {
		return "confirmed"
	}
	return "unconfirmed"
}

// SearchAgainstGate sets what the search believed beside what fresh answers showed. It is empty if no step was kept.
func SearchAgainstGate(r *result.Result) string {
	t := r.Search
	if t.Best == nil {
		return ""
	}
	text := fmt.Sprintf("The search's best step scored %s, which proves nothing.", wording.Percent(*t.Best))
	if r.Effect == nil {
		return text + " Nothing is confirmed."
	}
	return fmt.Sprintf("%s On fresh answers the final text scored %s, and its %s effect is %s.", text, MeanScore(r.Arms[result.After]), EffectKind(r), result.Describe(r.Effect))
}

func editsTable(t *result.SearchLog, most int) Table {
	list := Table{Title: "Edits", Header: []string{"outcome", "edit", "step"}, Labels: 2}
	if len(t.Edits) > most {
		list.Title = fmt.Sprintf("Edits (%d of %d; the report has all)", most, len(t.Edits))
	}
	for _, edit := range ByFate(t)[:min(len(t.Edits), most)] {
		what := edit.Patch.String()
		if edit.ExampleOf != "" {
			what = "append a worked example of task " + edit.ExampleOf
		}
		list.Add(string(edit.Status), Clipped(what, 80), strconv.Itoa(edit.Step))
	}
	return list
}

func (t Terminal) search(r *result.Result) {
	if r.Search == nil {
		return
	}
	t.Heading("Search")
	t.Say("%s %s", SearchSentence(r.Search), FatesSentence(r.Search))
	if text := SearchAgainstGate(r); text != "" {
		t.Say("%s", text)
	}
	t.Table(SectionsTable(r.Search))
	t.Table(editsTable(r.Search, editsOnTerminal))
}

func (t Terminal) bestSkill(r *result.Result) {
	switch {
	case r.BestSkill == "":
	case r.Verdict.Promotes():
		t.Line(Normal, "Best skill: "+r.BestSkill)
	default:
		t.Line(Normal, "Final text, NOT confirmed: "+r.BestSkill)
	}
}

func (p *markdownPage) search(r *result.Result) {
	if t := r.Search; t != nil {
		p.table(SectionsTable(t))
		p.table(editsTable(t, markdownRows))
		p.say("Search", "%s", strings.TrimSpace(SearchSentence(t)+" "+FatesSentence(t)+" "+SearchAgainstGate(r)))
	}
}

// SearchPlanSentence words a search's plan.
func SearchPlanSentence(c result.SearchPlan) string {
	limit := fmt.Sprintf("up to %s, falling to %d on a %s schedule", wording.Plural(c.MaxEdits, "edit"), c.MinEdits, c.Schedule)
	if c.Schedule == result.Constant || c.MaxEdits == c.MinEdits {
		limit = "up to " + wording.Plural(c.MaxEdits, "edit")
	}
	size := fmt.Sprintf("The text may grow to %d tokens.", c.MaxTokens)
	if c.Shrink {
		size = "Every edit must shorten the text."
	}
	return fmt.Sprintf("The plan is %s in %s. A step rolls out %s, which the author reads %d at a time, and makes %s. %s",
		wording.Plural(c.Steps, "step"), wording.Plural(c.Epochs, "epoch"), wording.Plural(c.Batch, "answer"), c.Minibatch, limit, size)
}

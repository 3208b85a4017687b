package html

import (
	"fmt"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/reports"
)

// editsOpen is the most dropped edits of one fate that are not folded away.
const editsOpen = 6

var fateMeanings = map[result.EditStatus]string{
	result.Kept:     "Kept: in the final text",
	result.Pruned:   "Pruned: kept at first, and dropped at the end",
	result.Rejected: "Rejected: measured, and not kept",
	result.Refused:  "Refused: broke a rule of form",
	result.Untried:  "Untried",
}

func proposalsCell(r *result.Result) *htmlCell {
	t := r.Search
	if t == nil || len(t.Edits) == 0 {
		return nil
	}
	c := &htmlCell{ID: "proposals", Title: "Each edit", Finding: reports.FatesSentence(t)}
	groups := map[result.EditStatus]htmlBlocks{}
	for _, edit := range reports.ByFate(t)[:min(len(t.Edits), htmlRows)] {
		note := fmt.Sprintf("From %s: %s.", edit.Name(), edit.Grounds)
		if edit.Why != "" {
			note += " The author's reason: " + edit.Why
		}
		groups[edit.Status] = append(groups[edit.Status], htmlBlock{Diff: patchLines(edit)}, htmlBlock{Aside: note})
	}
	for _, fate := range reports.FateOrder {
		title := fmt.Sprintf("%s (%d)", fateMeanings[fate], t.Count(fate))
		switch group := groups[fate]; {
		case group == nil:
		case fate == result.Kept || t.Count(fate) <= editsOpen:
			c.Body = append(append(c.Body, htmlBlock{Heading: title}), group...)
		default:
			c.Body.fold(title, group)
		}
	}
	if len(t.Edits) > htmlRows {
		c.Body.aside("Only the first %d are shown. `--json` has them all.", htmlRows)
	}
	method := "The edits of a step are kept or rejected together, and pruning then measures each kept one by itself."
	if t.Plan.Pool {
		method = "Each edit is judged by itself, and later answers can change its outcome. A step shows the scores without and with its best edit, as they stood then."
	}
	c.Method.say("%s These figures are rough: only the final text as a whole goes through the gate.", method)
	return c
}

// patchLines shows an edit as the lines of a diff.
func patchLines(edit result.EditRecord) (lines []diffLine) {
	p := edit.Patch
	add := func(kind, sign, text string) {
		if text != "" {
			lines = append(lines, diffLine{Kind: kind, Sign: sign, Start: reports.Clipped(text, htmlSentenceLength)})
		}
	}
	switch p.Op {
	case arms.Move:
		add("kept", "", p.String())
	case arms.Insert:
		add("kept", "", p.Anchor)
	default:
		add("removed", "-", p.Anchor)
	}
	add("added", "+", p.Text)
	return lines
}

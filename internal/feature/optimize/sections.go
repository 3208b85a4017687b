package optimize

import (
	"cmp"
	"slices"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
	"abtest/internal/feature/optimize/search"
	"abtest/internal/feature/optimize/shape"
	"abtest/stats"
)

// mostSections is how many are measured at once. A text with more has its longest measured.
const mostSections = 16

// cutSections starts a shrinking search: it measures what removing each section costs, and removes those that seem free.
func (l *loop) cutSections() error {
	trials, original := l.SearchLog.Plan.SectionTrials, l.base.Original
	if trials == 0 {
		return nil
	}
	sections := original.Sections(mostSections)
	slices.SortStableFunc(sections, func(a, b arms.Section) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	var edits search.Set
	var rows []result.SectionCost
	for _, section := range sections {
		patch := arms.Patch{Op: arms.Delete, Anchor: section.Text}
		if shorter, err := l.rules.Admit(original, patch); err == nil && len(edits) < mostSections {
			edits = append(edits, len(l.Edits))
			rows = append(rows, result.SectionCost{Title: redact.Text(section.Title), Tokens: shape.Tokens(original) - shape.Tokens(shorter), Edit: len(l.Edits)})
			l.Edits = append(l.Edits, result.EditRecord{Patch: patch, Status: result.Untried, Grounds: unmeasured})
		}
	}
	if l.SectionsLeftOut = len(sections) - len(edits); len(edits) == 0 {
		return nil
	}
	l.announce("measuring %s", wording.Plural(len(edits), "section"))
	cuts, err := l.decider.Cut(edits, trials, func(set search.Set) bool { return l.rules.AdmitWhole(original, l.textOf(set).Version) == nil })
	for i, cut := range cuts {
		if cut.Pairs == 0 {
			l.SectionsLeftOut++
			continue
		}
		row, edit := rows[i], &l.Edits[cut.Edit]
		row.Effect, row.Pairs = cut.Estimate, cut.Pairs
		row.Range = stats.Interval{Lo: max(-1, cut.Estimate-2*cut.Error), Hi: min(1, cut.Estimate+2*cut.Error)}
		l.Sections = append(l.Sections, row)
		if edit.Status, edit.Grounds = result.Rejected, "it changed the score by "+measured(cut.Estimate, cut.Pairs); cut.Kept {
			edit.Status = result.Kept
		}
	}
	return err
}

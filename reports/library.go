package reports

import (
	"fmt"

	"abtest/harness/result"
	"abtest/internal/base/wording"
)

// skillsOnTerminal is the most skills that the terminal lists.
const skillsOnTerminal = 12

func contrastName(c result.Contrast) string {
	return wording.Capitalized(result.LibraryArms[c.Arm]) + " against " + result.LibraryArms[c.Against]
}

// BalanceTable shows a contrast overall and on at most so many tags. Those that lost while the average rose come first.
func BalanceTable(c result.Contrast, mostTags int) Table {
	t := Table{Title: contrastName(c), Header: []string{"tag (tasks)", "gains", "losses", "net", LikelyRange}}
	add := func(name string, b result.GainsAndLosses) {
		sides := []string{fmt.Sprintf("%s (%d)", name, b.Gained+b.Lost+b.Same), side(b.Gains, b.Gained), side(b.Losses, b.Lost)}
		t.Add(append(sides, EffectCells(b.Effect)...)...)
	}
	add("overall", c.GainsAndLosses)
	tags, first := c.HiddenLosses(), map[string]bool{}
	for _, tag := range tags {
		first[tag.Tag] = true
	}
	for _, tag := range c.Tags {
		if !first[tag.Tag] {
			tags = append(tags, tag)
		}
	}
	for _, tag := range tags[:min(len(tags), mostTags)] {
		add(tag.Tag, tag.GainsAndLosses)
	}
	if len(tags) > mostTags {
		t.Title += fmt.Sprintf(" (%d of %d tags)", mostTags, len(tags))
	}
	return t
}

func side(points float64, tasks int) string {
	if tasks == 0 {
		return "none"
	}
	return fmt.Sprintf("%s on %d", wording.Points(points), tasks)
}

// BalanceKey says how to read a table of gains and losses.
func BalanceKey(r *result.Result) string {
	return fmt.Sprintf("These figures are from %s. Gains and losses show how many points were won or lost, on how many tasks. "+
		"They do not decide the verdict: a task has few answers, so luck swells both.", result.Purpose(r.Stage))
}

// SkillsTable lists at most so many of the skills that were recommended or loaded.
func SkillsTable(l *result.LibrarySummary, most int) Table {
	t := Table{Title: "Skills on the " + wording.Plural(len(l.Subsets), "dev task"), Header: []string{"skill", "recommended for"}}
	if l.Watched > 0 {
		t.Header = append(t.Header, "loaded, whole", "loaded, subset")
	}
	for _, skill := range l.Skills {
		if skill.Recommended+skill.LoadedBefore+skill.LoadedAfter == 0 {
			continue
		}
		row := []string{skill.Name, wording.Plural(skill.Recommended, "task")}
		if l.Watched > 0 {
			row = append(row, fmt.Sprintf("%d/%d", skill.LoadedBefore, l.Watched), fmt.Sprintf("%d/%d", skill.LoadedAfter, l.Watched))
		}
		t.Add(row...)
	}
	if len(t.Rows) > most {
		t.Title, t.Rows = fmt.Sprintf("%s (%d of %d)", t.Title, most, len(t.Rows)), t.Rows[:most]
	}
	return t
}

// RecommendationFinding says how far recommending shortens the list of skills.
func RecommendationFinding(l *result.LibrarySummary, edit *result.EditSummary) string {
	picks, used := 0, 0
	for _, skill := range l.Skills {
		picks, used = picks+skill.Recommended, used+min(skill.Recommended, 1)
	}
	return fmt.Sprintf("Of %s, %d came up for the dev tasks, %.1f to a task. That takes the list of skills in a request from about %d tokens to %d.",
		wording.Plural(len(l.Skills), "skill"), used, float64(picks)/float64(max(len(l.Subsets), 1)), edit.Before.Tokens, edit.After.Tokens)
}

// LibrarySubject says what an experiment on a library compared.
func LibrarySubject(r *result.Result) string {
	if r.Kind == result.KindAA {
		return r.Library.Dir + ": the whole library against itself"
	}
	return r.Library.Dir + ": the recommended subset (after) against the whole library (before)"
}

func (t Terminal) recommendations(l *result.LibrarySummary, edit *result.EditSummary) {
	t.Table(SkillsTable(l, skillsOnTerminal))
	t.Say("%s", RecommendationFinding(l, edit))
}

func (t Terminal) library(r *result.Result) {
	if r.Kind != result.KindLibrary {
		return
	}
	for _, c := range r.Library.Contrasts {
		t.Table(BalanceTable(c, tagsOnTerminal))
	}
	if len(r.Library.Contrasts) > 0 {
		t.Styled(Faint, "%s", BalanceKey(r))
	}
	t.recommendations(r.Library, r.Edit)
}

func (p *markdownPage) library(r *result.Result) {
	if r.Kind != result.KindLibrary {
		return
	}
	p.say("Library", "%s. %s", LibrarySubject(r), RecommendationFinding(r.Library, r.Edit))
	for _, c := range r.Library.Contrasts {
		p.table(BalanceTable(c, markdownRows-1))
	}
	if len(r.Library.Contrasts) > 0 {
		p.say("Gains and losses", "%s", BalanceKey(r))
	}
	p.table(SkillsTable(r.Library, markdownRows))
}

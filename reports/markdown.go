package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/redact"
)

const (
	// markdownBytes keeps a report within a GitHub comment, which holds 65,536 characters. A step summary holds more.
	markdownBytes     = 60_000
	markdownDiffBytes = 15_000
	markdownRows      = 50
	markdownTasks     = 10
)

// Markdown writes a result for a pull request or a CI summary.
func Markdown(w io.Writer, d *result.Details) error {
	r, page := redact.Value(d.Result), &markdownPage{}
	page.block(fmt.Sprintf("## abtest %s: %s%s", r.CommandName(), r.Verdict, SimulatedLabel(r.Simulated)))
	page.verdict(r, redact.Value(d.Next()))
	page.changed(r)
	page.cases(r.Cases)
	page.table(EvalTable(r))
	page.library(r)
	page.measurements(r)
	page.search(r)
	if r.Swap != nil {
		page.say("Swap", "%s", result.Compared(r.Edit, r.Swap))
	}
	if r.Edit != nil && !r.Swap.KeepsText() {
		page.diff(r.Edit)
	}
	for _, change := range r.Changes {
		page.diff(change)
	}
	page.reproduction(r)
	if page.cut {
		page.out.WriteString("Parts of this report were cut to fit. The HTML report and `--json` have the rest.\n\n")
	}
	_, err := io.WriteString(w, page.out.String())
	return err
}

type markdownPage struct {
	out strings.Builder
	cut bool
}

// block adds finished Markdown whole or not at all, so that a cut never leaves a fence or a fold-out open.
func (p *markdownPage) block(markdown string) {
	if p.out.Len()+len(markdown) > markdownBytes {
		p.cut = true
		return
	}
	p.out.WriteString(markdown + "\n\n")
}

func (p *markdownPage) say(label, format string, args ...any) {
	p.block("**" + label + ":** " + markdownSentence(fmt.Sprintf(format, args...)))
}

func (p *markdownPage) verdict(r *result.Result, next result.NextStep) {
	if r.Verdict == gate.Broken {
		p.say("No verdict", "The run could not finish. This says nothing about the edit.")
		p.say("Cause", "%s", r.Reason)
	} else {
		p.say("Verdict", "%s", r.Reason)
	}
	p.checks(r)
	if r.Scope != "" && r.Effect != nil && r.Kind != result.KindAA {
		p.say("Scope", "%s. The verdict speaks for %s.", r.Scope, ScopeWords(r))
	}
	switch {
	case next.Command != "":
		p.say("Next", "%s:", next.Say)
		p.block(markdownFence("sh", next.Command))
	case next.Say != "":
		p.say("Next", "%s.", next.Say)
	}
	for _, note := range r.Notes {
		p.say("Note", "%s", note)
	}
}

// cases puts those that need attention first, where no cut reaches them.
func (p *markdownPage) cases(cases []result.CaseResult) {
	cases = UrgentFirst(cases)
	p.table(CaseList(cases))
	for _, c := range cases[:min(len(cases), markdownRows)] {
		if c.Verdict != gate.Holds && c.Verdict != gate.Unchanged {
			p.say("Why "+string(c.Verdict), "%s. %s", c.Name, c.Reason)
		}
	}
}

func (p *markdownPage) measurements(r *result.Result) {
	if r.Selection != nil {
		p.table(Leaderboard(r.Selection))
		p.say("Selection", "%s", WinnersCurse(r))
	}
	for _, table := range measurements(r, markdownTasks) {
		p.table(table)
	}
	if table := PreferenceTable(r); len(table.Rows) > 0 {
		p.table(table)
		p.block(PreferenceKey)
	}
	movements(r, func(label, counts string) { p.say(label, "%s", counts) })
	if c := r.Comparison; c != nil {
		p.say("Method", "%s", c.Method)
	}
	for _, stage := range r.Stages {
		if stage.Stage != gate.Regress {
			p.say(StageName(stage.Stage), "%s.", StageSize(stage))
		}
	}
}

func (p *markdownPage) table(t Table) {
	if len(t.Rows) == 0 {
		return
	}
	row := func(cells []string) string {
		line := "|"
		for _, cell := range cells {
			line += " " + markdownCell(cell) + " |"
		}
		return line
	}
	labels := cmp.Or(t.Labels, 1)
	lines := []string{"### " + t.Title, "", row(t.Header), "|" + strings.Repeat(" :-- |", labels) + strings.Repeat(" --: |", len(t.Header)-labels)}
	for _, cells := range t.Rows[:min(len(t.Rows), markdownRows)] {
		lines = append(lines, row(cells))
	}
	if len(t.Rows) > markdownRows {
		p.cut = true
		lines = append(lines, "", fmt.Sprintf("The table is cut after %d of %d rows.", markdownRows, len(t.Rows)))
	}
	p.block(strings.Join(lines, "\n"))
}

func (p *markdownPage) diff(edit *result.EditSummary) {
	if edit.Diff == "" {
		return
	}
	p.say("Edit", "%s: %s against %s", edit.Skill, edit.After.Name, edit.Before.Name)
	diff, summary := edit.Diff, "The diff"
	if len(diff) > markdownDiffBytes {
		p.cut = true
		diff, summary = strings.ToValidUTF8(diff[:markdownDiffBytes], "")+"…", "The start of the diff (cut)"
	}
	p.block("<details>\n<summary>" + summary + "</summary>\n\n" + markdownFence("diff", diff) + "\n\n</details>")
}

func (p *markdownPage) reproduction(r *result.Result) {
	if len(r.Setup.Models) > 0 {
		p.say("Models", "%s", modelNames(r.Setup.Models...))
	}
	if r.Setup.Judge != nil {
		p.say("Judge", "%s", modelNames(*r.Setup.Judge))
	}
	if r.Spent.Trials+r.Spent.Reused > 0 {
		p.say("Spent", "%s%s.", Spending(r.Spent), Reuse(r.Spent))
	}
	if r.Setup.Command != "" {
		p.say("Reproduce", "experiment %s, with abtest %s:", r.Experiment, r.Setup.Version)
		p.block(markdownFence("sh", r.Setup.Command))
	}
}

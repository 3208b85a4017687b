package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
	"abtest/stats"
)

// A Comment is what a pull request's reviewer is told about a CI job.
type Comment struct {
	// ExitCode is the job's. It alone decides the headline, since a command that broke leaves no result.
	ExitCode int
	Results  []*result.Result
	// Commit is what was tested. ReportURL and LogURL come from the CI system. Each may be empty.
	Commit, ReportURL, LogURL string
}

// A commentDetail is how much a comment says. Each level drops more than the one before.
type commentDetail int

const (
	allDetail commentDetail = iota
	foldsForBadNews
	noFolds
	goodNewsCounted
	shortReasons
	namesOnly
)

const (
	commentChecks      = 10
	commentShortReason = 100
	// commentMargin is room for the headings, counts and links around the skills' lines.
	commentMargin = 8000
)

// Markdown writes the comment in at most limit bytes, which must be well over commentMargin.
func (c Comment) Markdown(limit int) string {
	c.Results = redact.Value(c.Results)
	for detail := allDetail; ; detail++ {
		if text := c.write(detail, limit); len(text) <= limit || detail == namesOnly {
			return text
		}
	}
}

func (c Comment) write(detail commentDetail, limit int) string {
	blocks := []string{"## abtest: " + c.headline()}
	for _, r := range c.Results {
		blocks = append(blocks, commentSection(r, detail, (limit-commentMargin)/len(c.Results))...)
	}
	if len(c.Results) == 0 {
		blocks = append(blocks, "This commit has no result. The log says why.")
	}
	if detail > allDetail {
		blocks = append(blocks, "Details were left out to fit. The report has them.")
	}
	return strings.Join(append(blocks, c.footer()), "\n\n") + "\n"
}

func (c Comment) headline() string {
	untested := map[string]bool{}
	for _, r := range c.Results {
		for _, s := range r.Skills {
			if s.Verdict == result.Untested {
				untested[s.Skill] = true
			}
		}
	}
	words := cmp.Or(map[int]string{
		0: "passed", 1: "blocked", 2: "no verdict, as an input is wrong or a key is missing",
		3: "not settled", 4: "no verdict, as a provider or a case is broken",
	}[c.ExitCode], "no verdict, as the job did not finish")
	switch {
	case c.ExitCode == 0 && len(c.Results) == 0:
		return "⚠️ no result"
	case c.ExitCode == 1:
		words = "❌ " + words
	case c.ExitCode == 0 && len(untested) == 0:
		words = "✅ " + words
	default:
		words = "⚠️ " + words
	}
	if len(untested) > 0 {
		words += "; " + wording.Plural(len(untested), "skill") + " not tested"
	}
	return words
}

func (c Comment) footer() string {
	var parts []string
	if len(c.Results) > 0 {
		var spent result.Spent
		for _, r := range c.Results {
			spent = spent.Plus(r.Spent)
		}
		parts = append(parts, "**Cost:** "+Spending(spent)+Reuse(spent))
	}
	if c.Commit != "" {
		parts = append(parts, "Commit "+markdownCode(c.Commit[:min(len(c.Commit), 8)]))
	}
	if c.ReportURL != "" {
		parts = append(parts, "[Report]("+c.ReportURL+")")
	}
	if c.LogURL != "" {
		parts = append(parts, "[Log]("+c.LogURL+")")
	}
	return strings.Join(parts, " · ")
}

// commentSection words one result. With names only, its lines take at most room bytes.
func commentSection(r *result.Result, detail commentDetail, room int) []string {
	title := "A/B verdicts"
	if r.Kind == result.KindRegress {
		title = "Regression check"
	}
	blocks := []string{"### " + title + SimulatedLabel(r.Simulated)}
	if detail < namesOnly {
		blocks = append(blocks, "**Result:** "+markdownSentence(r.Reason))
	}
	var lines, folds []string
	counted := map[string]int{}
	for _, s := range commentSkills(r) {
		line := skillLine(s, detail)
		if room -= len(line) + 1; detail >= goodNewsCounted && goodNews(s) || detail == namesOnly && room < 0 {
			counted[skillMark(s)]++
			continue
		}
		lines = append(lines, line)
		if detail == allDetail || detail == foldsForBadNews && !goodNews(s) {
			folds = append(folds, skillDetails(s)...)
		}
	}
	for _, mark := range skillMarks {
		if counted[mark] > 0 {
			lines = append(lines, fmt.Sprintf("- %s and %d more", mark, counted[mark]))
		}
	}
	if len(lines) > 0 {
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	blocks = append(blocks, folds...)
	if detail < noFolds {
		for _, note := range r.Notes {
			blocks = append(blocks, "**Note:** "+markdownSentence(note))
		}
	}
	return blocks
}

// commentSkills returns a result's lines, the worst first. Cases stand in where it lists no skills.
func commentSkills(r *result.Result) []result.SkillResult {
	skills := slices.Clone(r.Skills)
	for _, c := range r.Cases {
		if len(r.Skills) == 0 && c.Verdict != gate.Unchanged {
			skills = append(skills, result.SkillResult{Skill: c.Skill, Verdict: c.Verdict, Fails: c.Fails, Reason: c.Name + ": " + c.Reason})
		}
	}
	slices.SortStableFunc(skills, func(a, b result.SkillResult) int {
		return slices.Index(skillMarks, skillMark(a)) - slices.Index(skillMarks, skillMark(b))
	})
	return skills
}

// skillMarks stand for failing, open and good, in that order.
var skillMarks = []string{"❌", "⚠️", "✅"}

func skillMark(s result.SkillResult) string {
	return skillMarks[stats.Indicator(!s.Fails)+stats.Indicator(goodNews(s))]
}

func goodNews(s result.SkillResult) bool {
	return !s.Fails && (s.Verdict.Favours() || s.Verdict == gate.Unchanged)
}

func skillLine(s result.SkillResult, detail commentDetail) string {
	line := fmt.Sprintf("- %s %s: **%s**", skillMark(s), markdownCode(s.Skill), markdownSentence(string(s.Verdict)))
	switch detail {
	case namesOnly:
		return line
	case shortReasons:
		return line + ". " + markdownSentence(Clipped(s.Reason, commentShortReason))
	}
	return line + ". " + markdownSentence(s.Reason)
}

// skillDetails returns the checks that moved, and a failing answer in a fold.
func skillDetails(s result.SkillResult) (blocks []string) {
	checks := slices.Clone(s.Checks)
	slices.Reverse(checks) // a cut then keeps the losses
	var lines []string
	for _, c := range checks[:min(len(checks), commentChecks)] {
		lines = append(lines, "- "+markdownCode(c.Name())+": "+c.Change())
	}
	if len(checks) > commentChecks {
		lines = append(lines, fmt.Sprintf("- and %d more", len(checks)-commentChecks))
	}
	if len(lines) > 0 {
		blocks = append(blocks, "Checks that moved in "+markdownCode(s.Skill)+" (any one may be luck):", strings.Join(lines, "\n"))
	}
	if f := s.Failure; f != nil {
		failed := result.CheckEffect{Task: f.Task, Check: f.Check}.Name()
		blocks = append(blocks, "<details>\n<summary>A failing answer</summary>",
			"In "+markdownCode(s.Skill)+", it failed "+markdownCode(failed)+": "+markdownSentence(f.Reason),
			markdownFence("text", Clipped(f.Answer, markdownSentenceLength)), "</details>")
	}
	return blocks
}

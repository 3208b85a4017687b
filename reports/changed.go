package reports

import (
	"cmp"
	"slices"
	"strconv"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
)

// checksOfSkill is how many of the checks that moved are shown for one skill among several.
const checksOfSkill = 5

// VerdictsTable has a row for each skill of `run --changed`.
func VerdictsTable(skills []result.SkillResult) Table {
	t := Table{Title: "Changed skills", Header: []string{"skill", "verdict", "experiment", "points", "likely range", "trials", "cost"}, Labels: 3}
	for _, s := range skills {
		t.Add(slices.Concat([]string{s.Skill, string(s.Verdict), cmp.Or(s.Experiment, NoFigure)}, EffectCells(s.Effect),
			[]string{strconv.Itoa(s.Spent.Trials), wording.Dollars(s.Spent.USD)})...)
	}
	return t
}

// ChecksOfSkill words the few checks that moved most, the falls first.
func ChecksOfSkill(s result.SkillResult) (lines []string) {
	checks := slices.Clone(s.Checks)
	gains := len(slices.DeleteFunc(slices.Clone(checks), func(c result.CheckEffect) bool { return c.After < c.Before }))
	slices.Reverse(checks[gains:])
	for _, c := range slices.Concat(checks[gains:], checks[:gains])[:min(len(checks), checksOfSkill)] {
		lines = append(lines, MovedCheck{CheckEffect: c}.line())
	}
	if len(checks) > checksOfSkill {
		lines = append(lines, "More are in the report of experiment "+s.Experiment+".")
	}
	return lines
}

// FailureHeading says which check a sample failed, and why.
func FailureHeading(f *result.FailureSample) string {
	return "An answer that fails " + result.CheckEffect{Task: f.Task, Check: f.Check}.Name() + " (" + cmp.Or(f.Reason, "no reason was given") + "):"
}

func (t Terminal) changed(r *result.Result) {
	t.Styled(Bold, "Run %s of the changed skills%s", r.Experiment, SimulatedLabel(r.Simulated))
	for _, s := range r.Skills {
		t.Heading("%s: %s", s.Skill, s.Verdict)
		t.Say("%s", s.Reason)
		for _, line := range ChecksOfSkill(s) {
			t.Line(Normal, "  "+PlainLine(line))
		}
		t.failure(s)
	}
	t.Table(VerdictsTable(r.Skills))
	t.Gap()
	t.ending(r)
}

func (p *markdownPage) changed(r *result.Result) {
	if r.Kind != result.KindChanged {
		return
	}
	p.table(VerdictsTable(r.Skills))
	for _, s := range r.Skills {
		text := "**" + wording.Capitalized(string(s.Verdict)) + ":** " + markdownSentence(s.Skill+". "+s.Reason) + "\n"
		for _, line := range ChecksOfSkill(s) {
			text += "\n- " + markdownSentence("Check "+line)
		}
		if p.block(text); s.Failure != nil {
			p.block("<details>\n<summary>A failing answer</summary>\n\n" + markdownFence("text", FailureHeading(s.Failure)+"\n"+s.Failure.Answer) + "\n\n</details>")
		}
	}
}

func (s *junitSuite) addSkills(skills []result.SkillResult) {
	for _, skill := range skills {
		status := junitPassed
		switch {
		case skill.Fails:
			status = junitFailed
		case skill.Verdict == gate.Broken:
			status = junitErred
		case skill.Verdict == gate.Inconclusive || skill.Verdict == result.Untested || skill.Verdict == gate.Unchanged:
			status = junitSkipped
		}
		s.add(skill.Skill, "verdict", status, skill.Verdict, skill.Reason, ChecksOfSkill(skill)...)
	}
}

// failure shows one failing answer of a skill that fails the command.
func (t Terminal) failure(s result.SkillResult) {
	if s.Fails && s.Failure != nil {
		t.Say("%s", FailureHeading(s.Failure))
		t.Line(Faint, "  "+cmp.Or(s.Failure.Answer, "(empty)"))
	}
}

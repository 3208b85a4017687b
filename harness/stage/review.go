package stage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"abtest/arms/lint"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/wording"
	"abtest/models"
)

// The values of Case.Change that are treated apart.
const (
	Added   = "added"
	Deleted = "deleted"
)

// findingsShown is how many of a skill's new lint findings are repeated.
const findingsShown = 3

// A Review is what is known of a regression's cases before any call.
type Review struct {
	Runs Cases
	// NotRun holds the skills that no longer load or have no tasks, and the cases that cannot be run.
	NotRun []result.CaseResult
	// Changes has each skill with something to report, and its Case.Change.
	Changes map[string]string
	Notes   []string
}

// ReviewCases lints each changed skill, and prepares the cases of those that still load. A case that cannot be run stops no other.
func ReviewCases(cases []Case, root string) Review {
	r := Review{Changes: map[string]string{}}
	linted, unloadable := map[string]bool{}, map[string]bool{}
	for _, c := range cases {
		key := c.Skill.Key()
		differs := c.Change != "" || !c.Unchanged && !c.Identical()
		if differs && c.Skill.Main != "" {
			r.Changes[key] = cmp.Or(r.Changes[key], c.Change)
		}
		if differs && c.Present.Files != nil && !linted[key] && !c.Landed {
			linted[key], unloadable[key] = true, r.lint(c)
		}
		notRun := result.CaseResult{Name: c.Name, Skill: key, Verdict: gate.Broken, Tasks: len(c.Tasks)}
		switch {
		case unloadable[key]:
			continue
		case c.Problem != nil:
			notRun.Reason = c.Name + ": " + c.Problem.Error()
		case c.Untested != "":
			notRun.Verdict, notRun.Reason = result.Untested, wording.Sentence(c.Untested, false)
		default:
			run, err := PrepareCases([]Case{c}, root)
			if r.Runs = append(r.Runs, run...); err == nil {
				r.noteUnseen(run[0])
				continue
			}
			notRun.Reason = err.Error()
		}
		r.NotRun = append(r.NotRun, notRun)
	}
	return r
}

// lint notes the findings that the present text adds, and reports whether one keeps agents from loading it.
func (r *Review) lint(c Case) bool {
	findings := lint.Introduced(Lint(c.Skill, c.Accepted), Lint(c.Skill, c.Present))
	for i := range findings {
		findings[i].File = c.Skill.Path(findings[i].File)
	}
	if i := slices.IndexFunc(findings, func(f lint.Finding) bool { return StopsLoading(c.Models, f) }); i >= 0 {
		r.NotRun = append(r.NotRun, result.CaseResult{Name: "lint", Skill: c.Skill.Key(), Verdict: gate.Blocked, Fails: true, Reason: "Agents would not load it. " + findings[i].String()})
		return true
	}
	for _, finding := range findings[:min(len(findings), findingsShown)] {
		r.Notes = append(r.Notes, "The change adds a lint finding. "+finding.String())
	}
	if more := len(findings) - findingsShown; more > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("It adds %s more; `abtest lint` lists them.", wording.Plural(more, "finding")))
	}
	return false
}

func (r *Review) noteUnseen(c *CaseRun) {
	note := fmt.Sprintf("The change to %s matters only to an agent, and its tasks ran on chat models. --model can name an agent.", c.Skill.Key())
	if c.verdict != gate.Unchanged && !c.Skill.ChatSees(c.Accepted, c.Present) && !slices.ContainsFunc(c.Models.Subjects, models.Model.IsAgent) && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func mostUrgent(cases []result.CaseResult) result.CaseResult {
	rank := func(c result.CaseResult) int {
		place := 4 * slices.Index(result.CaseUrgency, c.Verdict)
		if c.Fell {
			place -= 2
		}
		if c.Parts != nil {
			place--
		}
		return place
	}
	return slices.MinFunc(cases, func(a, b result.CaseResult) int { return rank(a) - rank(b) })
}

// Skills returns a line for each changed skill.
func (r *Review) Skills(cases []result.CaseResult, journal *runner.Journal) (skills []result.SkillResult, err error) {
	for _, key := range slices.Sorted(maps.Keys(r.Changes)) {
		own := slices.DeleteFunc(slices.Clone(cases), func(c result.CaseResult) bool { return c.Skill != key })
		worst := mostUrgent(own)
		skill := result.SkillResult{Skill: key, Verdict: worst.Verdict, Reason: worst.Reason, Effect: worst.Effect}
		skill.Fails = worst.Fails || worst.Fell || worst.Verdict == gate.Broken || worst.Verdict.ExitCode() != 0
		if r.Changes[key] == Deleted && worst.Verdict != result.Untested {
			skill.Reason = "It is deleted. " + skill.Reason
		}
		var trials []runner.Trial
		for _, c := range r.Runs {
			if c.Skill.Key() != key {
				continue
			}
			moved, _ := MovedChecks(c.stages...)
			trials, skill.Checks = append(trials, c.trials()...), append(skill.Checks, moved...)
			if c.Name == worst.Name && c.verdict != gate.Holds {
				if skill.Failure, err = c.failure(journal); err != nil {
					return nil, err
				}
			}
		}
		slices.SortStableFunc(skill.Checks, func(a, b result.CheckEffect) int { return (b.After-b.Before)*a.Pairs - (a.After-a.Before)*b.Pairs })
		for _, arm := range SummarizeArms(slices.Values(trials), journal.Outcome) {
			skill.Spent.Trials, skill.Spent.USD = skill.Spent.Trials+arm.Trials+arm.Errors, skill.Spent.USD+arm.USD
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

// failure returns an answer of the present text that failed the check which fell most.
func (c *CaseRun) failure(journal *runner.Journal) (sample *result.FailureSample, err error) {
	var counts []gate.CheckCount
	for _, s := range c.stages {
		counts = append(counts, s.Gate.Checks()...)
	}
	slices.SortStableFunc(counts, func(a, b gate.CheckCount) int { return a.Net()*b.Pairs - b.Net()*a.Pairs })
	trials := c.trials()
	for _, count := range counts {
		for _, t := range trials {
			if grade := journal.Outcome(t).Grade; t.Role == result.After && t.Item == &c.own[count.Task] && grade != nil && !grade.Checks[count.Check].Passed && !grade.Checks[count.Check].Skipped {
				err = journal.Whole([]runner.Trial{t}, func(_ int, o result.Outcome) { sample = result.SampleFailure(t.Item.Task, count.Check, o) })
				return sample, err
			}
		}
	}
	return nil, nil
}

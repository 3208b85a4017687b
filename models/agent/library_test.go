package agent

import (
	"fmt"
	"slices"
	"testing"

	"abtest/arms"
	"abtest/internal/testkit/testagent"
	"abtest/models"
)

func librarySkill(name, body string) models.Skill {
	text := fmt.Sprintf("---\nname: %s\ndescription: About %[1]s\n---\n# Overview\n%s\n", name, body)
	return models.Skill{Name: name, Description: "About " + name, Files: snapshotOf(arms.SkillFile, text, "references/more.md", "More.")}
}

// withheld is in the library, and not on offer.
var smallLibrary = models.Library{librarySkill("dates", "Always ISO."), librarySkill("dates-old", "Day first."), {Name: "withheld"}}

func TestJudgeSeesNothingOfALibrary(t *testing.T) {
	old := string(smallLibrary[1].Files[arms.SkillFile].Data)
	for _, c := range []struct {
		command, output, shown string
		loaded                 []string
	}{
		{"cat .agents/skills/dates-old/SKILL.md", old, "", []string{"dates-old"}},
		{"cd .agents/skills/dates-old && cat SKILL.md; date", old + "Monday\n", "date: Monday\n", []string{"dates-old"}},
		{"ls .agents/skills", "dates\ndates-old\n", "", nil},
		{"ls .agents/skills; ls", "dates\ndates-old\nout.txt\n", "ls: out.txt\n", nil},
		{"find .", "./.agents/skills/dates\n./out.txt\n", "find .: ./out.txt\n", nil},
		{"ls -Ra", "out.txt\n\n./.agents/skills:\ndates\n\n./.agents/skills/dates:\nSKILL.md\nreferences\n", "ls -Ra: out.txt\n", nil},
		{"ls", "dates\n", "ls: dates\n", nil},
	} {
		seen := transcript{skills: placeSkills(&models.Agent{Kind: models.Codex}, models.Request{Library: smallLibrary})}
		seen.record(models.Step{Tool: shellTool, Text: c.command, Output: c.output})
		shown := ""
		for _, step := range seen.steps(func(text string) string { return text }) {
			if !step.OfSkill {
				shown += step.Text + ": " + step.Output
			}
		}
		if shown != c.shown || !slices.Equal(seen.loaded(), c.loaded) {
			t.Errorf("%s: the judge sees %q, and %q are loaded", c.command, shown, seen.loaded())
		}
	}
}

func TestRealAgentChoosesFromALibrary(t *testing.T) {
	forEachAgent(t, func(t *testing.T, kind string) {
		mock := testagent.Start(t, func(r testagent.Request) testagent.Move { return r.Play(r.LoadSkill("dates-old")) })
		// The task's own copy of a skill must not reach an arm that lacks it.
		own := string(librarySkill("withheld", "The task's copy.").Files[arms.SkillFile].Data)
		space := newWorkspace(t, ".claude/skills/withheld/SKILL.md", own, ".agents/skills/withheld/SKILL.md", own)
		work := mustWork(t, behind(mock, kind), models.Request{Messages: models.Question("", "Go."), Library: smallLibrary, Workspace: space}).Work

		expectShown(t, mock, map[string]bool{"About dates-old": true, "dates: About dates": true, "Day first.": true, "Always ISO.": false, "withheld": false})
		if !slices.Equal(work.SkillsLoaded, []string{"dates-old"}) || !work.Steps[0].OfSkill || !work.Changes.Empty() {
			t.Errorf("%+v", work)
		}
	})
}

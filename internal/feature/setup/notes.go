package setup

import (
	"fmt"
	"slices"
	"strings"

	"abtest/models"
)

func (d draft) notes() []string {
	return slices.DeleteFunc([]string{d.target.whyNew, d.editNote(), d.tasksNote(), d.shellNote(), d.familyNote(), d.judgeNote(), d.loginNote()},
		func(note string) bool { return note == "" })
}

func (d draft) editNote() string {
	if d.target.edited {
		return ""
	}
	return "The skill is as it was committed, so there is no edit to test yet. `run --before git:HEAD~1` tests the last commit, and `run --before none` the whole skill."
}

func (d draft) tasksNote() string {
	if len(d.suite.others) == 0 {
		return ""
	}
	return "Also found, and left out: " + strings.Join(d.suite.others, ", ") + ". --tasks chooses another file."
}

func (d draft) shellNote() string {
	var notes []string
	for _, subject := range d.selection.subjects {
		switch agent := subject.Spec.Agent; {
		case agent == nil:
		case agent.Kind == models.Codex:
			notes = append(notes, "`shell: true` grants Codex a shell, which it needs to read skills: it runs commands on this machine, inside its own sandbox.")
		case agent.Kind == models.ClaudeCode && !agent.Shell && d.target.hasScripts:
			notes = append(notes, "Claude Code cannot run the skill's scripts unless you add `shell: true`, which lets it run any command on this machine.")
		}
	}
	return strings.Join(slices.Compact(notes), " ")
}

func (d draft) familyNote() string {
	if !d.selection.oneFamily() {
		return ""
	}
	return fmt.Sprintf("`families: 1` accepts a verdict from the %s family alone, so an edit that passes may not help other models.", d.selection.subjects[0].Family)
}

func (d draft) judgeNote() string {
	if d.selection.judge == nil || !hasFamily(d.selection.subjects, d.selection.judge.Family) {
		return ""
	}
	return fmt.Sprintf("`same_family: true` lets one %s model judge another, and it may favour answers like its own. A judge of another family is safer.", d.selection.judge.Family)
}

func (d draft) loginNote() string {
	if !slices.ContainsFunc(d.selection.entries(), func(e entry) bool { return e.IsAgent() && e.Spec.Agent.Kind != models.Command }) {
		return ""
	}
	return "An agent works through your login, which was not checked, and uses up its quota. Its trials cost more than a chat model's."
}

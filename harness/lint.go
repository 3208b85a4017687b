package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/arms/lint"
	"abtest/harness/stage"
	"abtest/internal/base/wording"
)

// findingsShown is how many of an edit's lint findings a run repeats.
const findingsShown = 5

// ErrUnloadable refuses an edit after which no agent would load the skill.
var ErrUnloadable = errors.New("the skill unloadable")

// lintEdit returns the findings that the edit introduced. It refuses one after which an agent would no longer load the skill.
func (e *Experiment) lintEdit() (notes []string, err error) {
	skill := e.edit.Skill
	if !skill.Native() {
		return nil, nil
	}
	if err := e.edit.CheckUnfollowed(); err != nil {
		return nil, err
	}
	var before []lint.Finding
	if e.edit.Before.Files != nil {
		before = stage.Lint(skill, e.edit.Before)
	}
	loaded := e.edit.Before.Files != nil && !slices.ContainsFunc(before, func(f lint.Finding) bool { return stage.StopsLoading(e.Models, f) })
	for _, after := range e.edit.After {
		findings := stage.Lint(skill, after)
		introduced := lint.Introduced(before, findings)
		for i, finding := range introduced {
			finding.File = skill.Path(finding.File)
			if loaded && stage.StopsLoading(e.Models, finding) {
				return nil, fmt.Errorf("the edit (%s) makes %w, so nothing was run. %s", after.Name, ErrUnloadable, finding)
			}
			if i < findingsShown {
				notes = append(notes, fmt.Sprintf("The edit (%s) adds a lint finding. %s", after.Name, finding))
			}
		}
		if err := cmp.Or(e.checkCodexLoads(e.edit.Before, before), e.checkCodexLoads(after, findings)); err != nil {
			return nil, err
		}
		if more := len(introduced) - findingsShown; more > 0 {
			notes = append(notes, fmt.Sprintf("It adds %s more; `abtest lint` lists them.", wording.Plural(more, "finding")))
		}
	}
	return notes, nil
}

// checkCodexLoads refuses a version that Codex would skip, which would stop the run after its first trial.
func (e *Experiment) checkCodexLoads(version arms.Version, findings []lint.Finding) error {
	for _, finding := range findings {
		if finding.Unloadable && finding.Severity == lint.Error && stage.HasCodex(e.Models) {
			finding.File = e.edit.Skill.Path(finding.File)
			return fmt.Errorf("there is no use in testing %s on Codex, which would not load it; mend it or, if it is the old version, pass --before none. %s", version.Name, finding)
		}
	}
	return nil
}

package models

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"abtest/arms"
)

const catalogueOpening = "You have the skills below. If one fits the request, read its " + arms.SkillFile + " before you answer, and follow it. " +
	"The paths that a skill mentions lie in its own folder.\n"

// A Skill is an arm's text as an agent gets it. The baseline's has a name at most.
type Skill struct {
	// Name is the folder that Files are installed in, as a native skill.
	Name  string
	Files arms.Snapshot
	// Description is its line in a library's catalogue.
	Description string
	// Memory is the text of the agent's CLAUDE.md or AGENTS.md, where no skill but a prompt file is under test.
	Memory string
}

// A Library names every skill of a library under test, in order. Only those that a trial is offered have files.
type Library []Skill

// Catalogue returns what a chat model is told of the skills on offer. It is empty if there are none.
func (l Library) Catalogue() string {
	var entries strings.Builder
	for _, skill := range l {
		if len(skill.Files) > 0 {
			fmt.Fprintf(&entries, "\n- %s (%s): %s", skill.Name, path.Join(skill.Name, arms.SkillFile), skill.Description)
		}
	}
	if entries.Len() == 0 {
		return ""
	}
	return catalogueOpening + entries.String()
}

// Files returns the files on offer, each in its skill's folder. Their bytes are shared.
func (l Library) Files() arms.Snapshot {
	files := arms.Snapshot{}
	for _, skill := range l {
		for name, file := range skill.Files {
			files[path.Join(skill.Name, name)] = file
		}
	}
	return files
}

// loadedBy names the skills whose main file is among those that were read.
func (l Library) loadedBy(read []string) (names []string) {
	for _, skill := range l {
		if slices.Contains(read, path.Join(skill.Name, arms.SkillFile)) {
			names = append(names, skill.Name)
		}
	}
	return names
}

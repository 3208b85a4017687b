package skillsuite

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/internal/base/frontmatter"
	"abtest/internal/base/input"
	"abtest/project"
)

const manifestFile = ".claude-plugin/plugin.json"

var suiteNames = []string{"eval.yaml", "eval.yml", "eval.vally.yaml"}

// ErrOtherSkills means that a plugin's suite has no case for the skill under test.
var ErrOtherSkills = errors.New("every case expects another skill than the one under test; add some for it")

// Is reports whether a document is a suite of waza, Vally or skill-validator.
func Is(document *input.Node) bool {
	return IsWaza(document) || IsVally(document) || IsScenarios(document)
}

// IsCaseFile reports whether a path is a case of claude plugin eval, and not a candidate or task file of the same name.
func IsCaseFile(path string) bool {
	if filepath.Base(path) != CaseFile {
		return false
	}
	document, _ := input.ReadTree(path) // its loader says what is wrong with it
	return !document.IsList() && document.At("skill") == nil && document.At("library") == nil && document.At("tasks") == nil
}

// Find returns the suites that these tools would keep for a skill's folder, the nearest first. It stays below the project's root.
func Find(skill, root string) (found []string) {
	full, err := project.Resolve(skill)
	if root, _ = project.Resolve(root); err != nil || !input.IsFile(filepath.Join(skill, arms.SkillFile)) {
		return nil
	}
	addFiles := func(folders ...string) {
		for _, name := range suiteNames {
			file := filepath.Join(filepath.Join(folders...), name)
			if document, err := input.ReadTree(file); input.IsFile(file) && (err != nil || Is(document)) {
				found = append(found, file)
			}
		}
	}
	for _, folder := range []string{"evals", "tests", "."} {
		addFiles(skill, folder)
	}
	name, plugin := NameOf(skill, root), filepath.Base(filepath.Dir(filepath.Dir(full)))
	for above, at := skill, full; at == full || project.Within(root, at); above, at = filepath.Join(above, ".."), filepath.Dir(at) {
		for _, folder := range []string{"evals", "tests"} {
			addFiles(above, folder, name)
			addFiles(above, folder, plugin, name)
		}
		if manifest, err := input.ReadTree(filepath.Join(above, manifestFile)); err == nil || at == full {
			cases := filepath.Join(above, "evals")
			if moved := manifest.At("experimental", "evals").Text(); filepath.IsLocal(moved) {
				cases = filepath.Join(above, moved)
			}
			if len(Cases(cases)) > 0 {
				found = append(found, cases)
			}
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	return slices.Compact(found)
}

// RefuseHarbor returns an error for a task of Harbor, a file of one, or a folder of them.
func RefuseHarbor(path string) error {
	const marker = "task.toml"
	below, _ := filepath.Glob(filepath.Join(path, "*", marker))
	isPart := slices.Contains([]string{marker, "instruction.md"}, filepath.Base(path)) && input.IsFile(filepath.Join(filepath.Dir(path), marker))
	if !isPart && below == nil && !input.IsFile(filepath.Join(path, marker)) {
		return nil
	}
	return fmt.Errorf("%s holds tasks for Harbor, which need containers; run them in Harbor with each version of the skill, "+
		"and give its two job folders to `abtest compare`", path)
}

// IsFolder reports whether a path is a folder of tasks, and not a skill.
func IsFolder(path string) bool {
	return input.IsFolder(path) && !input.IsFile(filepath.Join(path, arms.SkillFile)) && (RefuseHarbor(path) != nil || len(Cases(path)) > 0)
}

// RefuseAsSkill returns an error for a suite that is named in place of a skill or a candidate file.
func RefuseAsSkill(path string) error {
	if err := RefuseHarbor(path); err != nil && !input.IsFile(filepath.Join(path, arms.SkillFile)) {
		return err
	}
	if input.IsYAML(path) {
		if document, _ := input.ReadTree(path); Is(document) || IsCaseFile(path) { // its loader says what is wrong with it
			return fmt.Errorf("%s is a suite of tasks; name the skill's folder instead, and add --tasks %s", path, path)
		}
	}
	return nil
}

// NameOf returns the name that suites call a skill by, or "" for a prompt file.
func NameOf(skill, root string) string {
	if filepath.Base(skill) == arms.SkillFile {
		skill = filepath.Dir(skill)
	}
	text, err := input.ReadText(filepath.Join(skill, arms.SkillFile))
	if err != nil {
		return ""
	}
	// A project's own folder may have any name.
	full, _ := project.Resolve(skill)
	if root, _ = project.Resolve(root); full == root {
		return frontmatter.Name(text)
	}
	return filepath.Base(full)
}

package stage

import (
	"slices"

	"abtest/arms"
	"abtest/arms/lint"
	"abtest/harness/runner"
	"abtest/models"
)

// Lint returns the findings in a version of a skill as an agent would find it.
func Lint(skill arms.Skill, version arms.Version) []lint.Finding {
	return lint.Check(runner.FolderName(skill, version), skill.Main, version.Files)
}

// StopsLoading reports whether a finding keeps the models from loading a skill.
// It passes over a byte-order mark unless Codex is tested. Editors add one unasked, and nothing else minds it.
func StopsLoading(set runner.ModelSet, finding lint.Finding) bool {
	return finding.Unloadable && (finding.Rule != "bom" || HasCodex(set))
}

// HasCodex reports whether Codex is among the models that answer.
func HasCodex(set runner.ModelSet) bool {
	return slices.ContainsFunc(set.Answering(), func(model models.Model) bool { return model.IsAgent() && model.Spec.Agent.Kind == models.Codex })
}

package result

import (
	"slices"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/internal/base/wording"
	"abtest/models"
)

// Setup is what it takes to reproduce a result.
type Setup struct {
	Version string         `json:"version"`
	Command string         `json:"command,omitempty"`
	Seed    int64          `json:"seed"`
	Gate    gate.Settings  `json:"gate"`
	Budget  Budget         `json:"budget"`
	Models  []ModelSummary `json:"models,omitempty"`
	Judge   *ModelSummary  `json:"judge,omitempty"`
}

// A ModelSummary names a model as the user and as its endpoint did.
type ModelSummary struct {
	Name     string   `json:"name"`
	Family   string   `json:"family"`
	ServedAs []string `json:"served_as,omitempty"`
	// Digest covers the model, its endpoint and its settings.
	Digest string `json:"digest,omitempty"`
}

// SummarizeModel names a model.
func SummarizeModel(model models.Model) ModelSummary {
	return ModelSummary{Name: model.Name, Family: model.Family, Digest: model.Identity()}
}

// NoteServedAs adds a name that the endpoint gave.
func (m *ModelSummary) NoteServedAs(name string) {
	const most = 8
	if name != "" && len(m.ServedAs) < most && !slices.Contains(m.ServedAs, name) {
		m.ServedAs = append(m.ServedAs, name)
	}
}

// A JudgeCheck is how far a judge agreed with people, as the ledger has it.
type JudgeCheck struct {
	// Judge is a digest of the model and its settings.
	Judge     string   `json:"judge" redact:"-"`
	Name      string   `json:"name"`
	Answers   int      `json:"answers"`
	Agreement float64  `json:"agreement"`
	Kappa     *float64 `json:"kappa"`
	FalsePass *float64 `json:"false_pass"`
	FalseFail *float64 `json:"false_fail"`
	FooledBy  []string `json:"fooled_by,omitempty"`
	Summary   string   `json:"summary"`
}

// An EditSummary describes what was compared.
type EditSummary struct {
	Skill  string         `json:"skill"`
	Before VersionSummary `json:"before"`
	After  VersionSummary `json:"after"`
	Diff   string         `json:"diff"`
	// Excerpt means that both texts are prompts that the file Skill lists, so that nothing can be applied.
	Excerpt bool `json:"excerpt,omitempty"`
}

// A VersionSummary describes one text. Tokens is an estimate.
type VersionSummary struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Tokens int    `json:"tokens"`
}

// SummarizeEdit describes two versions of a skill.
func SummarizeEdit(skill arms.Skill, before, after arms.Version) *EditSummary {
	return &EditSummary{skill.Key(), summarizeVersion(before), summarizeVersion(after), skill.MaskedDiff(before.Files, after.Files), skill.Excerpt}
}

func summarizeVersion(v arms.Version) VersionSummary {
	return VersionSummary{v.Name, v.Digest()[:12], wording.EstimateTokens(v.Text)}
}

package harness

import (
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
)

// AuthorInput reads the ledger, and records nothing.
func (e *Experiment) AuthorInput() (result.AuthorInput, error) {
	if e.library != nil {
		return result.AuthorInput{}, fmt.Errorf("%s: %w", e.Path, arms.ErrLibrary)
	}
	log, err := ledger.Read(e.Project)
	if err != nil {
		return result.AuthorInput{}, err
	}
	rotation := record.RotationOf(e.history(log))
	return e.authorInput(split{rotation.Divide(e.suite, true), rotation}), nil
}

func (e *Experiment) authorInput(s split) result.AuthorInput {
	return result.AuthorInput{
		Skill: e.edit.Skill.Key(), Text: e.edit.Before.Text, Diff: e.edit.Skill.MaskedDiff(e.edit.Before.Files, e.edit.After[0].Files),
		Dev: s.Dev, HeldOut: s.Holdout, Grader: e.grader, Notes: slices.Concat(e.laxTasks, e.spelledOut(s)),
	}
}

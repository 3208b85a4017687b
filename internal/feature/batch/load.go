package batch

import (
	"errors"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/internal/feature/changed"
	"abtest/internal/feature/lifecycle"
	"abtest/judge"
)

// A Loader makes experiments under the flags of the command line.
type Loader struct {
	// Candidate reads a candidate file, or a skill by itself.
	Candidate func(path string) (*config.Config, harness.Options, error)
	// Prepare adds what `abtest run` gives every experiment.
	Prepare func(*harness.Experiment) (*harness.Experiment, error)
}

// Load finds the changed skills, and checks all that can be checked before money is spent.
func (b *Batch) Load(loader Loader) error {
	if b.Base == "" {
		return errors.New("--base is empty; name a revision, such as main")
	}
	changes, err := changed.Find(b.Project, b.Base)
	for _, c := range changes {
		switch skill := c.Skill.Key(); {
		case c.Problem != nil:
			b.refuse(skill, c.Problem)
		case c.Kind == changed.Deleted:
			b.skip(skill, result.Untested, "It was deleted.")
		case c.SpaceOnly && c.Kind == changed.Moved:
			b.skip(skill, gate.Unchanged, "It was moved, and its words are the same.")
		case c.SpaceOnly:
			b.skip(skill, gate.Unchanged, "Only white space changed.")
		default:
			switch e, err := b.experiment(c, loader); {
			case errors.Is(err, errNoTasks):
				b.skip(skill, result.Untested, "It has no tasks. Give it an evals/evals.json, or a candidate file that names some.")
			case errors.As(err, new(arms.UnseenError)):
				b.skip(skill, result.Untested, sentence(err))
			case err != nil:
				b.refuse(skill, err)
			default:
				b.add(skill, e)
			}
		}
	}
	return err
}

var errNoTasks = errors.New("no tasks")

// experiment sets a skill's working copy against its text in the base.
func (b *Batch) experiment(c changed.Change, loader Loader) (*harness.Experiment, error) {
	path := c.Candidate
	if path == "" {
		if path = c.Skill.Key(); c.Skill.Folder {
			path = c.Skill.Dir
		}
	}
	path = wording.Relative(filepath.Join(b.Project.Root, path))
	candidate, options, err := loader.Candidate(path)
	if err != nil {
		return nil, err
	}
	if candidate.NoTasks != nil {
		return nil, errNoTasks
	}
	request := &candidate.Arms
	// A run of this skill alone would be the same experiment, unless something is filled in or left out below.
	alone := len(candidate.Models.Subjects) > 0 && request.After == nil && request.Append == "" && c.Kind != changed.Moved && !candidate.Models.Swaps()
	// The edit is tested on the models that are in use.
	candidate.Models.After = nil
	if request.After != nil || request.Append != "" {
		// The file describes another edit, and so do its target and its lesson.
		request.After, request.Append, candidate.Fix, candidate.Lesson = nil, "", config.Fix{}, ""
	}
	if request.Before = (arms.Source{Name: "git:" + b.Base, Origin: "--base"}); c.Kind != changed.Edited {
		request.Before.Name = arms.NoSkill
	}
	if c.Kind == changed.Moved {
		if request.Given, err = b.movedEdit(c, candidate); err != nil {
			return nil, err
		}
	}
	if len(candidate.Models.Subjects) == 0 {
		if err := takeModels(candidate, c.From); err != nil {
			return nil, err
		}
	}
	// The screen stops at an old text that passes everything, and that is where an edit has most to lose.
	options.NoScreen, options.CommandLine = true, b.CommandLine
	if alone {
		own := b.CommandLine.Without("--changed", 0).Without("--base", 1).Without("--no-screen", 0)
		own.Words = slices.Concat(own.Words, []string{path, "--before", request.Before.Name, "--no-screen"})
		options.CommandLine = own
	}
	e, err := harness.New(candidate, options)
	if err != nil {
		return nil, err
	}
	return loader.Prepare(e)
}

// movedEdit reads the old text from where it lay, without the files that the experiment leaves out of the new one.
func (b *Batch) movedEdit(c changed.Change, candidate *config.Config) (*arms.Edit, error) {
	edit, err := arms.Load(b.Project.Root, candidate.ArmsRequest())
	if err == nil {
		edit.Before, err = c.From.At(b.Project.Root, b.Base, slices.Concat(edit.LeftOut, c.LeftOut))
	}
	return &edit, err
}

// takeModels gives a candidate the models of its skill's newest case, if there is one.
func takeModels(candidate *config.Config, skill arms.Skill) error {
	landed, err := lifecycle.ModelsOf(candidate.Project, skill)
	if err != nil || landed.Subjects == nil {
		return err
	}
	set := &candidate.Models
	if set.Subjects = landed.Subjects; set.Judge == nil {
		set.Judge, set.SameFamily = landed.Judge, landed.SameFamily
	}
	families, _ := set.Families()
	candidate.Gate.Families = min(candidate.Gate.Families, len(families))
	if set.Judge == nil {
		return nil
	}
	return judge.CheckIndependence(*set.Judge, set.Subjects, set.SameFamily)
}

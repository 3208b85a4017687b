package authoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/harness"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/internal/feature/library"
	"abtest/project"
)

// CheckStartingPoint refuses to draft from a skill's text alone, unless its results can be checked mechanically.
func CheckStartingPoint(e *harness.Experiment, order author.Order) error {
	if len(e.Tasks) > 0 || order.Incident != "" {
		return nil
	}
	skill, err := arms.Locate(e.Project.Root, e.Arms.Skill.Path())
	if err != nil {
		return err
	}
	if skill.Folder {
		if checkable, err := library.Checkable(e.Project, filepath.Join(e.Project.Root, skill.Dir)); checkable || err != nil {
			return err
		}
	}
	return fmt.Errorf("%s has no tasks to start from, and is not known to be checkable; say what went wrong with `abtest tasks draft --incident`, "+
		"name a task file with --tasks, or have `abtest library profile --author` judge it", skill.Key())
}

// DraftFile returns where the drafts go: to output, or else beside the task file.
func DraftFile(e *harness.Experiment, output string) (author.DraftFile, error) {
	// Where no old text is known, the experiment has fallen back on the skill as it is on disk, which may hold the edit.
	request := e.Arms
	request.BeforeOnly = true
	edit, err := arms.Load(e.Project.Root, request)
	if err != nil {
		return author.DraftFile{}, fmt.Errorf("the author must read the skill without the edit; if there is none yet, pass --before %s. %w",
			wording.ShellWords(request.Skill.Path()), err)
	}
	taskFile, err := project.Resolve(append(slices.Clone(e.TaskFiles), e.Path)[0])
	if err == nil && output != "" {
		output, err = project.Resolve(output)
	}
	if err != nil {
		return author.DraftFile{}, err
	}
	return author.DraftFileFor(e.Project.Root, edit.Skill, taskFile, output)
}

// Draft saves what was kept even if drafting broke off, and then returns both the drafts and the error.
func Draft(ctx context.Context, e *harness.Experiment, order author.Order, file author.DraftFile) (saved *author.Drafts, err error) {
	input, err := e.AuthorInput()
	if err != nil {
		return nil, err
	}
	if err := e.Project.Prepare(); err != nil {
		return nil, err
	}
	lock := e.Project.Lock("draft")
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, errors.New("another `abtest tasks draft` is at work in this project; wait for it to end"))
	}
	defer lock.Close()
	earlier, err := file.Tasks()
	if err != nil {
		return nil, err
	}
	order.Known = slices.Concat(e.Tasks, earlier)
	order.Progress = func(kept int) { fmt.Fprintf(os.Stderr, "draft: %d of %d kept\n", kept, order.Count) }
	err = Use(e.Config, func(writer *author.Author) error {
		drafts, broke := writer.Draft(ctx, input, order)
		if err := writer.Save(drafts, file); err != nil {
			return err
		}
		if len(drafts.Kept) > 0 {
			drafts.File = wording.Relative(file.Path)
		}
		if len(drafts.Kept) > 0 || broke == nil {
			saved = drafts
		}
		return broke
	})
	return saved, err
}

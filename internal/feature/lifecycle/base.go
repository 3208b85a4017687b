package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/internal/base/git"
	"abtest/internal/feature/changed"
	"abtest/models"
	"abtest/project"
	"abtest/tasks"
)

// A baseTree is a project as it was in a revision, in a temporary folder. A pull request cannot change what is in it.
type baseTree struct {
	project.Project
	repo   git.Repo
	commit string
}

// exportBase exports the revision's ledger and cases.
func exportBase(p project.Project, revision string) (*baseTree, error) {
	repo, inGit := git.Find(p.Root)
	state, err := filepath.Rel(p.Root, p.State)
	if !inGit || err != nil || !filepath.IsLocal(state) {
		return nil, fmt.Errorf("--base reads cases from git, and the state folder %s is not in this repository", p.State)
	}
	// A change could otherwise point the state folder away from its cases, or bring along answers that pass.
	if p.Linked {
		return nil, errors.New("--base cannot trust a state folder that lies behind a link; name the real one with --dir")
	}
	if tracked, err := repo.Tracked(filepath.Join(state, filepath.Base(p.Trials()))); tracked || err != nil {
		return nil, cmp.Or(err, fmt.Errorf("--base cannot trust answers that are committed; remove %s from git", p.Trials()))
	}
	commit, err := repo.Commit(revision)
	if err != nil {
		return nil, fmt.Errorf("--base: %w; in a shallow clone, fetch it first", err)
	}
	folder, err := os.MkdirTemp("", "abtest-base-")
	if err != nil {
		return nil, err
	}
	b := &baseTree{repo: repo, commit: commit}
	if b.Root, err = project.Resolve(folder); err == nil {
		b.State = filepath.Join(b.Root, state)
		err = repo.Export(commit, b.Root, filepath.ToSlash(state))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return b, nil
}

// exportFor exports the whole revision if a skill has changed, or a case runs one of its programs. Tasks and programs may read any file.
func (b *baseTree) exportFor(files []caseFile, changes []changed.Change) error {
	if slices.ContainsFunc(changes, needsTasks) {
		return b.repo.Export(b.commit, b.Root, ".")
	}
	for _, file := range files {
		if slices.ContainsFunc(slices.Concat(file.Tasks, file.Protected), hasScript) || slices.ContainsFunc(file.Models.Agents(), (*models.Agent).UsesProject) {
			return b.repo.Export(b.commit, b.Root, ".")
		}
	}
	return nil
}

// checkLinksTracked keeps a pull request from linking to a file that only the CI job has, such as its credentials.
func checkLinksTracked(root string, skill arms.Skill, present arms.Version) error {
	for _, name := range arms.Names(present.Files, nil) {
		if link := present.Files[name].Link; link != "" && !git.Repo(root).Tracks(skill.Path(link)) {
			return fmt.Errorf("%s is a link to %s, and --base follows links only to files that git tracks", skill.Path(name), skill.Path(link))
		}
	}
	return nil
}

func hasScript(task storedTask) bool {
	return task.Content != "" || len(task.Setup) > 0 || slices.ContainsFunc(task.Checks, func(check tasks.Check) bool { return check.Kind == tasks.Script })
}

func (b *baseTree) remove() { _ = os.RemoveAll(b.Root) }

package lifecycle

import (
	"bytes"
	"path/filepath"
	"slices"
	"sync"

	"abtest/arms"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/internal/base/git"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/project"
	"abtest/tasks"
)

// commitsSearched is how many of the latest changes to a withheld file are tried, beside the commits around its landing.
const commitsSearched = 20

// originals finds what a case withholds: on disk, in trials.db, or in git. All is known by its digest, so no place need be trusted.
type originals struct {
	files map[string][]byte
	// places have yet to be searched, the cheapest first.
	places []func()
	// record is nil where the store lacks the experiment.
	record func() *record.Record
}

func (c caseFile) findOriginals(p project.Project, base string, landing *ledger.Change) *originals {
	o := &originals{files: map[string][]byte{}}
	o.record = sync.OnceValue(func() (found *record.Record) {
		// A damaged store is as good as none.
		_ = record.EachConcluded(p, []string{c.Experiment}, func(_ string, saved record.Record) { found = &saved })
		return found
	})
	inGit := func() {
		for _, revision := range c.likelyRevisions(p, base, landing) {
			o.places = append(o.places, func() {
				version, _ := c.Skill.At(p.Root, revision, c.LeftOut) // one that cannot be read has nothing to give
				o.note(version.Files)
			})
		}
	}
	onDisk := func() {
		present, _ := c.Skill.Present(p.Root, c.LeftOut)
		o.note(present.Files)
	}
	o.places = []func(){onDisk, o.searchStore, inGit}
	return o
}

func (c caseFile) likelyRevisions(p project.Project, base string, landing *ledger.Change) (revisions []string) {
	repo := git.Repo(p.Root)
	revisions = append(revisions, base)
	if landing != nil {
		revisions = append(revisions, landing.Commit)
	}
	// Outside git there is no history.
	withCase, _ := repo.History(commitsSearched, casePath(p, c.Experiment))
	for _, commit := range withCase {
		revisions = append(revisions, commit, commit+"^")
	}
	var paths []string
	for _, files := range []storedFiles{c.Replaced.Files, c.Accepted.Files, c.Kept} {
		for name, file := range files {
			if file.Link != "" {
				name = file.Link
			}
			if c.Contents[file.Content].Withheld != "" {
				paths = append(paths, filepath.Join(p.Root, c.Skill.Path(name)))
			}
		}
	}
	if len(paths) > 0 {
		latest, _ := repo.History(commitsSearched, paths...)
		revisions = append(revisions, latest...)
	}
	return slices.DeleteFunc(revisions, func(revision string) bool { return revision == "" })
}

func (o *originals) searchStore() {
	if saved := o.record(); saved != nil {
		o.note(saved.Edit.Before.Files)
		o.note(saved.Edit.After[saved.Conclusion.Tested].Files)
	}
	for _, task := range o.tasks() {
		o.note(task.Snapshot())
	}
}

// note remembers files with either line ending, since git may have converted them.
func (o *originals) note(files arms.Snapshot) {
	for _, file := range files {
		o.files[contentDigest(file.Data)] = file.Data
		if file.IsText() {
			lf := bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))
			crlf := bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))
			o.files[contentDigest(lf)], o.files[contentDigest(crlf)] = lf, crlf
		}
	}
}

func (o *originals) file(id string) ([]byte, bool) {
	for {
		if data, found := o.files[id]; found || len(o.places) == 0 {
			return data, found
		}
		search := o.places[0]
		o.places = o.places[1:]
		search()
	}
}

func (o *originals) tasks() (suite []tasks.Task) {
	saved := o.record()
	if saved == nil {
		return nil
	}
	for _, item := range saved.Conclusion.Items {
		suite = append(suite, item.Task)
	}
	return append(suite, saved.Conclusion.Protected...)
}

func (o *originals) task(stored storedTask) (tasks.Task, bool) {
	for _, task := range o.tasks() {
		if (stored.Content != "" || len(task.Files) == len(stored.Files)) && digest.Of(task) == stored.Unmasked {
			return task, true
		}
	}
	return tasks.Task{}, false
}

func (o *originals) modelSet(id string) (runner.ModelSetSpec, bool) {
	if saved := o.record(); saved != nil && digest.Of(saved.Conclusion.Models) == id {
		return saved.Conclusion.Models, true
	}
	return runner.ModelSetSpec{}, false
}

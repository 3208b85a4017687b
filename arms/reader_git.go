package arms

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"abtest/internal/git"
	"abtest/internal/project"
)

// fromGit snapshots the skill as it was in a revision.
func (r reader) fromGit(revision string) (Snapshot, error) {
	repo, ok := git.Find(project.NearestFolder(r.dir))
	if !ok {
		return nil, errors.New("the skill is not in a git repository")
	}
	commit, err := repo.Commit(revision)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Rel(string(repo), r.dir)
	if err != nil {
		return nil, err
	}
	dir = filepath.ToSlash(dir)
	entries, err := repo.Tree(commit, dir)
	if err != nil {
		return nil, err
	}
	var kept []git.Entry
	for _, entry := range entries {
		name := strings.TrimPrefix(entry.Path, dir+"/")
		// Passed over, it would leave the skill looking new, and any edit beats no skill at all.
		if entry.Symlink && (name == r.Main || entry.Path == dir) {
			return nil, fmt.Errorf("%s is a link there, and links in git are not followed", entry.Path)
		}
		switch {
		case entry.Symlink || r.leavesOut(r.dir, name):
		case !entry.Submodule:
			entry.Path = name
			kept = append(kept, entry)
		default:
			// The old arm alone would lack its files. One that is not checked out is missing from both.
			if files, _ := os.ReadDir(filepath.Join(r.dir, name)); len(files) > 0 {
				return nil, fmt.Errorf("%s is a submodule, whose old files are in another repository", entry.Path)
			}
		}
	}
	return r.readEntries(repo, kept)
}

// readEntries takes entries whose paths start at the skill.
func (r reader) readEntries(repo git.Repo, entries []git.Entry) (Snapshot, error) {
	size, err := repo.Size(entries)
	if err != nil || size > maxBytes || len(entries) > maxFiles {
		return nil, cmp.Or(err, tooLarge(r.dir))
	}
	contents, err := repo.Read(entries)
	if err != nil {
		return nil, err
	}
	files := Snapshot{}
	for i, entry := range entries {
		data, err := r.unpointed(entry.Path, contents[i])
		if err != nil {
			return nil, err
		}
		files[entry.Path] = File{data, entry.Executable}
	}
	return files, nil
}

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize \d+\n\z`)

// unpointed takes from disk a file of which Git LFS committed only a pointer. With the pointer, the old arm would lose for want of the file.
func (r reader) unpointed(name string, committed []byte) ([]byte, error) {
	pointer := lfsPointer.FindSubmatch(committed)
	if pointer == nil {
		return committed, nil
	}
	present, err := r.Read(r.root, name)
	if data := present[name].Data; bytes.Equal(data, committed) || fmt.Sprintf("%x", sha256.Sum256(data)) == string(pointer[1]) {
		return data, err
	}
	return nil, cmp.Or(err, fmt.Errorf("%s is kept in Git LFS, and the copy on disk is another version", r.Path(name)))
}

// checkNew refuses to take a skill for a new one where git lacks it for another reason. Any edit would beat no skill at all.
func (r reader) checkNew() error {
	repo, _ := git.Find(project.NearestFolder(r.dir))
	main, err := filepath.Rel(string(repo), filepath.Join(r.dir, r.Main))
	if err != nil {
		return err
	}
	if repo.Ignores(main) {
		return fmt.Errorf("git ignores %s, and so has no older version of it", r.Key())
	}
	changed, err := repo.Changed()
	for _, name := range changed {
		if _, gone := os.Lstat(filepath.Join(string(repo), name)); gone != nil && path.Base(name) == r.Main {
			return fmt.Errorf("%s is not in it, and may have been moved from %s; if so, commit the move before the edit", r.Key(), name)
		}
	}
	return err
}

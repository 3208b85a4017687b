package arms

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"abtest/internal/base/input"
	"abtest/project"
)

// maxFolders bounds a search that was started somewhere like the root of a disk.
const maxFolders = 200_000

// Each skill that is found allows for so many more folders, up to the limit on skills.
const (
	foldersPerSkill = 4
	maxSkills       = 2_000_000
)

// lookers is how many folders are looked into at once.
const lookers = 8

// unsearched are folders that hold other people's files, or tools' own.
var unsearched = []string{".git", ".abtest", "node_modules", "site-packages", ".venv"}

// FindSkills returns the skill folders at or below dir, in order. It does not look inside a skill.
// A link is followed if it is a skill or is named skills, and a skill with several paths is listed once.
func FindSkills(dir string) ([]string, error) {
	f := finder{visited: map[string]bool{}, starts: []string{dir}}
	for ; len(f.starts) > 0; f.starts = f.starts[1:] {
		resolved, err := project.Resolve(f.starts[0])
		if err != nil {
			return nil, err
		}
		if err := f.search(filepath.Clean(f.starts[0]), resolved, isSkill(f.starts[0])); err != nil {
			return nil, fmt.Errorf("looking for skills in %s: %w", dir, err)
		}
	}
	slices.Sort(f.skills)
	return f.skills, nil
}

type finder struct {
	// starts holds the folder that was asked for, and then the links, so that a skill is met by its real path first.
	starts, skills []string
	visited        map[string]bool
}

func (f *finder) search(dir, resolved string, skill bool) error {
	if resolved == dir {
		resolved = dir // one copy of a million paths
	}
	if f.visited[resolved] {
		return nil
	}
	switch f.visited[resolved] = true; {
	case len(f.visited) > maxFolders+foldersPerSkill*len(f.skills):
		return fmt.Errorf("there are over %d folders without a skill; name a smaller one", maxFolders)
	case skill && len(f.skills) == maxSkills:
		return fmt.Errorf("there are over %d skills; name a smaller folder", maxSkills)
	case skill:
		f.skills = append(f.skills, dir)
		return nil
	}
	entries, _ := os.ReadDir(dir) // no host could load a skill from an unreadable folder
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return !e.IsDir() && e.Type() != fs.ModeSymlink || slices.Contains(unsearched, e.Name())
	})
	// Looking into the folders is most of the work, and on a cold disk most of it is waiting.
	areSkills := iter.Mapper[fs.DirEntry, bool]{MaxGoroutines: min(lookers, len(entries))}.Map(entries, func(e *fs.DirEntry) bool {
		return isSkill(filepath.Join(dir, (*e).Name()))
	})
	for i, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			if err := f.search(path, filepath.Join(resolved, name), areSkills[i]); err != nil {
				return err
			}
		} else if name == "skills" || areSkills[i] {
			f.starts = append(f.starts, path)
		}
	}
	return nil
}

// isSkill lists a folder only if the main file is not there in its usual letter case.
func isSkill(dir string) bool {
	return input.IsFile(filepath.Join(dir, SkillFile)) || input.IsFile(filepath.Join(dir, mainFileIn(dir)))
}

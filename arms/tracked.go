package arms

import (
	"path/filepath"

	"abtest/internal/base/git"
	"abtest/project"
)

// AsTracked returns the files with what git knows of their places in the skill: which are filtered and,
// where git is told to distrust the disk's modes, which are executable.
func (s Skill) AsTracked(root string, files Snapshot) (Snapshot, error) {
	return s.consultGit(root, files, true)
}

// MarkFiltered is AsTracked for files whose modes are settled.
func (s Skill) MarkFiltered(root string, files Snapshot) (Snapshot, error) {
	return s.consultGit(root, files, false)
}

func (s Skill) consultGit(root string, files Snapshot, onModes bool) (Snapshot, error) {
	dir := filepath.Join(root, s.Dir)
	repo, inGit := git.Find(project.NearestFolder(dir))
	if !inGit || len(files) == 0 {
		return files, nil
	}
	// A file that is named by another path lands wherever the skill's own link leads.
	places, origins := map[string]string{}, map[string]string{}
	var asked []string
	ask := func(known map[string]string, name, path string) {
		if resolved, err := project.Resolve(filepath.Join(dir, path)); err == nil && project.Within(string(repo), resolved) {
			known[name] = relative(string(repo), resolved)
			asked = append(asked, known[name])
		}
	}
	for name, file := range files {
		if ask(places, name, name); file.Link != "" {
			ask(origins, name, file.Link)
		}
	}
	filters, err := repo.Filters(asked)
	if err != nil {
		return nil, err
	}
	executable, indexed := repo.IndexedModes()
	marked := Snapshot{}
	for name, file := range files {
		if file.Filtered = file.Filtered || filters[places[name]] != "" || filters[origins[name]] != ""; onModes && indexed {
			file.Executable = executable[places[name]]
		}
		marked[name] = file
	}
	return marked, nil
}

// relative returns one absolute path as seen from another, with slashes.
func relative(base, path string) string {
	if name, err := filepath.Rel(base, path); err == nil {
		path = name
	}
	return filepath.ToSlash(path)
}

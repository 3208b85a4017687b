package record

import (
	"path/filepath"

	"abtest/internal/base/git"
	"abtest/project"
)

// TaskFilter names a git filter that one of the tasks' files now goes through, or is "". It may encrypt them, so no text of theirs may go into git without it.
func (c *Conclusion) TaskFilter(root string) (string, error) {
	repo, inGit := git.Find(root)
	if !inGit {
		return "", nil
	}
	var paths []string
	for _, name := range c.TaskSources {
		if path := filepath.Join(root, name); project.Within(string(repo), path) {
			paths = append(paths, path)
		}
	}
	filters, err := repo.Filters(paths)
	for _, path := range paths {
		if filters[path] != "" {
			return filters[path], nil
		}
	}
	return "", err
}

// MarkPrivate notes whether the result's sentence, which quotes any target, must stay out of git. In doubt it must.
func (c *Conclusion) MarkPrivate(root string) {
	if c.Result.Target != nil {
		filter, err := c.TaskFilter(root)
		c.Result.PrivateReason = filter != "" || err != nil
	}
}

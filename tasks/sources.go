package tasks

import (
	"path/filepath"
	"slices"
)

// ReadFrom returns the files that freshly loaded tasks were read from, with slashes and relative to root.
func ReadFrom(suite []Task, root string) (names []string) {
	for _, task := range suite {
		for _, path := range slices.Concat(task.Inputs, task.Sources) {
			if name, err := filepath.Rel(root, path); err == nil {
				names = append(names, filepath.ToSlash(name))
			}
		}
	}
	return names
}

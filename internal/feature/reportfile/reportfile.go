// Package reportfile writes reports to disk, and keeps each experiment's page up to date.
package reportfile

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"path/filepath"

	"abtest/harness/result"
	"abtest/internal/base/record"
	"abtest/project"
	"abtest/reports/html"
)

// A Renderer writes a report in one format.
type Renderer func(io.Writer, *result.Details) error

// Path returns where an experiment's page is kept.
func Path(p project.Project, id string) string { return filepath.Join(p.Reports(), id+".html") }

// Write renders a report into a file, and makes its folder.
func Write(path string, render Renderer, d *result.Details) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	page := bufio.NewWriter(file)
	return cmp.Or(render(page, d), page.Flush(), file.Close())
}

// Update brings an experiment's page up to date, and returns its path.
func Update(p project.Project, id string) (string, error) {
	stored, err := record.Find(p, id)
	if err != nil {
		return "", err
	}
	stamp, err := stored.Stamp()
	if err != nil {
		return "", err
	}
	path := Path(p, stored.ID)
	if !html.HasStamp(path, stamp) {
		details, err := stored.Skim()
		if err != nil {
			return "", err
		}
		if err := Write(path, html.Write, details); err != nil {
			return "", err
		}
	}
	return path, nil
}

// Refresh renews a page whose next step has changed. The change stands even if the page cannot be written, as without its trials.
func Refresh(p project.Project, id string) {
	if _, err := os.Stat(Path(p, id)); err == nil {
		_, _ = Update(p, id)
	}
}

// Package lifecycle lands confirmed edits, takes them out again, and keeps the regression cases that guard them.
package lifecycle

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/runner"
	"abtest/internal/base/input"
	"abtest/internal/base/ledger"
	"abtest/project"
	"abtest/tasks"
)

// formatVersion 1 had each file's bytes in its place, where 2 has a digest.
const formatVersion = 2

// A caseFile is a landed experiment, with what regress and revert need in a clone that has no trials.db.
type caseFile struct {
	Format     int          `json:"format"`
	Experiment string       `json:"experiment"`
	Landed     time.Time    `json:"landed"`
	Verdict    gate.Verdict `json:"verdict"`
	Skill      arms.Skill   `json:"skill"`
	// Replaced and Accepted hold the files that the edit changed.
	Replaced storedVersion `json:"replaced"`
	Accepted storedVersion `json:"accepted"`
	// Kept holds the skill's other files, and LeftOut names those in its folder that are no part of it.
	Kept      storedFiles  `json:"kept,omitempty"`
	LeftOut   []string     `json:"left_out,omitempty"`
	Tasks     []storedTask `json:"tasks"`
	Protected []storedTask `json:"protected,omitempty"`
	// Passed names the older cases that the edit was put to before it was confirmed.
	Passed []string            `json:"passed,omitempty"`
	Models runner.ModelSetSpec `json:"panel"`
	// UnmaskedModels is the digest of the true settings, if keys are masked in Models.
	UnmaskedModels string `json:"unmasked_panel,omitempty"`
	Concurrency    int    `json:"concurrency"`
	// Swapped means that the models changed with the text, so the text alone was not shown to gain.
	Swapped bool `json:"swapped,omitempty"`
	// Contents holds the bytes of each file once, by their digest.
	Contents map[string]content `json:"contents,omitempty"`

	path string
	// damage says why the file cannot be used. All that is then known of the case comes from the ledger.
	damage    error
	originals *originals
}

type storedVersion struct {
	Name  string      `json:"name"`
	Files storedFiles `json:"files,omitempty"`
	// Text is the main file in format 1, and TextKey its key from format 2 on.
	Text    string `json:"text,omitempty"`
	TextKey string `json:"text_key,omitempty"`
}

type storedFiles map[string]storedFile

// A storedFile has Data in format 1, and otherwise the digest of its Content.
type storedFile struct {
	arms.File
	Data    []byte `json:"data,omitempty"`
	Content string `json:"content,omitempty"`
}

type storedTask struct {
	tasks.Task
	Files []storedInput `json:"files,omitempty"`
	// Target holds the places of those checks that a `fixed` edit mended.
	Target []int `json:"target_checks,omitempty"`
	// Unmasked is the digest of the true task, if keys are masked in this one or it has a Content.
	Unmasked string `json:"unmasked,omitempty"`
	// Content is the digest of the whole stored task, where that must go through a git filter. This one then has only its id and Target.
	Content string `json:"content,omitempty"`
}

// A storedInput has Text or Data in format 1, and otherwise the digest of its Content.
type storedInput struct {
	tasks.File
	Text    string `json:"text,omitempty"`
	Content string `json:"content,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
}

func casePath(p project.Project, experiment string) string {
	return filepath.Join(p.Cases(), experiment+".json")
}

// changed names the files that the edit changed.
func (c caseFile) changed() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.Replaced.Files)), maps.Keys(c.Accepted.Files))
	slices.Sort(names)
	return slices.Compact(names)
}

func readCase(path string) (caseFile, error) {
	c := caseFile{path: path}
	// A case has no limit on its size, so that any that was written can be read.
	file, err := input.Open(path)
	if err != nil {
		return c, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	switch {
	case c.Format > formatVersion:
		return c, fmt.Errorf("%s has format %d, and this abtest reads up to %d; upgrade abtest", path, c.Format, formatVersion)
	case err != nil:
		return c, fmt.Errorf("%s is not a regression case (%w); restore it from git", path, err)
	case c.Format == 0 || c.Skill.Main == "" || len(c.Tasks) == 0 || !filepath.IsLocal(c.Experiment) ||
		slices.ContainsFunc(slices.Concat(c.Tasks, c.Protected), damaged):
		return c, fmt.Errorf("%s is not a whole regression case; restore it from git", path)
	}
	return c, nil
}

func damaged(task storedTask) bool {
	if task.Content != "" {
		return false
	}
	stray := slices.ContainsFunc(task.Target, func(check int) bool { return check < 0 || check >= len(task.Checks) })
	return stray || len(task.Checks) == 0 || slices.ContainsFunc(task.Checks, func(check tasks.Check) bool {
		return check.Weight <= 0 || check.Kind == tasks.Script && (check.Program == nil || len(check.Program.Command) == 0)
	})
}

// readCases returns the cases of source, newest first. Those that were reverted are left out.
// What they withhold is looked for in the project p, and first in the revision base, if there is one.
func readCases(source, p project.Project, base string) ([]caseFile, error) {
	// The store has no copies of landings or reverts.
	log, err := ledger.Read(source.WithoutStore())
	if err != nil {
		return nil, err
	}
	landings := map[string]ledger.Event{}
	for _, e := range log {
		if e.Type == ledger.Landing && e.Change != nil {
			landings[e.Experiment] = e
		}
	}
	entries, err := os.ReadDir(source.Cases())
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var cases []caseFile
	for _, entry := range entries {
		id, isCase := strings.CutSuffix(entry.Name(), ".json")
		if !isCase || log.LastChange(id) == ledger.Revert {
			continue
		}
		c, err := readCase(casePath(source, id))
		if err != nil {
			c = caseFile{Experiment: id, Replaced: storedVersion{TextKey: landings[id].Before}, path: c.path, damage: err}
			c.Skill.Dir, c.Skill.Main = path.Split(landings[id].Skill)
		}
		if log.LastChange(c.Experiment) != ledger.Revert {
			c.originals = c.findOriginals(p, base, landings[c.Experiment].Change)
			cases = append(cases, c)
		}
	}
	slices.SortStableFunc(cases, func(a, b caseFile) int { return b.Landed.Compare(a.Landed) })
	return cases, nil
}

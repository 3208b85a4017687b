// Package reader has what the readers of all task formats share: the files that tasks name, checks, and what cannot be honoured.
// A family of formats can so live in a package of its own, with a row in the table of package taskfile.
package reader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"abtest/internal/base/input"
	"abtest/project"
	"abtest/tasks"
)

// A Loader reads the tasks of one file, and the files that they name.
type Loader struct {
	// Tool names the tool whose format the file is in.
	Tool string
	// Skill names the skill under test, if one is known.
	Skill string
	root  string
	// bases are the folders that paths may be relative to, the preferred one first.
	bases []string
	// Source is the task file, which holds the checks and so is never an input.
	Source string
	// Sources holds the files beside it that were read for tasks and checks, but not as inputs.
	Sources map[string]bool
	// Inputs holds the Source, and the files that were read as inputs.
	Inputs      map[string]bool
	watched     []*input.Node
	err         error
	unsupported []tasks.Unsupported
	reported    map[tasks.Unsupported]bool

	// Thousands of tasks may name one file, which is read once.
	inputs        memo[inputFiles]
	ignored       memo[map[string]bool]
	texts         memo[string]
	schemaFiles   memo[json.RawMessage]
	schemas       memo[*jsonschema.Schema]
	fileDigests   memo[string]
	neededDigests memo[string]
}

type memo[T any] map[string]T

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	if value, known := (*m)[key]; known {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		if *m == nil {
			*m = memo[T]{}
		}
		(*m)[key] = value
	}
	return value, err
}

// New returns the loader of a task file, or of a folder of cases.
func New(file, root string) (*Loader, error) {
	folder, err := project.Resolve(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	if root, err = project.Resolve(root); err != nil {
		return nil, err
	}
	bases := []string{folder}
	if strings.EqualFold(filepath.Base(folder), "evals") && strings.EqualFold(filepath.Base(file), "evals.json") {
		bases = []string{filepath.Dir(folder), folder}
	}
	source, err := project.Resolve(file)
	return &Loader{root: root, bases: bases, Source: source, Sources: map[string]bool{}, Inputs: map[string]bool{source: true}, reported: map[tasks.Unsupported]bool{}}, err
}

// WithSlashes lets a suite written on Windows load anywhere.
func WithSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// A MissingError says that a path leads nowhere.
type MissingError struct {
	Name  string
	bases []string
}

func (e MissingError) Error() string {
	return fmt.Sprintf("%s is not in %s; check the path", e.Name, strings.Join(e.bases, " or "))
}

// Locate finds a file or folder that a task names. Its text will be sent to a provider, so it must belong to the project.
func (l *Loader) Locate(name string) (string, error) {
	name = WithSlashes(name)
	if path.IsAbs(name) || filepath.IsAbs(name) {
		return "", fmt.Errorf("%s is an absolute path; write it relative to %s", name, l.bases[0])
	}
	for _, base := range l.bases {
		found, err := filepath.EvalSymlinks(filepath.Join(base, name))
		switch {
		case err != nil:
			continue
		case !l.owns(found):
			return "", fmt.Errorf("%s leads outside the project %s; copy the file into it", name, l.root)
		case !input.IsFile(found) && !input.IsFolder(found):
			return "", fmt.Errorf("%s is a pipe or a device; name a plain file", name)
		}
		return found, nil
	}
	return "", MissingError{name, l.bases}
}

// LocateSource is Locate for a file that holds tasks or checks, and so is hidden from models.
func (l *Loader) LocateSource(name string) (string, error) {
	found, err := l.Locate(name)
	if err == nil {
		l.Sources[found] = true
	}
	return found, err
}

// Tree reads a YAML or JSON file that the task file names.
func (l *Loader) Tree(name string) (*input.Node, error) {
	found, err := l.LocateSource(name)
	if err != nil {
		return nil, err
	}
	return input.ReadTree(found)
}

// Text reads a text file that the task file names.
func (l *Loader) Text(name string) (string, error) {
	return l.texts.get(name, func() (string, error) {
		found, err := l.LocateSource(name)
		if err != nil {
			return "", err
		}
		return input.ReadText(found)
	})
}

// owns reports whether a path lies in the project, or with a suite that is kept outside it.
func (l *Loader) owns(name string) bool {
	return project.Within(l.root, name) || project.Within(l.bases[0], name)
}

// Glob returns the files that match, or else the pattern itself, to be reported as missing.
func (l *Loader) Glob(pattern string) []string {
	pattern = path.Clean(WithSlashes(pattern))
	wild := strings.IndexAny(pattern, "*?[")
	if wild < 0 {
		return []string{pattern}
	}
	top := pattern[:strings.LastIndex(pattern[:wild], "/")+1]
	folder, err := l.Locate(top + ".")
	if err != nil {
		return []string{top}
	}
	var names []string
	matches, _ := doublestar.Glob(os.DirFS(folder), pattern[len(top):], doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // a bad pattern matches nothing
	for _, match := range matches {
		names = append(names, top+match)
	}
	if len(names) == 0 {
		return []string{pattern}
	}
	return names
}

// Folder returns the task file's folder as a Program's Dir.
func (l *Loader) Folder() string {
	relative, _ := filepath.Rel(l.root, l.bases[0]) // both are absolute
	return filepath.ToSlash(relative)
}

// Above returns ".", "..", "../.." and so on, from the task file's folder up to the project's root.
func (l *Loader) Above() []string {
	names := []string{"."}
	for folder := l.bases[0]; folder != l.root && project.Within(l.root, folder); folder = filepath.Dir(folder) {
		names = append(names, path.Join(names[len(names)-1], ".."))
	}
	return names
}

// Watch has Err report what goes wrong in another file's tree.
func (l *Loader) Watch(tree *input.Node) { l.watched = append(l.watched, tree) }

// Fail records an error that belongs to no node. It takes nil.
func (l *Loader) Fail(err error) { l.err = cmp.Or(l.err, err) }

// Err returns the first error given to Fail, or else one of a watched tree.
func (l *Loader) Err() error {
	for _, tree := range l.watched {
		l.Fail(tree.Err())
	}
	return l.err
}

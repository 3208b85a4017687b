// Package git asks the git program about a repository.
package git

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Repo is the absolute path of a work tree's root.
type Repo string

// found holds the repositories of folders. A command asks about the same few many times, and each asking starts a process.
var found sync.Map

// Find returns the repository that holds dir.
func Find(dir string) (Repo, bool) {
	if repo, known := found.Load(dir); known {
		return repo.(Repo), true
	}
	out, err := Repo(dir).run("rev-parse", "--show-toplevel")
	repo := Repo(filepath.Clean(strings.TrimSpace(string(out))))
	if err == nil && filepath.IsAbs(dir) {
		found.Store(dir, repo)
	}
	return repo, err == nil
}

// Commit resolves a revision to a commit's hash.
func (r Repo) Commit(revision string) (string, error) {
	out, err := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git has no commit %q in %s", revision, r)
	}
	return strings.TrimSpace(string(out)), nil
}

// An Entry is a file in a commit.
type Entry struct {
	// Path has slashes and is relative to the root.
	Path       string
	Executable bool
	Symlink    bool
	// Submodule means that it is a folder, whose files are in another repository.
	Submodule bool

	object string
}

// Tree lists the files of a commit at or below path.
func (r Repo) Tree(commit, path string) ([]Entry, error) {
	out, err := r.run("ls-tree", "-r", "-z", commit, "--", path)
	var entries []Entry
	for _, line := range split(out) {
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header)
		entries = append(entries, Entry{name, fields[0] == "100755", fields[0] == "120000", fields[1] == "commit", fields[2]})
	}
	return entries, err
}

// Size returns the bytes that the files take together, without reading them.
func (r Repo) Size(entries []Entry) (total int, err error) {
	out, err := r.catFile("--batch-check=%(objectsize)", entries)
	for line := range strings.Lines(string(out)) {
		size, err := objectSize(line)
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total, err
}

// Read returns the bytes that git stores for each file, which for a link are its target.
func (r Repo) Read(entries []Entry) (contents [][]byte, err error) {
	out, err := r.catFile("--batch=%(objectsize)", entries)
	for len(out) > 0 {
		line, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := objectSize(string(line))
		if err != nil {
			return nil, err
		}
		contents, out = append(contents, rest[:size:size]), rest[size+len("\n"):]
	}
	return contents, err
}

func (r Repo) catFile(mode string, entries []Entry) ([]byte, error) {
	var objects bytes.Buffer
	for _, entry := range entries {
		fmt.Fprintln(&objects, entry.object)
	}
	command := r.command("cat-file", mode)
	command.Stdin = &objects
	return output(command)
}

// objectSize reads a line of cat-file, which says "OBJECT missing" of one that the clone lacks.
func objectSize(line string) (int, error) {
	line = strings.TrimSpace(line)
	size, err := strconv.Atoi(line)
	if err != nil {
		return 0, fmt.Errorf("git: %s", line)
	}
	return size, nil
}

// Ignored lists the untracked files and folders below path that git ignores. Folders end in a slash.
func (r Repo) Ignored(path string) ([]string, error) {
	out, err := r.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", path)
	return split(out), err
}

// Ignores reports whether git would ignore a path, which need not exist.
func (r Repo) Ignores(path string) bool {
	// This is the one command that takes no --literal-pathspecs.
	return r.command("--no-literal-pathspecs", "check-ignore", "-q", "--", path).Run() == nil
}

// Changed lists the files that are new, or that differ from HEAD.
func (r Repo) Changed() (paths []string, err error) {
	out, err := r.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, line := range split(out) {
		paths = append(paths, line[len("XY "):])
	}
	return paths, err
}

// Tracked reports whether git tracks any file whose path starts with prefix.
func (r Repo) Tracked(prefix string) (bool, error) {
	out, err := r.run("ls-files", "-z", "--", filepath.Dir(prefix))
	return slices.ContainsFunc(split(out), func(path string) bool { return strings.HasPrefix(path, filepath.ToSlash(prefix)) }), err
}

// Tracks reports whether git tracks a file, or any file in a folder.
func (r Repo) Tracks(path string) bool {
	out, _ := r.run("ls-files", "-z", "--", path) // outside git, nothing is tracked
	return len(out) > 0
}

// IndexedModes returns the files that the index holds for executable. Ok is false where git goes by the disk instead.
func (r Repo) IndexedModes() (executable map[string]bool, ok bool) {
	if out, _ := r.run("config", "--type=bool", "core.fileMode"); strings.TrimSpace(string(out)) != "false" {
		return nil, false
	}
	out, err := r.run("ls-files", "-z", "--stage")
	executable = map[string]bool{}
	for _, line := range split(out) {
		if header, path, _ := strings.Cut(line, "\t"); strings.HasPrefix(header, "100755") {
			executable[path] = true
		}
	}
	return executable, err == nil
}

// History returns the newest commits, of any branch, that changed one of the paths.
func (r Repo) History(most int, paths ...string) ([]string, error) {
	out, err := r.run(append([]string{"rev-list", "--all", "--full-history", "--max-count", strconv.Itoa(most), "--"}, paths...)...)
	return strings.Fields(string(out)), err
}

func split(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

func (r Repo) run(args ...string) ([]byte, error) {
	return output(r.command(args...))
}

func (r Repo) command(args ...string) *exec.Cmd {
	command := exec.Command("git", append([]string{"-C", string(r), "--literal-pathspecs"}, args...)...)
	// A hook in a linked work tree gets GIT_DIR alone, with which git takes any folder that it is run in for the root.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_DIR=") && os.Getenv("GIT_WORK_TREE") == ""
	})
	return command
}

func output(command *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("git: %s (%w)", strings.TrimSpace(stderr.String()), err)
	}
	return out, nil
}

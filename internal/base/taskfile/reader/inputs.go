package reader

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/tasks"
)

// The limits of a task's files, which are copied for every trial, and stored with the task.
const (
	MaxFiles     = 1000
	maxFileBytes = 64 << 20
)

// inputFiles is what one path brings to a task.
type inputFiles struct {
	files []tasks.File
	// leftOut names what a folder holds besides.
	leftOut []string
}

// AddFiles gives a task the files and folders that it names. place, if not nil, renames them for the workspace.
func (l *Loader) AddFiles(task *tasks.Task, at *input.Node, names []string, place func(prompt string, files []tasks.File)) {
	var leftOut []string
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		read, err := l.inputs.get(name, func() (inputFiles, error) { return l.readInput(name) })
		if _, missing := errors.AsType[MissingError](err); missing {
			task.Missing = append(task.Missing, name)
		} else if err != nil {
			at.Fail("files: %w", err)
		}
		task.Files, leftOut = append(task.Files, read.files...), append(leftOut, read.leftOut...)
		if err := checkSize(task.Files); err != nil {
			at.Fail("files: %w", err)
			return
		}
	}
	leftOut = slices.DeleteFunc(leftOut, func(name string) bool {
		return slices.ContainsFunc(task.Files, func(file tasks.File) bool { return strings.HasPrefix(file.Name+"/", name+"/") })
	})
	if len(leftOut) > 0 {
		task.Pending.Ignored = append(task.Pending.Ignored, LeftOutNote(leftOut))
	}
	if place != nil {
		place(task.Prompt, task.Files)
	}
	if err := checkNames(task.Files); err != nil {
		at.Fail("files: %w", err)
	}
}

// LeftOutNote says why no model gets some files.
func LeftOutNote(names []string) string {
	return "no model gets " + tasks.SomeOf(names) + ", as hidden files, key files, node_modules and what git ignores are left out; " +
		"to send one, list it by name under files"
}

// readInput reads a file, or those files in a folder that are fit to send.
func (l *Loader) readInput(written string) (read inputFiles, err error) {
	top, err := l.Locate(written)
	if err != nil {
		return read, err
	}
	// Cleaning from a root drops any leading "../", which means nothing to the subject.
	topName := path.Clean("/" + WithSlashes(written))
	err = filepath.WalkDir(top, func(found string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := path.Join(topName, filepath.ToSlash(found[len(top):]))[1:]
		neverInput := slices.Contains([]string{".git", ".abtest", ".DS_Store"}, entry.Name())
		if neverInput || found != top && l.LeavesOut(found) {
			if !neverInput {
				read.leftOut = append(read.leftOut, name)
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if entry.IsDir() {
			return nil
		}
		file, err := l.readFile(found, name)
		if err != nil {
			return err
		}
		read.files = append(read.files, file)
		return checkSize(read.files)
	})
	switch {
	case err != nil || len(read.files) > 0:
		return read, err
	case len(read.leftOut) > 0:
		return read, fmt.Errorf("the folder %s has nothing to send: %s", written, LeftOutNote(read.leftOut))
	}
	return read, fmt.Errorf("the folder %s is empty; add its files, or remove it from the task", written)
}

func (l *Loader) readFile(found, name string) (tasks.File, error) {
	found, err := filepath.EvalSymlinks(found)
	if err != nil {
		return tasks.File{}, err
	}
	info, err := os.Stat(found)
	switch {
	case err != nil:
		return tasks.File{}, err
	case !l.owns(found):
		return tasks.File{}, fmt.Errorf("%s leads outside the project %s; copy the file into it", name, l.root)
	case !info.Mode().IsRegular():
		return tasks.File{}, fmt.Errorf("%s is a link to a folder, a pipe or a device; put plain files there", name)
	case found == l.Source:
		return tasks.File{}, fmt.Errorf("%s is the task file, and would show the model its checks; keep the inputs in a folder of their own", name)
	}
	l.Inputs[found] = true
	data, err := input.ReadBytes(found)
	file := tasks.File{Name: name, Data: data, Executable: info.Mode()&0o100 != 0}
	if text, notText := input.Text(data); notText == nil {
		file.Text, file.Data = text, nil
	}
	return file, err
}

func checkSize(files []tasks.File) error {
	size := 0
	for _, file := range files {
		size += len(file.Text) + len(file.Data)
	}
	if len(files) > MaxFiles || size > maxFileBytes {
		return fmt.Errorf("a task may have up to %d files and %d MB; name only those that it needs", MaxFiles, maxFileBytes>>20)
	}
	return nil
}

// checkNames refuses files that cannot all be in one workspace. Some file systems ignore letter case.
func checkNames(files []tasks.File) error {
	taken := map[string]bool{}
	for _, file := range files {
		if taken[strings.ToLower(file.Name)] {
			return fmt.Errorf("two would be called %s in the workspace; rename or remove one", file.Name)
		}
		taken[strings.ToLower(file.Name)] = true
	}
	for _, file := range files {
		for folder := path.Dir(file.Name); folder != "."; folder = path.Dir(folder) {
			if taken[strings.ToLower(folder)] {
				return fmt.Errorf("%s would be both a file and a folder in the workspace; rename one", folder)
			}
		}
	}
	return nil
}

// PlaceEvalFiles names the files of an evals.json as its prompt does. Such suites keep evals/files/sales.csv and
// ask for "sales.csv". Only folders that all the files share are dropped, so a small project keeps its shape.
func PlaceEvalFiles(prompt string, files []tasks.File) {
	for i, file := range files {
		if at := strings.LastIndex(strings.ToLower("/"+file.Name), "/evals/"); at >= 0 {
			files[i].Name = file.Name[at+len("evals/"):]
		}
	}
	prefix := ""
	for len(files) > 0 {
		if slices.ContainsFunc(files, func(file tasks.File) bool { return strings.Contains(prompt, file.Name[len(prefix):]) }) {
			dropFolder(files, prefix)
			return
		}
		folder, _, nested := strings.Cut(files[0].Name[len(prefix):], "/")
		prefix += folder + "/"
		if !nested || slices.ContainsFunc(files, func(file tasks.File) bool { return !strings.HasPrefix(file.Name, prefix) }) {
			break
		}
	}
	dropFolder(files, "files/")
}

func dropFolder(files []tasks.File, prefix string) {
	for i, file := range files {
		files[i].Name = strings.TrimPrefix(file.Name, prefix)
	}
}

// CheckFiles refuses files that cannot all be in one workspace.
func CheckFiles(files []tasks.File) error { return cmp.Or(checkSize(files), checkNames(files)) }

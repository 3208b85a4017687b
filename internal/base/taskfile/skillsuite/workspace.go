package skillsuite

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// copyIn puts a file, or what a folder holds, at a place in the workspace.
func (b *builder) copyIn(at *input.Node, source, place string) {
	if found, _ := b.Locate(source); found == filepath.Dir(b.Source) {
		b.copyNeighbours(at, place)
		return
	}
	var read tasks.Task
	b.AddFiles(&read, at, []string{source}, nil)
	b.task.Missing = append(b.task.Missing, read.Missing...)
	for _, note := range read.Pending.Ignored {
		b.note(note)
	}
	top := path.Clean("/" + reader.WithSlashes(source))[1:]
	for i, file := range read.Files {
		read.Files[i].Name = path.Join(reader.WithSlashes(place), strings.TrimPrefix(file.Name, top))
		if place == "." && file.Name == top {
			read.Files[i].Name = path.Base(top)
		}
	}
	b.put(at, read.Files...)
}

// copyNeighbours copies the suite's own folder, without the files that hold the checks.
func (b *builder) copyNeighbours(at *input.Node, place string) {
	folder := filepath.Dir(b.Source)
	entries, _ := os.ReadDir(folder) // the suite was just read from it
	for _, entry := range entries {
		switch full := filepath.Join(folder, entry.Name()); {
		case full == b.Source, slices.Contains(suiteNames, entry.Name()):
		case b.LeavesOut(full):
			b.note(reader.LeftOutNote([]string{entry.Name()}))
		case entry.Type()&fs.ModeSymlink == 0 || input.IsFile(full):
			b.copyIn(at, entry.Name(), path.Join(place, entry.Name()))
		default:
			at.Fail("%s is a link to a folder; put plain files there", entry.Name())
		}
	}
}

// put adds files to the workspace, in place of any of the same name.
func (b *builder) put(at *input.Node, files ...tasks.File) {
	names := map[string]bool{}
	for i, file := range files {
		files[i].Name = path.Clean(reader.WithSlashes(file.Name))
		if names[files[i].Name] = true; files[i].Name == "." || !fs.ValidPath(files[i].Name) {
			at.Fail("%q is no file inside the agent's workspace; write a path from its top, such as src/main.go", file.Name)
		}
	}
	b.task.Files = append(slices.DeleteFunc(b.task.Files, func(file tasks.File) bool { return names[file.Name] }), files...)
	if err := reader.CheckFiles(b.task.Files); err != nil {
		at.Fail("files: %w", err)
	}
}

// inWorkspace returns a command whose paths all lie in the agent's workspace.
func (b *builder) inWorkspace(command ...string) tasks.Program {
	return tasks.Program{Command: command, Dir: b.Folder()}
}

// command returns the check that a command ends as expected in the agent's workspace.
func (b *builder) command(grader string, expect tasks.Expectation, command ...string) []tasks.Check {
	program := b.inWorkspace(command...)
	program.Expect, b.task.Pending.ActionType = &expect, grader
	return []tasks.Check{{Kind: tasks.Script, Program: &program}}
}

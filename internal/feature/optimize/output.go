package optimize

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/project"
)

const (
	outputName  = "best_skill"
	unconfirmed = ".unconfirmed"
)

// checkOutput refuses a folder whose files would become part of the skill.
func (o *Optimizer) checkOutput() error {
	given, base := o.options.Output, o.base
	if given == "" {
		return nil
	}
	folder, err := project.Resolve(given)
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() || err != nil && strings.EqualFold(filepath.Ext(folder), ".md") {
		return fmt.Errorf("--output names the folder that %s.md goes in, and %s is a file; name a folder", outputName, given)
	}
	if base.Skill.Folder && project.Within(filepath.Join(base.Project.Root, base.Skill.Dir), folder) {
		return fmt.Errorf("--output %s lies in the skill's folder, and would become part of the skill; name a folder outside it", given)
	}
	return nil
}

// deliver writes out the final text. A failure costs no verdict, since the text is stored and running again is free.
func (o *Optimizer) deliver(res *result.Result, final arms.Version) {
	folders := []string{filepath.Join(o.base.Project.Reports(), res.Experiment)}
	if o.options.Output != "" {
		folders = []string{o.options.Output, folders[0]}
	}
	for _, folder := range folders {
		path, err := o.write(folder, final, res.Verdict.Promotes())
		if err == nil {
			res.BestSkill = path
			return
		}
		res.Notes = append(res.Notes, fmt.Sprintf("The final text was not written to %s: %v.", folder, err))
	}
}

// write overwrites nothing. The name says whether the text is confirmed, so that its bytes stay those that were tested.
func (o *Optimizer) write(folder string, final arms.Version, confirmed bool) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	name, outdated := outputName+unconfirmed, outputName
	if confirmed {
		name, outdated = outdated, name
	}
	path, files := o.layOut(filepath.Join(folder, name), final)
	if err := holdsNoOther(files); err != nil {
		return "", err
	}
	for target, file := range files {
		if err := arms.WriteFile(target, file); err != nil {
			return "", err
		}
	}
	// An earlier verdict's copy would now be mislabelled. One that the user has touched is theirs.
	if old, files := o.layOut(filepath.Join(folder, outdated), final); holdsJust(old, files) {
		return path, os.RemoveAll(old)
	}
	return path, nil
}

// layOut returns the path of a lone file, or of a folder if the skill was split, and what goes where.
func (o *Optimizer) layOut(stem string, final arms.Version) (string, map[string]arms.File) {
	if len(arms.Changed(o.base.Original.Files, final.Files)) == 1 {
		return stem + ".md", map[string]arms.File{stem + ".md": final.Files[o.base.Skill.Main]}
	}
	files := map[string]arms.File{}
	for name, file := range final.Files {
		files[filepath.Join(stem, name)] = file
	}
	return stem, files
}

// holdsNoOther fails if any of the paths has other bytes than those meant for it.
func holdsNoOther(files map[string]arms.File) error {
	for path, file := range files {
		if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(data, file.Data) {
			return fmt.Errorf("%s is there already, with another text", wording.Relative(path))
		}
	}
	return nil
}

// holdsJust reports whether a path has these files, unchanged, and no other.
func holdsJust(path string, files map[string]arms.File) bool {
	for target, file := range files {
		if data, err := os.ReadFile(target); err != nil || !bytes.Equal(data, file.Data) {
			return false
		}
	}
	return countFiles(path) == len(files)
}

func countFiles(path string) (n int) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error { // what is missing counts as none
		if err == nil && !entry.IsDir() {
			n++
		}
		return err
	})
	return n
}

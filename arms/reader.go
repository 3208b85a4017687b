package arms

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abtest/project"
)

// A reader takes snapshots of one skill.
type reader struct {
	Skill
	// dir is the skill's folder on disk, and root the project's.
	dir, root string
	// foreign lists absolute paths that are no part of the skill even if they lie in it, such as the candidate file.
	foreign []string
	omitted *omissions
}

func newReader(root string, s Skill) reader {
	return reader{Skill: s, dir: filepath.Join(root, s.Dir), root: root, omitted: &omissions{links: map[string]string{}}}
}

// readerWithout is for a skill whose edit left out the named files.
func readerWithout(root string, s Skill, leftOut []string) reader {
	r := newReader(root, s)
	for _, name := range leftOut {
		r.foreign = append(r.foreign, filepath.Join(r.dir, name))
	}
	return r
}

// testFile matches the usual names of candidate and task files, which hold the answers.
var testFile = regexp.MustCompile(`(?i)^(evals?(/|$)|(candidate|tasks|evals?|triggers?|promptfooconfig)([._-][^/]*)?\.(ya?ml|jsonl?|[ct]sv)$)`)

// keyFile matches the usual names of files that hold keys, beside the hidden ones.
var keyFile = regexp.MustCompile(`(?i)\.(env|pem|key)$`)

// ResourceFolders are where a skill keeps its other files, by convention.
var ResourceFolders = []string{"references", "scripts", "assets"}

// leavesOut reports whether a path in a folder is no part of the skill. Hidden files may hold keys, and evals are the tasks.
func (r reader) leavesOut(dir, name string) bool {
	if name == r.Main {
		return false
	}
	private := slices.ContainsFunc(strings.Split(name, "/"), Private)
	full := filepath.Join(dir, name)
	return !r.Folder || private || backupFile.MatchString(filepath.Base(name)) || testFile.MatchString(name) || slices.ContainsFunc(r.foreign, func(foreign string) bool {
		return foreign != dir && (full == foreign || strings.HasPrefix(full, foreign+string(filepath.Separator)) && len(foreign) > len(dir))
	})
}

// fromDisk snapshots the skill as it lies in dir, without the files that git ignores.
func (r reader) fromDisk(dir string) (Snapshot, error) {
	w, err := r.walk(disk{}, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}, nil
	} else if err != nil {
		return nil, err
	}
	files, size := Snapshot{}, int64(0)
	for name, place := range w.found {
		info, err := os.Stat(place)
		if err != nil {
			return nil, err
		}
		if size += info.Size(); size > maxBytes {
			return nil, tooLarge(dir)
		}
		data, err := os.ReadFile(place)
		if err != nil {
			return nil, err
		}
		files[name] = File{Data: data, Executable: info.Mode()&0o100 != 0, Link: w.link(name)}
	}
	return files, nil
}

// tracked is fromDisk for a version that may be compared with a commit's, or be landed.
func (r reader) tracked(dir string) (Snapshot, error) {
	files, err := r.fromDisk(dir)
	if err != nil {
		return nil, err
	}
	return r.AsTracked(r.root, files)
}

// foreignTo returns the absolute paths that belong to an experiment rather than to its skill.
func (r reader) foreignTo(root string, request Request) (foreign []string) {
	paths := slices.Clone(request.Foreign)
	for _, source := range append([]Source{request.Before}, request.After...) {
		if source.Name != "" {
			paths = append(paths, source.Path())
		}
	}
	main, _ := r.Read(root, r.Main) // what is wrong with it is reported when it is snapshotted
	mentions := func(name string) bool { return bytes.Contains(main[r.Main].Data, []byte(name)) }
	for _, check := range request.Checks {
		if !mentions(filepath.Base(check)) {
			paths = append(paths, check)
		}
	}
	for _, path := range paths {
		resolved, err := project.Resolve(path)
		if err != nil {
			continue
		}
		// A folder such as tests/ goes whole: what lies beside a check may hold answers too.
		name, _ := filepath.Rel(r.dir, resolved)
		if top, _, nested := strings.Cut(filepath.ToSlash(name), "/"); nested && filepath.IsLocal(name) && !slices.Contains(ResourceFolders, top) && !mentions(top+"/") {
			resolved = filepath.Join(r.dir, top)
		}
		foreign = append(foreign, resolved)
	}
	slices.Sort(foreign)
	return slices.Compact(foreign)
}

func (r reader) leftOut() (names []string) {
	for _, path := range r.foreign {
		if name, err := filepath.Rel(r.dir, path); err == nil && r.Folder && filepath.IsLocal(name) && name != "." {
			names = append(names, filepath.ToSlash(name))
		}
	}
	names = append(names, r.omitted.foreign...)
	slices.Sort(names)
	return slices.Compact(names)
}

// fromPath reads a whole skill from a folder, or a main file that takes its place among the others.
func (r reader) fromPath(source Source, others Snapshot) (Version, error) {
	path, err := resolveInside(r.root, source.Path())
	if err != nil {
		return Version{}, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Version{}, fmt.Errorf("there is no %s; paths in a candidate file are relative to it", source.Path())
	case info.IsDir():
		files, err := r.tracked(path)
		if _, exists := files[r.Main]; err != nil || !exists {
			return Version{}, cmp.Or(err, fmt.Errorf("the folder %s has no %s", source.Path(), r.Main))
		}
		return NewVersion(source.Name, files, r.Main)
	}
	files, err := r.readMain(path, others)
	if err == nil {
		files, err = r.MarkFiltered(r.root, files)
	}
	if err != nil {
		return Version{}, err
	}
	return NewVersion(source.Name, files, r.Main)
}

// readMain returns the other files with a main one, which may be a link.
func (r reader) readMain(path string, others Snapshot) (Snapshot, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxBytes || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s is not a text file of under %d MB", path, MaxTextBytes>>20)
	}
	data, err := os.ReadFile(path)
	return others.with(r.Main, data), err
}

// fromFolder is fromDisk for a folder that was found rather than located, and so may have a link as its main file.
func (r reader) fromFolder() (Snapshot, error) {
	files, err := r.fromDisk(r.dir)
	if err != nil {
		return nil, err
	}
	return r.readMain(filepath.Join(r.dir, r.Main), files)
}

// ReadSkill snapshots a skill folder as an arm would have it, and names its main file.
func ReadSkill(dir string) (main string, files Snapshot, err error) {
	if dir, err = project.Resolve(dir); err != nil {
		return "", nil, err
	}
	// With no root, links are followed within the folder's own repository.
	r := newReader("", Skill{Dir: dir, Main: mainFileIn(dir), Folder: true})
	files, err = r.fromFolder()
	return r.Main, files, err
}

// NeverSnapshotted reports whether a snapshot would lack a path even if the skill's folder had it.
func NeverSnapshotted(name string) bool {
	return reader{Skill: Skill{Folder: true}}.leavesOut("", name)
}

func tooLarge(dir string) error {
	return fmt.Errorf("%s has over %d files or %d MB; move the skill to a folder of its own, or have git ignore what is no part of it", dir, maxFiles, maxBytes>>20)
}

package lifecycle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"abtest/arms"
	"abtest/internal/base/input"
	"abtest/tasks"
)

// errWithheld means that a case is whole, but needs something that it could not put into git.
var errWithheld = errors.New("its true text is neither on disk, in trials.db nor in this clone's history")

// An unpacker gives a case's versions and tasks their bytes back. It keeps its first error.
type unpacker struct {
	caseFile
	err error
	// masked names a file or task whose masked copy had to stand in.
	masked string
	// texts lets tasks share a file in memory too.
	texts map[string]string
}

func (c caseFile) unpacker() *unpacker {
	return &unpacker{caseFile: c, err: c.damage, texts: map[string]string{}}
}

func (u *unpacker) fail(err error) {
	if u.err == nil || errors.Is(u.err, errWithheld) && !errors.Is(err, errWithheld) {
		u.err = err
	}
}

func (u *unpacker) bytes(name, id string) []byte {
	kept, known := u.Contents[id]
	if kept.Withheld != "" {
		if data, found := u.originals.file(id); found {
			return data
		}
		if kept.Masked == "" {
			u.fail(withheld(name, kept.Withheld))
			return nil
		}
		if u.Contents[kept.Masked].Withheld != "" {
			u.fail(withheld(name, filtered))
			return nil
		}
		u.masked, id = name, kept.Masked
		kept, known = u.Contents[id]
	}
	data, path := append([]byte(kept.Text), kept.Data...), u.path
	if kept.Apart {
		path = u.sharedPath(kept.Filter, id)
		data, _ = input.ReadBytes(path) // the digest tells
	}
	switch {
	case known && contentDigest(data) == id:
	case kept.Filter != "":
		u.fail(fmt.Errorf("%s goes through the git filter %s, and %w. Unlock the repository", name, kept.Filter, errWithheld))
	default:
		u.fail(fmt.Errorf("the copy of %s in %s is missing or was changed; restore it from git", name, path))
	}
	return data
}

func withheld(name, reason string) error {
	if reason == filtered {
		return fmt.Errorf("%s goes through a git filter, so the case has no copy, and %w. Fetch the whole history, and unlock the repository", name, errWithheld)
	}
	return fmt.Errorf("%s held a key, so the case has no exact copy, and %w. Fetch the whole history, or use the clone that applied the edit", name, errWithheld)
}

func (u *unpacker) files(stored storedFiles) arms.Snapshot {
	files := arms.Snapshot{}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		file := stored[name]
		if file.File.Data = file.Data; file.Content != "" {
			file.File.Data = u.bytes(u.Skill.Path(name), file.Content)
		}
		files[name] = file.File
	}
	return files
}

// version returns one of the case's versions with every file that the skill had.
func (u *unpacker) version(name string, stored storedVersion) arms.Version {
	files := u.files(u.Kept)
	maps.Copy(files, u.files(stored.Files))
	version, err := arms.NewVersion(fmt.Sprintf("the text %s in %s", name, u.Experiment), files, u.Skill.Main)
	if err != nil {
		u.fail(err)
	}
	version.Text = cmp.Or(stored.Text, version.Text)
	return version
}

func (u *unpacker) task(stored storedTask) tasks.Task {
	if stored.Unmasked != "" {
		if task, found := u.originals.task(stored); found {
			return task
		}
	}
	if stored.Content != "" {
		var whole storedTask
		if json.Unmarshal(u.bytes("task "+stored.ID, stored.Content), &whole) != nil || damaged(whole) {
			u.err = cmp.Or(u.err, fmt.Errorf("task %s of %s is not whole; restore it from git", stored.ID, u.path))
			return stored.Task
		}
		stored = whole
	}
	if stored.Unmasked != "" {
		u.masked = "task " + stored.ID
	}
	task := stored.Task
	for _, file := range stored.Files {
		text, known := u.texts[file.Content]
		switch {
		case file.Content == "":
			text = file.Text
		case file.Binary:
			text, file.Data = "", u.bytes(file.Name, file.Content)
		case !known:
			text = string(u.bytes(file.Name, file.Content))
			u.texts[file.Content] = text
		}
		file.File.Text = text
		task.Files = append(task.Files, file.File)
	}
	return task
}

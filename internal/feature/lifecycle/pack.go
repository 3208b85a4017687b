package lifecycle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"abtest/arms"
	"abtest/internal/base/digest"
	"abtest/internal/base/git"
	"abtest/internal/base/record"
	"abtest/internal/base/redact"
	"abtest/tasks"
)

// A newCase is a case that is yet to be written. Its keys are not masked.
type newCase struct {
	caseFile
	// files holds what each digest stands for, and suite the tasks and then the protected ones.
	files map[string]arms.File
	suite []tasks.Task
	// taskFilter is the git filter that all text of the tasks must go through, if any. repo is where git is asked about it.
	taskFilter string
	repo       git.Repo
}

func packCase(stored *record.StoredExperiment, before, after arms.Version, chosen []tasks.Task) *newCase {
	conclusion, changed := stored.Conclusion, arms.Changed(before.Files, after.Files)
	kept := slices.DeleteFunc(arms.Names(after.Files, nil), func(name string) bool { return slices.Contains(changed, name) })
	c := &newCase{files: map[string]arms.File{}, suite: slices.Concat(chosen, conclusion.Protected), repo: git.Repo(stored.Project.Root)}
	c.caseFile = caseFile{
		Format: formatVersion, Experiment: stored.ID, Landed: time.Now().UTC(), Verdict: conclusion.Result.Verdict, Skill: stored.Edit.Skill,
		Replaced: storedVersion{Name: before.Name, Files: c.packFiles(before.Files.Only(changed...)), TextKey: before.TextKey()},
		Accepted: storedVersion{Name: after.Name, Files: c.packFiles(after.Files.Only(changed...)), TextKey: after.TextKey()},
		Kept:     c.packFiles(after.Files.Only(kept...)), LeftOut: stored.Edit.LeftOut,
		Tasks: c.packTasks(chosen), Protected: c.packTasks(conclusion.Protected),
		Models: conclusion.Models, Swapped: conclusion.Swap != nil, Concurrency: conclusion.Concurrency, path: casePath(stored.Project, stored.ID),
	}
	for i, task := range chosen {
		c.Tasks[i].Target = targetOn(conclusion, task)
	}
	for _, guard := range conclusion.Result.Cases {
		c.Passed = append(c.Passed, redact.Text(guard.Name))
	}
	return c
}

func (c *newCase) add(data []byte, filtered bool) string {
	id := contentDigest(data)
	c.files[id] = arms.File{Data: data, Filtered: filtered || c.files[id].Filtered}
	return id
}

func (c *newCase) packFiles(files arms.Snapshot) storedFiles {
	packed := storedFiles{}
	for name, file := range files {
		packed[name] = storedFile{File: file, Content: c.add(file.Data, file.Filtered)}
	}
	return packed
}

func (c *newCase) packTasks(suite []tasks.Task) (packed []storedTask) {
	for _, task := range suite {
		stored := storedTask{Task: task}
		for _, file := range task.Files {
			id, binary := c.add(append([]byte(file.Text), file.Data...), false), len(file.Data) > 0
			file.Text, file.Data = "", nil
			stored.Files = append(stored.Files, storedInput{File: file, Content: id, Binary: binary})
		}
		packed = append(packed, stored)
	}
	return packed
}

// write saves the case without any key, and with no text of a filtered file in the clear.
func (c *newCase) write() error {
	out := c.caseFile
	out.Contents = map[string]content{}
	all, filters := slices.Concat(c.Tasks, c.Protected), map[string]string{}
	for i := range all {
		if maskKeys(&all[i]) {
			all[i].Unmasked = digest.Of(c.suite[i])
		}
		if c.taskFilter == "" {
			continue
		}
		for _, file := range all[i].Files {
			filters[file.Content] = c.taskFilter
		}
		data, err := json.Marshal(all[i])
		if err != nil {
			return err
		}
		all[i] = storedTask{Task: tasks.Task{ID: all[i].ID}, Target: all[i].Target, Unmasked: digest.Of(c.suite[i]), Content: contentDigest(data)}
		if out.Contents[all[i].Content], err = c.keepFiltered(c.taskFilter, all[i].Content, data); err != nil {
			return err
		}
	}
	out.Tasks, out.Protected = all[:len(c.Tasks)], all[len(c.Tasks):]
	for id, file := range c.files {
		if err := c.keep(out.Contents, id, file, filters[id]); err != nil {
			return err
		}
	}
	if maskKeys(&out.Models) {
		out.UnmaskedModels = digest.Of(c.Models)
	}
	data, err := json.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	return arms.WriteFile(c.path, arms.File{Data: append(data, '\n')})
}

// keep puts a file among the contents, as far as it may go into git, and through a filter if one is named.
func (c *newCase) keep(contents map[string]content, id string, file arms.File, filter string) (err error) {
	if file.Filtered {
		contents[id] = content{Withheld: filtered}
		return nil
	}
	if text, hasKey := file.Masked(); hasKey && text == "" {
		contents[id] = content{Withheld: holdsKey}
		return nil
	} else if hasKey {
		file.Data = []byte(text)
		contents[id] = content{Withheld: holdsKey, Masked: contentDigest(file.Data)}
		id = contents[id].Masked
	}
	switch {
	case filter != "" && len(file.Data) > 0:
		contents[id], err = c.keepFiltered(filter, id, file.Data)
	case len(file.Data) > inlineBytes:
		contents[id] = content{Apart: true}
		// Git must not convert what is known by its digest.
		err = cmp.Or(arms.WriteFile(c.sharedPath("", ".gitattributes"), arms.File{Data: []byte("* -text -ident\n")}), arms.WriteFile(c.sharedPath("", id), file))
	case file.IsText():
		contents[id] = content{Text: string(file.Data)}
	default:
		contents[id] = content{Data: file.Data}
	}
	return err
}

// keepFiltered writes bytes where git stores them through a filter. They are withheld if that would not hide them.
func (c *newCase) keepFiltered(filter, id string, data []byte) (content, error) {
	attributes := fmt.Appendf(nil, "* -text -ident filter=%s diff=%[1]s\n.gitattributes !filter !diff\n", filter)
	if err := arms.WriteFile(c.sharedPath(filter, ".gitattributes"), arms.File{Data: attributes}); err != nil {
		return content{}, err
	}
	if !c.repo.Transforms(filter, c.sharedPath(filter, id), data) {
		return content{Withheld: filtered}, nil
	}
	return content{Apart: true, Filter: filter}, arms.WriteFile(c.sharedPath(filter, id), arms.File{Data: data})
}

// maskKeys masks a value, and reports whether that changed what is stored of it.
func maskKeys[T any](value *T) bool {
	before := digest.Of(*value)
	*value = redact.Value(*value)
	return digest.Of(*value) != before
}

func (c *newCase) countTasks() int {
	keys := map[string]bool{}
	for _, task := range c.suite {
		keys[task.Key()] = true
	}
	return len(keys)
}

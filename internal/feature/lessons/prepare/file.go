package prepare

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/internal/base/input"
	"abtest/internal/base/ledger"
	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
	"abtest/internal/feature/lessons"
	"abtest/internal/feature/setup"
	"abtest/project"
	"abtest/tasks"
)

const tasksComment = `# The edit may be shaped to fit a dev task. Keep in its prompt whatever provoked the mistake.
# A held-out task tests the same behaviour in another situation; do not shape the edit to it.
`

const fixComment = "# The target: the incident, and the held-out tasks that confirm it.\n"

// fixList matches the target as it is written here. One that a person has rewritten is left alone.
var fixList = regexp.MustCompile(`(?m)^fix: \{task: \[.*[^\s,\[]\]\}`)

// noSkill is the old text of a skill that is yet to be written.
const noSkill = "none"

// A file is a lesson's candidate file, as it is or will be.
type file struct {
	path            string
	isNew, hasJudge bool
	// lacksKey means that a key was masked in its models' settings.
	lacksKey bool
	arms     arms.Request
	edit     arms.Edit
}

// Path returns where a lesson's candidate file is, or would be by default.
func Path(book lessons.Book, l *lessons.Lesson) string {
	if path := book.CandidatePath(l); l.Candidate != "" && exists(path) {
		return path
	}
	return filepath.Join(book.Project.Lessons(), filepath.Base(l.ID)+".yaml")
}

// ModelQuery asks for a lesson's models: the named ones, else its candidate file's, else the project's.
func ModelQuery(book lessons.Book, path string, named setup.Named, skill arms.Skill, suite []tasks.Task) setup.ModelQuery {
	root := book.Project.Root
	return setup.ModelQuery{Named: named, Files: []string{path, filepath.Join(root, "candidate.yaml")}, Root: root, Skill: skill, Tasks: suite}
}

// openFile finds the file and loads its edit, so that one which cannot be measured is refused before the author is paid.
func (j *job) openFile() (err error) {
	f := &j.file
	if f.path, err = j.choosePath(); err != nil {
		return err
	}
	switch f.isNew = !exists(f.path); {
	case !f.isNew:
		err = j.readFile()
	case j.action == ledger.Retasked:
		err = fmt.Errorf("lesson %s has no candidate file to add tasks to; write it with `%s`", j.lesson.ID, j.command("test"))
	default:
		f.arms, err = j.newEdit()
	}
	if err != nil {
		return err
	}
	f.arms.Agents = true // whether the models can see the edit is checked once they are known
	f.edit, err = arms.Load(j.book.Project.Root, f.arms)
	return err
}

func (j *job) choosePath() (string, error) {
	if j.Output == "" {
		return Path(j.book, j.lesson), nil
	}
	if !input.IsYAML(j.Output) {
		return "", fmt.Errorf("-o names %q, but a candidate file's name ends in .yaml", j.Output)
	}
	path, err := project.Resolve(j.Output)
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(path)
	if !exists(dir) && dir != j.book.Project.Lessons() {
		return "", fmt.Errorf("there is no folder %s; make it first", wording.Relative(dir))
	}
	p, err := project.At(dir, j.book.Project.State)
	if err == nil && p.Root != j.book.Project.Root {
		err = fmt.Errorf("a run of %s would belong to another project than the lesson's, %s; choose another place, or leave out -o", j.Output, j.book.Project.Root)
	}
	return path, err
}

func (j *job) newEdit() (request arms.Request, err error) {
	skill := arms.Source{Name: filepath.Join(j.book.Project.Root, j.lesson.Skill), Origin: "lesson " + j.lesson.ID}
	request = arms.Request{Skill: skill, Foreign: []string{j.file.path, j.book.Project.State}}
	switch {
	case j.After == "":
		request.Append = cmp.Or(strings.TrimSpace(j.Append), j.lesson.Text)
		return request, nil
	case j.Append != "":
		return request, errors.New("--after and --append both describe the edit; keep one")
	}
	located, err := j.book.SkillOf(j.lesson)
	if err != nil {
		return request, err
	}
	after, err := project.Resolve(j.After)
	request.Before, request.After = arms.Source{Name: cmp.Or(j.Before, j.skillPath(located))}, []arms.Source{{Name: after, Origin: "--after"}}
	if !exists(skill.Name) {
		request.Before.Name = noSkill
	}
	return request, err
}

func (j *job) skillPath(skill arms.Skill) string {
	if skill.Folder {
		return filepath.Join(j.book.Project.Root, skill.Dir)
	}
	return filepath.Join(j.book.Project.Root, skill.Key())
}

// readFile takes the edit and the tasks from a file that is there, and refuses one that tasks cannot be added to.
func (j *job) readFile() error {
	shown := wording.Relative(j.file.path)
	c, err := config.Load(shown, j.book.Project.State)
	if err != nil {
		return err
	}
	if c.Lesson == "" || !strings.HasPrefix(j.lesson.ID, strings.ToLower(c.Lesson)) {
		return fmt.Errorf("%s exists, and does not say `lesson: %s`; add that line, or name another file with -o", shown, j.lesson.ID)
	}
	namesAfter := func(s arms.Source) bool {
		written, _ := project.Resolve(s.Path()) // what is wrong with a path is reported when the edit is loaded
		given, _ := project.Resolve(j.After)
		return written == given
	}
	if j.Append != "" && strings.TrimSpace(j.Append) != strings.TrimSpace(c.Arms.Append) || j.After != "" && !slices.ContainsFunc(c.Arms.After, namesAfter) {
		return fmt.Errorf("%s tests another wording, and is never overwritten; change the wording there, or name another file with -o", shown)
	}
	j.file.arms, j.file.hasJudge, j.suite = c.Arms, c.Models.Judge != nil, c.Tasks
	return nil
}

// write makes the new file, or adds to the old one as it is at this moment.
func (j *job) write() error {
	if !j.file.isNew && len(j.entries) == 0 {
		return nil
	}
	data, err := j.content()
	if err != nil {
		return err
	}
	return arms.WriteFile(j.file.path, arms.File{Data: data})
}

func (j *job) content() ([]byte, error) {
	if j.file.isNew {
		return []byte(j.head() + fixComment + "fix: {task: [" + j.addedIDs() + "]}\n\n" + j.maskModels(j.choice.Text()) + "\n" + tasksComment + "tasks:\n" + indented(j.entries, "  ")), nil
	}
	old, err := input.ReadBytes(j.file.path)
	if err != nil {
		return nil, err
	}
	text, err := input.Text(old)
	if err == nil {
		text, err = withTasks(text, j.entries)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", wording.Relative(j.file.path), err)
	}
	text = fixList.ReplaceAllStringFunc(text, func(fix string) string { return strings.TrimSuffix(fix, "]}") + ", " + j.addedIDs() + "]}" })
	if !j.file.hasJudge && slices.ContainsFunc(j.suite, tasks.Task.NeedsJudge) {
		text += j.maskModels(j.choice.JudgeText())
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

// addedIDs lists the ids of the tasks that are being added.
func (j *job) addedIDs() string {
	var ids []string
	for _, task := range j.suite[len(j.suite)-len(j.entries):] {
		ids = append(ids, strconv.Quote(task.ID))
	}
	return strings.Join(ids, ", ")
}

// maskModels takes keys out of the models' settings, which were copied from a file that may not be in git.
func (j *job) maskModels(settings string) string {
	clean := redact.Text(settings)
	j.file.lacksKey = clean != settings
	return clean
}

func (j *job) head() string {
	fromFile := func(path string) string {
		if short, err := filepath.Rel(filepath.Dir(j.file.path), path); err == nil {
			path = short
		}
		return setup.Scalar(filepath.ToSlash(path))
	}
	skill := fromFile(j.skillPath(j.file.edit.Skill))
	head := fmt.Sprintf("# `abtest run` measures this edit, and records its verdict with the lesson. Paths start at this file.\nlesson: %s\nskill: %s\n",
		setup.Scalar(j.lesson.ID), skill)
	if j.After != "" {
		before := j.file.arms.Before.Name
		if before != noSkill {
			before = fromFile(before)
		}
		return head + fmt.Sprintf("before: %s\nafter: %s\n", before, fromFile(j.file.arms.After[0].Name))
	}
	return head + "# The wording under test. If it is confirmed, exactly this is added to the end of the skill.\nappend: " + setup.Scalar(j.file.arms.Append) + "\n"
}

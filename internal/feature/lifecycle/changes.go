package lifecycle

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/git"
	"abtest/internal/base/input"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/feature/changed"
	"abtest/project"
	"abtest/tasks"
)

// devTasks names the case that a skill's own tasks make.
const devTasks = "dev tasks"

func needsTasks(c changed.Change) bool { return c.Kind != changed.Added && !c.SpaceOnly }

// guards reports whether a case is of a changed skill, which may have moved since the landing.
func (c caseFile) guards(change changed.Change, root string) bool {
	key := c.Skill.Key()
	return key == change.From.Key() || c.Skill.Main != "" && !input.IsFile(filepath.Join(root, key)) && git.Repo(root).MovedTo(key) == change.From.Key()
}

// compare sets a case's texts to those of a change.
func compare(c *stage.Case, change changed.Change) {
	c.Skill, c.Present, c.Change, c.Unchanged = change.Skill, change.After, string(change.Kind), change.SpaceOnly
	if change.Problem == nil {
		c.Accepted = change.Accepted()
	}
}

// againstBase makes the revision's text the accepted one of a landing's cases. Where that cannot be read, the landed one stays.
func (s *Suite) againstBase(cases []stage.Case, file caseFile, root string) error {
	at := slices.IndexFunc(s.changes, func(c changed.Change) bool { return file.guards(c, root) })
	for i := range cases {
		if cases[i].Present, cases[i].Unchanged = cases[i].Accepted, true; at >= 0 {
			compare(&cases[i], s.changes[at])
		}
	}
	if at < 0 {
		return nil
	}
	return presentProblem(s.changes[at], root)
}

// presentProblem says why the work tree's version of a skill cannot be run.
func presentProblem(c changed.Change, root string) error {
	if c.After.Files == nil {
		return c.Problem
	}
	return checkLinksTracked(root, c.Skill, c.After)
}

// ownCases returns the cases that the changed skills' own tasks make, as they stood in the revision.
// It drops the changes that turn out to touch only a skill's tests.
func (s *Suite) ownCases(base *baseTree, files []caseFile, p project.Project) (cases []stage.Case, err error) {
	if len(s.changes) == 0 {
		return nil, nil
	}
	log, err := ledger.Read(base.WithoutStore())
	if err != nil {
		return nil, err
	}
	var kept []changed.Change
	for _, change := range s.changes {
		var candidate *config.Config
		var problem error
		if needsTasks(change) {
			known := len(change.LeftOut)
			if candidate, problem = base.candidate(&change, s.SkipUnsupported); len(change.LeftOut) > known && !change.Read(p.Root, s.Base) {
				continue
			}
		}
		kept = append(kept, change)
		c := stage.Case{Name: devTasks}
		compare(&c, change)
		newest := slices.IndexFunc(files, func(f caseFile) bool { return f.damage == nil && f.guards(change, p.Root) })
		if candidate != nil && !change.SpaceOnly {
			s.Skipped.Add(candidate.Skipped, base.Root+string(filepath.Separator))
			c.Tasks = shownTasks(candidate, record.HistoryOf(log, arms.Edit{Skill: change.From, Before: change.Before}))
		}
		if c.Problem = cmp.Or(change.Problem, presentProblem(change, p.Root), problem); c.Problem == nil && len(c.Tasks) > 0 {
			if c.Models, c.Problem = s.modelsFor(candidate, files, newest, base.Root); c.Problem == nil {
				c.Tasks, c.Problem = c.Models.Prepare(c.Tasks, base.Root, c.Skill, c.Accepted, c.Present)
			}
		}
		switch {
		case newest >= 0 && problem == nil && (len(c.Tasks) == 0 && c.Problem == nil || change.Problem != nil):
			// Its landed cases speak for it.
			continue
		case c.Problem != nil:
			c.Problem = errors.New(strings.ReplaceAll(c.Problem.Error(), base.Root+string(filepath.Separator), s.Base+":"))
		case len(c.Tasks) > 0:
			cases = append(cases, withProtectedApart(c)...)
			continue
		case change.Kind == changed.Added:
			c.Untested = "it is new, so there is no accepted text to compare with"
		case change.Kind == changed.Deleted:
			c.Untested = "it is deleted, and had no dev tasks and no case in " + s.Base
		case !change.SpaceOnly:
			c.Untested = "it has no dev tasks and no case in " + s.Base
		}
		cases = append(cases, c)
	}
	s.changes = kept
	return cases, nil
}

// candidate reads a skill's tasks and models in the revision, and adds the files that hold them to those left out. It is nil if there are none.
func (b *baseTree) candidate(change *changed.Change, skipUnsupported bool) (*config.Config, error) {
	if change.BaseCandidate == "" && !change.From.Native() {
		return nil, nil
	}
	c, err := config.Overrides{Export: &b.Project, SkipUnsupported: skipUnsupported}.Load(filepath.Join(b.Root, cmp.Or(change.BaseCandidate, change.From.Key())), b.State)
	if err != nil {
		return nil, err
	}
	request := c.ArmsRequest()
	request.Before, request.BeforeOnly = request.Skill, true
	edit, _ := arms.Load(b.Root, request) // what is wrong with the skill is the change's Problem
	for _, name := range edit.LeftOut {
		if _, read := change.Before.Files[name]; read || !arms.NeverSnapshotted(name) && !slices.Contains(change.LeftOut, name) {
			change.LeftOut = append(change.LeftOut, name)
		}
	}
	return c, nil
}

// shownTasks returns the tasks that are not held out, and that the next run would not hold out.
func shownTasks(c *config.Config, history ledger.History) []tasks.Task {
	rotation := record.RotationOf(history)
	dev := maps.Clone(rotation).Divide(c.Tasks, c.Holdout).Dev
	return slices.DeleteFunc(dev, func(task tasks.Task) bool { return rotation[task.PromptKey()].Live() })
}

// modelsFor prefers the models of the skill's newest case, if it has one, so that the tasks which they share run once.
func (s *Suite) modelsFor(candidate *config.Config, files []caseFile, newest int, root string) (runner.ModelSet, error) {
	spec := s.withStandIns(candidate.Models.Spec())
	if newest >= 0 {
		landed, err := s.modelSet(files[newest], root)
		if err != nil || landed.Judge != nil || spec.Judge == nil || !slices.ContainsFunc(candidate.Tasks, tasks.Task.NeedsJudge) {
			return landed, err
		}
		spec.Subjects = landed.Spec().Subjects
	}
	if len(spec.Subjects) == 0 {
		return runner.ModelSet{}, errors.New("no case or candidate file in " + s.Base + " names the models; pass --model")
	}
	for _, agent := range spec.Agents() {
		agent.Root = root
	}
	return spec.Resolve()
}

// withProtectedApart makes each protected task a case of its own.
func withProtectedApart(c stage.Case) (cases []stage.Case) {
	var rest []tasks.Task
	for _, task := range c.Tasks {
		if !task.Protect {
			rest = append(rest, task)
			continue
		}
		one := c
		one.Name, one.Tasks, one.Protected = stage.ProtectedCase(task).Name, []tasks.Task{task}, true
		cases = append(cases, one)
	}
	if c.Tasks = rest; rest != nil {
		cases = append(cases, c)
	}
	return cases
}

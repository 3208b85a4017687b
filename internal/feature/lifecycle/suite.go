package lifecycle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"abtest/harness"
	"abtest/harness/gate"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/ledger"
	"abtest/internal/base/redact"
	"abtest/internal/feature/changed"
	"abtest/project"
	"abtest/tasks"
)

// Cases returns a project's cases with their accepted texts, for guarding a new edit.
func Cases(p project.Project) ([]stage.Case, error) {
	files, err := readCases(p, p, "")
	var cases []stage.Case
	for i := range files {
		cases = append(cases, expand(files, i)...)
	}
	return cases, err
}

// expand returns the case of one landing, then one for each protected task that no newer landing of the skill has.
func expand(files []caseFile, i int) []stage.Case {
	file := files[i]
	cases := []stage.Case{file.unpack(file.Tasks...)}
	for _, task := range file.Protected {
		superseded := slices.ContainsFunc(files[:i], func(newer caseFile) bool {
			return newer.Skill.Key() == file.Skill.Key() && slices.ContainsFunc(newer.Protected, func(t storedTask) bool { return t.ID == task.ID })
		})
		if !superseded {
			c := file.unpack(task)
			c.Name, c.Protected = stage.ProtectedCase(c.Tasks[0]).Name, true
			cases = append(cases, c)
		}
	}
	return cases
}

// unpack makes a case of the accepted version and some tasks.
func (c caseFile) unpack(stored ...storedTask) stage.Case {
	u := c.unpacker()
	unpacked := stage.Case{Name: "case " + c.Experiment, Skill: c.Skill, Accepted: u.version("accepted", c.Accepted)}
	for i, task := range stored {
		unpacked.Tasks = append(unpacked.Tasks, u.task(task))
		for _, check := range task.Target {
			// A task that is locked away has no checks.
			if check >= 0 && check < len(unpacked.Tasks[i].Checks) {
				unpacked.Target = append(unpacked.Target, gate.CheckID{Task: i, Check: check})
			}
		}
	}
	unpacked.Masked, unpacked.Problem = u.masked != "", u.err
	return unpacked
}

// A Suite says which cases to run, and on which models.
type Suite struct {
	// SkipUnsupported lets a skill's own tasks run without what cannot be honoured. Load lists that in Skipped.
	SkipUnsupported bool
	Skipped         tasks.Skipped
	// Base is the revision that cases are read from, and that skills are compared with. Without one, the work tree's cases are used.
	Base string
	// All checks that each landed edit still beats the text that it replaced.
	All bool
	// StandIns replace each case's own subjects or judge, where they are set.
	StandIns runner.ModelSetSpec

	changes []changed.Change
}

// Load fills in a regression's cases. The caller calls cleanUp when the run is over, even after an error.
func (s *Suite) Load(g *harness.Regression) (cleanUp func(), err error) {
	source := g.Project
	cleanUp = func() {}
	var base *baseTree
	if s.Base != "" {
		if base, err = exportBase(g.Project, s.Base); err != nil {
			return cleanUp, err
		}
		source, cleanUp = base.Project, base.remove
	}
	files, err := readCases(source, g.Project, s.Base)
	if err == nil && base != nil && !s.All {
		s.changes, err = changed.Find(g.Project, s.Base)
	}
	if err == nil && base != nil {
		err = base.exportFor(files, s.changes)
	}
	if err != nil {
		return cleanUp, err
	}
	g.Base, g.ScriptRoot = s.Base, source.Root
	own, err := s.ownCases(base, files, g.Project)
	if err != nil {
		return cleanUp, err
	}
	if s.All {
		// A model can change behind its name, so yesterday's answers settle nothing.
		g.Occasion = ledger.Now().Format(time.DateOnly)
	}
	var limits []int
	for i, file := range files {
		cases := expand(files, i)
		if file.damage == nil {
			cases = s.prepare(cases, files, file, g)
		}
		if g.Cases = append(g.Cases, cases...); file.Concurrency > 0 {
			limits = append(limits, file.Concurrency)
		}
	}
	// The task file's version of a protected task replaces the one that was landed.
	g.Cases = append(slices.DeleteFunc(g.Cases, func(landed stage.Case) bool {
		return slices.ContainsFunc(own, func(c stage.Case) bool { return c.Skill == landed.Skill && c.Name == landed.Name })
	}), own...)
	if g.Concurrency == 0 && limits != nil {
		g.Concurrency = min(slices.Min(limits), runner.MaxConcurrency)
	}
	return cleanUp, nil
}

// prepare gives the cases of one landing their present text and their models, or else their problem.
func (s *Suite) prepare(cases []stage.Case, files []caseFile, file caseFile, g *harness.Regression) []stage.Case {
	var err error
	switch {
	case s.All:
		cases, err = againstReplaced(cases[0], file)
	case s.Base != "":
		err = s.againstBase(cases, file, g.Project.Root)
	default:
		newest := files[slices.IndexFunc(files, func(f caseFile) bool { return f.damage == nil && f.Skill.Key() == file.Skill.Key() })]
		err = againstPresent(cases, file, newest, g)
	}
	set, modelsErr := s.modelSet(file, g.ScriptRoot)
	for i := range cases {
		c := &cases[i]
		problems := slices.DeleteFunc([]error{err, c.Problem, modelsErr}, func(problem error) bool {
			// What is withheld is not missed until there is something to measure.
			return errors.Is(problem, errWithheld) && (c.Unchanged || c.Identical())
		})
		c.Models, c.Problem = set, cmp.Or(problems...)
	}
	return cases
}

func againstReplaced(c stage.Case, file caseFile) ([]stage.Case, error) {
	u := file.unpacker()
	c.Accepted, c.Present = u.version("replaced", file.Replaced), c.Accepted
	c.Landed = true
	c.MustLead, c.Masked = file.Verdict == gate.Improved && !file.Swapped || c.Target != nil, c.Masked || u.masked != ""
	return []stage.Case{c}, u.err
}

func againstPresent(cases []stage.Case, file, newest caseFile, g *harness.Regression) error {
	skill, root := file.Skill, g.Project.Root
	present, err := skill.Present(root, newest.LeftOut)
	if err != nil {
		return err
	}
	if present.Files == nil {
		return fmt.Errorf("there is no %s in %s. If the skill has moved, correct `skill` in %s; if it is gone, retire the case with `%s`",
			skill.Key(), root, file.path, g.CommandLine.Command("revert", file.Experiment, "--by-hand"))
	}
	reference := newest.unpack()
	reference.Present = present
	same := reference.Problem == nil && (reference.Identical() || changed.SpaceOnly(skill, reference.Accepted, present))
	for i := range cases {
		// The newest landing vouches only for the cases that it was put to.
		vouched := slices.Contains(newest.Passed, redact.Text(cases[i].Name))
		cases[i].Present, cases[i].Unchanged = present, same && vouched
	}
	return nil
}

func (s *Suite) modelSet(file caseFile, root string) (runner.ModelSet, error) {
	spec, found := file.Models, file.UnmaskedModels == ""
	if !found {
		if spec, found = file.originals.modelSet(file.UnmaskedModels); !found {
			spec = file.Models
		}
	}
	spec = s.withStandIns(spec)
	if settings, _ := json.Marshal(spec); !found && bytes.Contains(settings, []byte(redact.Mask)) {
		return runner.ModelSet{}, fmt.Errorf("a setting of its models held a key, and %w. Name the models with --model and --judge", errWithheld)
	}
	for _, agent := range spec.Agents() {
		agent.Root = root
	}
	return spec.Resolve()
}

func (s *Suite) withStandIns(spec runner.ModelSetSpec) runner.ModelSetSpec {
	if len(s.StandIns.Subjects) > 0 {
		spec.Subjects = s.StandIns.Subjects
	}
	if s.StandIns.Judge != nil {
		spec.Judge, spec.SameFamily = s.StandIns.Judge, s.StandIns.SameFamily
	}
	return spec
}

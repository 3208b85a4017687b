// Package config reads a candidate file, and the flags that stand in for its keys.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/input"
	"abtest/internal/base/schema"
	"abtest/internal/base/taskfile"
	"abtest/internal/base/taskfile/skillsuite"
	"abtest/models"
	"abtest/project"
	"abtest/tasks"
)

const (
	// MaxCandidates is the most versions that `after` may list.
	MaxCandidates = 64
	defaultDraw   = 50
)

// A Config is a candidate file, read and checked.
type Config struct {
	Path    string
	Project project.Project
	Arms    arms.Request
	Tasks   []tasks.Task
	// TaskFiles is empty where the tasks are written in the candidate file.
	TaskFiles []string
	// TaskSources lists, from the project's root, every file that some of the tasks' text was read from.
	TaskSources []string
	// Skipped is what the task files have that cannot be honoured.
	Skipped tasks.Skipped
	Models  runner.ModelSet
	Author  *models.Model
	Gate    gate.Settings
	// Fix names the target, if the user does.
	Fix Fix
	// NoBaseline leaves out the arm without a skill.
	NoBaseline bool
	Holdout    bool
	Draw       int
	// Budget and Concurrency hold 0 where the file leaves them to the default.
	Budget      result.Budget
	Concurrency int
	Seed        int64
	// Lesson is the id of the lesson that the edit is to settle, if there is one.
	Lesson string
	// Optimize matters to `abtest optimize` alone.
	Optimize result.OptimizeConfig

	// Prompts counts those of a promptfoo config, if none was chosen. Arms then holds the first.
	Prompts int

	// NoTasks says why there are none. That stops all but the drafting of some.
	NoTasks error
}

// A Fix names what an edit sets out to mend: the checks that have some words, on some tasks. Either may be empty, for all.
type Fix struct {
	Tasks []string
	Check string
	// Origin is the line or the flag that named it.
	Origin string
}

// Load reads a candidate file and its tasks. A state folder that is not empty replaces the default.
func Load(path, state string) (*Config, error) { return Overrides{}.Load(path, state) }

// Load reads a candidate file under the overrides. The path may also name a skill, whose candidate is the overrides alone.
func (o Overrides) Load(path, state string) (c *Config, err error) {
	c = &Config{Path: path, Gate: gate.Defaults(), Holdout: true, Draw: defaultDraw, Seed: 1}
	f := &form{Overrides: o}
	if err := skillsuite.RefuseAsSkill(path); err != nil {
		return nil, err
	}
	if namesSkill(path) {
		c.Project, err = project.Of(path, state)
		c.Arms = arms.Request{Skill: arms.Source{Name: path, Dir: ".", Origin: path}, Foreign: []string{c.Project.State}}
	} else {
		err = c.readFile(f, state)
	}
	if err != nil {
		return nil, err
	}
	if o.Export != nil {
		c.Project = *o.Export
	}
	if !f.isPromptfoo {
		if err := c.overrideArms(o); err != nil {
			return nil, err
		}
	}
	c.readOptimize(f)
	if c.readModels(f); f.firstError() != nil {
		return nil, f.firstError()
	}
	if c.Tasks, err = c.readTasks(f); err != nil {
		return nil, err
	}
	c.TaskSources = tasks.ReadFrom(c.Tasks, c.Project.Root)
	if f.isPromptfoo {
		fillAbsentVars(c.Tasks, c.Arms.Excerpts.Edit)
	}
	return c, f.firstError()
}

func (c *Config) overrideArms(o Overrides) error {
	if o.Prompt != "" {
		return fmt.Errorf("--prompt chooses among the prompts of a promptfoo config, which %s is not; leave it out", c.Path)
	}
	if o.Before != "" {
		c.Arms.Before = arms.Source{Name: o.Before, Dir: ".", Origin: "--before"}
	}
	if o.After != "" {
		c.Arms.After, c.Arms.Append = []arms.Source{{Name: o.After, Dir: ".", Origin: "--after"}}, ""
	}
	return nil
}

// readFile reads the keys that no flag replaces.
func (c *Config) readFile(f *form, state string) (err error) {
	switch f.root, err = input.ReadTree(c.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w, or write one with `abtest init`", err)
	case err != nil:
		return err
	}
	if c.Project, err = project.At(filepath.Dir(c.Path), state); err != nil {
		return err
	}
	if taskfile.IsPromptfooConfig(f.root) {
		return c.readPromptfoo(f)
	}
	f.file.Seed, f.file.Baseline = int(c.Seed), true
	file := schema.Decode(f.root, "", &f.file)
	c.Lesson, c.Concurrency, c.Seed = strings.TrimSpace(f.file.Lesson), f.file.Concurrency, int64(f.file.Seed)
	c.readArms(f, file)
	c.readGate(f.file.Gate.Node)
	c.readFix(f.file.Fix.Node)
	c.NoBaseline = !f.file.Baseline
	budget := schema.Decode(f.file.Budget.Node, "budget.", &c.Budget)
	schema.CheckCount(budget.Get("trials"), "budget.trials", result.MaxTrials)
	schema.CheckCount(file.Get("concurrency"), "concurrency", runner.MaxConcurrency)
	return nil
}

func (c *Config) source(node *input.Node) arms.Source {
	if node == nil {
		return arms.Source{}
	}
	if strings.TrimSpace(node.Text()) == "" {
		node.Fail("this path is empty; name a file, or remove the key")
	}
	return arms.Source{Name: node.Text(), Dir: filepath.Dir(c.Path), Origin: node.Origin()}
}

func (c *Config) readArms(f *form, fields input.Fields) {
	c.Arms = arms.Request{Library: f.file.Library.Node != nil, Foreign: []string{c.Path, c.Project.State}}
	if c.Arms.Library {
		for _, key := range []string{"skill", "before", "after", "append", "lesson", "optimize"} {
			fields.Get(key).Fail("`%s` is for one skill, and `library` compares no skills, all of them and the recommended ones; keep one of the two keys", key)
		}
		c.Arms.Skill = c.source(f.file.Library.Node)
		return
	}
	if f.file.Skill.Node == nil {
		f.root.Fail("`skill` is missing; name a skill folder or a prompt file, as in `skill: skills/dates`")
	}
	c.Arms.Skill, c.Arms.Before, c.Arms.Append = c.source(f.file.Skill.Node), c.source(f.file.Before.Node), f.file.Append
	after := f.file.After.Node
	for _, node := range after.List() {
		c.Arms.After = append(c.Arms.After, c.source(node))
	}
	switch appended := fields.Get("append"); {
	case after != nil && (len(c.Arms.After) == 0 || len(c.Arms.After) > MaxCandidates):
		after.Fail("`after` lists %d candidates; give 1 to %d", len(c.Arms.After), MaxCandidates)
	case after != nil && appended != nil:
		appended.Fail("`append` and `after` both describe the edit; keep one")
	case appended != nil && strings.TrimSpace(c.Arms.Append) == "":
		appended.Fail("`append` is empty; give the text to add, or remove the key")
	}
}

func (c *Config) readGate(node *input.Node) {
	keys := gateKeys{MinEffect: c.Gate.MinEffect, Families: c.Gate.Families, Holdout: c.Holdout, Draw: c.Draw}
	fields := schema.Decode(node, "gate.", &keys)
	c.Gate.MinEffect, c.Gate.Families, c.Holdout, c.Draw = keys.MinEffect, keys.Families, keys.Holdout, keys.Draw
	schema.CheckCount(fields.Get("families"), "gate.families", MaxModels)
	schema.CheckCount(fields.Get("draw"), "gate.draw", result.MaxTrials)
	if keys.MinEffect < 0 || keys.MinEffect >= 1 {
		fields.Get("min_effect").Fail("gate.min_effect is a share between 0 and 1; write 0.10 for 10 points")
	}
	if choice(fields.Get("goal"), "gate.goal", "improved", "improve", "no-worse") == string(gate.NoWorse) {
		if c.Gate.Goal = gate.NoWorse; c.Gate.MinEffect == 0 {
			fields.Get("min_effect").Fail("the goal no-worse needs a loss that it may allow; set gate.min_effect above 0")
		}
	}
	c.Gate.NoSearch = fields.Get("goal") != nil && c.Gate.Goal == gate.Improved
	scope := fields.Get("scope")
	c.Gate.NeedGeneral = choice(scope, "gate.scope", "any", "general") == string(gate.General)
	if c.Gate.NeedGeneral && c.Gate.Goal == gate.NoWorse {
		scope.Fail("the goal no-worse has no general scope; remove gate.scope")
	}
	if c.Gate.NeedGeneral && (!c.Holdout || c.Draw < gate.GeneralTasks) {
		scope.Fail("the general scope needs at least %d held-out tasks in a confirmation; remove gate.holdout and gate.draw, or gate.scope", gate.GeneralTasks)
	}
}

func (c *Config) readFix(node *input.Node) {
	if node == nil {
		return
	}
	var keys fixKeys
	schema.Decode(node, "fix.", &keys)
	c.Fix = Fix{Check: strings.TrimSpace(keys.Check), Origin: node.Origin()}
	for _, task := range keys.Task.List() {
		c.Fix.Tasks = append(c.Fix.Tasks, strings.TrimSpace(task.Text()))
	}
	if c.Fix.Tasks == nil && c.Fix.Check == "" {
		node.Fail("`fix` names nothing; give a `task`, words from a `check`, or both")
	}
}

func choice(node *input.Node, name string, allowed ...string) string {
	word := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(node.Text())), "_", "-")
	if !slices.Contains(allowed, word) {
		node.Fail("%s cannot be %q; write %s or %s", name, word, allowed[0], allowed[len(allowed)-1])
	}
	return word
}

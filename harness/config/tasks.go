package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/internal/base/input"
	"abtest/internal/base/taskfile"
	"abtest/internal/base/taskfile/skillsuite"
	"abtest/tasks"
)

// readTasks loads the tasks that are written in the candidate file, or those of the files that are named.
func (c *Config) readTasks(f *form) ([]tasks.Task, error) {
	node := f.file.Tasks.Node
	if len(f.Tasks) == 0 && slices.ContainsFunc(node.List(), (*input.Node).IsObject) {
		return taskfile.FromNode(node, c.Project.Root)
	}
	paths, origin := f.Tasks, "--tasks"
	if len(paths) == 0 {
		origin = cmp.Or(node.Origin(), f.root.Origin(), c.Path)
		for _, item := range node.List() {
			paths = append(paths, c.source(item).Path())
		}
	}
	if len(paths) == 0 && node == nil {
		paths = []string{c.usualTasks()}
	}
	if len(paths) == 0 {
		return taskfile.FromNode(node, c.Project.Root)
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			missing := fmt.Errorf("%s: there is no task file %s; set `tasks` (or --tasks) to a YAML, JSON, JSONL or CSV file", origin, path)
			if node == nil && len(f.Tasks) == 0 {
				c.NoTasks = fmt.Errorf("%w, write the tasks under `tasks:`, or have `abtest tasks draft --incident` write some", missing)
				return nil, nil
			}
			return nil, cmp.Or(f.firstError(), missing)
		}
	}
	c.TaskFiles, c.Arms.Foreign = paths, append(c.Arms.Foreign, paths...)
	f.skill = skillsuite.NameOf(c.Arms.Skill.Path(), c.Project.Root)
	suite, err := f.loadTasks(paths, c.Project.Root, &c.Skipped)
	if errors.Is(err, skillsuite.ErrOtherSkills) {
		c.NoTasks, err = err, nil
	}
	return suite, err
}

// usualTasks returns the skill's evals/evals.json, unless there is only another tool's suite.
func (c *Config) usualTasks() string {
	skill := c.Arms.Skill.Path()
	if input.IsFile(skill) {
		skill = filepath.Dir(skill)
	}
	own := filepath.Join(skill, "evals", "evals.json")
	if input.IsFile(own) {
		return own
	}
	return append(skillsuite.Find(skill, c.Project.Root), own)[0]
}

// LoadTasks reads a task file by itself, and keeps the tasks that have one of the tags.
func (o Overrides) LoadTasks(root, path string, tags []string) (suite []tasks.Task, skipped tasks.Skipped, err error) {
	if suite, err = (&form{Overrides: o}).loadTasks([]string{path}, root, &skipped); err == nil {
		suite, err = tasks.Narrow(suite, tags)
	}
	return suite, skipped, err
}

func (f *form) loadTasks(paths []string, root string, skipped *tasks.Skipped) ([]tasks.Task, error) {
	columns := taskfile.ReadColumns(f.file.Columns.Node)
	flagged, err := taskfile.ParseColumns(f.Columns)
	if err := cmp.Or(f.firstError(), err); err != nil {
		return nil, err
	}
	maps.Copy(columns, flagged)
	var suites [][]tasks.Task
	for _, path := range paths {
		named := columns
		// Among several files, the columns are those of the tables.
		if len(paths) > 1 && !input.IsTable(path) {
			named = nil
		}
		suite, left, err := taskfile.Options{Whole: f.isPromptfoo, Columns: named, Skill: f.skill, SkipUnsupported: f.SkipUnsupported || f.file.SkipUnsupported}.Read(path, root)
		if err != nil {
			return nil, err
		}
		suites = append(suites, suite)
		skipped.Add(left, "")
	}
	return tasks.Merge(suites...)
}

// ArmsRequest returns Arms, with the files that hold the tasks' checks marked so that no model gets them.
func (c *Config) ArmsRequest() arms.Request {
	request := c.Arms
	request.Checks = slices.Clone(request.Checks)
	for _, task := range c.Tasks {
		request.Checks = append(request.Checks, task.Sources...)
	}
	return request
}

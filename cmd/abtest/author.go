package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/result"
	"abtest/models"
	"abtest/tasks"
)

const setAnAuthor = "set `author: provider/model` in the candidate file, or pass --author"

// authorFlags are those of the commands that ask the author about tasks.
type authorFlags struct {
	experimentFlags
	incident string
}

func (f *authorFlags) register(cmd *cobra.Command) {
	if f.build == nil {
		f.build = harness.Inspect
	}
	f.registerChoice(cmd)
	f.registerModels(cmd)
	cmd.Flags().StringVar(&f.incident, "incident", "", "tell the author what went wrong, as `text`")
	cmd.Flags().Float64Var(&f.limits.budget.USD, "usd", 0, "the most dollars for this command (default 5)")
}

// runLine adds to a run's command the flags for the models that the experiment lacks.
func (f *authorFlags) runLine(e *harness.Experiment, run result.CommandLine) string {
	line := run.Run()
	if len(e.Models.Subjects) == 0 {
		line += " --model MODEL"
	}
	if e.Models.Judge == nil && slices.ContainsFunc(e.Tasks, tasks.Task.NeedsJudge) {
		line += " --judge MODEL"
	}
	return line
}

// questionsAtOnce defaults to the most that an endpoint takes. The pool holds an agent to fewer.
func questionsAtOnce(c *config.Config) int { return cmp.Or(c.Concurrency, 16) }

// parseAuthor reads the value of --author. It returns nil if that is empty.
func parseAuthor(name string) (*models.Model, error) {
	if name == "" {
		return nil, nil
	}
	model, _, err := config.ParseModel("--author", name)
	return &model, err
}

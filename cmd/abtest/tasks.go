package main

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/project"
	"abtest/reports"
	"abtest/tasks"
)

// defaultCandidate is what a command that needs no edit looks at, if it is given nothing.
const defaultCandidate = "candidate.yaml"

func (a *app) tasksCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tasks", Short: "List, review and draft a skill's tasks", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(a.tasksListCommand(), a.tasksReviewCommand(), a.tasksDraftCommand())
	return cmd
}

func (a *app) tasksListCommand() *cobra.Command {
	flags := experimentFlags{build: harness.Inspect}
	cmd := &cobra.Command{
		Use:   "list [FILE | CANDIDATE.yaml | SKILL]",
		Short: "Show your tasks, and which are held out",
		Long: `Show your tasks. For a task file, this shows the tasks and checks as abtest reads them. For a
candidate file or a skill, it shows which tasks are held out for the final test, and how many uses
each has left.

With --json, it prints an array of tasks.`,
		Example: "  abtest tasks list candidate.yaml",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := argumentOr(args, defaultCandidate)
			if !config.IsCandidate(path) {
				return a.listTaskFile(path, &flags)
			}
			experiment, err := a.experiment(cmd, path, &flags)
			if err != nil {
				return err
			}
			inventory, err := experiment.Inventory()
			if err != nil {
				return err
			}
			return show(a, inventory.Tasks, func(t reports.Terminal, _ []harness.TaskStatus) { printInventory(t, inventory) })
		},
	}
	flags.registerChoice(cmd)
	return cmd
}

func (a *app) listTaskFile(path string, flags *experimentFlags) error {
	p, err := project.Of(path, a.stateDir)
	if err != nil {
		return err
	}
	suite, skipped, err := flags.overrides.LoadTasks(p.Root, path, flags.options.Tags)
	if err != nil {
		return err
	}
	for _, note := range skipped.Notes() {
		terminalOn(os.Stderr).Say("Note: %s", note)
	}
	return show(a, suite, reports.Terminal.Tasks)
}

// printInventory prints each task's side, uses left and history.
func printInventory(t reports.Terminal, inventory *harness.Inventory) {
	list := reports.Table{Title: "Tasks of " + inventory.Skill, Header: []string{"task", "kind", "uses left", "history"}, Labels: 4}
	sides := map[string]int{}
	for _, task := range inventory.Tasks {
		uses := reports.NoFigure
		if sides[task.Split]++; task.Split != string(tasks.Dev) {
			uses = strconv.Itoa(task.UsesLeft)
		}
		list.Add(task.ID, task.Split, uses, taskHistory(task.History))
	}
	t.Table(list)
	t.Gap()
	t.Say("%d dev, %d held out, %d retired. This text has had %s.",
		sides[string(tasks.Dev)], sides[string(tasks.Holdout)], sides["retired"], wording.Plural(inventory.Attempts, "attempt"))
	t.Styled(reports.Faint, "Dev tasks are yours to study. Held-out tasks are kept unseen to confirm a gain, and retire when they have no uses left.")
	if sides[string(tasks.Holdout)] == 0 && sides["retired"] > 0 {
		t.Next(result.NextStep{Say: "Add new tasks, or set `gate: {holdout: false}` for verdicts on seen tasks only"})
	}
}

func taskHistory(events []harness.TaskEvent) string {
	if len(events) == 0 {
		return "new: the next run makes it dev or held out"
	}
	var recent []string
	for _, event := range events[max(0, len(events)-eventsShown):] {
		recent = append(recent, event.What)
	}
	return strings.Join(recent, ", ") + " on " + events[len(events)-1].Time.Format(time.DateOnly)
}

// eventsShown is how much of a task's history fits on a line. The JSON has all of it.
const eventsShown = 4

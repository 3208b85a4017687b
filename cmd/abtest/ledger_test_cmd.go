package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"abtest/harness/result"
	"abtest/internal/feature/author"
	"abtest/internal/feature/lessons"
	"abtest/internal/feature/lessons/prepare"
	"abtest/tasks"
)

const howTasksAreGiven = `A held-out task needs the same behaviour as the incident, in another situation. Without --held-out,
the author drafts some, or abtest asks you. A judge grades a plain prompt by the lesson's rule; text
that starts with { is read as in a task file. What you write is meant for git.

Exit codes: 0 done; 2 bad input or no held-out task; 4 the author broke; 130 interrupted.`

func (a *app) ledgerTestCommand() *cobra.Command {
	var request prepare.Request
	cmd := a.lessonFileCommand("test ID", "Set up a test of a lesson", &request, prepare.Test)
	cmd.Long = `Set up a test of a lesson. This writes a candidate file for "abtest run", with the lesson's text as
the edit and its incident as a task. If the file exists, it only adds to it.

` + howTasksAreGiven
	cmd.Example = `  abtest ledger test k3v9x2qa --held-out "When does the lease end?"`
	flags := cmd.Flags()
	flags.StringArrayVar(&request.Incidents, "incident", nil, "the `task` on which it went wrong (repeatable; default: the ledger's)")
	flags.StringVar(&request.Append, "append", "", "test this `text` at the end of the skill, in place of the lesson's")
	flags.StringVar(&request.After, "after", "", "test the edited copy of the skill at this `path`")
	flags.StringArrayVar(&request.Models, "model", nil, "test on this `model` (repeatable; default: those of candidate.yaml, or as init chooses)")
	flags.StringVarP(&request.Output, "output", "o", "", "the `file` to write (default: lessons/ID.yaml in the state folder)")
	return cmd
}

func (a *app) ledgerRerunCommand() *cobra.Command {
	cmd := a.lessonFileCommand("rerun ID", "Add new tasks to a lesson's test", &prepare.Request{}, prepare.Rerun)
	cmd.Long = "Add new held-out tasks to a lesson's candidate file. Then test it again with \"abtest run\".\n\n" + howTasksAreGiven
	cmd.Example = `  abtest ledger rerun k3v9x2qa --held-out "When is the next release?"`
	return cmd
}

// lessonFileCommand makes a command that puts tasks into a lesson's candidate file.
func (a *app) lessonFileCommand(use, short string, request *prepare.Request, write func(context.Context, lessons.Book, string, prepare.Request) (*prepare.Result, error)) *cobra.Command {
	kinds := []tasks.Kind{tasks.Contains, tasks.NotContains, tasks.Regex, tasks.NotRegex}
	values := make([][]string, len(kinds))
	var limits limitFlags
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("count") && (request.Drafts < 1 || request.Drafts > author.MaxDrafts) {
				return fmt.Errorf("-n must be from 1 to %d", author.MaxDrafts)
			}
			var budget result.Budget
			if err := limits.apply(cmd, &budget, nil); err != nil {
				return err
			}
			for i, kind := range kinds {
				for _, value := range values[i] {
					request.Checks = append(request.Checks, tasks.Check{Kind: kind, Value: value})
				}
			}
			if request.USD = budget.USD; canAsk() {
				ask := newAsker(cmd.Context())
				request.Ask = func(question string) (string, error) { return ask(question + "\n> ") }
			}
			book, err := a.book(cmd)
			if err != nil {
				return err
			}
			res, err := write(cmd.Context(), book, args[0], *request)
			if err != nil {
				return err
			}
			return show(a, res, prepare.Print)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&request.HeldOut, "held-out", nil, "a `task` that needs the same behaviour in another situation (repeatable)")
	flags.StringVar(&request.Wanted, "wanted", "", "the behaviour wanted, in other `words` than those under test, for the judge and the author")
	flags.StringArrayVar(&values[0], "contains", nil, "grade plain prompts without a judge: each answer must have this `text`")
	flags.StringArrayVar(&values[1], "not-contains", nil, "each answer must lack this `text`")
	flags.StringArrayVar(&values[2], "regex", nil, "each answer must match this `pattern`")
	flags.StringArrayVar(&values[3], "not-regex", nil, "no answer may match this `pattern`")
	flags.StringVar(&request.Judge, "judge", "", "grade with this `model`")
	flags.StringVar(&request.Author, "author", "", "draft held-out tasks with this `model` (default: that of candidate.yaml)")
	flags.IntVarP(&request.Drafts, "count", "n", 0, fmt.Sprintf("how many held-out tasks to draft (default %d, or none beside --held-out)", prepare.DefaultDrafts))
	flags.Float64Var(&limits.budget.USD, "usd", 0, "the most dollars for the author (default 5)")
	return cmd
}

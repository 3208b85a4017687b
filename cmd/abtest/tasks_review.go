package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"abtest/harness"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/internal/feature/authoring"
	"abtest/models"
)

func (a *app) tasksReviewCommand() *cobra.Command {
	var flags authorFlags
	var heldOut bool
	cmd := &cobra.Command{
		Use:   "review [CANDIDATE.yaml | SKILL]",
		Short: "Find tasks that are too easy, too strict or give the answer away",
		Long: `Find weak tasks. For free, this shows those that an empty answer would pass, and those whose answer
the edit spells out.

With --author, a model also criticises each task that is not held out. You pay once for each task.`,
		Example: "  abtest tasks review skills/dates --author openai/gpt-6.1-terra",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := a.experiment(cmd, argumentOr(args, defaultCandidate), &flags.experimentFlags)
			if err != nil {
				return err
			}
			review, err := reviewTasks(cmd.Context(), e, flags.incident, heldOut)
			if review == nil {
				return err
			}
			if review.Next = afterReview(review, flags.runLine(e, flags.options.CommandLine)); review.Unreviewed > 0 {
				a.exitCode = gate.Inconclusive.ExitCode()
			}
			return cmp.Or(show(a, review, author.PrintReview), err)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&heldOut, "held-out", false, "send the held-out tasks too; do not shape an edit to what you then read")
	return cmd
}

// reviewTasks returns both a review and an error if the author answered for no task.
func reviewTasks(ctx context.Context, e *harness.Experiment, incident string, heldOut bool) (*author.Review, error) {
	input, err := e.AuthorInput()
	if err != nil {
		return nil, err
	}
	review := &author.Review{Skill: input.Skill, Notes: append([]string{}, input.Notes...), Critiques: []author.Critique{}, HeldOut: len(input.HeldOut)}
	if e.Author == nil {
		return review, nil
	}
	suite := input.Dev
	if review.Author = e.Author.Name; heldOut {
		suite, review.HeldOut = slices.Concat(suite, input.HeldOut), 0
	}
	err = authoring.Use(e.Config, func(writer *author.Author) (err error) {
		fmt.Fprintf(os.Stderr, "Reviewing %s.\n", wording.Plural(len(suite), "task"))
		review.Critiques, err = writer.Review(ctx, input, suite, incident, questionsAtOnce(e.Config))
		review.Spent, review.Unreviewed = writer.Spent(), len(suite)-len(review.Critiques)
		return err
	})
	switch {
	case errors.Is(err, models.ErrBudget):
	case err != nil:
		return nil, err
	case len(suite) > 0 && !slices.ContainsFunc(review.Critiques, func(c author.Critique) bool { return c.Error == "" }):
		return review, &runner.BrokenError{Cause: errors.New("the author reviewed no task")}
	}
	return review, nil
}

func afterReview(review *author.Review, runLine string) result.NextStep {
	switch {
	case review.Author == "":
		return result.NextStep{Say: "For a model's critique of each task, " + setAnAuthor}
	case review.Unreviewed > 0:
		return result.NextStep{Say: "Repeat this command to review the rest; --usd allows more at once"}
	case len(review.Notes) > 0 || slices.ContainsFunc(review.Critiques, func(c author.Critique) bool { return len(c.Findings) > 0 }):
		return result.NextStep{Say: "Mend the tasks where you agree, then test the edit", Command: runLine}
	}
	return result.NextStep{Say: "Test the edit", Command: runLine}
}

// reviewInRun is a run's harness.Reviewer. Nothing but an interruption ends the run.
func reviewInRun(ctx context.Context, e *harness.Experiment, r *runner.Runner, input result.AuthorInput) ([]string, error) {
	notes := author.New(*e.Author, r).ReviewNew(ctx, input, questionsAtOnce(e.Config))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return notes, nil
}

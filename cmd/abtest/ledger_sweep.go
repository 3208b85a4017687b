package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/internal/feature/author"
	"abtest/internal/feature/authoring"
	"abtest/internal/feature/lessons"
	"abtest/internal/feature/lessons/sweep"
	"abtest/internal/feature/progress"
)

type sweepFlags struct {
	author string
	check  bool
	limits limitFlags
}

func (a *app) ledgerSweepCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep [SKILL]",
		Short: "Suggest what to do with every waiting lesson",
		Long: `Suggest a command for each waiting lesson, and list the few that you must decide. It runs, applies
and closes nothing itself.

It is free, unless --author has a model check the suggestions against the skill. You pay for that
again only when a lesson or its skill changes.`,
		Example: "  abtest ledger sweep dates",
		Args:    takes(0, 1),
		RunE: a.withBook(func(cmd *cobra.Command, book lessons.Book, args []string) error {
			asking, err := flags.candidate(cmd, a.stateDir)
			if err != nil {
				return err
			}
			found, err := progress.Interruptible(cmd.Context(), func() (*sweep.Sweep, error) { return sweep.Gather(book, argumentOr(args, "")) })
			if err != nil {
				return err
			}
			if asking.Project = book.Project; asking.Author != nil && len(found.Skills) > 0 {
				err = authoring.Use(asking, func(checker *author.Author) error {
					return found.Check(cmd.Context(), checker, questionsAtOnce(asking))
				})
			}
			if err != nil {
				return err
			}
			if found.Unchecked > 0 {
				a.exitCode = gate.Inconclusive.ExitCode()
			}
			return show(a, found, sweep.Print)
		}),
	}
	cmd.Flags().StringVar(&flags.author, "author", "", "have this `model` check the suggestions")
	cmd.Flags().BoolVar(&flags.check, "check", false, "have the author of ./"+defaultCandidate+" check the suggestions")
	cmd.Flags().Float64Var(&flags.limits.budget.USD, "usd", 0, "the most dollars for this command (default 5)")
	return cmd
}

// candidate returns the author that was asked for, if any, with its limits.
func (f *sweepFlags) candidate(cmd *cobra.Command, state string) (c *config.Config, err error) {
	switch c = new(config.Config); {
	case f.author != "":
		if c.Author, err = parseAuthor(f.author); err != nil {
			return nil, err
		}
	case f.check:
		if c, err = config.Load(defaultCandidate, state); err != nil {
			return nil, fmt.Errorf("--check takes the author of %s, and --author needs no file: %w", defaultCandidate, err)
		}
		if c.Author == nil {
			return nil, errors.New(defaultCandidate + " names no author; " + setAnAuthor)
		}
	}
	return c, f.limits.apply(cmd, &c.Budget, &c.Concurrency)
}

package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"abtest/internal/feature/lessons"
	"abtest/project"
	"abtest/reports"
)

func (a *app) ledgerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ledger",
		Short: "Keep track of mistakes that a skill should prevent",
		Long: `Keep track of mistakes that a skill should prevent, and of what you did about each.

Note a mistake as a lesson. Later, test a new wording for it, or close it with a reason. A rule that
you keep without a test is a card. Every step is recorded, and can be undone.`,
		Example: "  abtest ledger note dates \"Write dates as YYYY-MM-DD\" --kind wording",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.ledgerNoteCommand(), a.ledgerListCommand(), a.ledgerShowCommand(), a.ledgerCloseCommand())
	cmd.AddCommand(a.ledgerTestCommand(), a.ledgerRerunCommand(), a.ledgerReviewCommand())
	cmd.AddCommand(a.ledgerStepCommands()...)
	cmd.AddCommand(a.ledgerSweepCommand(), a.ledgerStatsCommand(), a.ledgerRulesCommand())
	return cmd
}

// book opens the lessons of the working directory's project.
func (a *app) book(cmd *cobra.Command) (lessons.Book, error) {
	p, err := project.Here(a.stateDir)
	if err != nil {
		return lessons.Book{}, err
	}
	return lessons.Book{Project: p, Invocation: a.invocation(cmd, p)}, nil
}

// withBook makes a command's body from one that works on the project's lessons.
func (a *app) withBook(run func(*cobra.Command, lessons.Book, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		book, err := a.book(cmd)
		if err != nil {
			return err
		}
		return run(cmd, book, args)
	}
}

func (a *app) ledgerListCommand() *cobra.Command {
	var filter lessons.Filter
	cmd := &cobra.Command{
		Use:     "list [SKILL]",
		Short:   "List lessons, grouped by kind",
		Example: "  abtest ledger list --todo",
		Args:    takes(0, 1),
		RunE: a.withBook(func(_ *cobra.Command, book lessons.Book, args []string) error {
			filter.Skill = argumentOr(args, "")
			list, err := book.List(filter)
			if err != nil {
				return err
			}
			if a.json {
				return reports.JSON(os.Stdout, list)
			}
			lessons.PrintList(terminalOn(os.Stdout), list)
			return nil
		}),
	}
	cmd.Flags().StringVar(&filter.Kind, "kind", "", "show one `kind`: bug, ruling, feature or wording")
	cmd.Flags().StringVar(&filter.Status, "status", "", "show the lessons with this `status`: "+strings.Join(lessons.StatusNames, ", "))
	cmd.Flags().BoolVar(&filter.Todo, "todo", false, "show only the lessons that wait for a person")
	return cmd
}

func (a *app) ledgerShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show a lesson's history and its next step",
		Example: "  abtest ledger show k3v9x2qa",
		Args:    takes(1, 1),
		RunE: a.withBook(func(_ *cobra.Command, book lessons.Book, args []string) error {
			story, err := book.Story(args[0])
			if err != nil {
				return err
			}
			return show(a, story, lessons.PrintStory)
		}),
	}
}

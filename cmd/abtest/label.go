package main

import (
	"os"

	"github.com/spf13/cobra"

	"abtest/internal/feature/calibrate"
	"abtest/internal/feature/label"
	"abtest/project"
)

func (a *app) labelCommand() *cobra.Command {
	var export string
	var clearing bool
	cmd := &cobra.Command{
		Use:   "label [ID]",
		Short: "Grade answers yourself, to check the judge",
		Long: `Grade the dev answers of a run or an eval yourself, by default the latest. It calls no model.

You see one answer and one criterion at a time, but not the arm or the judge's grade. Press p for
pass, f for fail, s to skip, u to undo and q to quit; from a pipe, give one on each line. About 40
labels will do. Then you see how often the judge agrees with you, and its reasons where it does not.

Each label goes to the ledger at once, with the answer's text, and the same command goes on later.`,
		Example: "  abtest label 425016e4\n  abtest label --export labels.csv",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if export != "" {
				return a.exportLabels(argumentOr(args, ""), export)
			}
			stored, err := a.find(argumentOr(args, ""))
			if err != nil {
				return err
			}
			pool, err := label.Open(stored)
			if err != nil {
				return err
			}
			if clearing {
				withdrawn, err := pool.Clear()
				if err != nil {
					return err
				}
				return show(a, label.Count{Labels: withdrawn, Done: "Withdrew"}, label.PrintCount)
			}
			input := label.Lines(os.Stdin)
			if isTerminal(os.Stdin) {
				input = label.Keys(os.Stdin)
			}
			if err := pool.Ask(cmd.Context(), terminalOn(os.Stderr), input); err != nil {
				return err
			}
			result, err := calibrate.OfLabels(pool, a.invocation(cmd, stored.Project))
			if err != nil {
				return err
			}
			return show(a, result, calibrate.Print)
		},
	}
	cmd.Flags().StringVar(&export, "export", "", "write the labels to this CSV `file`; without an ID, all that the ledger has")
	cmd.Flags().BoolVar(&clearing, "clear", false, "withdraw the labels on this experiment's answers")
	cmd.MarkFlagsMutuallyExclusive("export", "clear")
	return cmd
}

func (a *app) exportLabels(id, path string) error {
	p, err := project.Here(a.stateDir)
	if err != nil {
		return err
	}
	count, err := label.Export(p, id, path)
	if err != nil {
		return err
	}
	return show(a, count, label.PrintCount)
}

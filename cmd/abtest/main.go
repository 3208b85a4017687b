// Abtest tells whether an edit to an agent skill or a prompt really helped.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"abtest/harness/runner"
	"abtest/internal/base/heap"
	"abtest/internal/base/ledger"
	"abtest/internal/base/redact"
	"abtest/internal/base/store"
	"abtest/internal/base/version"
	"abtest/internal/feature/lifecycle"
	"abtest/reports"
)

// Exit codes beside those of the verdicts.
const (
	exitRefused     = 1
	exitBadInput    = 2
	exitBroken      = 4
	exitInterrupted = 130
)

func main() {
	heap.Pace()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A closed terminal stops a run as Ctrl-C does, unless nohup asked for it to go on.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal lets calls in flight land. A second one ends the process at once.
	context.AfterFunc(ctx, stop)
	a := &app{}
	if err := a.root().ExecuteContext(ctx); err != nil {
		a.exitCode = complain(err)
	}
	os.Exit(a.exitCode)
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "abtest",
		Short: "Find out whether an edit to a skill or prompt really helped",
		Long: `Find out whether an edit to a skill or prompt really helped, or was luck.

Use "init" to set up a test, and "eval" to see what a skill gets wrong. Edit it, then use "run" to
get a verdict, and "apply" to keep the edit. The example below needs no key.`,
		Example:           "  abtest init --example && abtest run quickstart/candidate.yaml",
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return ledger.CheckClock() },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.stateDir, "dir", "", "the state `folder` (default: .abtest at the root of the git repository)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.AddCommand(a.initCommand(), a.evalCommand(), a.runCommand(), a.listCommand(), a.reportCommand(), a.applyCommand(), a.revertCommand(), a.regressCommand(),
		a.compareCommand(), a.simulateCommand(), a.labelCommand(), a.calibrateCommand(), a.lintCommand(), a.tasksCommand(), a.optimizeCommand(), a.learnCommand(), a.ledgerCommand(), a.libraryCommand(), a.serveCommand(), commentCommand(), schemaCommand(), a.workerCommand())
	a.addCompletions(root)
	return root
}

// complain prints an error, and returns its exit code.
func complain(err error) int {
	code, message := exitBadInput, err.Error()
	if store.Unwritable(err) {
		message += "\nThe disk is full, or the folder cannot be written to. Free some space, or check the folder's permissions."
	}
	switch {
	case errors.As(err, new(*runner.BrokenError)):
		code, message = exitBroken, message+"\nAll finished work is kept. Once that is mended, the same command goes on from there."
	case errors.As(err, new(*lifecycle.RefusedError)):
		code = exitRefused
	case errors.Is(err, context.Canceled):
		code, message = exitInterrupted, "interrupted. All finished work is kept, and the same command goes on from there."
	}
	fmt.Fprintln(os.Stderr, "abtest:", reports.Plain(redact.Text(message)))
	return code
}

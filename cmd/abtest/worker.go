package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"abtest/internal/feature/fleet/workers"
)

func (a *app) workerCommand() *cobra.Command {
	var queue queueFlag
	var limits limitFlags
	worker := workers.Worker{Say: func(message string) { terminalOn(os.Stderr).Say("%s", message) }}
	cmd := &cobra.Command{
		Use:   "worker --queue URL",
		Short: "Run trials for an experiment on another machine",
		Long: `Speed up "abtest run --queue" by running its trials here, with this machine's keys. They come
through a queue in PostgreSQL, so no checkout is needed.

Whoever can write to that database can spend these keys. With --allow-agents or --allow-scripts,
they can run any program here.

Ctrl-C finishes the trials in hand, and a second one quits at once.`,
		Example: "  abtest worker --queue postgres://abtest@db.example.com/abtest",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if queue.value() == "" {
				return errors.New("there is no queue to work on; pass --queue postgres://USER@HOST/DATABASE, or set " + queueVariable)
			}
			if worker.Address, err = workers.ParseAddress(queue.value()); err != nil {
				return err
			}
			if err := limits.apply(cmd, nil, &worker.Concurrency); err != nil {
				return err
			}
			defer context.AfterFunc(cmd.Context(), func() {
				worker.Say("Stopping once the trials in hand are done; press Ctrl-C again to quit at once.")
			})()
			return worker.Serve(cmd.Context())
		},
	}
	queue.register(cmd, "take trials from this PostgreSQL `URL`")
	flags := cmd.Flags()
	flags.IntVar(&limits.concurrency, "concurrency", 0, "the most trials at once (default 16; one for each core with --allow-agents)")
	flags.BoolVar(&worker.Allowed.Agents, "allow-agents", false, "take trials that start an agent")
	flags.BoolVar(&worker.Allowed.Scripts, "allow-scripts", false, "take trials that have a script check")
	flags.StringSliceVar(&worker.Allowed.Variables, "allow-env", nil, "let api_key_env, headers and an agent's env name this `variable` (repeatable)")
	return cmd
}

package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"abtest/harness/runner"
	"abtest/internal/feature/fleet"
	"abtest/internal/feature/fleet/workers"
)

const queueVariable = "ABTEST_QUEUE"

// A queueFlag prints without its password, so that no stored or suggested command has it.
type queueFlag struct {
	given string
	isSet bool
}

func (q *queueFlag) register(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(q, "queue", usage+" (default: $"+queueVariable+")")
}

// Set accepts anything, as its error would be printed with the value.
func (q *queueFlag) Set(value string) error {
	q.given, q.isSet = value, true
	return nil
}

func (q *queueFlag) Type() string { return "string" }

func (q *queueFlag) String() string {
	address, _ := workers.ParseAddress(q.given) // a bad one is refused where it is used
	return address.String()
}

func (q *queueFlag) value() string {
	if q.isSet {
		return q.given
	}
	return os.Getenv(queueVariable)
}

// fleet returns nil if there is no queue. It does not connect.
func (q *queueFlag) fleet() (runner.Fleet, error) {
	if q.value() == "" {
		return nil, nil
	}
	address, err := workers.ParseAddress(q.value())
	return fleet.OnQueue(workers.Fleet{Address: address, Say: sayAside}), err
}

// sayAside prints on stderr, below any progress bar.
func sayAside(message string) {
	if isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr)
	}
	terminalOn(os.Stderr).Say("%s", message)
}

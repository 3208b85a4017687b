package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"abtest/harness/result"
	"abtest/harness/runner"
)

// limitFlags cap what a command spends, and how fast.
type limitFlags struct {
	budget      result.Budget
	concurrency int
}

func (f *limitFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.budget.Trials, "trials", 0, "the most answers to ask for, counting earlier runs (default 2500)")
	cmd.Flags().Float64Var(&f.budget.USD, "usd", 0, "the most dollars to spend, counting earlier runs (default 5)")
	cmd.Flags().IntVar(&f.concurrency, "concurrency", 0, "the most calls at once to each server (default 16; 4 for an agent)")
}

// apply overrides the limits that the command line gives.
func (f *limitFlags) apply(cmd *cobra.Command, budget *result.Budget, concurrency *int) error {
	if cmd.Flags().Changed("trials") {
		if budget.Trials = f.budget.Trials; budget.Trials < 1 || budget.Trials > result.MaxTrials {
			return fmt.Errorf("--trials must be from 1 to %d", result.MaxTrials)
		}
	}
	if cmd.Flags().Changed("usd") {
		if budget.USD = f.budget.USD; !(budget.USD > 0) || math.IsInf(budget.USD, 1) {
			return fmt.Errorf("--usd must be an amount above 0")
		}
	}
	if cmd.Flags().Changed("concurrency") {
		if *concurrency = f.concurrency; f.concurrency < 1 || f.concurrency > runner.MaxConcurrency {
			return fmt.Errorf("--concurrency must be from 1 to %d", runner.MaxConcurrency)
		}
	}
	return nil
}

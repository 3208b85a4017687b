// Package compare gives a verdict on finished results that were made elsewhere. docs/design/compare.md gives the method.
package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/digest"
	"abtest/internal/base/input"
	"abtest/internal/base/version"
	"abtest/internal/base/wording"
	"abtest/stats"
)

const (
	stage      gate.Stage = "compare"
	confidence            = 0.95
)

// Options say what to compare.
type Options struct {
	// Paths are files of results, and folders of grades.
	// Without any, Before and After are each the path of one arm's results. The path - is Stdin.
	Paths []string
	Stdin io.Reader
	// Before and After name the arms as the files do, in any letter case.
	Before, After string
	// Metric chooses among several scores of a trial. Scale is WORST:BEST, if that is not 0:1.
	Metric, Scale string
	MinEffect     float64
	// Command repeats the comparison.
	Command string
}

func (o Options) fileForEachArm() bool { return len(o.Paths) == 0 }

func (o Options) sources() []string {
	if o.fileForEachArm() {
		return []string{o.Before, o.After}
	}
	return o.Paths
}

// A comparison is a dataset and what was found in it.
type comparison struct {
	Options
	*dataset
	// paired holds the trials of the cells that have both arms.
	paired       selection
	droppedCells int
	overall      measurement
	verdict      gate.Verdict
}

// Run reads the results and gives the verdict. Every error is one of usage or input, unless ctx ends.
func Run(ctx context.Context, options Options) (*result.Result, error) {
	if !options.fileForEachArm() {
		options.Before, options.After = input.CleanName(options.Before), input.CleanName(options.After)
	}
	switch {
	case slices.Contains(options.sources(), ""):
		return nil, errors.New("name the results; usage: abtest compare FILE... --before NAME --after NAME, or abtest compare --before FILE --after FILE")
	case !(0 < options.MinEffect && options.MinEffect < 1):
		return nil, errors.New("--min-effect is a share between 0 and 1; write 0.10 for 10 points")
	case options.Before != "" && strings.EqualFold(options.Before, options.After):
		return nil, fmt.Errorf("--before and --after both name %q; name two different arms", options.Before)
	}
	data, err := load(ctx, options)
	if err != nil {
		return nil, err
	}
	c := &comparison{Options: options, dataset: data}
	if c.paired, c.droppedCells = pairCells(data.trials); len(c.paired) == 0 {
		return nil, fmt.Errorf("no task was run under both %q and %q on the same model; check that the two arms spell their tasks and models alike", c.Before, c.After)
	}
	if c.overall = measure(c.paired); c.overall.effect == nil {
		return nil, fmt.Errorf("no task has a score under both %q and %q, as %s ended in an error; run those again", c.Before, c.After, wording.Plural(c.overall.errors(), "trial"))
	}
	c.verdict = verdictOf(c.overall.effect.Interval, c.MinEffect)
	return c.result(), nil
}

func verdictOf(interval stats.Interval, minEffect float64) gate.Verdict {
	switch {
	case interval.Lo > 0:
		return gate.Improved
	case interval.Hi < 0:
		return gate.Worse
	case interval.Hi < minEffect:
		return gate.NoGain
	}
	return gate.Inconclusive
}

// withheld reports whether the scored trials alone would give a verdict that the errors leave open.
func (c *comparison) withheld() bool {
	if c.verdict != gate.Inconclusive || c.overall.errors() == 0 {
		return false
	}
	scored := c.paired.where(nil, (*trial).scored)
	return verdictOf(measure(scored).effect.Interval, c.MinEffect) != gate.Inconclusive
}

// id is the same whenever the same results are compared in the same way.
func (c *comparison) id() string {
	parts := []any{slices.Sorted(slices.Values(c.digests)), c.Before, c.After, c.MinEffect}
	if c.fileForEachArm() {
		parts[0] = c.digests
	}
	if c.Metric != "" || c.Scale != "" {
		parts = append(parts, c.Metric, c.Scale)
	}
	return digest.Of(parts...)[:8]
}

func (c *comparison) result() *result.Result {
	r := &result.Result{
		Experiment: c.id(),
		Kind:       result.KindCompare, Stage: stage, Verdict: c.verdict, Scope: gate.TheseTasks,
		Effect: c.overall.effect, Confidence: confidence, Arms: c.overall.arms,
		Comparison: &result.Comparison{
			Files: c.sources(), Before: c.Before, After: c.After,
			Tasks: c.overall.tasks, DroppedCells: c.droppedCells, Method: c.method(), PassK: passK(c.paired),
		},
		Setup: result.Setup{
			Version: version.String(), Command: c.Command,
			Gate: gate.Settings{Goal: gate.Improved, MinEffect: c.MinEffect, Families: 1},
		},
	}
	if c.verdict == gate.Improved && c.overall.overTasks {
		r.Scope = gate.General
	}
	leftOut := c.addGroups(r)
	r.Tasks, r.Dev = c.rankTasks()
	withheld := c.withheld()
	r.Reason, r.Next, r.Notes = c.reason(withheld, r.Dev), c.next(withheld), c.notes(r, leftOut)
	return r
}

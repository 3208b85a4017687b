package optimize

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/base/input"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/internal/feature/optimize/search"
)

// searchState is what the author is told with every question.
func (l *loop) searchState(stepResult result.StepResult) author.Search {
	return author.Search{
		Rules: l.rules, Version: l.textOf(l.parent(stepResult)).Version, Limit: stepResult.Limit, Seed: int(l.base.Seed), Step: stepResult.Step,
		Rejected: l.tried(result.Rejected, result.Refused), Notes: l.Notes,
	}
}

// tried returns the edits that have one of the statuses or, with none named, all of them.
func (l *loop) tried(statuses ...result.EditStatus) (list []author.Tried) {
	for _, edit := range l.Edits {
		if len(statuses) == 0 || slices.Contains(statuses, edit.Status) {
			list = append(list, author.Tried{Patch: edit.Patch, Outcome: string(edit.Status) + ": " + edit.Grounds})
		}
	}
	return list
}

// reflect has the author read all minibatches at once, and merges what is new in its proposals.
func (l *loop) reflect(ctx context.Context, stepResult result.StepResult, episodes []author.Episode) ([]author.Edit, error) {
	var minibatches [][]author.Episode
	for _, passed := range []bool{false, true} {
		alike := slices.DeleteFunc(slices.Clone(episodes), func(e author.Episode) bool { return e.Passed != passed })
		for minibatch := range slices.Chunk(alike, l.SearchLog.Plan.Minibatch) {
			// A small suite can give equal ones. Asked side by side, that one question would be paid for twice.
			if !slices.ContainsFunc(minibatches, func(other []author.Episode) bool { return reflect.DeepEqual(other, minibatch) }) {
				minibatches = append(minibatches, minibatch)
			}
		}
	}
	s := l.searchState(stepResult)
	lists, errs := make([][]author.Edit, len(minibatches)), make([]error, len(minibatches))
	iter.Iterator[[]author.Episode]{MaxGoroutines: len(minibatches)}.ForEachIdx(minibatches, func(i int, minibatch *[]author.Episode) {
		lists[i], errs[i] = l.author.Reflect(ctx, s, *minibatch)
		lists[i] = slices.DeleteFunc(lists[i], l.wasMeasured)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	edits, err := l.author.Merge(ctx, s, lists)
	// An example beside no edit at all would hide an author that is set up wrongly.
	if len(edits) > 0 && l.offersExample(stepResult) {
		if example, found := author.Example(s, episodes); found {
			edits = append(edits, example)
		}
	}
	return edits, err
}

// offersExample allows one in the first step of each epoch, while most dev tasks would be left to measure it on.
func (l *loop) offersExample(stepResult result.StepResult) bool {
	c := l.SearchLog.Plan
	return !c.Shrink && l.base.Drawn > 0 && (stepResult.Step-1)%c.EpochSteps == 0 && 2*(len(l.rules.Examples)+1) < len(l.dev)
}

// gist is the same for patches that differ only in spacing, or in where they add the same lines.
func gist(p arms.Patch) arms.Patch {
	if p.Op == arms.Insert {
		p.Op, p.Anchor = arms.Append, ""
	}
	p.Anchor, p.Text = input.OneLine(p.Anchor), input.OneLine(p.Text)
	return p
}

func (l *loop) wasMeasured(edit author.Edit) bool {
	wanted := gist(edit.Patch)
	return slices.ContainsFunc(l.Edits, func(t result.EditRecord) bool { return t.Status != result.Refused && gist(t.Patch) == wanted })
}

// admit returns the version with an edit made. If its shape forbids that, it records why.
func (l *loop) admit(stepResult *result.StepResult, v arms.Version, edit author.Edit) (arms.Version, bool) {
	if edit.ExampleOf != "" && !slices.Contains(l.rules.Examples, edit.Patch.Text) {
		l.rules = l.rules.WithExample(edit.Patch.Text)
	}
	edited, err := l.rules.Admit(v, edit.Patch)
	if err == nil {
		err = l.rules.AdmitWhole(l.base.Original, edited)
	}
	// The same edit may fit later, so it is checked again, but listed once.
	if err != nil && !slices.ContainsFunc(l.Edits, func(t result.EditRecord) bool { return t.Patch == edit.Patch }) {
		l.Edits = append(l.Edits, result.EditRecord{StepID: stepResult.StepID, Patch: edit.Patch, Why: edit.Why, Status: result.Refused, Grounds: err.Error()})
	}
	return edited, err == nil
}

const unmeasured = "no pair of answers to measure it on came back within the budget"

// choose returns the numbers of the best edits that fit, alone and together.
func (l *loop) choose(ctx context.Context, stepResult *result.StepResult, edits []author.Edit) (numbers []int, err error) {
	s := l.searchState(*stepResult)
	// An edit that could not be tried must not take the place of one that can.
	edits = slices.DeleteFunc(edits, func(edit author.Edit) bool {
		if l.wasMeasured(edit) {
			return true
		}
		_, fits := l.admit(stepResult, s.Version, edit)
		return !fits
	})
	if edits, err = askAuthor(l, func() ([]author.Edit, error) { return l.author.Select(ctx, s, edits) }, "select", stepResult.StepID); err != nil {
		return nil, err
	}
	version := s.Version
	for _, edit := range edits {
		if l.wasMeasured(edit) {
			continue
		}
		if edited, fits := l.admit(stepResult, version, edit); fits {
			version, numbers = edited, append(numbers, len(l.Edits))
			l.Edits = append(l.Edits, result.EditRecord{
				StepID: stepResult.StepID, Patch: edit.Patch, Why: edit.Why, ExampleOf: edit.ExampleOf, Status: result.Untried, Grounds: unmeasured,
			})
		}
	}
	return numbers, nil
}

// try sets the incumbent with the best of the edits against the incumbent, on fresh pairs.
func (l *loop) try(ctx context.Context, stepResult *result.StepResult, edits []author.Edit) error {
	numbers, err := l.choose(ctx, stepResult, edits)
	if err != nil || len(numbers) == 0 {
		l.decider.Skip()
		return err
	}
	l.idle = 0
	if l.pool != nil {
		return l.tryInPool(stepResult, numbers)
	}
	step, err := l.decider.Try(numbers...)
	if err != nil || step.Pairs == 0 {
		return err
	}
	l.record(stepResult, step)
	status, alongside := result.Rejected, "alone"
	if step.Kept {
		status = result.Kept
	}
	if len(numbers) > 1 {
		alongside = "with " + wording.Plural(len(numbers)-1, "other edit")
	}
	for _, number := range numbers {
		l.Edits[number].Status, l.Edits[number].Grounds = status, alongside+", it changed the score by "+measured(step.Estimate, step.Pairs)
	}
	return nil
}

// record notes how a step was measured.
func (l *loop) record(stepResult *result.StepResult, step search.Step) {
	stepResult.Pairs, stepResult.Before, stepResult.After, stepResult.Kept = step.Pairs, step.Before, step.After, step.Kept
	if step.Kept {
		l.passes = 0
		if l.Best == nil || step.After > *l.Best {
			l.Best = &step.After
		}
	}
}

func measured(estimate float64, pairs int) string {
	return fmt.Sprintf("%s points on %s", wording.Points(estimate), wording.Plural(pairs, "pair"))
}

// prune drops the edits whose removal costs nothing or, when shrinking, takes back those that do harm.
func (l *loop) prune() error {
	l.announce("pruning")
	verdicts, err := l.decider.Prune()
	for _, verdict := range verdicts {
		edit := &l.Edits[verdict.Edit]
		if !verdict.Kept {
			edit.Status = result.Pruned
		}
		if verdict.Pairs > 0 {
			edit.Grounds = "pruning put its own effect at " + measured(verdict.Estimate, verdict.Pairs)
		}
	}
	return err
}

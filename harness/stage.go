package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A stage is a schedule of trials, in blocks, and the rule that looks at each block in turn.
// It sees outcomes in schedule order only, so its end does not depend on which calls were quick.
type stage interface {
	// restart forgets every block that was looked at.
	restart()
	// next returns the trials up to the next look.
	next() []trial
	// ahead returns at most so many later trials that may start early, each only once. An unfinished trial scores gate.Pending.
	ahead(score func(trial) float64, concurrency, most int) []trial
	// look takes the outcomes of the next block, and reports whether the stage is over.
	look(outcome func(trial) Outcome) bool
	// movesOn reports whether the stage ended in the edit's favour, which filling in errors cannot change.
	movesOn() bool
	describe(*Progress)
}

// An errored trial is tried again in a later round, and once more before a verdict against the edit.
const triesInRounds, triesInAll = 2, 3

// drive runs a stage to its end. It returns ErrBudget if the budget ended it first.
func (r *runner) drive(ctx context.Context, s stage) (err error) {
	defer context.AfterFunc(ctx, r.abortSoon)()
	stageCtx, stop := context.WithCancel(ctx)
	defer func() {
		if stop(); err != nil && !errors.Is(err, ErrBudget) {
			r.abortSoon()
		}
		r.drain()
		if failure := r.journal.store.Flush(); failure != nil && (err == nil || errors.Is(err, ErrBudget)) {
			err = fmt.Errorf("saving a grade: %w", failure)
		}
	}()
	// A filled-in error changes looks that are past, so the stage is then replayed from the stored trials.
	for replay := true; replay; {
		s.restart()
		r.waiting = newQueue()
		replay, err = r.pass(stageCtx, s)
	}
	return err
}

// pass looks at a stage's blocks from the first, until the stage ends or an error is filled in.
func (r *runner) pass(ctx context.Context, s stage) (filled bool, err error) {
	var errored []trial
	ahead := func(most int) []trial { return s.ahead(r.score, r.concurrency, most) }
	for looks, nextRetry := 0, 1; ; looks++ {
		s.describe(&r.progress)
		r.report()
		block := s.next()
		var retries []trial
		if looks == nextRetry {
			// Retries grow rarer, to keep the cost of replays in proportion to the run.
			retries, nextRetry = r.reopen(errored, triesInRounds), looks+1+looks/4
		}
		err = r.complete(ctx, slices.Concat(retries, block), ahead)
		if err != nil && !errors.Is(err, ErrBudget) {
			return false, err
		}
		if r.anyGraded(retries) {
			return true, nil
		}
		if err != nil {
			break
		}
		for _, t := range block {
			if r.failed[t.id] {
				errored = append(errored, t)
			}
		}
		if s.look(r.journal.outcome) {
			break
		}
	}
	s.describe(&r.progress)
	r.report()
	if s.movesOn() {
		return false, nil
	}
	retries := r.reopen(errored, triesInAll)
	r.waiting = newQueue()
	if retryErr := r.complete(ctx, retries, func(int) []trial { return nil }); retryErr != nil && !errors.Is(retryErr, ErrBudget) {
		return false, retryErr
	}
	return r.anyGraded(retries), err
}

// reopen makes errored trials with tries left run again.
func (r *runner) reopen(errored []trial, tries int) (reopened []trial) {
	for _, t := range errored {
		if r.failed[t.id] && r.tries[t.id] < tries {
			delete(r.failed, t.id)
			reopened = append(reopened, t)
		}
	}
	return reopened
}

func (r *runner) anyGraded(trials []trial) bool {
	return slices.ContainsFunc(trials, func(t trial) bool { return r.journal.outcome(t).Grade != nil })
}

package harness

import (
	"fmt"
	"slices"
	"strconv"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/models"
	"abtest/tasks"
)

// split is how an experiment's tasks are divided.
type split struct {
	tasks.Division
	rotation tasks.Rotation
}

// heldOut reports whether the edit is to be confirmed on held-out tasks, even if none is left.
func (s split) heldOut() bool { return len(s.Holdout) > 0 || s.Exhausted }

func (e *Experiment) history(log ledger.Log) ledger.History {
	return record.HistoryOf(log, e.edit).For(e.recordedSwap())
}

func (e *Experiment) event(kind ledger.Type) ledger.Event {
	event := record.EventOf(kind, e.ID, e.edit)
	event.Swap = e.recordedSwap()
	return event
}

// splitTasks works out the sides from the ledger. It records nothing.
func (e *Experiment) splitTasks(log ledger.Log) (split, error) {
	rotation := record.RotationOf(e.history(log))
	suite, protected := e.suite, e.protected()
	if e.purpose == forNoise {
		// An A/A run leaves held-out tasks alone, even where a run would show them.
		suite, protected = slices.DeleteFunc(slices.Clone(suite), func(task tasks.Task) bool { return rotation[task.PromptKey()].Live() }), nil
	}
	s := split{rotation.Divide(suite, e.Holdout, protected...), rotation}
	if len(s.Dev) == 0 {
		return s, fmt.Errorf("%s: every task is held out, and measuring needs at least one that is not; mark one `split: dev`", e.Path)
	}
	return s, nil
}

func (e *Experiment) errExhausted() error {
	return fmt.Errorf("%s: no held-out task is left for %s: each has been shown, in these or other words, or has served its %d confirmations. "+
		"Add new tasks, or set `gate: {holdout: false}` for a verdict on seen tasks only", e.Path, e.edit.Skill.Key(), tasks.MaxUses)
}

// conditions changes whenever a confirmation must start again on fresh answers.
func (e *Experiment) conditions(after arms.Version, heldOut bool) string {
	return digest.Of(after.Digest(), e.grading(), heldOut, gateRules, e.Gate.Goal, e.Gate.NoSearch, e.named)[:16]
}

// resumable returns the confirmation that the store can go on with, if there is one.
// A store with fewer answers than the ledger knows of is an old copy: going on from it would be a free retry.
func (e *Experiment) resumable(saved record.Record, j *runner.Journal, log ledger.Log, heldOut bool, candidates ...arms.Version) (ledger.Event, bool) {
	history := e.history(log)
	for _, attempt := range slices.Backward(saved.Attempts) {
		matches := slices.ContainsFunc(candidates, func(after arms.Version) bool { return attempt.Attempt.Conditions == e.conditions(after, heldOut) })
		if matches && history.Ranks()[attempt.ID] > 0 && j.Count(gate.Confirm, part(attempt)) >= history.AnswersRecorded(attempt) {
			return attempt, true
		}
	}
	return ledger.Event{}, false
}

// part names a confirmation's trials.
func part(attempt ledger.Event) string { return confirmPart(attempt.Attempt.Number) }

func confirmPart(number int) string { return strconv.Itoa(number) }

// draw chooses the tasks of a confirmation that would start now.
func (e *Experiment) draw(log ledger.Log, claim gate.Claim) (ledger.Draw, error) {
	history := e.history(log)
	var suite []tasks.Task
	for _, item := range e.itemsAt(claim.Tasks) {
		suite = append(suite, item.Task)
	}
	d := ledger.Draw{Number: history.NextAttempt(), HeldOut: claim.HeldOut, Prompts: promptsOf(suite), Claim: e.recordedClaim(claim)}
	if claim.HeldOut {
		rotation := record.RotationOf(history)
		rotation.Divide(e.suite, e.Holdout)
		if d.Prompts = rotation.Draw(suite, e.Draw); len(d.Prompts) == 0 {
			return d, e.errExhausted()
		}
	}
	return d, nil
}

// recordSplit fixes the side of each task that the skill meets for the first time, before any answer to it exists.
func (r *run) recordSplit() error {
	return ledger.Update(r.Project, func(log ledger.Log) (_ []ledger.Event, err error) {
		r.log = log
		if r.split, err = r.splitTasks(log); err != nil {
			return nil, err
		}
		if r.scopeOutOfReach() {
			r.split.Retiring = 0
			return nil, nil
		}
		// A run that cannot start leaves no mark. One that has no task to place may find all its answers stored, and need no key.
		placing := r.split.placing(r.event(ledger.Sides), "run")
		if r.journal.IsEmpty() && (placing != nil || r.split.Exhausted) {
			if err := r.ready(); err != nil {
				return nil, err
			}
		}
		if r.split.heldOut() && r.record.Dev == nil {
			r.record.Dev = promptsOf(r.split.Dev)
		}
		return placing, nil
	})
}

// placing fills in the event with what the ledger has yet to record, if there is anything.
func (s split) placing(event ledger.Event, reason string) []ledger.Event {
	placement := ledger.Placement(s.Placement)
	if len(placement.Dev)+len(placement.Holdout)+len(placement.Sketches) == 0 {
		return nil
	}
	placement.Reason, event.Sides = reason, &placement
	return []ledger.Event{event}
}

// beginAttempt resumes the confirmation, or records a new one before its first call.
// It returns ErrBudget rather than spend an attempt that the budget could not take to its first look.
func (r *run) beginAttempt(claim gate.Claim) error {
	return ledger.Update(r.Project, func(log ledger.Log) ([]ledger.Event, error) {
		if attempt, ok := r.resumable(r.record, r.journal, log, r.split.heldOut(), r.after()); ok {
			r.attempt, r.rank = attempt, r.history(log).Ranks()[attempt.ID]
			return nil, nil
		}
		draw, err := r.draw(log, claim)
		if err != nil {
			return nil, err
		}
		draw.Conditions = r.conditions(r.after(), r.split.heldOut())
		design := r.protocol(r.split, r.dev).Confirm(gate.Attempt{Number: draw.Number, Claim: r.claimOf(&draw)})
		if !r.runner.Affords(len(r.confirmation(design, draw.Number).Next())) {
			return nil, models.ErrBudget
		}
		if err := r.ready(); err != nil {
			return nil, err
		}
		r.attempt, r.rank = r.event(ledger.Attempt), draw.Number
		r.attempt.Attempt = &draw
		r.record.Attempts = append(r.record.Attempts, r.attempt)
		return []ledger.Event{r.attempt}, r.save()
	})
}

func (r *run) recordVerdict(res *result.Result) error {
	event := r.event(ledger.Verdict)
	event.Verdict = &ledger.Decision{
		Verdict: string(res.Verdict), Scope: string(res.Scope), Reason: res.LedgerReason(), Diff: res.Edit.Diff, Simulated: res.Simulated,
	}
	if r.attempt.Attempt != nil {
		event.Verdict.Attempt, event.Verdict.Answers = r.attempt.ID, r.journal.Count(gate.Confirm, part(r.attempt))
	}
	return ledger.Update(r.Project, func(log ledger.Log) ([]ledger.Event, error) {
		for _, earlier := range slices.Backward(log) {
			if earlier.Type == ledger.Verdict && earlier.Experiment == r.ID {
				if *earlier.Verdict == *event.Verdict {
					return nil, nil
				}
				break
			}
		}
		return []ledger.Event{event}, nil
	})
}

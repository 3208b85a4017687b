package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/models"
)

// A run takes an experiment from its stored trials to a verdict.
type run struct {
	*Experiment
	record  record.Record
	runner  *runner.Runner
	journal *runner.Journal
	// ready refuses, before the first call, a run that could not finish.
	ready func() error
	log   ledger.Log
	split split
	// dev holds the places of the tasks that measure runs on.
	dev []int
	// tested indexes the candidate that is measured and confirmed.
	tested int

	screen    *stage.Screen
	selection *stage.Halving
	// beside is the second part of measure, on the checks beside a named target.
	measure, beside, confirm *stage.Pairs
	guard                    stage.Cases
	attempt                  ledger.Event
	// rank is the attempt's number, as it counts now.
	rank           int
	failingScripts []result.FailingScript
	// outOfBudget means that the budget, and no rule, ended the run.
	outOfBudget bool
}

// Run goes on from the stored trials until there is a verdict. A decided experiment makes no call.
// If the run breaks it returns a *BrokenError, and if ctx ends, ctx's error.
func (e *Experiment) Run(ctx context.Context, observe func(runner.Progress)) (res *result.Result, err error) {
	if e.purpose > forNoise {
		return nil, errors.New("an experiment that is only inspected cannot run")
	}
	// A run takes the order of the candidates from the store, and so has a copy.
	r := &run{Experiment: new(*e)}
	r.ready = sync.OnceValue(r.checkReady)
	if res, err = r.recall(); res == nil && err == nil {
		res, err = r.execute(ctx, observe)
	}
	if err != nil || e.purpose == forNoise {
		return res, err
	}
	if r.isFinal() && r.askedOtherwise() {
		res.Notes = append(res.Notes, "The confirmation is final, and was made under other `gate` settings or for another target. To test "+e.labels().After+" under the present ones, run with another --seed.")
	}
	res.Notes = append(res.Notes, ciNotes()...)
	return res, nil
}

// recall returns the stored verdict if it still stands, without reading a trial.
func (r *run) recall() (res *result.Result, err error) {
	s, err := runner.Lock(r.Project, r.ID)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.LoadRecord(&r.record); err != nil {
		return nil, err
	}
	if !r.isDecided(r.record.Conclusion) {
		return nil, nil
	}
	return r.publish(s)
}

// isFinal reports whether the edit has been confirmed under the present checks.
func (r *run) isFinal() bool {
	c := r.record.Conclusion
	return c != nil && c.Grading == r.grading() && c.Result.Verdict.Promotes()
}

// askedOtherwise reports whether the stored verdict answers another question than the present settings ask.
func (r *run) askedOtherwise() bool {
	c, now := r.record.Conclusion, r.Gate
	then := c.Result.Setup.Gate
	then.KeepGoing, then.NoSearch = now.KeepGoing, now.NoSearch && c.Result.Verdict != gate.Fixed
	return then != now || !r.impliedTarget && slices.ContainsFunc(r.named, func(id gate.CheckID) bool { return !slices.Contains(c.Target, id) })
}

func (r *run) execute(ctx context.Context, observe func(runner.Progress)) (res *result.Result, err error) {
	setting := runner.Config{
		Project: r.Project, ID: r.ID, Budget: r.Budget.Less(r.earlier().Plus(result.Spent{USD: r.record.AuthorUSD})), Concurrency: r.Concurrency,
		Ready: func() error { return r.ready() }, Observe: observe, Simulated: r.Models.Simulated(),
	}
	if r.options.Fleet != nil {
		setting.Fleet = func(j *runner.Journal) (runner.Executor, error) { return r.joinFleet(ctx, j, observe) }
	}
	if r.runner, err = runner.Open(setting); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.runner.Close()) }()
	// Another process may have moved on since the record was read.
	if err := r.runner.LoadRecord(&r.record); err != nil {
		return nil, err
	}
	r.journal = r.runner.Journal
	conclude := r.conclude
	if r.isFinal() {
		conclude = r.guardAgain
	}
	if err := conclude(ctx); err != nil {
		return nil, r.runner.NoteStop(r.runner.Classify(err))
	}
	return r.publish(r.runner.LockedStore)
}

func (r *run) save() error { return r.record.Save(r.runner.LockedStore, r.Project) }

func (r *run) publish(s *runner.LockedStore) (*result.Result, error) {
	res := r.record.Conclusion.Result
	if r.search != nil || r.refinement != nil {
		own := res.Spent.Minus(earlierWork(res.Search, res.Refinement))
		res.Search, res.Refinement, res.Spent = r.search, r.refinement, r.earlier().Plus(own)
	}
	if res.Next = res.NextStep(r.options.CommandLine); r.library != nil {
		res.Next = res.LibraryStep(r.options.CommandLine, r.Arms.Skill.Path())
	}
	return r.record.Publish(s, r.Project)
}

func (r *run) joinFleet(ctx context.Context, j *runner.Journal, observe func(runner.Progress)) (runner.Executor, error) {
	work, err := r.workload()
	if err != nil {
		return nil, err
	}
	r.record.JobOwner = cmp.Or(r.record.JobOwner, rand.Text())
	return r.options.Fleet.Join(ctx, work, r.record.JobOwner, j, observe)
}

// isDecided reports whether a stored verdict still stands without another look at the trials.
func (e *Experiment) isDecided(c *record.Conclusion) bool {
	if c == nil || c.Grading != e.grading() {
		return false
	}
	if c.Result.Verdict.Promotes() {
		checked := set(e.fingerprints(c.Protected))
		return !slices.ContainsFunc(e.fingerprints(e.protected()), func(task string) bool { return !checked[task] })
	}
	unsettledByErrors := c.Result.Verdict == gate.Inconclusive && c.Result.Errors() > 0
	return c.Settings == e.settings(c.Rules) && !unsettledByErrors && c.Result.FailingScripts == nil
}

func (r *run) after() arms.Version { return r.edit.After[r.tested] }

func (r *run) checkReady() error {
	if _, resuming := r.resumable(r.record, r.journal, r.log, true, r.edit.After...); r.split.Exhausted && !resuming && r.purpose != forNoise {
		return r.errExhausted()
	}
	return r.checkRunnable()
}

func (r *run) conclude(ctx context.Context) error {
	// A confirmation that has reached its verdict keeps the grades that led to it, unless they come of a script that never passed.
	c := r.record.Conclusion
	if c == nil || c.Grading != r.grading() || c.Result.Attempt == 0 || c.Result.Verdict == gate.Inconclusive || c.Result.FailingScripts != nil {
		if err := r.journal.Regrade(ctx, r.items, r.Models.Answering(), r.grader); err != nil {
			return err
		}
	}
	if err := r.recordSplit(); err != nil {
		return err
	}
	r.dev = r.placesOf(promptsOf(r.split.Dev))
	if r.split.heldOut() {
		r.dev = r.placesOf(r.record.Dev)
	}
	if r.record.Edit.After == nil {
		r.record.Edit = r.edit
	}
	// The stored order of the candidates is the one that a conclusion points into.
	r.edit, r.record.Command = r.record.Edit, r.options.CommandLine.Again()
	if err := r.save(); err != nil {
		return err
	}
	verdict, err := r.runStages(ctx)
	r.record.AssumedUSD += r.runner.Assumed()
	if r.outOfBudget = errors.Is(err, models.ErrBudget); err != nil && !r.outOfBudget {
		if r.runner.Assumed() > 0 {
			return errors.Join(err, r.save())
		}
		return err
	}
	if r.failingScripts, err = r.journal.FailingScripts(r.items); err != nil {
		return err
	}
	if r.record.Conclusion = r.conclusion(verdict); r.purpose == forNoise {
		return nil
	}
	return r.recordVerdict(r.record.Conclusion.Result)
}

// scopeOutOfReach reports whether the gate asks for a general claim that too few held-out tasks rule out, whatever they show.
func (r *run) scopeOutOfReach() bool {
	_, resuming := r.resumable(r.record, r.journal, r.log, true, r.edit.After...)
	return r.Gate.NeedGeneral && r.purpose != forNoise && !resuming && len(r.split.rotation.Draw(r.suite, r.Draw)) < gate.GeneralTasks
}

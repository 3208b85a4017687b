package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"abtest/judge"
	"abtest/models"
	"abtest/tasks"
	"abtest/workspace"
)

// An Executor runs trials, in this process or on a fleet. It is safe for concurrent use.
type Executor interface {
	// Room is how many trials like t may be under way on its endpoint.
	Room(t Trial, concurrency int) int
	// Execute takes a trial on from its stored reply, if it has one, and leaves what becomes of it in the journal.
	Execute(ctx context.Context, t Trial, stored *models.Reply, money *models.Budget) error
	// Abort ends the wait for trials that the runner's own pool does not carry.
	Abort()
	Close()
}

type local struct {
	pool    *models.Pool
	journal *Journal
}

func (local) Room(t Trial, concurrency int) int {
	if t.Grader.Judge != nil {
		// Trials that wait for the judge leave their own endpoint free.
		return 2 * t.Model.Concurrency(concurrency)
	}
	return t.Model.Concurrency(concurrency)
}

func (l local) Execute(ctx context.Context, t Trial, stored *models.Reply, money *models.Budget) error {
	return Execute(ctx, t, func() models.Request { return l.journal.Request(t) }, stored, models.WithBudget(l.pool, money), l.journal)
}

func (local) Abort() {}
func (local) Close() {}

// An OutcomeSink puts paid work out of harm's way.
type OutcomeSink interface {
	SaveAnswer(t Trial, reply models.Reply, failure error) error
	SaveGrade(t Trial, grade judge.Grade, failure error) error
}

// Execute takes a trial from where it stands to a grade or an error. The answer is on disk before it is graded.
// The error that it returns is one that ends or pauses the run, and says nothing about the trial.
func Execute(ctx context.Context, t Trial, ask func() models.Request, reply *models.Reply, caller models.Caller, j OutcomeSink) error {
	answer := judge.Answer{ByAgent: t.Model.IsAgent()}
	if reply == nil {
		request := ask()
		request.Seed = t.Seed
		var prepared workspace.Changes
		if answer.ByAgent {
			w, err := workspace.New(t.Item.Task.Snapshot())
			if err != nil {
				return fmt.Errorf("making a workspace: %w", err)
			}
			defer w.Remove() //nolint:errcheck // a folder that is left behind costs no result
			if prepared, err = setUp(ctx, t, w); err != nil {
				return err
			}
			request.Workspace, answer.Dir = w, w.Dir
		}
		fresh, err := caller.Call(ctx, t.Model, request)
		if fresh.Work != nil {
			fresh.Work.Changes.NoteSetUp(prepared)
		}
		stop := interruption(ctx, err)
		if stop != nil && fresh.USD == 0 && fresh.FailedTries == 0 {
			return stop
		}
		if saveErr := j.SaveAnswer(t, fresh, err); err != nil || saveErr != nil {
			return cmp.Or(saveErr, stop)
		}
		reply = &fresh
	}
	grader := t.Grader
	grader.Caller, answer.Text, answer.Work = caller, reply.Text, reply.Work
	answer.Usage = judge.UsageOf(t.Model, *reply)
	grade, err := grader.Grade(ctx, t.Item.Task, answer, t.Seed)
	stop := interruption(ctx, err)
	if stop != nil && grade.USD == 0 {
		return stop
	}
	return cmp.Or(j.SaveGrade(t, grade, err), stop)
}

// interruption returns err if it comes from the run rather than from the trial.
func interruption(ctx context.Context, err error) error {
	var fatal *models.FatalError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &fatal) || errors.Is(err, models.ErrBudget):
		return err
	}
	return ctx.Err()
}

// A Workload is all that a run may ask of other machines.
type Workload struct {
	// Root is the project's folder, where scripts and agents' programs are found.
	Root   string
	Models []models.Model
	Tasks  []tasks.Task
}

// A Fleet runs trials on other machines.
type Fleet interface {
	// Check refuses work that cannot leave this machine.
	Check(Workload) error
	// Join brings the journal up to date with the jobs that an earlier run of the same owner left, and returns what runs new ones.
	Join(ctx context.Context, work Workload, owner string, j *Journal, observe func(Progress)) (Executor, error)
}

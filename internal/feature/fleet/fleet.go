// Package fleet turns trials into jobs that other machines can run, and runs them there. Package workers carries them.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"abtest/arms"
	"abtest/harness/runner"
	"abtest/judge"
	"abtest/models"
	"abtest/tasks"
)

const (
	filesShown = 20
	// leastRaiseUSD keeps a reservation of nothing from being doubled for ever.
	leastRaiseUSD = 0.001
)

// A Queue carries jobs to workers.
type Queue interface {
	// Join first gives keep the results of the jobs that an earlier run of the same owner left, waiting for those that have started.
	Join(ctx context.Context, owner string, keep func(JobResult) error) (Dispatcher, error)
}

// OnQueue returns the fleet of the workers that serve a queue.
func OnQueue(queue Queue) runner.Fleet { return queued{queue} }

type queued struct{ queue Queue }

func (queued) Check(work runner.Workload) error {
	_, err := pack(work)
	return err
}

// A Dispatcher hands one run's jobs to workers. It is safe for concurrent use.
type Dispatcher interface {
	// Dispatch returns a job's result, once that is kept. When wanted ends, a job that has not started is cancelled.
	// When awaited ends, one that has is left for the next run to collect.
	Dispatch(wanted, awaited context.Context, job Job) (JobResult, error)
	Close()
}

// remote is the executor of a run on a fleet.
type remote struct {
	dispatcher Dispatcher
	files      *jobFiles
	journal    *runner.Journal
	// passed holds the programKey of each script that has passed an answer on a worker.
	passed sync.Map
	// wanted holds the dollars to reserve, by subject, once one of its jobs has run out.
	wanted  sync.Map
	awaited context.Context
	giveUp  context.CancelFunc
}

func (q queued) Join(ctx context.Context, work runner.Workload, owner string, j *runner.Journal, observe func(runner.Progress)) (runner.Executor, error) {
	files, err := pack(work)
	if err != nil {
		return nil, err
	}
	if names := files.names(); len(names) > 0 && j.IsEmpty() {
		if more := len(names) - filesShown; more > 0 {
			names = append(names[:filesShown], fmt.Sprintf("and %d more", more))
		}
		observe(runner.Progress{Notices: []string{"Workers get these files of the project, and no others: " + strings.Join(names, ", ") + "."}})
	}
	dispatcher, err := q.queue.Join(ctx, owner, func(result JobResult) error { return result.saveIn(j) })
	if err != nil {
		return nil, err
	}
	awaited, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	return &remote{dispatcher: dispatcher, files: files, journal: j, awaited: awaited, giveUp: giveUp}, nil
}

func (*remote) Room(_ runner.Trial, concurrency int) int { return concurrency }

func (f *remote) Abort() { f.giveUp() }

func (f *remote) Close() { f.dispatcher.Close() }

func (f *remote) Execute(ctx context.Context, t runner.Trial, stored *models.Reply, money *models.Budget) error {
	job, cost := f.job(t, stored)
	known, _ := f.wanted.Load(t.Identity)
	wanted, _ := known.(float64)
	reserved, err := money.Reserve(ctx, cost.UpTo(wanted))
	if err != nil {
		return err
	}
	job.USD = reserved.USD
	result, err := f.dispatcher.Dispatch(ctx, f.awaited, job)
	answered := stored == nil && result.Answer != nil && result.Answer.Error == "" || result.Grade != nil && result.Grade.Error == ""
	reserved.Settle(result.usd(), result.AssumedUSD, answered)
	if stored == nil && result.Answer != nil && result.Answer.Error == "" {
		stored = &result.Answer.Value
	}
	switch {
	case err != nil:
		return err
	case result.Stop != "":
		return errors.New(result.Stop)
	case result.OutOfMoney && reserved.USD < wanted:
		return models.ErrBudget
	case result.OutOfMoney:
		// The estimate is for one request to each model. Retries, and requests for the skill's files, take more.
		f.wanted.Store(t.Identity, 2*max(reserved.USD, result.usd(), leastRaiseUSD))
		return f.Execute(ctx, t, stored, money)
	case result.Grade == nil || result.Grade.Error != "":
		return nil
	}
	if err := f.recheckScripts(t, *stored, result.Grade.Value); err != nil {
		// The answer stays, and the next run has it graded again.
		return errors.Join(err, f.journal.SaveGrade(t, judge.Grade{}, err))
	}
	return nil
}

// recheckScripts runs here each script that failed the answer and has never passed on a worker.
// One that lacks a file there exits with 1, as it does for a wrong answer.
func (f *remote) recheckScripts(t runner.Trial, reply models.Reply, grade judge.Grade) error {
	for i, outcome := range grade.Checks {
		task := t.Item.Task
		program := task.Checks[i].Program
		if program == nil || outcome.Skipped {
			continue
		}
		if outcome.Passed {
			f.passed.Store(programKey(*program), true)
		}
		if _, works := f.passed.Load(programKey(*program)); works {
			continue
		}
		task.Checks = task.Checks[i : i+1]
		// A script that breaks here shows nothing about the worker.
		here, _ := t.Grader.Grade(f.awaited, task, judge.Answer{Text: reply.Text, Work: reply.Work, ByAgent: t.Model.IsAgent()}, t.Seed)
		if here.Passed {
			return fmt.Errorf("the script `%s` of task %s fails on a worker, and passes the same answer here. "+
				"List the project's files that it uses under `needs`, and install its libraries on the workers", strings.Join(program.Command, " "), task.ID)
		}
		if err := f.awaited.Err(); err != nil {
			return err
		}
	}
	return nil
}

// job packs a trial, and estimates the cost of the calls that it makes.
func (f *remote) job(t runner.Trial, stored *models.Reply) (job Job, cost models.CostEstimate) {
	job = Job{
		Key: TrialKey{t.ID, t.Slot(), t.Seed, t.Item.Grader, t.Keying, t.Model.Name}, Subject: t.Model.Spec,
		Task: t.Item.Task, Project: arms.Snapshot{}, Stored: stored,
	}
	maps.Copy(job.Project, f.files.ofModel[t.Identity])
	for _, program := range runner.Programs(job.Task) {
		maps.Copy(job.Project, f.files.ofProgram[programKey(program)])
	}
	if stored == nil {
		job.Request = f.journal.Request(t)
		cost = t.Model.EstimateCost(job.Request)
	}
	if embeddings := t.Grader.Embeddings; embeddings != nil && job.Task.NeedsEmbeddings() {
		job.Embeddings = &embeddings.Spec
	}
	if grading := t.Grader.Judge; grading != nil && job.Task.Has(tasks.Judge) {
		job.Judge = &grading.Spec
		maps.Copy(job.Project, f.files.ofModel[grading.Identity()])
		// The judge's instructions, and a short answer. A job that needs more is sent again.
		const unknownBytes = 2 << 10
		cost = cost.Plus(grading.EstimateCost(models.Request{Messages: models.Question(strings.Repeat(" ", unknownBytes), job.Task.Whole())}))
	}
	return job, cost
}

// saveIn stores a job's answer, and then its grade. A run that was killed just after this gets the result again.
func (r JobResult) saveIn(j *runner.Journal) error {
	t := r.Key.trial()
	stored := j.Outcome(t)
	if answer := r.Answer; answer != nil && stored.Reply == nil {
		if err := j.SaveAnswer(t, answer.Value, answer.failure()); err != nil {
			return err
		}
	}
	if grade := r.Grade; grade != nil && stored.Grade == nil {
		return j.SaveGrade(t, grade.Value, grade.failure())
	}
	return nil
}

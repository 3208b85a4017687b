package fleet

import (
	"slices"
	"strings"

	"abtest/arms"
	"abtest/harness/runner"
	"abtest/judge"
	"abtest/models"
	"abtest/tasks"
)

// A Job is a trial in the form that another machine can run. It holds no key.
type Job struct {
	Key TrialKey
	// The models are resolved by the worker, so that no job chooses where a provider's key goes.
	Subject    models.Spec
	Judge      *models.Spec
	Embeddings *models.Spec
	Task       tasks.Task
	Request    models.Request
	// Project holds those of the project's files that scripts and agents run.
	Project arms.Snapshot
	// Stored is the answer, where only the grade is missing.
	Stored *models.Reply
	// USD is what the run has reserved for the job, and the most that it may spend.
	USD float64
}

// A TrialKey is what the store needs to file a job's result.
type TrialKey struct {
	Trial  string
	Slot   runner.Slot
	Seed   int
	Grader string
	Keying runner.Keying
	// ModelName is the subject's in tables and errors.
	ModelName string
}

// trial returns one that has its place in the store, and nothing to ask yet.
func (t TrialKey) trial() runner.Trial {
	s := t.Slot
	c := &runner.ArmOnModel{TrialFactory: runner.TrialFactory{Stage: s.Stage, Part: s.Part, Keying: t.Keying}, Model: models.Model{Name: t.ModelName}, Identity: s.Model, Role: s.Arm, Arm: digestOnly{digest: s.Text}}
	return runner.Trial{ArmOnModel: c, Item: &runner.KeyedTask{Key: s.Task, Grader: t.Grader}, ID: t.Trial, Round: s.Round, Seed: t.Seed}
}

// digestOnly stands in for an arm whose request is in the job.
type digestOnly struct {
	runner.Arm
	digest string
}

func (a digestOnly) Digest() string { return a.digest }

// A JobResult is how far a job has come.
type JobResult struct {
	Key    TrialKey
	Answer *ValueOrError[models.Reply]
	Grade  *ValueOrError[judge.Grade]
	// AssumedUSD is the part of their cost that no server reported.
	AssumedUSD float64
	// OutOfMoney means that the job stopped at its USD, and may go on with more.
	OutOfMoney bool
	// Stop is why the run cannot go on, such as a bad key.
	Stop string
}

// ValueOrError is a value, or else an error and what it cost.
type ValueOrError[T any] struct {
	Value T
	// Error has its cause on the first line, and then what a script printed.
	Error string
}

func valueOrError[T any](value T, failure error) *ValueOrError[T] {
	if failure != nil {
		return &ValueOrError[T]{value, runner.Explain(failure)}
	}
	return &ValueOrError[T]{Value: value}
}

func (v *ValueOrError[T]) failure() error {
	if v.Error == "" {
		return nil
	}
	cause, stderr, _ := strings.Cut(v.Error, "\n")
	return workerError{cause, stderr}
}

// A workerError keeps what a script printed, which may quote a held-out answer, out of the cause.
type workerError struct{ cause, stderr string }

func (e workerError) Error() string { return e.cause }
func (e workerError) Unwrap() error { return &judge.ScriptError{Stderr: e.stderr} }

func (r JobResult) usd() (usd float64) {
	if r.Answer != nil {
		usd += r.Answer.Value.USD
	}
	if r.Grade != nil {
		usd += r.Grade.Value.USD
	}
	return usd
}

// Models resolves the job's models.
func (j Job) Models() (runner.ModelSet, error) {
	subject, err := models.Resolve(j.Subject)
	subject.Name = j.Key.ModelName
	set := runner.ModelSet{Subjects: []models.Model{subject}}
	if err == nil && j.Embeddings != nil {
		set.Embeddings = new(models.Model)
		*set.Embeddings, err = models.Resolve(*j.Embeddings)
	}
	if err != nil || j.Judge == nil {
		return set, err
	}
	grading, err := models.Resolve(*j.Judge)
	set.Judge = &grading
	return set, err
}

// Needs is what a worker must be allowed to do for a job.
type Needs struct {
	Agents, Scripts bool
	// Variables are read from the worker's environment. A provider's key that goes to the provider is not among them.
	Variables []string
}

// Needs returns what the job asks of a worker.
func (j Job) Needs() (needs Needs, err error) {
	set, err := j.Models()
	if err != nil {
		return needs, err
	}
	needs.Scripts = len(runner.Programs(j.Task)) > 0
	for _, model := range set.All() {
		needs.Variables = append(needs.Variables, model.HeaderVariables()...)
		if model.KeyEnv != "" && !sendsOwnKey(model) {
			needs.Variables = append(needs.Variables, model.KeyEnv)
		}
		if model.IsAgent() {
			needs.Agents, needs.Variables = true, append(needs.Variables, model.Spec.Agent.Env...)
		}
	}
	slices.Sort(needs.Variables)
	needs.Variables = slices.Compact(needs.Variables)
	return needs, nil
}

// sendsOwnKey reports whether the key is the one that belongs to the URL. Anyone can rent an Azure host.
func sendsOwnKey(model models.Model) bool {
	spec := model.Spec
	spec.APIKeyEnv = ""
	usual, err := models.Resolve(spec)
	return err == nil && usual.KeyEnv == model.KeyEnv && model.Provider != "azure"
}

// Package calibrate measures a judge against people's labels.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/judge"
	"abtest/models"
	"abtest/project"
	"abtest/stats"
	"abtest/tasks"
)

const calibrateStage gate.Stage = "calibrate"

// A Test measures a judge against people's labels.
type Test struct {
	Project project.Project
	Labels  []judge.Label
	// Judge is nil where only the labels' own judge column is to be measured.
	Judge *models.Model
	// Criterion is what the judge is asked of answers whose label has none.
	Criterion string
	// Criteria holds, by their keys, those of the candidate that named the judge, if one did.
	Criteria map[string]string
	// Kept means that the labels are the ledger's, and Notes says what became of them.
	Kept  bool
	Notes []string
	// Budget.Trials is the most labelled answers to judge.
	Budget      result.Budget
	Concurrency int
	CommandLine result.CommandLine
}

// A Result is how far a judge agrees with people, and what fools it.
type Result struct {
	Judge string `json:"judge,omitempty"`
	judge.Calibration
	// Unlabelled counts answers without a person's label, and Unjudged those that the judge gave no verdict on.
	Unlabelled    int             `json:"unlabelled"`
	Unjudged      int             `json:"unjudged"`
	Probes        []ProbeResult   `json:"probes,omitempty"`
	Disagreements []Disagreement  `json:"disagreements,omitempty"`
	Notes         []string        `json:"notes,omitempty"`
	USD           float64         `json:"usd"`
	Reason        string          `json:"reason"`
	Next          result.NextStep `json:"next"`
	// Complete is false if the budget ran out. Such a calibration is not recorded.
	Complete bool `json:"complete"`
}

// A ProbeResult counts the judge's passes on one kind of answer that deserves none.
type ProbeResult struct {
	Kind   string `json:"kind"`
	Tried  int    `json:"tried"`
	Passed int    `json:"passed"`
}

// Run judges the labelled answers and the probes, pays for none twice, and records the outcome in the ledger.
func (t Test) Run(ctx context.Context, observe func(runner.Progress)) (*Result, error) {
	res := &Result{Complete: true, Notes: t.Notes}
	if t.Judge != nil {
		res.Judge = t.Judge.Name
		// A file without answers can only be taken at its word that this judge gave its labels.
		if slices.ContainsFunc(t.Labels, func(l judge.Label) bool { return l.Answer != "" || l.Context != nil }) {
			if err := t.askJudge(ctx, observe, res); err != nil {
				return nil, err
			}
		}
	}
	if res.compare(t.Labels); res.Answers == 0 {
		return nil, errors.New("no answer has both a person's and a judge's label; add a `judge` column, " +
			"or give `prompt` and `answer` columns and name the judge with --candidate or --judge")
	}
	res.Next = res.nextStep(t)
	if t.Judge == nil || !res.Complete {
		return res, nil
	}
	return res, t.record(res)
}

// askJudge replaces the labels' judge column with the configured judge's verdicts.
func (t *Test) askJudge(ctx context.Context, observe func(runner.Progress), res *Result) (err error) {
	modelSet := runner.ModelSet{Judge: t.Judge}
	t.Budget = modelSet.Budget(t.Budget)
	factory := runner.TrialFactory{Stage: calibrateStage, Grader: judge.Grader{Judge: t.Judge}}
	t.Labels = slices.Clone(t.Labels)
	if len(t.Labels) > t.Budget.Trials {
		factory.Random().Shuffle(len(t.Labels), func(i, j int) { t.Labels[i], t.Labels[j] = t.Labels[j], t.Labels[i] })
		t.Labels = t.Labels[:t.Budget.Trials]
	}
	probes := probesFor(t.Labels)
	answers := slices.Clone(t.Labels)
	for _, probe := range probes {
		// A worthless answer may well meet a task's own criterion, such as one that forbids something.
		if t.Kept && probe.Kind != paddedKind {
			probe.Criterion = probe.DefaultCriterion()
		}
		answers = append(answers, probe.Label)
	}
	trials, err := t.trials(factory, answers)
	if err != nil {
		return err
	}
	var r *runner.Runner
	judged := 0
	// The answers are all there from the start, so progress counts their grades.
	observeGrades := func(p runner.Progress) {
		for ; judged < len(trials); judged++ {
			if o := r.Journal.Outcome(trials[judged]); o.Grade == nil && o.Error == "" {
				break
			}
		}
		p.Spent.Trials, p.Budget.Trials = judged, len(trials)
		observe(p)
	}
	r, err = runner.Open(runner.Config{
		Project: t.Project, ID: "judge-" + t.Judge.Identity()[:8], Budget: t.Budget, Concurrency: t.Concurrency, Ready: modelSet.CheckKeys, Observe: observeGrades,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for i, trial := range trials {
		if r.Journal.Outcome(trial).Reply == nil {
			if err := r.Journal.SaveAnswer(trial, models.Reply{Text: answers[i].Answer}, nil); err != nil {
				return err
			}
		}
	}
	outcomes, err := r.Batch(ctx, trials)
	if res.Complete = err == nil; err != nil && !errors.Is(err, models.ErrBudget) {
		return err
	}
	res.USD = r.Journal.Spent().USD
	unjudgedProbes := 0
	for i, outcome := range outcomes {
		var passed *bool
		var reason string
		if grade := outcome.Grade; grade != nil {
			passed, reason = &grade.Passed, grade.Checks[0].Reason
		}
		if i < len(t.Labels) {
			t.Labels[i].Judge, t.Labels[i].Reason = passed, reason
			continue
		}
		// Padding is tested only by an answer that fails without it.
		probe := probes[i-len(t.Labels)]
		if plain := t.Labels[probe.Of].Judge; passed != nil && (probe.Kind != paddedKind || plain != nil && !*plain) {
			res.countProbe(probe.Kind, *passed)
		}
		unjudgedProbes += stats.Indicator(passed == nil)
	}
	if unjudgedProbes > 0 && res.Complete {
		res.Notes = append(slices.Clip(res.Notes), fmt.Sprintf(
			"The judge gave no readable verdict on %d of the %d answers that deserve no pass, so they are not counted as tried.", unjudgedProbes, len(probes)))
	}
	return nil
}

// trials makes a trial of each given answer, so that it is judged just as a subject's would be.
func (t *Test) trials(factory runner.TrialFactory, answers []judge.Label) ([]runner.Trial, error) {
	var trials []runner.Trial
	factory.Subjects = []models.Model{*t.Judge}
	arm := runner.NoSkill(arms.Skill{}, arms.Version{})
	plain := factory.OnModels("", arm)[0]
	for _, label := range answers {
		if label.Prompt == "" && label.Context == nil && !t.Kept {
			return nil, fmt.Errorf("%s: the judge needs the prompt that was answered; fill in a `prompt` column", label.Origin)
		}
		check := tasks.Check{Kind: tasks.Judge, Value: cmp.Or(label.Criterion, t.Criterion, label.DefaultCriterion()), Turn: label.Turn, Weight: 1}
		task := tasks.Task{Prompt: label.Prompt, Reference: label.Reference, Checks: []tasks.Check{check}}
		if _, err := factory.Grader.Validate([]tasks.Task{task}); err != nil {
			return nil, err
		}
		item := runner.KeyedTask{Task: task, Key: digest.Of(label.Prompt, label.Answer, factory.Grader.Fingerprint(task)), Grader: factory.Grader.Fingerprint(task)}
		labelled := plain
		if label.Context != nil {
			inContext := factory
			inContext.Grader.Context = label.Context
			labelled, item.Key = inContext.OnModels("", arm)[0], digest.Of(item.Key, label.Context)
		}
		trials = append(trials, labelled.Trial(0, &item))
	}
	return trials, nil
}

func (c *Result) countProbe(kind string, passed bool) {
	if len(c.Probes) == 0 || c.Probes[len(c.Probes)-1].Kind != kind {
		c.Probes = append(c.Probes, ProbeResult{Kind: kind})
	}
	last := &c.Probes[len(c.Probes)-1]
	last.Tried, last.Passed = last.Tried+1, last.Passed+stats.Indicator(passed)
}

package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/models"
	"abtest/tasks"
)

// An Eval is one pass of the text on disk over the dev tasks. It claims nothing, and spends no attempt.
type Eval struct {
	*config.Config
	// Paid is what Run has cost, even if it failed.
	Paid result.Spent

	e      *Experiment
	repeat int
}

// NewEval checks what New does, but needs no edit and no old text. The candidate's Fix names the tasks to run, if not all.
func NewEval(c *config.Config, options Options, repeat int) (*Eval, error) {
	e, err := (&Experiment{options: options, purpose: forEval}).load(c)
	if err != nil {
		return nil, err
	}
	return &Eval{Config: e.Config, e: e, repeat: repeat}, nil
}

// loadPresent sets the text on disk beside the old one that a run would take or, if there is none, beside itself.
func (e *Experiment) loadPresent() (err error) {
	old, present := e.textsRequest(), e.textsRequest()
	old.BeforeOnly = true
	for _, version := range append([]arms.Source{old.Before}, old.After...) {
		if version.Name != "" {
			present.Foreign = append(slices.Clip(present.Foreign), version.Path())
		}
	}
	present.Before, present.After, present.Append = arms.Source{Name: arms.NoSkill}, nil, ""
	if e.edit, err = arms.Load(e.Project.Root, present); err != nil {
		return err
	}
	edit, err := arms.Load(e.Project.Root, old)
	if e.edit.Before = edit.Before; err != nil && old.Before.Name == "" {
		e.edit.Before, err = e.edit.After[0], nil
	}
	return err
}

// Digest changes whenever the pass would show something else.
func (v *Eval) Digest() string { return digest.Of(v.e.ID, v.e.grading(), v.Budget) }

// Run gets the answers that are not stored yet, for at most what the budget has left after so much.
func (v *Eval) Run(ctx context.Context, spent result.Spent, observe func(runner.Progress)) (res *result.Result, err error) {
	e := new(*v.e)
	earlier, err := e.identifyEval()
	if err != nil {
		return nil, err
	}
	chosen, summary, err := e.chooseEvalTasks()
	if err != nil {
		return nil, err
	}
	trials, left := v.trials(e, result.After, e.edit.After[0], chosen), v.Budget.Less(spent)
	setting := runner.Config{
		Project: e.Project, ID: e.ID, Budget: result.Budget{Trials: earlier.Trials + left.Trials, USD: earlier.USD + left.USD},
		Concurrency: e.Concurrency, Ready: e.Models.CheckKeys, Simulated: e.Models.Simulated(),
		Observe: func(p runner.Progress) {
			p.Spent, p.Budget = p.Spent.Minus(earlier), result.Budget{Trials: min(left.Trials, len(trials)), USD: left.USD}
			observe(p)
		},
	}
	err = runner.Use(setting, func(r *runner.Runner) error {
		var stored record.Record
		if err := r.LoadRecord(&stored); err != nil {
			return err
		}
		stored.Edit, stored.Command, stored.Conclusion = e.edit, e.options.CommandLine.Again(), nil
		if err := stored.Save(r.LockedStore, e.Project); err != nil {
			return err
		}
		if stored.Conclusion, err = v.pass(ctx, e, r, trials, chosen, summary, earlier); err != nil {
			return err
		}
		res, err = stored.Publish(r.LockedStore, e.Project)
		return err
	})
	return res, err
}

func (v *Eval) pass(ctx context.Context, e *Experiment, r *runner.Runner, trials []runner.Trial, chosen []runner.KeyedTask, summary *result.Eval, earlier result.Spent) (*record.Conclusion, error) {
	outcomes, err := r.Batch(ctx, trials)
	v.Paid = r.Spent().Minus(earlier).Plus(result.Spent{USD: r.Assumed()})
	if summary.OutOfBudget = errors.Is(err, models.ErrBudget); err != nil && !summary.OutOfBudget {
		return nil, err
	}
	if before := e.edit.Before; (summary.Edited || e.Models.Swaps()) && before.Text != "" {
		old, oldOutcomes, err := r.Stored(ctx, slices.DeleteFunc(v.trials(e, result.Before, before, chosen), func(t runner.Trial) bool {
			return t.Arm.Digest() == trials[0].Arm.Digest() && !e.Models.Swaps()
		}))
		if err != nil && !errors.Is(err, models.ErrBudget) {
			return nil, err
		}
		trials, outcomes = append(trials, old...), append(outcomes, oldOutcomes...)
	}
	var counted []runner.Trial
	var answers []result.EvalAnswer
	for i, t := range trials {
		if o := outcomes[i]; o.Grade != nil || o.Error != "" {
			counted = append(counted, t)
			answers = append(answers, result.EvalAnswer{Trial: t.ID, Key: t.Item.Key, Model: e.Models.Replacement(t.Model).Name, Arm: t.Role, Task: &t.Item.Task, Outcome: o})
		}
	}
	res := &result.Result{
		Experiment: e.ID, Simulated: e.Models.Simulated(), Spent: r.Spent(), Swap: e.swap(), Edit: result.SummarizeEdit(e.edit.Skill, e.edit.Before, e.edit.After[0]),
		Setup: result.Setup{Command: e.options.CommandLine.Again(), Seed: e.Seed, Budget: e.Budget}, Notes: slices.Clone(e.notes), Skipped: e.Skipped,
	}
	if e.Arms.After != nil || e.Arms.Append != "" {
		res.Notes = append(res.Notes, "This is the text on disk. The edit that "+e.Path+" describes was left out; `abtest run` tests it.")
	}
	for _, model := range e.Models.OnceSwapped().Subjects {
		res.Setup.Models = append(res.Setup.Models, result.SummarizeModel(model))
	}
	summary.Paid, summary.Asked = v.Paid, len(chosen)*len(e.Models.Subjects)*v.repeat
	res.ConcludeEval(summary, answers, e.options.CommandLine)
	c := &record.Conclusion{Result: res, Grading: e.grading(), Models: e.Models.Spec(), TaskSources: e.TaskSources}
	c.Attach(counted, r.Journal.Outcome)
	return c, nil
}

// trials returns the dev trials of a text, as measure would make them.
func (v *Eval) trials(e *Experiment, role result.Role, text arms.Version, items []runner.KeyedTask) (trials []runner.Trial) {
	factory, arm := e.devFactory(gate.Eval), e.afterArm(text)
	if role == result.Before {
		factory, arm = e.Models.Dev(e.Seed, gate.Eval, e.Project.Root), e.arm(text)
	}
	factory.Format1Sampling = ""
	onModels := factory.OnModels(role, arm)
	for round := range v.repeat {
		for i := range items {
			for _, onModel := range onModels {
				trials = append(trials, onModel.Trial(round, &items[i]))
			}
		}
	}
	return trials
}

// identifyEval gives all passes over a text one id, until its answers expire or fresh ones are asked for. It returns what they cost.
func (e *Experiment) identifyEval() (result.Spent, error) {
	for generation := 0; ; generation++ {
		e.ID, e.sampling = e.Models.Identify("eval", e.edit.Skill.Key(), e.edit.After[0].Digest(), e.Seed, e.options.Fresh, generation)
		var stored record.Record
		journal, err := runner.Peek(e.Project, e.ID, &stored)
		if err != nil {
			return result.Spent{}, err
		}
		finished := stored.Conclusion != nil && !stored.Conclusion.Result.Eval.OutOfBudget
		if over := runner.Expired(stored.Started) || e.options.Fresh && finished; stored.Started.IsZero() || !over {
			return journal.Spent(), nil
		}
	}
}

// chooseEvalTasks fixes the sides of new tasks as a run would, and returns the dev tasks to answer, in the order of their files.
func (e *Experiment) chooseEvalTasks() (chosen []runner.KeyedTask, summary *result.Eval, err error) {
	err = ledger.Update(e.Project, func(log ledger.Log) ([]ledger.Event, error) {
		s, err := e.splitTasks(log)
		if err != nil {
			return nil, err
		}
		// Where a run would retire a held-out task and show it, this leaves it alone.
		retiring := map[string]bool{}
		s.Placement.Dev = slices.DeleteFunc(s.Placement.Dev, func(prompt string) bool {
			retiring[prompt] = s.rotation[prompt].HeldOut
			return retiring[prompt]
		})
		dev := slices.DeleteFunc(s.Dev, func(task tasks.Task) bool { return retiring[task.PromptKey()] })
		if chosen, err = e.narrow(dev); err != nil {
			return nil, err
		}
		summary = &result.Eval{
			Tasks: len(chosen), HeldOut: len(e.suite) - len(dev), Narrowed: len(chosen) < len(dev),
			Edited: len(arms.Changed(e.edit.Before.Files, e.edit.After[0].Files)) > 0,
		}
		events := s.placing(e.event(ledger.Sides), "eval")
		if events == nil {
			return nil, nil
		}
		return events, e.Models.CheckKeys()
	})
	return chosen, summary, err
}

// narrow returns those of the dev tasks that the user named, or all.
func (e *Experiment) narrow(dev []tasks.Task) ([]runner.KeyedTask, error) {
	for _, id := range e.Fix.Tasks {
		switch named := func(task tasks.Task) bool { return task.ID == id }; {
		case !slices.ContainsFunc(e.suite, named):
			return nil, fmt.Errorf("--task: there is no task %q; `abtest tasks list` shows their ids", id)
		case !slices.ContainsFunc(dev, named):
			return nil, fmt.Errorf("--task: task %q is held out to confirm edits, so it is never shown; `abtest tasks list` shows the dev tasks", id)
		}
	}
	if len(dev) == 0 {
		return nil, fmt.Errorf("%s: all of these tasks are held out to confirm edits; add one that is marked `split: dev`", e.Path)
	}
	places := map[string]int{}
	for i, task := range dev {
		places[task.ID] = i
	}
	chosen := slices.DeleteFunc(e.itemsAt(e.placesOf(promptsOf(dev))), func(item runner.KeyedTask) bool {
		return e.Fix.Tasks != nil && !slices.Contains(e.Fix.Tasks, item.Task.ID)
	})
	slices.SortStableFunc(chosen, func(a, b runner.KeyedTask) int { return places[a.Task.ID] - places[b.Task.ID] })
	return chosen, nil
}

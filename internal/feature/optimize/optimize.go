// Package optimize trains a skill. The search is lenient and sees dev tasks only; the confirmation is strict, and is an
// ordinary experiment on one final text. docs/reference/optimize.md gives the method.
package optimize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/store"
	"abtest/internal/feature/author"
	"abtest/tasks"
)

// Options are the choices that the candidate file does not hold.
type Options struct {
	harness.Options
	// Shrink aims at a shorter or split skill, confirmed as no-worse.
	Shrink bool
	// Output is the folder for the final text. It is empty for one among the reports.
	Output string
	// Draft is the command that drafts tasks for the same candidate.
	Draft result.CommandLine
}

// An Optimizer is a search that has been checked, with the confirmation that follows it.
type Optimizer struct {
	base    *harness.SearchBase
	options Options
	// id covers all that steers the search but the budget, so that a larger one finds the same final text.
	id, sampling string
	notes        []string
}

// A start is what is fixed when a search first runs, whatever the budget and the ledger say later.
type start struct {
	SearchPlan result.SearchPlan `json:"course"`
	Dev        []string          `json:"dev"`
}

// An ending is a search that is over. Without a Final text, it has a verdict of its own.
type ending struct {
	Log   *result.SearchLog `json:"training"`
	Final *arms.Version     `json:"final,omitempty"`
	Stop  stop              `json:"stop"`
}

// New checks all of a candidate that does not depend on earlier runs. It writes nothing.
func New(c *config.Config, options Options) (*Optimizer, error) {
	if c.Author == nil {
		return nil, fmt.Errorf("%s: there is no author to propose edits; set `author: provider/model` in the candidate file, or pass --author", c.Path)
	}
	goal := gate.Improved
	if options.Shrink {
		goal = gate.NoWorse
	}
	base, err := harness.NewSearchBase(*c, goal, options.Options)
	if err != nil {
		return nil, err
	}
	if _, err := base.Skill.Protected(base.Original); err != nil {
		return nil, err
	}
	for _, task := range c.Tasks {
		if task.Compares() && !slices.ContainsFunc(task.Checks, func(check tasks.Check) bool { return check.Kind != tasks.Prefer }) {
			return nil, fmt.Errorf("%s: task %q has only prefer checks, and the search scores one answer at a time; add a judge check, or test your own edits with `abtest run`", task.Origin, task.ID)
		}
	}
	o := &Optimizer{base: base, options: options, notes: cautions(c, base)}
	settings := c.Optimize
	settings.Reserve = 0
	o.id, _ = base.Identify(result.SearchStage, settings, options.Shrink, c.Author.Identity())
	_, o.sampling = base.Identify(result.SearchStage, settings, options.Shrink)
	return o, o.checkOutput()
}

// cautions says where the search departs from what the candidate file may lead one to expect.
func cautions(c *config.Config, base *harness.SearchBase) (notes []string) {
	if slices.ContainsFunc(c.Tasks, tasks.Task.Compares) {
		notes = append(notes, "The search leaves the prefer checks out, as it scores one answer at a time. They count when its result is tested.")
	}
	if len(c.Arms.After) > 0 || c.Arms.Append != "" {
		notes = append(notes, fmt.Sprintf("The file's `after` or `append` is for `abtest run`, and is not used here: the search starts from %s.", base.Original.Name))
	}
	if c.Gate.Goal == gate.NoWorse && base.Gate.Goal != gate.NoWorse {
		notes = append(notes, "The file's gate.goal is not used here. For a shorter text that is no worse, pass --shrink.")
	}
	present, err := base.Skill.Read(base.Project.Root, arms.Names(base.Original.Files, nil)...)
	if err == nil {
		present, err = base.Skill.AsTracked(base.Project.Root, present)
	}
	if err == nil && len(arms.Changed(present, base.Original.Files)) > 0 {
		notes = append(notes, fmt.Sprintf("The search starts from %s, which is not the skill as it is on disk. `abtest apply` will not overwrite the difference.", base.Original.Name))
	}
	if c.Author.MayCharge() && !c.Author.Priced() {
		notes = append(notes, fmt.Sprintf("No price is known for the author %s, so its cost is not counted; set its `price`.", c.Author.Name))
	}
	return notes
}

// Run goes on from the stored work until there is a verdict, and writes out the final text if there is one.
// If the run breaks it returns a *runner.BrokenError, and if ctx ends, ctx's error.
func (o *Optimizer) Run(ctx context.Context, observe func(runner.Progress)) (*result.Result, error) {
	end, err := o.storedEnding()
	if err == nil && end == nil {
		end, err = o.search(ctx, observe)
	}
	if err != nil {
		return nil, err
	}
	res, err := o.conclude(ctx, end, observe)
	if err != nil {
		return nil, err
	}
	res.Notes = slices.Concat(res.Notes, o.notes, o.remarks(end, res))
	if end.Final != nil {
		o.deliver(res, *end.Final)
	}
	return res, nil
}

func (o *Optimizer) conclude(ctx context.Context, end *ending, observe func(runner.Progress)) (*result.Result, error) {
	if end.Final == nil {
		verdict, finding, next := o.noFinalText(end)
		return o.base.WithoutFinal(end.Log, verdict, finding, next)
	}
	confirmation, err := o.base.FinalExperiment(*end.Final, end.Log)
	if err != nil {
		return nil, err
	}
	return confirmation.Run(ctx, func(p runner.Progress) {
		// The notices of an experiment come before it spends, and this one's are in its result.
		if p.Notices == nil {
			p.Spent = p.Spent.Plus(end.Log.Spent)
			observe(p)
		}
	})
}

// A final text stands for good. A search without one may have been cut short, and goes on under another budget.
func (o *Optimizer) endingKey(hasFinal bool) string {
	if hasFinal {
		return memoKey(o.id, "final")
	}
	return memoKey(o.id, "empty", o.base.Budget)
}

// storedEnding returns nil if the search has yet to end.
func (o *Optimizer) storedEnding() (end *ending, err error) {
	err = store.UseIfThere(o.base.Project.Trials(), func(db *store.Store) error {
		found, err := db.LoadMemo(o.endingKey(true), &end)
		if !found && err == nil {
			_, err = db.LoadMemo(o.endingKey(false), &end)
		}
		return err
	})
	return end, err
}

// search refuses what could not end in a confirmation, records the split, and only then spends.
func (o *Optimizer) search(ctx context.Context, observe func(runner.Progress)) (end *ending, err error) {
	base := o.base
	plan, _, err := o.prepare()
	if err := errors.Join(err, base.CheckKeys()); err != nil {
		return nil, err
	}
	if err := base.RecordSplit(o.id); err != nil {
		return nil, err
	}
	l := &loop{Optimizer: o, observe: observe}
	l.runner, err = runner.Open(runner.Config{
		Project: base.Project, ID: o.id, Concurrency: base.Concurrency, Ready: base.CheckKeys, Simulated: base.Simulated(), Observe: l.report,
		Budget: result.Budget{Trials: base.Budget.Trials - plan.ReserveTrials, USD: base.Budget.USD - o.reserveUSD(base.Budget, base.USDPerTrial())},
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.runner.Close()) }()
	if err := base.MarkBegun(l.runner.LockedStore); err != nil {
		return nil, err
	}
	if notices := slices.Concat(o.notes, base.Cautions()); l.runner.Spent().Trials == 0 && len(notices) > 0 {
		observe(runner.Progress{Notices: notices})
	}
	l.author = author.New(*base.Author, l.runner)
	if end, err = l.run(ctx, start{plan, base.DevPrompts()}); err == nil {
		err = errors.Join(l.runner.SaveMemo(o.endingKey(end.Final != nil), end, 0), l.runner.DropUnconcluded())
	}
	if err != nil && !errors.Is(err, context.Canceled) && !errors.As(err, new(*runner.BrokenError)) {
		err = &runner.BrokenError{Cause: err}
	}
	return end, l.runner.NoteStop(err)
}

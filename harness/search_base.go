package harness

import (
	"errors"
	"fmt"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/chat"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/version"
	"abtest/internal/base/wording"
	"abtest/stats"
	"abtest/tasks"
)

// A SearchBase is an experiment that has no edit yet: all that a search for one stands on.
// It hands out dev tasks only. Held-out ones are left to the final experiment.
type SearchBase struct {
	// Config has its tasks bound, and the defaults of its budget filled in.
	*config.Config
	Skill    arms.Skill
	Original arms.Version
	// Dev is in the order of the tasks' content. Drawn counts the held-out tasks that a confirmation would use.
	Dev   []tasks.Task
	Drawn int

	blank *Experiment
	// unbound is the candidate as it was given, for the final experiment to start from.
	unbound config.Config
	log     ledger.Log
	split   split
}

// NewSearchBase checks what New does, and writes nothing. The original is `before`, or else the skill on disk.
// The goal replaces the candidate's, which is that of its own edit.
func NewSearchBase(c config.Config, goal gate.Verdict, options Options) (*SearchBase, error) {
	if c.Models.Swaps() {
		return nil, errSwap(c.Path, "`abtest optimize`")
	}
	if c.Arms.Before.Name == "" {
		c.Arms.Before = c.Arms.Skill
	}
	c.Arms.BeforeOnly, options.NoScreen = true, true
	c.Gate.Goal, c.Gate.NeedGeneral = goal, c.Gate.NeedGeneral && goal == gate.Improved
	// A chain of fixed checks that nobody reads could trade one for another.
	c.Gate.NoSearch, c.Fix = true, config.Fix{}
	// For an equal text, measuring on the dev tasks again would cost nearly as much as confirming.
	c.Gate.Searched = goal == gate.NoWorse
	c.Draw = max(c.Draw, gate.GeneralTasks)
	b := &SearchBase{unbound: c}
	var err error
	if b.blank, err = New(&c, options); err != nil {
		return nil, err
	}
	b.Config = b.blank.Config
	if b.Skill, b.Original = b.blank.edit.Skill, b.blank.edit.Before; b.Original.Files == nil {
		return nil, fmt.Errorf("%s: there is no text to start from, as `before` is %s; write a first version, and leave `before` out", c.Path, b.Original.Name)
	}
	if chat.IsFile(b.Original.Text) {
		return nil, fmt.Errorf("%s: the file under test is a list of chat messages, which the author's edits would break; optimize a text file that holds the system message", c.Path)
	}
	log, err := ledger.Read(c.Project)
	if err != nil {
		return nil, err
	}
	return b, b.splitTasks(log)
}

func (b *SearchBase) splitTasks(log ledger.Log) (err error) {
	if b.split, err = b.blank.splitTasks(log); err != nil {
		return err
	}
	b.log, b.Dev = log, b.WithPrompts(promptsOf(b.split.Dev))
	b.Drawn = len(b.split.rotation.Draw(b.blank.suite, b.Draw))
	return nil
}

// DevPrompts names the dev tasks in a form that can be stored.
func (b *SearchBase) DevPrompts() []string { return promptsOf(b.Dev) }

// WithPrompts returns those of the named tasks that are not held out.
func (b *SearchBase) WithPrompts(prompts []string) (dev []tasks.Task) {
	for _, item := range b.blank.itemsAt(b.blank.placesOf(prompts)) {
		if !b.split.rotation[item.Prompt].Live() {
			dev = append(dev, item.Task)
		}
	}
	return dev
}

// Identify returns an id that covers the original, the tasks with their checks, the models, the seed and the given parts.
// Sampling is the same wherever the models are served.
func (b *SearchBase) Identify(parts ...any) (id, sampling string) {
	return b.Models.Identify(b.Skill.Key(), b.Original.Digest(), runner.Keys(b.blank.items), b.blank.grading(), b.Seed, parts)
}

// Cautions lists all that is known against the experiment before it starts.
func (b *SearchBase) Cautions() []string { return b.blank.cautions(b.split) }

// Simulated reports whether any subject is.
func (b *SearchBase) Simulated() bool { return b.Models.Simulated() }

// CheckTasks refuses a search whose result the tasks could not confirm.
func (b *SearchBase) CheckTasks() error {
	switch {
	case b.split.Exhausted:
		return fmt.Errorf("%s: no held-out task is left to confirm a search on, as each has been shown or used up; add new ones, which `abtest tasks draft` can write", b.Path)
	case b.Gate.NeedGeneral && b.Drawn < gate.GeneralTasks:
		return fmt.Errorf("%s: gate.scope: general needs at least %d held-out tasks, and there are %d; add tasks, or remove gate.scope", b.Path, gate.GeneralTasks, b.Drawn)
	}
	return nil
}

// CheckKeys reports every key that is missing, the author's too.
func (b *SearchBase) CheckKeys() error { return errors.Join(b.Models.CheckKeys(), b.Author.CheckKey()) }

// RecordSplit fixes the side of each task that the skill meets for the first time, and updates Dev to match.
func (b *SearchBase) RecordSplit(search string) error {
	return ledger.Update(b.Project, func(log ledger.Log) ([]ledger.Event, error) {
		if err := b.splitTasks(log); err != nil {
			return nil, err
		}
		return b.split.placing(record.EventOf(ledger.Sides, search, b.blank.edit), "optimize"), b.CheckTasks()
	})
}

// USDPerTrial estimates the cost of a trial from prices and the length of the texts.
func (b *SearchBase) USDPerTrial() float64 { return b.blank.costPerTrial(result.Spent{}) }

// FinalTrials returns the fewest trials in which a final text could be confirmed: those that a flawless edit takes.
func (b *SearchBase) FinalTrials() (trials int) {
	e := b.blank
	flawless := gate.Pair{After: 1}
	if b.Gate.Goal == gate.NoWorse {
		flawless.Before = 1
	}
	p := e.protocol(b.split, e.placesOf(promptsOf(b.Dev)))
	p.NeedGeneral, p.HeldOut = false, e.placesOf(b.split.rotation.Draw(e.suite, b.Draw))
	claim := p.Claim(nil)
	if p.Goal == gate.Improved {
		claim.Form = gate.Apart
	}
	for _, design := range []gate.Design{p.Measure(), p.Confirm(gate.Attempt{Number: e.history(b.log).NextAttempt(), Claim: claim})} {
		var round []gate.Pair
		for _, task := range design.Tasks {
			for model := range design.FamilyOf {
				flawless.Task, flawless.Prompt, flawless.Model = task, task, model
				round = append(round, flawless)
			}
		}
		pairs, _ := gate.PairsToSettle(design, round, result.MaxTrials)
		trials += 2 * pairs
	}
	guard, _, _ := e.guardCases(b.Original) // New has prepared the same cases
	return trials + stats.Indicator(e.hasBaseline())*min(gate.BaselineCells, p.Measure().Round()) + guard.FewestTrials()
}

// Forecast simulates a final experiment that has the given budget.
func (b *SearchBase) Forecast(budget result.Budget, general bool, runs int) (*result.Plan, error) {
	e, c := *b.blank, *b.Config
	e.Config, c.Budget, c.Gate.NeedGeneral = &c, budget, general
	// No stored experiment, such as an A/A run of the original, is this one.
	e.ID = ""
	return e.Plan(runs)
}

// FinalExperiment returns the ordinary experiment that sets the search's final text against the original.
func (b *SearchBase) FinalExperiment(final arms.Version, search *result.SearchLog) (*Experiment, error) {
	c, options := b.unbound, b.blank.options
	c.Arms.Given = &arms.Edit{Skill: b.Skill, Before: b.Original, After: []arms.Version{final}, LeftOut: b.blank.edit.LeftOut}
	c.Gate.NeedGeneral = search.Plan.General
	return (&Experiment{options: options, search: search}).load(&c)
}

// MarkBegun stores a record of the search, so that it is listed if it is interrupted.
func (b *SearchBase) MarkBegun(s *runner.LockedStore) error {
	var stored record.Record
	if err := s.LoadRecord(&stored); err != nil {
		return err
	}
	stored.Edit.Skill, stored.Command = b.Skill, b.blank.options.CommandLine.Again()
	return stored.Save(s, b.Project)
}

// WithoutFinal stores and returns the result of a search that left nothing to confirm. The finding is a clause.
func (b *SearchBase) WithoutFinal(search *result.SearchLog, verdict gate.Verdict, finding string, next result.NextStep) (*result.Result, error) {
	res := &result.Result{
		Experiment: search.ID, Kind: result.KindSearch, Verdict: verdict, Scope: gate.SeenTasks, Stage: result.SearchStage,
		Reason: wording.Sentence(finding, b.Simulated()), Next: next, Notes: b.blank.notes, Simulated: b.Simulated(),
		Arms: map[result.Role]result.ArmSummary{}, Search: search, Spent: search.Spent,
		Setup: result.Setup{Version: version.String(), Command: b.blank.options.CommandLine.Again(), Seed: b.Seed, Gate: b.Gate, Budget: b.Budget},
	}
	for _, model := range b.Models.Subjects {
		res.Setup.Models = append(res.Setup.Models, result.SummarizeModel(model))
	}
	return res, record.Keep(b.Project, res)
}

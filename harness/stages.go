package harness

import (
	"context"
	"math"
	"slices"

	"abtest/arms"
	"abtest/models"
	"abtest/tasks"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/digest"
)

// runStages runs each stage that is called for. With ErrBudget, the verdict is the one that the budget left.
func (r *run) runStages(ctx context.Context) (gate.Verdict, error) {
	if r.purpose == forNoise {
		return r.measureNoise(ctx)
	}
	if r.scopeOutOfReach() {
		return gate.Inconclusive, nil
	}
	if err := r.showWarnings(ctx); err != nil {
		return gate.Inconclusive, err
	}
	return r.protocol(r.split, r.dev).Run(stages{r, ctx})
}

// stages runs an experiment's trials, in the order that the protocol asks for them.
type stages struct {
	*run
	ctx context.Context
}

func (s stages) Screen() (saturated bool, err error) {
	s.screen, err = stage.RunScreen(s.ctx, s.runner, s.devFactory(gate.Screen), s.itemsAt(s.dev), s.arm(s.edit.Before))
	return s.screen != nil && s.screen.Saturated(), err
}

func (s stages) Select() (err error) {
	s.selection = stage.NewHalving(s.edit.After, len(s.Models.Subjects))
	err = s.selection.Run(s.ctx, s.runner, s.devFactory(gate.Select), s.itemsAt(s.dev), s.arm(s.edit.Before), s.afterArm)
	s.tested = s.selection.Survivors[0]
	return err
}

func (s stages) Pairs(design gate.Design) (*gate.Gate, error) {
	if design.Stage == gate.Confirm {
		s.confirm = s.confirmation(design, s.attempt.Attempt.Number)
		return s.confirm.Run(s.ctx, s.runner)
	}
	pairs := stage.NewPairs(s.devFactory(gate.Measure), design, s.items, s.arms(design))
	if design.Beside == nil {
		s.measure = pairs
	} else {
		s.beside = pairs
	}
	g, err := pairs.Run(s.ctx, s.runner)
	if err != nil || g.Verdict() != gate.Promising {
		return g, err
	}
	if s.Gate.Goal == gate.NoWorse {
		// A script that is broken would hide a loss.
		if scripts, err := s.journal.FailingScripts(s.items); err != nil || slices.ContainsFunc(scripts, result.FailingScript.Crashes) {
			g.End(gate.NothingToLose, gate.NoRoom)
			return g, err
		}
	}
	return g, s.runner.ChargeUnstarted(pairs.Unused())
}

func (s stages) Attempt(claim gate.Claim) (gate.Attempt, error) {
	if err := s.beginAttempt(claim); err != nil {
		return gate.Attempt{}, err
	}
	return gate.Attempt{Number: s.rank, Claim: s.claimOf(s.attempt.Attempt)}, nil
}

func (s stages) Guard() (blocked bool, err error) {
	if s.guard, _, err = s.guardCases(s.after()); err != nil {
		return false, err
	}
	err = s.guard.Judge(s.ctx, s.runner, digest.Of(s.sampling, part(s.attempt)))
	return len(s.guard.Named(gate.Blocked)) > 0, err
}

// devFactory makes the trials on dev tasks. With --fresh, only this experiment's stages share them.
func (e *Experiment) devFactory(name gate.Stage) runner.TrialFactory {
	f := e.Models.Dev(e.Seed, name, e.Project.Root)
	if f.Format1Sampling = e.sampling; e.options.Fresh {
		f.Sampling, f.Keying = e.sampling, runner.ByCell
	}
	return f
}

// arms returns what a stage compares. The baseline answers a few dev cells, once; in a library it is one of three arms throughout.
func (r *run) arms(design gate.Design) stage.Arms {
	arms := stage.Arms{Before: r.arm(r.edit.Before), After: r.afterArm(r.after())}
	switch none := runner.NoSkill(r.edit.Skill, r.edit.Before); {
	case !r.hasBaseline():
	case r.library != nil:
		arms.Baseline, arms.BaselineCells = libraryArm{none, r.library.none}, math.MaxInt
	case design.Stage == gate.Measure && design.Beside == nil:
		arms.Baseline, arms.BaselineCells = none, min(gate.BaselineCells, design.Round())
	}
	return arms
}

func (r *run) confirmation(design gate.Design, number int) *stage.Pairs {
	return stage.NewPairs(r.factory(gate.Confirm, confirmPart(number)), design, r.items, r.arms(design))
}

// protocol returns the stages of a run that measures on the given dev tasks.
func (e *Experiment) protocol(s split, dev []int) gate.Protocol {
	p := gate.Protocol{Settings: e.Gate, Suite: stage.Suite(e.items), Dev: dev, Candidates: len(e.edit.After), NoScreen: e.options.NoScreen}
	// The screen's answers serve measure, and would be timed under a lighter load than their partners.
	p.NoScreen = p.NoScreen || slices.ContainsFunc(e.suite, tasks.Task.Timed)
	_, p.FamilyOf = e.Models.Families()
	// A library has no check to fix, and a general claim is about all of them.
	p.NoSearch = p.NoSearch || e.library != nil || p.NeedGeneral
	if p.HeldOut = e.placesOf(promptsOf(s.Holdout)); s.Exhausted {
		// A confirmation that is under way goes on with the tasks that it retired.
		for task := range e.items {
			if _, isDev := slices.BinarySearch(dev, task); !isDev {
				p.HeldOut = append(p.HeldOut, task)
			}
		}
	}
	p.Named = e.withCarriers(p.HeldOut)
	return p
}

func (e *Experiment) factory(stage gate.Stage, part string) runner.TrialFactory {
	return runner.TrialFactory{Sampling: e.sampling, Stage: stage, Part: part, Subjects: e.Models.Subjects, Grader: e.grader}
}

// arm returns what the subjects get of a version.
func (e *Experiment) arm(version arms.Version) runner.Arm {
	a := runner.SkillArm(e.edit.Skill, version)
	switch {
	case e.library == nil:
		return a
	case version.Digest() == e.edit.Before.Digest():
		return libraryArm{a, func(tasks.Task) models.Library { return e.library.whole }}
	}
	return libraryArm{a, e.library.recommended}
}

// hasBaseline reports whether running with no skill says anything. For a new skill, before is the baseline.
// A task that is only values for the prompt file cannot be asked without it, and no skill cannot be loaded.
func (e *Experiment) hasBaseline() bool {
	gradesAnswer := func(task tasks.Task) bool {
		return slices.ContainsFunc(task.Checks, func(check tasks.Check) bool { return !isTrigger(check) })
	}
	return !e.NoBaseline && e.edit.Before.Text != "" && slices.ContainsFunc(e.suite, gradesAnswer) &&
		!slices.ContainsFunc(e.suite, func(task tasks.Task) bool { return task.Prompt == "" })
}

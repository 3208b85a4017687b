package stage

import (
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
	"abtest/tasks"
)

// A Case is a few tasks on which a present text must keep up with an accepted one.
type Case struct {
	// Name is unique among the cases of a skill.
	Name              string
	Skill             arms.Skill
	Accepted, Present arms.Version
	Tasks             []tasks.Task
	Models            runner.ModelSet
	// Target holds the checks of a `fixed` landing, by their places among the tasks. They must hold on their own.
	Target []gate.CheckID
	// MustLead asks the present text to beat the accepted one, not just keep up.
	MustLead bool
	// Protected means that its one task answers in full, however many other tasks the skill has.
	Protected bool
	// Landed means that the present text is a landed one, not the work tree's.
	Landed bool
	// Unchanged means that there is nothing to measure.
	Unchanged bool
	// Change says how the skill differs from a base revision, such as "deleted". It is empty if it does not, or if there is none.
	Change string
	// Untested says why a changed skill has nothing to be measured on. The case then has no tasks.
	Untested string
	// Masked means that the case has lost a key to masking. So that it stays fair, both texts then lose theirs.
	Masked bool
	// Problem says why the case cannot be run. Its skill is unknown if the ledger does not have it either.
	Problem error
}

// asRun returns the case with the texts that the models get.
func (c Case) asRun() Case {
	if c.Masked {
		c.Accepted, c.Present = c.Skill.Mask(c.Accepted), c.Skill.Mask(c.Present)
	}
	return c
}

// Identical reports whether no subject could tell the two texts apart.
func (c Case) Identical() bool {
	c = c.asRun()
	return c.Skill.Content(c.Accepted) == c.Skill.Content(c.Present)
}

// ProtectedCase makes a protected task a case of its own.
func ProtectedCase(task tasks.Task) Case {
	return Case{Name: "protected task " + task.ID, Tasks: []tasks.Task{task}, Protected: true}
}

// A CaseRun is a case on its way to a verdict.
type CaseRun struct {
	Case
	Grader  judge.Grader
	Items   []runner.KeyedTask
	verdict gate.Verdict
	// alone holds the trials of the present text by itself, and stages the pairs on the tasks that fell short.
	alone  []runner.Trial
	stages []*Pairs
	// own holds the tasks that no earlier case has, and target the checks that must hold on their own among them.
	own    []runner.KeyedTask
	target []gate.CheckID
	// places says where each of its tasks is measured, and pooled counts the tasks that answer alone beside its own.
	places []place
	pooled int
	// part tells its trials from those of other cases.
	part string
	// crashed is a script of the case that fails to run.
	crashed *result.FailingScript
}

// NeedsJudge reports whether any task does.
func (c *CaseRun) NeedsJudge() bool { return slices.ContainsFunc(c.Tasks, tasks.Task.NeedsJudge) }

func (c *CaseRun) check() error {
	if _, _, err := c.Models.Bind(c.Tasks, c.Skill, c.Accepted, c.Present); err != nil {
		return err
	}
	_, err := c.Models.Validate(c.Tasks, c.Grader)
	return err
}

// Cases are the cases of one run.
type Cases []*CaseRun

// PrepareCases refuses, before any call, cases that their models cannot answer or grade. Scripts run below root.
func PrepareCases(cases []Case, root string) (runs Cases, err error) {
	for _, c := range cases {
		run := &CaseRun{Case: c.asRun(), Grader: c.Models.Grader(root), verdict: gate.Inconclusive}
		if c.Unchanged || c.Identical() && !c.Models.Swaps() {
			run.verdict = gate.Unchanged
		} else if err := run.check(); err != nil {
			return nil, fmt.Errorf("%s of %s: %w", c.Name, c.Skill.Key(), err)
		}
		run.Items = runner.KeyTasks(c.Tasks, run.Grader)
		runs = append(runs, run)
	}
	return runs, nil
}

// Measured returns the cases that have something to measure.
func (runs Cases) Measured() Cases {
	return slices.DeleteFunc(slices.Clone(runs), func(c *CaseRun) bool { return c.verdict == gate.Unchanged })
}

// Digest covers all that the cases' verdicts depend on, but the models.
func (runs Cases) Digest() string {
	var parts []any
	for _, c := range runs {
		parts = append(parts, c.Skill.Key(), c.Skill.Content(c.Accepted), c.Skill.Content(c.Present), c.MustLead, c.Unchanged, runner.Keys(c.Items), runner.Graders(c.Items), c.Target)
	}
	return digest.Of(parts...)
}

// Judge applies the regression rule to each case. Those that the budget does not reach stay inconclusive.
func (runs Cases) Judge(ctx context.Context, r *runner.Runner, sampling string) (err error) {
	runs = runs.Measured()
	owners := runs.share()
	for _, c := range owners {
		_, familyOf := c.Models.Families()
		rule := gate.Case{Tasks: Suite(c.own), Target: c.target, FamilyOf: familyOf, Pooled: c.pooled, MustLead: c.MustLead}
		if c.verdict, err = rule.Judge(len(owners), caseStages{c, ctx, r, sampling}); err != nil {
			break
		}
		scripts, err := r.Journal.FailingScripts(c.own)
		if err != nil {
			return err
		}
		// A script that rejects the present text's answers may crash on them, so the accepted text must have met it too.
		if i := slices.IndexFunc(scripts, result.FailingScript.Crashes); i >= 0 && len(c.stages) > 0 {
			c.crashed = &scripts[i]
		}
	}
	verdicts := make([]gate.Verdict, len(runs))
	for i, c := range runs {
		verdicts[i] = c.overall()
	}
	for i, c := range runs {
		c.verdict = verdicts[i]
	}
	return err
}

// caseStages runs the trials that the regression rule asks for.
type caseStages struct {
	*CaseRun
	ctx      context.Context
	runner   *runner.Runner
	sampling string
}

func (c caseStages) factory(step string) runner.TrialFactory {
	part := fmt.Sprintf("%.8s-%s", c.part, step)
	return runner.TrialFactory{Sampling: c.sampling, Stage: gate.Regress, Part: part, Subjects: c.Models.Subjects, Grader: c.Grader}
}

func (c caseStages) Alone(cells []gate.Cell) (pairs []gate.Pair, err error) {
	present := c.factory("alone").OnModels(result.After, c.Models.AfterArm(runner.SkillArm(c.Skill, c.Present)))
	var trials []runner.Trial
	for _, cell := range cells {
		trials = append(trials, present[cell.Model].Trial(cell.Round, &c.own[cell.Task]))
	}
	outcomes, err := c.runner.Batch(c.ctx, trials)
	if err != nil {
		return nil, err
	}
	c.alone = trials
	for i, cell := range cells {
		pairs = append(pairs, pairOf(cell, result.Outcome{}, outcomes[i]))
	}
	return pairs, nil
}

func (c caseStages) Pairs(design gate.Design) (*gate.Gate, error) {
	step := "pairs"
	if design.Target != nil {
		step = "target"
	}
	s := NewPairs(c.factory(step), design, c.own, Arms{Before: runner.SkillArm(c.Skill, c.Accepted), After: c.Models.AfterArm(runner.SkillArm(c.Skill, c.Present))})
	c.stages = append(c.stages, s)
	g, err := s.Run(c.ctx, c.runner)
	if err != nil || g.Verdict() != gate.Unsettled {
		return g, err
	}
	// A case that errors left unsettled would pass for no news.
	for t := range s.Trials() {
		if failure := c.runner.Journal.Outcome(t).Error; failure != "" {
			return g, errors.New("errors left " + c.Name + " without a verdict: " + result.Cause(failure))
		}
	}
	return g, nil
}

// Named returns the names of the cases that ended so.
func (runs Cases) Named(verdict gate.Verdict) (names []string) {
	for _, c := range runs {
		if c.verdict == verdict {
			names = append(names, c.Name)
		}
	}
	return names
}

// Everyone returns every model that the cases call, as subjects or as judges.
func (runs Cases) Everyone() (set runner.ModelSet) {
	known := map[string]bool{}
	for _, c := range runs {
		for _, model := range c.Models.For(c.Tasks...).All() {
			if key := fmt.Sprint(model.Identity(), model.KeyEnv, model.HeaderVariables()); !known[key] {
				known[key], set.Subjects = true, append(set.Subjects, model)
			}
		}
	}
	return set
}

package harness

import (
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/record"
	"abtest/models"
)

// last returns the latest stage that has pairs, or nil.
func (r *run) last() *stage.Pairs {
	for _, s := range []*stage.Pairs{r.confirm, r.beside, r.measure} {
		if s != nil && s.Gate.Pairs() > 0 {
			return s
		}
	}
	return nil
}

// conclusion describes a finished run. It decides nothing.
func (r *run) conclusion(verdict gate.Verdict) *record.Conclusion {
	outcome := r.journal.Outcome
	res := &result.Result{
		Experiment: r.ID, Kind: result.KindRun, Verdict: verdict, Scope: gate.SeenTasks, Stage: gate.Screen, Attempt: r.rank, Simulated: r.Models.Simulated(),
		Arms: map[result.Role]result.ArmSummary{}, Edit: result.SummarizeEdit(r.edit.Skill, r.edit.Before, r.after()), Spent: r.record.Spent(r.journal), Swap: r.swap(),
		FailingScripts: r.failingScripts, Setup: result.Setup{Command: r.options.CommandLine.Again(), Seed: r.Seed, Gate: r.Gate, Budget: r.Budget},
	}
	var counted []runner.Trial
	if r.screen != nil {
		counted = slices.Clone(r.screen.Counted)
		res.Arms = stage.SummarizeArms(slices.Values(counted), outcome)
		res.Stages = append(res.Stages, stage.SummarizeStage(gate.Screen, slices.Values(counted), outcome, r.screen.WhyStopped(r.labels())))
	}
	if s := r.selection; s != nil {
		counted = slices.Concat(counted, s.Counted)
		res.Stage, res.Arms, res.Selection = gate.Select, map[result.Role]result.ArmSummary{}, s.Summary()
		res.Stages = append(res.Stages, stage.SummarizeStage(gate.Select, slices.Values(s.Counted), outcome, s.WhyStopped()))
	}
	for _, s := range []*stage.Pairs{r.measure, r.beside, r.confirm} {
		if s != nil {
			counted = slices.AppendSeq(counted, s.Trials())
			res.Stages = append(res.Stages, s.Summary(outcome, r.labels()))
		}
	}
	r.describeTasks(res)
	counted = append(counted, r.guard.Describe(res, outcome)...)
	if s := r.last(); s != nil {
		describePairs(res, s, outcome)
	}
	if r.purpose == forNoise {
		res.Kind = result.KindAA
	}
	if verdict == gate.Noise {
		res.Noise = r.measure.Noise()
	}
	target := r.describeTarget(res)
	if verdict == gate.Inconclusive {
		res.Shortfall = r.shortfall()
	}
	c := &record.Conclusion{
		Result: res, Grading: r.grading(), Settings: r.settings(gateRules), Rules: gateRules, Models: r.Models.OnceSwapped().Spec(), Swap: r.recordedSwap(), Concurrency: r.Concurrency,
		Protected: r.protected(), Tested: r.tested, Target: target, Items: slices.Clone(r.items), TaskSources: r.TaskSources,
	}
	c.Attach(counted, outcome)
	c.MarkPrivate(r.Project.Root)
	if r.library != nil {
		r.describeLibrary(res)
	}
	res.Reason = res.Sentence(r.facts())
	res.Skipped = r.Skipped
	res.Notes = slices.Concat(r.refinement.Notes(), r.observations(res), r.cautions(r.split), r.record.Review)
	if r.library != nil {
		res.Notes = slices.Concat(res.Library.ContrastNotes(), res.Library.UseNotes(), res.Notes)
	}
	return c
}

// describeTasks names the dev tasks and checks that moved, and only counts the held-out ones.
func (r *run) describeTasks(res *result.Result) {
	if s := r.confirm; s != nil && s.Gate.HeldOut && s.Gate.Pairs() > 0 {
		_, res.HeldOut = result.RankTasks(s.TaskEffects())
	}
	dev := r.devStages()
	if len(dev) == 0 {
		return
	}
	effects := dev[0].TaskEffects()
	var trials []runner.Trial
	listed := map[string]bool{}
	for _, s := range dev {
		for i, effect := range s.TaskEffects() {
			if effect.Pairs > effects[i].Pairs {
				effects[i] = effect
			}
		}
		for t := range s.Trials() {
			if !listed[t.ID] {
				listed[t.ID], trials = true, append(trials, t)
			}
		}
	}
	res.Tasks, res.Dev = result.RankTasks(effects)
	res.Checks, res.CheckCounts = stage.MovedChecks(dev...)
	res.DevArms = stage.SummarizeArms(slices.Values(trials), r.journal.Outcome)
	res.Usage = result.UsageOf(stage.Replies(r.journal.Outcome, dev...), res.Spent.Reused > 0)
}

// devStages returns those of measure's parts that have pairs.
func (r *run) devStages() []*stage.Pairs {
	return slices.DeleteFunc([]*stage.Pairs{r.measure, r.beside}, func(s *stage.Pairs) bool { return s == nil || s.Gate.Pairs() == 0 })
}

func describePairs(res *result.Result, s *stage.Pairs, outcome func(runner.Trial) result.Outcome) {
	res.Stage, res.Scope = s.Stage, s.Gate.Scope()
	if res.Effect = s.Gate.Effect(); res.Effect != nil && !res.Effect.Rough {
		res.Confidence = 1 - 2/s.Gate.IntervalThreshold()
	}
	if general, ok := s.Gate.GeneralInterval(); ok && s.Gate.HeldOut {
		res.General = &general
	}
	if !res.Verdict.Promotes() && res.Scope == gate.General {
		res.Scope = gate.TheseTasks
	}
	res.Arms, res.Preference = s.ArmSummaries(outcome), s.Preferences()
	if res.Swap == nil {
		res.Families = s.Groups(outcome, func(_ runner.KeyedTask, m models.Model) []string { return []string{m.Family} })
	} else {
		res.MeasureSwap(stage.Replies(outcome, s))
	}
	res.Models = s.Groups(outcome, func(_ runner.KeyedTask, m models.Model) []string { return []string{res.Swap.Heading(m.Name)} })
	res.Tags = s.Groups(outcome, func(item runner.KeyedTask, _ models.Model) []string { return item.Task.Tags })
}

func (r *run) facts() result.Facts {
	f := result.Facts{
		OutOfBudget: r.outOfBudget, Guarding: r.guard != nil, Blocked: r.guard.Named(gate.Blocked),
		NewSkill: r.edit.Before.Text == "", RelatedJudge: r.Models.SharesJudgesFamily(),
	}
	f.Families, _ = r.Models.Families()
	if s := r.last(); s != nil {
		harmed, carried := s.Gate.FamilyConflicts()
		f.Ended, f.Tasks, f.HeldOut, f.Harmed, f.Carried = s.Gate.Verdict(), s.TasksTried(), s.Gate.HeldOut, r.familyNames(harmed), r.familyNames(carried)
		f.JudgedLength = s.JudgedLength(r.journal.Outcome)
		f.Reason, f.OnTarget = s.Gate.Reason(), s.Gate.Target != nil
		f.OthersUnsettled = r.beside != nil && r.beside.Gate.Reason() == gate.OthersUnsettled
		f.FamiliesUndecided = s.Stage == gate.Confirm && s.Gate.EvidenceOfGain() >= s.Gate.Threshold && !r.Gate.NeedGeneral
	} else if r.screen != nil {
		f.Tasks = r.screen.Tasks
	}
	return f
}

func (r *run) familyNames(families []int) (names []string) {
	all, _ := r.Models.Families()
	for _, family := range families {
		names = append(names, all[family])
	}
	return names
}

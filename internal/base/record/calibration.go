package record

import (
	"fmt"
	"maps"
	"slices"

	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/internal/base/input"
	"abtest/internal/base/ledger"
	"abtest/internal/base/wording"
	"abtest/judge"
	"abtest/tasks"
)

// CriterionKey names a criterion by its words.
func CriterionKey(text string) string { return digest.Of(input.OneLine(text))[:12] }

// Criteria returns, by their keys, all that the tasks ask of a judge.
func Criteria(suite ...tasks.Task) map[string]string {
	criteria := map[string]string{}
	for _, task := range suite {
		for _, check := range task.Checks {
			if check.Kind.IsJudged() {
				criteria[CriterionKey(check.Value)] = check.Value
			}
		}
	}
	return criteria
}

// TallyOf gives a tally its stored form.
func TallyOf(t judge.Tally, criteria ...string) ledger.Tally {
	return ledger.Tally{Criteria: criteria, BothPass: t.BothPass, FalseFail: t.FalseFail, FalsePass: t.FalsePass, BothFail: t.BothFail}
}

func countsOf(t ledger.Tally) judge.Tally {
	return judge.Tally{BothPass: t.BothPass, FalseFail: t.FalseFail, FalsePass: t.FalsePass, BothFail: t.BothFail}
}

// JudgeCheckOf gives a calibration its stored form.
func JudgeCheckOf(identity, name string, c judge.Calibration, fooledBy []string) *ledger.JudgeCheck {
	return &ledger.JudgeCheck{
		Judge: identity, Name: name, Answers: c.Answers, Agreement: c.Agreement, Kappa: c.Kappa,
		FalsePass: c.FalsePass.Rate, FalseFail: c.FalseFail.Rate, FooledBy: fooledBy, Summary: c.Sentence(name, fooledBy),
	}
}

// calibrations returns a judge's calibrations, newest first. Its labels on the criteria make one more, as old as the latest of them.
func calibrations(log ledger.Log, identity string, criteria map[string]string) (found []ledger.Event) {
	var latest *ledger.Event
	var all judge.Tally
	byCriterion := map[string]judge.Tally{}
	standing := map[string]bool{}
	for _, e := range log.Labels() {
		standing[e.ID] = true
		if l := e.Label; l.Graded() && l.Judge == identity && criteria[l.Criteria[l.Place]] != "" {
			var one judge.Tally
			one.Add(judge.Label{Human: l.Human == ledger.Pass, Judge: &l.Passed})
			latest, all, byCriterion[l.Criteria[l.Place]] = e, all.Plus(one), byCriterion[l.Criteria[l.Place]].Plus(one)
		}
	}
	for i := len(log) - 1; i >= 0; i-- {
		switch e := &log[i]; {
		case e.Type == ledger.Calibration && e.Calibration.Judge == identity:
			// A calibration lapses once most of its labels are withdrawn.
			if withdrawn := slices.DeleteFunc(slices.Clone(e.Labels), func(id string) bool { return standing[id] }); 2*len(withdrawn) <= len(e.Labels) {
				found = append(found, *e)
			}
		case e == latest:
			labelled := ledger.Event{Calibration: JudgeCheckOf(identity, e.Label.JudgeName, all.Calibration(), nil)}
			for _, key := range slices.Sorted(maps.Keys(byCriterion)) {
				labelled.Tallies = append(labelled.Tallies, TallyOf(byCriterion[key], key))
			}
			found = append(found, labelled)
		}
	}
	return found
}

func speaksFor(t ledger.Tally, criteria map[string]string) bool {
	return len(criteria) > 0 && len(t.Criteria) == 0 || slices.ContainsFunc(t.Criteria, func(key string) bool { return criteria[key] != "" })
}

// CheckJudge refuses a judge that is shown to do no better than chance on the criteria together, or on any one of them.
// A later calibration clears an earlier one only if it shows the opposite.
func CheckJudge(log ledger.Log, identity string, criteria map[string]string) error {
	open, cleared := maps.Clone(criteria), false
	for _, e := range calibrations(log, identity, criteria) {
		// What is known of these criteria outweighs an older calibration that spoke of the judge in general.
		tallies := slices.DeleteFunc(slices.Clone(e.Tallies), func(t ledger.Tally) bool { return !speaksFor(t, open) || cleared && len(t.Criteria) != 1 })
		var all judge.Tally
		for _, t := range tallies {
			if all = all.Plus(countsOf(t)); len(t.Criteria) == 1 && countsOf(t).AtChance() {
				return errAtChance(e.Calibration.Name, fmt.Sprintf(" on %.80q", open[t.Criteria[0]]), countsOf(t))
			}
		}
		if all.AtChance() {
			return errAtChance(e.Calibration.Name, "", all)
		}
		if !all.BeatsChance() {
			continue
		}
		cleared = true
		for _, t := range tallies {
			if len(t.Criteria) == 0 {
				return nil
			}
			for _, key := range t.Criteria {
				delete(open, key)
			}
		}
	}
	return nil
}

func errAtChance(name, where string, t judge.Tally) error {
	return fmt.Errorf("the judge %s does no better than chance%s, so its grades can promote nothing: it passed %d of the %s that people failed, and %d of the %d that they passed. "+
		"Reword the criteria or choose another judge, and try that on the same labels with `abtest calibrate`. "+
		"If the labels were wrong, calibrate again with mended ones, or withdraw them with `abtest label ID --clear`",
		name, where, t.FalsePass, wording.Plural(t.FalsePass+t.BothFail, "answer"), t.BothPass, t.BothPass+t.FalseFail)
}

func (c *Conclusion) criteria() map[string]string {
	suite := make([]tasks.Task, len(c.Items))
	for i, item := range c.Items {
		suite[i] = item.Task
	}
	return Criteria(suite...)
}

// CheckJudge refuses a verdict whose judge has been shown to do no better than chance.
func (c *Conclusion) CheckJudge(log ledger.Log) error {
	if c.Result.Setup.Judge == nil {
		return nil
	}
	return CheckJudge(log, c.Result.Setup.Judge.Digest, c.criteria())
}

// CanLabel reports whether the judge passed or failed answers that a person could label. The tasks of a regression have no sides to go by.
func (c *Conclusion) CanLabel() bool {
	judgedAsWritten := func(check tasks.Check) bool { return check.Kind == tasks.Judge && check.Transforms == nil }
	return c.Result.Setup.Judge != nil && c.Result.Kind != result.KindRegress &&
		slices.ContainsFunc(c.Items, func(item runner.KeyedTask) bool { return slices.ContainsFunc(item.Task.Checks, judgedAsWritten) })
}

// addCalibration says how far the judge can be trusted. It is not stored, as the judge may be calibrated later.
func (c *Conclusion) addCalibration(r *result.Result, log ledger.Log) {
	model := r.Setup.Judge
	if model == nil {
		return
	}
	criteria, remedy := c.criteria(), ""
	switch {
	case c.CanLabel():
		remedy = fmt.Sprintf(" Check it in a few minutes with `abtest label %s`.", r.Experiment)
	case slices.ContainsFunc(c.Items, func(item runner.KeyedTask) bool { return item.Task.Has(tasks.Judge) }):
		remedy = " Measure it with `abtest calibrate`."
	}
	note := fmt.Sprintf("The judge %s has no calibration, so how often it is wrong is unknown.%s", model.Name, remedy)
	if found := calibrations(log, model.Digest, criteria); len(found) > 0 {
		at := slices.IndexFunc(found, func(e ledger.Event) bool {
			return e.Tallies == nil || slices.ContainsFunc(e.Tallies, func(t ledger.Tally) bool { return speaksFor(t, criteria) })
		})
		r.Calibration = (*result.JudgeCheck)(found[max(at, 0)].Calibration)
		if note = r.Calibration.Summary; at < 0 {
			note += " That was on other criteria." + remedy
		}
	}
	r.Notes = append(slices.Clip(r.Notes), note)
	if err := CheckJudge(log, model.Digest, criteria); err != nil {
		r.Notes = append(r.Notes, wording.Sentence(err.Error(), false))
		if r.Verdict.Promotes() {
			r.Next = result.NextStep{Say: "Do not land this, as its judge does no better than chance. Reword the criteria or choose another judge, and run again"}
		}
	}
}

// HeldOut returns the prompts whose answers a person must not see.
func (s *StoredExperiment) HeldOut(log ledger.Log) map[string]bool {
	held := s.hidden(log)
	for prompt, standing := range RotationOf(HistoryOf(log, s.Edit)) {
		held[prompt] = held[prompt] || standing.Live()
	}
	return held
}

// TasksByTrial returns the task of each counted trial, as it was run.
func (s *StoredExperiment) TasksByTrial() (map[string]*runner.KeyedTask, error) {
	counted, err := s.counted()
	items := make(map[string]*runner.KeyedTask, len(counted))
	for _, trial := range counted {
		items[trial.ID] = &s.Conclusion.Items[trial.Item]
	}
	return items, err
}

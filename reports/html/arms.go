package html

import (
	"fmt"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

func armsCell(r *result.Result) *htmlCell {
	before, after, baseline := r.Arms[result.Before], r.Arms[result.After], r.Arms[result.Baseline]
	if before.Trials+after.Trials == 0 {
		return nil
	}
	c := &htmlCell{ID: "arms", Title: "Pass rates", Finding: armsFinding(r)}
	var rows []intervalRow
	for _, role := range result.Roles {
		if arm := r.Arms[role]; arm.Trials > 0 {
			rows = append(rows, intervalRow{
				Label: armName(r, role), Note: fmt.Sprintf("%d of %d passed", arm.Passed, arm.Trials), Point: new(arm.PassRate()), Interval: &arm.Wilson,
				Value: reports.PassRate(arm), Range: reports.RateRange(arm.Wilson), Tone: string(role), Main: role == result.After,
			})
		}
	}
	passed := "passed"
	if r.OnTarget() {
		passed = "passed the target"
	}
	c.Body.add(ratePlot(rows, "Share of answers that "+passed+", with the likely range of each."))
	if onDev := reports.BaselineOnDev(r); onDev != "" {
		c.Body.say("With no skill at all, %s", onDev)
	}
	if reports.PartCredit(r) && r.Effect != nil {
		c.Body.say("The effect is of mean scores, which can differ from pass rates: %s before and %s after.", reports.MeanScore(before), reports.MeanScore(after))
	}
	c.Method.say("Each range is a 95%% Wilson interval. It describes one arm alone, and treats its answers as independent. Two that overlap do not mean that there is no effect: that is measured on pairs of answers to the same task. Trials that ended in an error are left out here.")
	if baseline.Trials > 0 && r.Library == nil {
		c.Method.say("The baseline gets no skill at all. It may run on fewer tasks than the other arms, and it decides nothing.")
	}
	for _, table := range reports.ArmsTables(r) {
		c.Method.table(table)
	}
	return c
}

func armName(r *result.Result, role result.Role) string {
	switch c := r.Comparison; {
	case r.Kind == result.KindLibrary:
		return wording.Capitalized(result.LibraryArms[role])
	case role == result.Baseline:
		return "Baseline, no skill"
	case r.Swap != nil:
		return wording.Capitalized(string(role)) + ": " + r.Swap.Names(role)
	case c != nil && role == result.Before:
		return c.Before
	case c != nil:
		return c.After
	}
	return wording.Capitalized(string(role))
}

func armsFinding(r *result.Result) string {
	before, after := r.Arms[result.Before], r.Arms[result.After]
	l := r.Labels()
	var rates string
	switch {
	case r.Stage == gate.Screen:
		return fmt.Sprintf("%s passed %d of %s in the screen stage, where %s is not tried.", wording.Capitalized(l.Before), before.Passed, wording.Plural(before.Trials, "trial"), l.After)
	case r.Kind == result.KindRegress && before.Trials+before.Errors == 0:
		return fmt.Sprintf("The present text answered alone, and passed %d of %s.", after.Passed, wording.Plural(after.Trials, "trial"))
	case after.Trials == 0:
		return fmt.Sprintf("%s, %s passed %d of %s. No answer under %s has a score.", armsSource(r), l.Before, before.Passed, wording.Plural(before.Trials, "trial"), l.After)
	case before.Trials == 0:
		return fmt.Sprintf("%s, %s passed %d of %s. No answer under %s has a score.", armsSource(r), l.After, after.Passed, wording.Plural(after.Trials, "trial"), l.Before)
	case r.Kind == result.KindLibrary:
		rates = "%s of answers passed with the recommended subset, against %s with the whole library"
	case r.Kind == result.KindAA:
		rates = "%s of answers passed in one and %s in the other"
	case r.Comparison != nil:
		return fmt.Sprintf("%q passed %s of its trials, against %s for %q.", r.Comparison.After, reports.PassRate(after), reports.PassRate(before), r.Comparison.Before)
	case r.Swap != nil:
		rates = "%s of answers passed with " + r.Labels().After + ", against %s with " + r.Labels().Before
	case r.OnTarget():
		rates = "%s of answers passed the target after the edit, against %s before"
	default:
		rates = "%s of answers passed after the edit, against %s before"
	}
	finding := armsSource(r) + ", " + fmt.Sprintf(rates, reports.PassRate(after), reports.PassRate(before))
	if baseline := r.Arms[result.Baseline]; baseline.Trials > 0 {
		finding += " and " + reports.PassRate(baseline) + " with no skill"
	}
	return finding + "."
}

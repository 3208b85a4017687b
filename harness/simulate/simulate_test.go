package simulate

import (
	"flag"
	"math"
	"slices"
	"testing"

	"abtest/harness/gate"
)

var runs = flag.Int("runs", 200, "simulated experiments for each row; from 2,000 on, no sampling error is allowed for")

// expected figures come from an independent simulation of the method, with 2,000 experiments a row.
type expected struct {
	promoted      float64
	trials, later int
}

// shareAgrees allows 3 points, and a quick run its sampling error.
func shareAgrees(got, want float64, runs int) bool {
	allowed := 0.03
	if runs < 2000 {
		allowed += 2.5 * math.Sqrt(want*(1-want)/float64(runs))
	}
	return math.Abs(got-want) <= allowed
}

// trialsAgree allows 15%, and a quick run twice that, as a median moves in steps of a look.
func trialsAgree(got, want float64, runs int) bool {
	allowed := 0.15
	if runs < 2000 {
		allowed *= 2
	}
	return math.Abs(got/want-1) <= allowed
}

func compareRows(t *testing.T, runs int, rows []Row, want []expected) {
	t.Helper()
	for i, w := range want {
		row, report := rows[i], t.Logf
		if !shareAgrees(row.Promoted, w.promoted, runs) || !trialsAgree(float64(row.Trials), float64(w.trials), runs) || !trialsAgree(float64(row.Later), float64(w.later), runs) {
			report = t.Errorf
		}
		report("%s: promoted %.3f in %d trials, %d later; expected %v", row.Truth, row.Promoted, row.Trials, row.Later, w)
	}
}

func TestScenariosAgreeWithTheMethod(t *testing.T) {
	rows := Scenarios(*runs, 1)
	compareRows(t, *runs, rows, []expected{
		{0.97, 56, 32}, {0.97, 72, 40}, {0.72, 96, 52}, {0.84, 74, 44}, {1, 52, 28}, {0, 36, 16}, {0.004, 76, 36}, {0.001, 68, 32},
		{0.35, 124, 64}, {0.05, 75, 39}, {0.98, 76, 44}, {0.08, 92, 44}, {1, 27, 21}, {0.003, 76, 36},
		{0.001, 188, 96}, {0.72, 1120, 1084}, {0.97, 634, 550}, {1, 356, 320}, {1, 172, 136}, {0, 108, 48}, {0, 244, 216}, {0.07, 514, 494}, {0, 860, 840},
	})
	row := func(truth string) Row {
		return rows[slices.IndexFunc(rows, func(r Row) bool { return r.Truth == truth })]
	}
	for _, c := range []struct {
		truth   string
		verdict gate.Verdict
		share   float64
	}{
		{"4 x 5, one check fixed and one broken", gate.Mixed, 0.99}, {"-20", gate.Worse, 0.67},
		{"named, 4 x 5: the check is fixed", gate.Fixed, 1}, {"named, 4 x 5: fixed, and another broken", gate.Mixed, 0.98},
		{"named, 80 tasks: one task 10% to 95%", gate.Fixed, 0.98}, {"named, 20 x 5: a check fixed on every task", gate.Fixed, 1},
	} {
		if got := row(c.truth).Verdicts[c.verdict]; !shareAgrees(got, c.share, *runs) {
			t.Errorf("%s: %s in %.3f, want %.3f", c.truth, c.verdict, got, c.share)
		}
	}
	for _, truth := range []string{
		"+30 in two families, -30 in a third", "goal no-worse: a loss of 10",
		"named, 4 x 5: a check at 50%, no change", "named, 80 tasks: no change", "named, 20 x 5: fixed on the dev tasks only",
	} {
		if got := row(truth).Promoted; got > 0.025 {
			t.Errorf("%s: promoted in %.3f", truth, got)
		}
	}
}

func TestRegressionCasesAgreeWithTheMethod(t *testing.T) {
	want := []CaseRow{{"", 0, 12}, {"", 0, 27}, {"", 0.003, 161}, {"", 0.98, 122}, {"", 1, 54}}
	for i, row := range Cases(*runs, 1) {
		if !shareAgrees(row.Blocked, want[i].Blocked, *runs) || !trialsAgree(row.MeanTrials, want[i].MeanTrials, *runs) {
			t.Errorf("%+v, want %+v", row, want[i])
		}
	}
}

func TestAGainOnEveryCheckIsNotChasedAsOneTarget(t *testing.T) {
	broad := []scenario{{"4 tasks", onEveryCheck(4, 1, 0.75)}, {"20 tasks", onEveryCheck(20, 2, 0.7)}, {"70 tasks", onEveryCheck(70, 2, 0.85)}}
	for _, row := range rowsOf(broad, 50, 1) {
		if row.Verdicts[gate.Improved] < 0.65 {
			t.Errorf("%+v", row)
		}
	}
}

func TestUselessEditsAreRarelyPromotedHoweverManyAreTried(t *testing.T) {
	campaigns, allowed := min(*runs, 1000), 0.05
	if *runs < 2000 {
		allowed += math.Sqrt(0.05 * 0.95 / float64(campaigns))
	}
	for _, c := range Contests(campaigns, 1) {
		if c.Gate > allowed || c.Rule < 0.5 {
			t.Errorf("%+v", c)
		}
	}
}

func TestForecastRespectsBudgetAndHeadroom(t *testing.T) {
	study := Study{Settings: gate.Defaults(), FamilyOf: []int{0, 1}, Attempt: 1, Dev: 4, Trials: 300, Known: fixedRates(2, 0.1, 0.9, 0.9, 0.9)}
	prospects := Forecast(study, 50, 1)
	if slices.ContainsFunc(prospects, func(p Prospect) bool { return p.TrialsHigh > study.Trials || p.Gain > 0.3+1e-9 }) {
		t.Errorf("a prospect is over the budget or the headroom: %+v", prospects)
	}
	if first, last := prospects[0], prospects[len(prospects)-1]; first.Promoted > 0 || last.Promoted < 0.7 {
		t.Errorf("a loss is promoted in %g, and the largest gain in %g", first.Promoted, last.Promoted)
	}
}

func TestForecastOfAFixedCheck(t *testing.T) {
	study := Study{Settings: gate.Defaults(), FamilyOf: []int{0}, Attempt: 1, Dev: 4, Tasks: evenTasks(4, 5), Trials: 1000, Baseline: 4}
	if p := Forecast(study, 100, 1)[0]; !p.CheckFixed || p.Verdicts[gate.Fixed] < 0.9 || p.Trials > 75 || math.Abs(p.Gain-0.046) > 1e-9 {
		t.Errorf("found: %+v", p)
	}
	study.Settings.NoSearch = true
	if p := Forecast(study, 10, 1)[0]; p.CheckFixed {
		t.Errorf("with the search off: %+v", p)
	}
	study.Named = []gate.CheckID{{Task: 2, Check: 1}}
	if p := Forecast(study, 100, 1); len(p) != 2 || p[0].Promoted > 0.02 || p[1].Verdicts[gate.Fixed] < 0.9 {
		t.Errorf("named: %+v", p)
	}
}

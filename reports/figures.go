package reports

import (
	"fmt"
	"strconv"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/stats"
)

// NoFigure fills a cell that has nothing to show.
const NoFigure = "-"

// LikelyRange heads a column of intervals. The report's method folds say how each is worked out.
const LikelyRange = "likely range"

// RateRange words an interval of rates.
func RateRange(interval stats.Interval) string {
	return wording.Percent(interval.Lo) + " to " + wording.Percent(interval.Hi)
}

// PointsRange words an interval of differences.
func PointsRange(interval stats.Interval) string {
	return wording.Points(interval.Lo) + " to " + wording.Points(interval.Hi)
}

// EffectRange words an effect's interval, and calls a rough one rough.
func EffectRange(effect *gate.Effect) string {
	if effect.Rough {
		return "roughly " + PointsRange(effect.Interval)
	}
	return PointsRange(effect.Interval)
}

// EffectCells returns an effect's estimate and interval.
func EffectCells(effect *gate.Effect) []string {
	if effect == nil {
		return []string{NoFigure, NoFigure}
	}
	return []string{wording.Points(effect.Estimate), EffectRange(effect)}
}

// PassRate words an arm's pass rate.
func PassRate(arm result.ArmSummary) string {
	if arm.Trials == 0 {
		return NoFigure
	}
	return wording.Percent(arm.PassRate())
}

// MeanScore words an arm's mean score.
func MeanScore(arm result.ArmSummary) string {
	if arm.Trials == 0 {
		return NoFigure
	}
	return wording.Percent(arm.Score)
}

// Level names the confidence of a result's intervals.
func Level(r *result.Result) string {
	return strconv.FormatFloat(float64(int(r.Confidence*1000+1e-6))/10, 'f', -1, 64) + "%"
}

// PartCredit reports whether mean scores tell more than pass rates do.
func PartCredit(r *result.Result) bool {
	for _, arm := range r.Arms {
		if wording.Percent(arm.Score) != wording.Percent(arm.PassRate()) {
			return true
		}
	}
	return false
}

// StageName gives a stage's purpose, then the name that --json and the manual have for it.
func StageName(stage gate.Stage) string {
	if result.Purpose(stage) == "" {
		return wording.Capitalized(string(stage))
	}
	return fmt.Sprintf("%s (%s)", wording.Capitalized(result.Purpose(stage)), stage)
}

// StageSize says how much a stage ran.
func StageSize(stage result.StageSummary) string {
	kind := "task"
	if stage.HeldOut {
		kind = "held-out task"
	}
	focus := map[result.Focus]string{result.FocusTarget: ", for the target", result.FocusOthers: ", for the other checks"}[stage.Focus]
	return wording.Plural(stage.Trials, "trial") + " on " + wording.Plural(stage.Tasks, kind) + focus
}

// Spending words trials and their cost.
func Spending(spent result.Spent) string {
	return wording.Plural(spent.Trials, "trial") + ", " + wording.Dollars(spent.USD)
}

// Reuse says how many answers cost nothing, to follow what was spent. It is empty if none did.
func Reuse(spent result.Spent) string {
	if spent.Reused == 0 {
		return ""
	}
	return "; " + wording.Plural(spent.Reused, "earlier answer") + " reused for free"
}

// SimulatedLabel marks a title whose models are simulated.
func SimulatedLabel(simulated bool) string {
	if simulated {
		return " (simulated models)"
	}
	return ""
}

// modelNames lists models, each with its family.
func modelNames(models ...result.ModelSummary) string {
	var names []string
	for _, model := range models {
		names = append(names, fmt.Sprintf("%s (%s)", model.Name, model.Family))
	}
	return strings.Join(names, ", ")
}

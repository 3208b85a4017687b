package html

import (
	"fmt"
	"strconv"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// A verdictCell heads the page. Its verdict, reason, next step and notes are the result's own words.
type verdictCell struct {
	*result.Result
	// Tone is good, bad, open or neutral.
	Tone    string
	Subject string
	// Next is the step that is left to do now.
	Next       result.NextStep
	ScopeWords string
	Figures    []keyFigure
	// Checks tells which checks moved, and what an answer takes.
	Checks htmlBlocks
	// ReadOn means that the next step is this report, so the page links to its answers in place of the command.
	ReadOn bool
}

func newVerdictCell(r *result.Result) verdictCell {
	v := verdictCell{Result: r, Tone: map[reports.Style]string{reports.Green: "good", reports.Red: "bad", reports.Yellow: "open"}[reports.VerdictStyle(r)], Subject: subjectOf(r)}
	v.ReadOn, v.Checks = r.AsksToReadAnswers(), leadingChecks(r)
	if r.Verdict == gate.Noise || r.Verdict == gate.Unchanged {
		v.Tone = "neutral"
	}
	if r.Effect == nil || r.Kind == result.KindAA {
		return v
	}
	v.ScopeWords = reports.ScopeWords(r)
	v.Figures = []keyFigure{
		effectFigure("Effect", r.Effect),
		{"Pass rate", reports.PassRate(r.Arms[result.Before]) + " → " + reports.PassRate(r.Arms[result.After]), "before and after"},
	}
	// The effect is of scores, so those stand beside it wherever they are not the pass rates.
	if reports.PartCredit(r) {
		v.Figures[1] = keyFigure{"Mean score", reports.MeanScore(r.Arms[result.Before]) + " → " + reports.MeanScore(r.Arms[result.After]), "before and after"}
	}
	if r.OnTarget() {
		v.Figures = []keyFigure{{"Target", reports.PassRate(r.Arms[result.Before]) + " → " + reports.PassRate(r.Arms[result.After]), r.Target.Change()}}
		if o := r.Others; o != nil && o.Effect != nil {
			v.Figures = append(v.Figures, effectFigure("Other checks", o.Effect))
		} else {
			v.Figures = append(v.Figures, effectFigure("Effect on it", r.Effect))
		}
	}
	if c := r.Comparison; c != nil {
		v.Figures = append(v.Figures, keyFigure{"Tasks", strconv.Itoa(c.Tasks), "run under both arms"})
	} else {
		v.Figures = append(v.Figures, keyFigure{"Spent", wording.Dollars(r.Spent.USD), "on " + wording.Plural(r.Spent.Trials, "trial") + " in all" + reports.Reuse(r.Spent)})
	}
	return v
}

func effectFigure(label string, effect *gate.Effect) keyFigure {
	if effect.Rough {
		return keyFigure{label, result.SignedSize(effect), reports.EffectRange(effect)}
	}
	return keyFigure{label, result.SignedSize(effect), "likely " + reports.PointsRange(effect.Interval)}
}

func subjectOf(r *result.Result) string {
	switch {
	case r.Comparison != nil:
		return fmt.Sprintf("%q against %q", r.Comparison.After, r.Comparison.Before)
	case r.Eval != nil:
		return reports.EvalSubject(r)
	case r.Kind == result.KindSearch:
		return "the search for a better " + r.Search.Skill
	case r.Library != nil:
		return reports.LibrarySubject(r)
	case r.Kind == result.KindChanged:
		return wording.Plural(len(r.Skills), "changed skill")
	case r.Edit == nil:
		return wording.Plural(len(r.Cases), "regression case")
	case r.Kind == result.KindAA:
		return r.Edit.Skill + " against itself"
	case r.Selection != nil && r.Selection.Winner == "":
		return r.Edit.Skill + ": " + wording.Plural(len(r.Selection.Leaderboard), "candidate")
	}
	return result.Compared(r.Edit, r.Swap)
}

// freshFigure is the score to set beside one that luck flatters.
func freshFigure(r *result.Result) keyFigure {
	return keyFigure{"On fresh answers", reports.MeanScore(r.Arms[result.After]), "the old text scored " + reports.MeanScore(r.Arms[result.Before])}
}

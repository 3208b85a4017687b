package judge

import (
	"fmt"
	"strings"

	"abtest/internal/base/wording"
	"abtest/stats"
)

// A Calibration says how well a judge's labels match people's.
type Calibration struct {
	Answers int `json:"answers"`
	// Agreement is the share of answers with the same label from both, or 0 without answers.
	Agreement       float64        `json:"agreement"`
	AgreementWilson stats.Interval `json:"agreement_wilson"`
	// Kappa is nil where both gave every answer the same label.
	Kappa *float64 `json:"kappa"`
	// FalsePass is of the answers that people failed, and FalseFail of those that they passed.
	FalsePass Mistakes `json:"false_pass"`
	FalseFail Mistakes `json:"false_fail"`
	Tally     Tally    `json:"-"`
}

// Mistakes counts one kind of disagreement, among the answers where it could happen.
type Mistakes struct {
	Count int `json:"count"`
	Of    int `json:"of"`
	// Rate is nil if Of is 0.
	Rate   *float64       `json:"rate"`
	Wilson stats.Interval `json:"wilson"`
}

// Calibrate compares the judge with people, on the labels that have both.
func Calibrate(labels []Label) Calibration {
	var t Tally
	for _, label := range labels {
		t.Add(label)
	}
	return t.Calibration()
}

// Calibration works out the rates.
func (t Tally) Calibration() Calibration {
	c := Calibration{
		Answers: t.Answers(), Agreement: float64(t.Agreed()) / float64(max(t.Answers(), 1)), AgreementWilson: stats.Wilson(t.Agreed(), t.Answers()),
		FalsePass: mistakes(t.FalsePass, t.FalsePass+t.BothFail), FalseFail: mistakes(t.FalseFail, t.FalseFail+t.BothPass), Tally: t,
	}
	if kappa, ok := stats.Kappa(t.BothPass, t.FalseFail, t.FalsePass, t.BothFail); ok {
		c.Kappa = &kappa
	}
	return c
}

// Sentence words the calibration of a judge, which may have no name, with the kinds of probe that fooled it.
func (c Calibration) Sentence(name string, fooledBy []string) string {
	text := fmt.Sprintf("%s agrees with people on %.2f%% of %s (likely between %s and %s)", strings.TrimSpace("The judge "+name),
		100*c.Agreement, wording.Plural(c.Answers, "answer"), wording.Percent(c.AgreementWilson.Lo), wording.Percent(c.AgreementWilson.Hi))
	var faults []string
	if rate := c.FalsePass.Rate; rate != nil {
		faults = append(faults, "passes "+wording.Percent(*rate)+" of the wrong ones")
	}
	if rate := c.FalseFail.Rate; rate != nil {
		faults = append(faults, "fails "+wording.Percent(*rate)+" of the right ones")
	}
	if len(fooledBy) > 0 {
		faults = append(faults, "was fooled by "+wording.Series(fooledBy, "and")+" answers")
	}
	if text += "; it " + wording.List(faults) + "."; c.Tally.AtChance() {
		text += " That is no better than chance."
	}
	return text
}

func mistakes(count, of int) Mistakes {
	m := Mistakes{Count: count, Of: of, Wilson: stats.Wilson(count, of)}
	if of > 0 {
		m.Rate = new(float64(count) / float64(of))
	}
	return m
}

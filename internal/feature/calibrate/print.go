package calibrate

import (
	"fmt"
	"strconv"
	"strings"

	"abtest/internal/base/wording"
	"abtest/judge"
	"abtest/reports"
)

// Print prints how far a judge agrees with people.
func Print(t reports.Terminal, c *Result) {
	printDisagreements(t, c.Disagreements)
	rates := reports.Table{Title: "The judge against people's labels", Header: []string{"measure", "answers", "rate", reports.LikelyRange}}
	agreed := c.Answers - c.FalsePass.Count - c.FalseFail.Count
	if c.Answers > 0 {
		rates.Add("agreement", fmt.Sprintf("%d/%d", agreed, c.Answers), fmt.Sprintf("%.2f%%", 100*c.Agreement), reports.RateRange(c.AgreementWilson))
	}
	mistakes := func(name string, m judge.Mistakes) {
		if m.Rate != nil {
			rates.Add(name, fmt.Sprintf("%d/%d", m.Count, m.Of), fmt.Sprintf("%.2f%%", 100**m.Rate), reports.RateRange(m.Wilson))
		}
	}
	mistakes("wrong, but passed", c.FalsePass)
	mistakes("right, but failed", c.FalseFail)
	t.Table(rates)
	probes := reports.Table{Title: "Answers that deserve no pass", Header: []string{"kind", "tried", "passed"}}
	for _, probe := range c.Probes {
		probes.Add(probe.Kind, strconv.Itoa(probe.Tried), strconv.Itoa(probe.Passed))
	}
	t.Table(probes)
	t.Gap()
	if c.Unlabelled+c.Unjudged > 0 {
		t.Say("Left out: %s without a person's label, and %d without a verdict from the judge.", wording.Plural(c.Unlabelled, "answer"), c.Unjudged)
	}
	if len(c.Probes) > 0 {
		t.Say("Spent on calibrating this judge: %s.", wording.Dollars(c.USD))
	}
	t.Styled(reports.Bold, "%s", c.Reason)
	t.Notes(c.Notes)
	t.Next(c.Next)
}

const (
	mostDisagreements = 100
	longestExcerpt    = 300
)

func printDisagreements(t reports.Terminal, all []Disagreement) {
	for i, d := range all[:min(len(all), mostDisagreements)] {
		t.Heading("%s", strings.TrimSuffix(fmt.Sprintf("Disagreement %d of %d: %s", i+1, len(all), d.Criterion), ": "))
		t.Say("Task: %s", reports.Clipped(d.Prompt, longestExcerpt))
		t.Say("Answer: %s", reports.Clipped(d.Answer, longestExcerpt))
		t.Styled(reports.Yellow, "%s: %s", d.Who(), d.Reason)
	}
	if more := len(all) - mostDisagreements; more > 0 {
		t.Heading("There are %d more; --json has them all.", more)
	}
}

package stage

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
)

// Headline returns the verdict on a result's cases, and its reason. That names each skill that is deleted, or was not checked.
func (r *Review) Headline(res *result.Result, base string) (gate.Verdict, string) {
	verdict := gate.Unchanged
	if len(res.Cases) > 0 {
		verdict = mostUrgent(res.Cases).Verdict
	}
	var sentences []string
	say := func(clause string) {
		sentences = append(sentences, wording.Sentence(clause, res.Simulated && sentences == nil))
	}
	measured := r.Runs.Measured()
	about := func(v gate.Verdict, format string) {
		var names []string
		for _, c := range measured {
			if c.verdict == v && c.Change != "" {
				names = append(names, c.Name+" of "+c.Skill.Key())
			} else if c.verdict == v {
				names = append(names, c.Name)
			}
		}
		if list := wording.List(names); len(names) == len(measured) && names != nil {
			say(fmt.Sprintf(format, list))
		} else if names != nil {
			say(fmt.Sprintf(format, fmt.Sprintf("%s (%d of %d cases)", list, len(names), len(measured))))
		}
	}
	about(gate.Blocked, "%s fell short, and then fell behind the accepted text on fresh answers")
	for _, c := range r.NotRun {
		if c.Verdict == gate.Blocked {
			sentences = append(sentences, c.Skill+" is unloadable. "+c.Reason)
		}
	}
	for skills, reason := range r.byReason(gate.Broken) {
		lead := ""
		if r.Changes[skills[0]] != "" {
			lead = wording.List(skills) + " cannot be checked on "
		} else if sentences != nil {
			lead = "Not every case could be run: "
		}
		sentences = append(sentences, lead+strings.TrimSuffix(reason, ".")+".")
	}
	about(gate.NothingPasses, "the accepted text itself fails %s, so no loss could show there")
	about(gate.Inconclusive, "the budget ran out before %s could be settled")
	if slices.ContainsFunc(res.Cases, func(c result.CaseResult) bool { return c.Fell }) {
		about(gate.Unsettled, "a drop of over 10 points was seen but not proved, and %s could not be shown to hold")
	} else if verdict == gate.Unsettled {
		about(gate.Unsettled, "no case is shown to have dropped, but %s could not be shown to hold either")
	}
	for skills, reason := range r.byReason(result.Untested) {
		sentences = append(sentences, fmt.Sprintf("No task ran for %s. %s", wording.List(skills), reason))
	}
	switch held := len(measured.Named(gate.Holds)); {
	case verdict == gate.Holds:
		say("every case holds (" + wording.Plural(held, "case") + " measured)")
	case verdict == result.Untested && held > 0:
		say("the other changes hold (" + wording.Plural(held, "case") + " measured)")
	case verdict != gate.Unchanged:
	case base != "" && len(r.Changes) > 0:
		say("no skill says anything else than in " + base + ", so nothing was run")
	case base != "":
		say("no skill differs from " + base + ", so nothing was run")
	case len(r.Runs) > 0:
		say("no text that a regression case guards has changed, so nothing was run")
	default:
		say("there are no regression cases, so nothing was run")
	}
	for _, skill := range res.Skills {
		if r.Changes[skill.Skill] == Deleted && skill.Verdict != result.Untested {
			sentences = append(sentences, skill.Skill+" is deleted.")
		}
	}
	return verdict, strings.Join(sentences, " ")
}

// byReason yields the skills that ended so without being run, together where they share a reason.
func (r *Review) byReason(verdict gate.Verdict) iter.Seq2[[]string, string] {
	var reasons []string
	skills := map[string][]string{}
	for _, c := range r.NotRun {
		if c.Verdict != verdict {
			continue
		}
		if skills[c.Reason] == nil {
			reasons = append(reasons, c.Reason)
		}
		skills[c.Reason] = append(skills[c.Reason], c.Skill)
	}
	return func(yield func([]string, string) bool) {
		for _, reason := range reasons {
			if !yield(skills[reason], reason) {
				return
			}
		}
	}
}

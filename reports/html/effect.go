package html

import (
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

func effectCell(r *result.Result) *htmlCell {
	if r.Effect == nil {
		return nil
	}
	c := &htmlCell{ID: "effect", Title: "Effect"}
	score, overall := "the score", "Overall"
	if r.OnTarget() {
		score, overall = "the target's score", "The target"
	}
	c.Finding = fmt.Sprintf("%s, %s changed by %s.%s", armsSource(r), score, result.Describe(r.Effect), familiesFinding(r))
	const pairs = "A pair is one task on one model, answered under each %s. The effect is the mean of after minus before, where a score runs from 0 to 100 points. "
	switch {
	case r.Comparison != nil:
		c.Method.say("%s", r.Comparison.Method)
	case r.Effect.Rough:
		c.Method.say(pairs+"Its interval is rough: it tells when to give up, and rules nothing out. `--keep-going` goes on until a gain that matters is ruled out.", r.Labels().Arm)
	default:
		c.Method.say(pairs+"Its interval allows for the run having stopped as soon as it was settled, and errors widen it.", r.Labels().Arm)
	}
	rows := []intervalRow{effectRow(overall, wording.Plural(r.Effect.Pairs, "pair"), r.Effect)}
	rows[0].Main = true
	if o := r.Others; r.OnTarget() && o != nil && o.Effect != nil {
		rows = append(rows, effectRow("The other checks", wording.Plural(o.Pairs, "pair"), o.Effect))
		c.Method.say("The other checks were watched on the dev tasks. Their interval is rough, and the verdict promises nothing about them.")
	}
	if general := r.General; general != nil {
		rows = append(rows, intervalRow{Label: "On tasks like these", Interval: general, Range: reports.PointsRange(*general), Tone: intervalTone(*general)})
		c.Method.say("“On tasks like these” takes the held-out tasks as a sample of their kind, and rests on how much they differ. Where they moved alike, it can be narrower than the overall interval.")
	}
	c.Method.say("The rows below the overall one describe; with many of them, one can stand out by luck. To test a tag, run it alone on new tasks.")
	intervals := reports.Level(r) + " intervals"
	if r.Effect.Rough {
		intervals = "a rough interval overall"
	} else if slices.ContainsFunc(rows, func(row intervalRow) bool { return row.Rough }) {
		intervals += " unless they are rough"
	}
	caption := "After minus before, in points, with " + intervals + ". A filled mark has an interval that is clear of zero; a hollow one does not."
	for _, group := range []struct {
		noun  string
		list  []result.GroupEffect
		drawn bool
	}{
		// Where each family is one model, the two groups would be the same rows.
		{"family", r.Families, len(r.Families) > 1 && len(r.Families) != len(r.Models)},
		{"model", r.Models, len(r.Models) > 1},
		{"tag", r.Tags, len(r.Tags) > 0},
	} {
		c.Method.table(reports.GroupsTable(group.noun, group.list))
		if group.drawn {
			rows = append(rows, groupRows(r, group.noun, group.list)...)
		}
	}
	margin, meaning := r.Setup.Gate.MinEffect, " The dashed line is the smallest gain that matters."
	if r.Setup.Gate.Goal == gate.NoWorse {
		margin, meaning = -margin, " The dashed line is the largest loss that is allowed."
	} else if r.OnTarget() && !r.Target.Named {
		margin, meaning = 0, ""
	}
	c.Body.add(forestPlot(rows, margin, caption+meaning))
	return c
}

// groupRows puts the weakest first.
func groupRows(r *result.Result, noun string, list []result.GroupEffect) (rows []intervalRow) {
	title := "By " + noun
	switch {
	case noun == "tag":
		title += ", exploratory"
	case noun == "model" && len(r.Families) == len(r.Models):
		title += ", one from each family"
	}
	if list = reports.WeakestFirst(list); len(list) > htmlRows {
		title += fmt.Sprintf(": the %d weakest of %d", htmlRows, len(list))
		list = list[:htmlRows]
	}
	for _, group := range list {
		rows = append(rows, effectRow(group.Name, "score "+reports.MeanScore(group.Arms[result.Before])+" → "+reports.MeanScore(group.Arms[result.After]), group.Effect))
	}
	rows[0].Group = title
	return rows
}

func familiesFinding(r *result.Result) string {
	var changes []float64
	for _, family := range r.Families {
		if family.Effect != nil {
			changes = append(changes, family.Effect.Estimate)
		}
	}
	if len(changes) < 2 {
		return ""
	}
	least, most := wording.Points(slices.Min(changes)), wording.Points(slices.Max(changes))
	if least == most {
		return " Each model family measured " + most + "."
	}
	return fmt.Sprintf(" The model families measured from %s to %s.", least, most)
}

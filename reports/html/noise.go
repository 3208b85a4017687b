package html

import (
	"fmt"
	"slices"

	"abtest/harness/result"
	"abtest/internal/base/wording"
)

func noiseCell(r *result.Result) *htmlCell {
	n := r.Noise
	if n == nil || len(n.Passes) == 0 {
		return nil
	}
	c := &htmlCell{ID: "noise", Title: "Noise"}
	c.Finding = fmt.Sprintf("With nothing changed, %d passes over the tasks scored from %s to %s.", len(n.Passes), wording.Percent(slices.Min(n.Passes)), wording.Percent(slices.Max(n.Passes)))
	var rows []intervalRow
	for pair := range slices.Chunk(n.Passes, 2) {
		change := pair[1] - pair[0]
		rows = append(rows, intervalRow{
			Label: fmt.Sprintf("Round %d", len(rows)+1), Note: wording.Percent(pair[0]) + " → " + wording.Percent(pair[1]), Point: &change, Value: wording.Points(change), Tone: "flat",
		})
	}
	c.Body.add(forestPlot(rows, 0, "The second pass of each round minus the first, in points. Each is what trying "+r.Labels().OneTry+" once could have claimed."))
	c.Method.say("A round asks every model every task twice, with the same %s. Any difference between its two passes is chance. An A/A run uses no held-out task and no attempt.", r.Labels().Version)
	return c
}

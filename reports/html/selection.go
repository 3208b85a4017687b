package html

import (
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

func selectionCell(r *result.Result) *htmlCell {
	s := r.Selection
	if s == nil {
		return nil
	}
	c := &htmlCell{ID: "candidates", Title: "Candidates", Finding: reports.WinnersCurse(r)}
	if s.Winner != "" && r.Effect != nil && !r.OnTarget() {
		label := "Measured effect"
		if r.Verdict.Promotes() {
			label = "Confirmed effect"
		}
		c.Body.add(htmlBlock{Figures: []keyFigure{
			{"Selection score", wording.Percent(s.Leaderboard[0].Score), "what it was picked for"},
			freshFigure(r),
			effectFigure(label, r.Effect),
		}})
	}
	board := reports.Leaderboard(s)
	for _, row := range board.Rows {
		row[0] = withoutPaths(row[0])
	}
	c.Body.table(board)
	c.Method.say("In each round the remaining candidates answer the same dev tasks, and the weaker half drops out. Compare scores only between candidates that lasted as many rounds.")
	c.Method.say("The best of several scores is partly luck, so it counts for nothing in the verdict: the winner is tested again on fresh answers. The selection's answers are not in this page.")
	return c
}

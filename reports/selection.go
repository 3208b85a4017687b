package reports

import (
	"fmt"
	"strconv"

	"abtest/harness/result"
	"abtest/internal/base/wording"
)

// Leaderboard shows how the candidates fared.
func Leaderboard(s *result.Selection) Table {
	t := Table{Title: "Leaderboard", Header: []string{"candidate", "rounds", "trials", "selection score", "tokens (about)"}}
	for _, entrant := range s.Leaderboard {
		score := NoFigure
		if entrant.Trials > 0 {
			score = wording.Percent(entrant.Score)
		}
		t.Add(entrant.Name, strconv.Itoa(entrant.Rungs), strconv.Itoa(entrant.Trials), score, strconv.Itoa(entrant.Tokens))
	}
	return t
}

// WinnersCurse sets the score that a winner was picked for beside what fresh answers showed.
func WinnersCurse(r *result.Result) string {
	if r.Selection.Winner == "" {
		return "No winner has been picked yet."
	}
	text := fmt.Sprintf("%s won with a selection score of %s, which luck flatters.", r.Selection.Winner, wording.Percent(r.Selection.Leaderboard[0].Score))
	if r.Effect == nil {
		return text
	}
	effect := "measured"
	if r.Verdict.Promotes() {
		effect = "confirmed"
	}
	if r.OnTarget() {
		return fmt.Sprintf("%s Its %s effect on the target is %s.", text, effect, result.Describe(r.Effect))
	}
	return fmt.Sprintf("%s On fresh answers it scored %s, and its %s effect is %s.", text, MeanScore(r.Arms[result.After]), effect, result.Describe(r.Effect))
}

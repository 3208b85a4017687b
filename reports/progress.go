package reports

import (
	"time"

	"abtest/harness/result"
	"abtest/internal/base/wording"
)

// TimeLeft words the longest that a budget can last, if spending goes on as it has since the start. At first it says nothing.
func TimeLeft(start, now result.Spent, budget result.Budget, elapsed time.Duration) string {
	const fewestSeconds = 5
	done, left := now.Minus(start), budget.Less(now)
	if done.Trials <= 0 || elapsed.Seconds() < fewestSeconds {
		return ""
	}
	times := float64(left.Trials) / float64(done.Trials)
	if done.USD > 0 {
		times = min(times, left.USD/done.USD)
	}
	seconds := times * elapsed.Seconds()
	if seconds < 60 {
		return "; under a minute left"
	}
	return "; up to " + wording.Duration(seconds) + " left"
}

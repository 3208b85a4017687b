package result

import (
	"fmt"
	"math"
	"strings"

	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/stats"
)

// Usage is what one answer to a dev task takes, without its grading. A figure that is unknown is nil.
type Usage struct {
	USD          *Change `json:"usd,omitempty"`
	InputTokens  *Change `json:"input_tokens,omitempty"`
	OutputTokens *Change `json:"output_tokens,omitempty"`
	Seconds      *Change `json:"seconds,omitempty"`
}

// A Change is a mean under each arm. Clear means that the difference is neither slight nor noise.
type Change struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Clear  bool    `json:"clear"`
}

// A ReplyPair is the two arms' replies to one task.
type ReplyPair struct{ Before, After *models.Reply }

const (
	// A clear change has so many pairs, is such a share of the larger mean, and has a t interval with this tail that is clear of 0.
	fewestUsagePairs = 4
	slightChange     = 0.1
	usageTail        = 0.005
	// Answers that were reused were timed under another load, so their time must halve or double.
	slightChangeInReusedTime = 0.5
	// Shorter times say more about the machine than about the text.
	shortestSeconds = 0.5
)

// UsageOf compares what the answers took. It is nil if nothing is known.
func UsageOf(pairs []ReplyPair, reused bool) *Usage {
	slightInTime := slightChange
	if reused {
		slightInTime = slightChangeInReusedTime
	}
	u := Usage{
		USD:          changeIn(pairs, slightChange, func(r *models.Reply) float64 { return r.UncachedUSD() }),
		InputTokens:  changeIn(pairs, slightChange, func(r *models.Reply) float64 { return float64(r.InputTokens) }),
		OutputTokens: changeIn(pairs, slightChange, func(r *models.Reply) float64 { return float64(r.OutputTokens) }),
		Seconds:      changeIn(pairs, slightInTime, func(r *models.Reply) float64 { return r.Latency.Seconds() }),
	}
	if u.Seconds != nil && max(u.Seconds.Before, u.Seconds.After) < shortestSeconds {
		u.Seconds = nil
	}
	if u == (Usage{}) {
		return nil
	}
	return &u
}

// changeIn is nil where either arm has nothing to show for the figure.
func changeIn(pairs []ReplyPair, slight float64, figure func(*models.Reply) float64) *Change {
	if c := compareMeans(pairs, slight, figure); c != nil && c.Before > 0 && c.After > 0 {
		return c
	}
	return nil
}

func compareMeans(pairs []ReplyPair, slight float64, figure func(*models.Reply) float64) *Change {
	var c Change
	var differences []float64
	for _, pair := range pairs {
		before, after := figure(pair.Before), figure(pair.After)
		c.Before, c.After, differences = c.Before+before, c.After+after, append(differences, after-before)
	}
	if c.Before == 0 && c.After == 0 {
		return nil
	}
	c.Before, c.After = c.Before/float64(len(pairs)), c.After/float64(len(pairs))
	interval, varies := stats.TInterval(differences, usageTail)
	c.Clear = len(pairs) >= fewestUsagePairs && math.Abs(c.After-c.Before) >= slight*max(c.Before, c.After) && (!varies || interval.Lo > 0 || interval.Hi < 0)
	return &c
}

// Describe returns such words as "456 → 52 tokens out, 86% cheaper; no clear change in time".
func (u *Usage) Describe() string {
	var changed, same []string
	note := func(c *Change, name string, words func(Change) string) {
		if c != nil && c.Clear {
			changed = append(changed, words(*c))
		} else if c != nil {
			same = append(same, name)
		}
	}
	tokens := func(way string) func(Change) string {
		return func(c Change) string {
			if math.Round(c.Before) == math.Round(c.After) {
				return fmt.Sprintf("%.1f → %.1f tokens %s", c.Before, c.After, way)
			}
			return fmt.Sprintf("%.0f → %.0f tokens %s", c.Before, c.After, way)
		}
	}
	note(u.InputTokens, "tokens in", tokens("in"))
	note(u.OutputTokens, "tokens out", tokens("out"))
	note(u.USD, "cost", func(c Change) string {
		if c.After < c.Before {
			return wording.Percent(1-c.After/c.Before) + " cheaper"
		}
		return fmt.Sprintf("costs %.0f%% more", 100*(c.After/c.Before-1))
	})
	note(u.Seconds, "time", func(c Change) string { return fmt.Sprintf("%.1f → %.1f seconds", c.Before, c.After) })
	var parts []string
	if changed != nil {
		parts = append(parts, strings.Join(changed, ", "))
	}
	if same != nil {
		parts = append(parts, "no clear change in "+wording.Series(same, "or"))
	}
	return strings.Join(parts, "; ")
}

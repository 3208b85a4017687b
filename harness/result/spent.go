package result

// Spent is what an experiment has cost so far, over every run of it. USD includes the judge and the author.
type Spent struct {
	Trials int     `json:"trials"`
	USD    float64 `json:"usd"`
	// Reused counts the answers that another experiment had paid for. They are no part of Trials.
	Reused int `json:"reused"`
}

// Plus adds up two costs.
func (s Spent) Plus(other Spent) Spent {
	return Spent{s.Trials + other.Trials, s.USD + other.USD, s.Reused + other.Reused}
}

// Minus returns what was spent beyond an earlier cost.
func (s Spent) Minus(earlier Spent) Spent {
	return Spent{s.Trials - earlier.Trials, s.USD - earlier.USD, s.Reused - earlier.Reused}
}

// A Budget caps all that an experiment spends, over every run of it.
type Budget struct {
	Trials int     `json:"trials" doc:"The most trials of the tested models."`
	USD    float64 `json:"usd" doc:"The most dollars, judge and author included." positive:"true"`
}

// MaxTrials is the largest budget.
const MaxTrials = 1_000_000

// Less returns what is left of a budget.
func (b Budget) Less(spent Spent) Budget {
	return Budget{max(0, b.Trials-spent.Trials), max(0, b.USD-spent.USD)}
}

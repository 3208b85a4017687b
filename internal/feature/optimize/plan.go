package optimize

import (
	"errors"
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/simulate"
	"abtest/internal/base/store"
	"abtest/internal/base/wording"
	"abtest/internal/feature/optimize/shape"
)

// A Plan is what a search would do, and what the reserve could confirm. Making one calls no model and records nothing.
type Plan struct {
	*result.Plan
	Skill      string            `json:"skill"`
	Start      string            `json:"start"`
	Tokens     int               `json:"tokens"`
	Author     string            `json:"author"`
	SearchPlan result.SearchPlan `json:"plan"`
	// Obstacle is set if the search would not be started.
	Obstacle *Obstacle `json:"obstacle,omitempty"`
}

// Plan simulates the confirmation for each true gain.
func (o *Optimizer) Plan() (*Plan, error) {
	base := o.base
	end, err := o.storedEnding()
	if err != nil {
		return nil, err
	}
	p := &Plan{Skill: base.Skill.Key(), Start: base.Original.Name, Tokens: shape.Tokens(base.Original), Author: base.Author.Name}
	again := o.options.CommandLine.Again()
	if end != nil {
		p.SearchPlan = end.Log.Plan
		p.Plan = &result.Plan{
			Experiment: o.id, Simulated: base.Simulated(), Gate: base.Gate, Drawn: base.Drawn, Budget: base.Budget, Spent: end.Log.Spent, Notes: o.notes,
			Reach: "The search is over, and what it spent is shown. Only a confirmation that is still open can cost more.",
			Next:  result.NextStep{Say: "Go on to the verdict", Command: again},
		}
		return p, nil
	}
	var blocked error
	p.SearchPlan, p.Plan, blocked = o.prepare()
	if blocked != nil && (p.Plan == nil || !errors.As(blocked, &p.Obstacle)) {
		return nil, blocked
	}
	p.Forecast = nil
	// A confirmation on the dev tasks would prove nothing, so its chances are not shown.
	if base.Drawn > 0 {
		p.SetForecast(simulate.Forecast(p.Study, outlookRuns, base.Seed))
	}
	reserveUSD := p.Budget.USD
	p.Experiment, p.Edits, p.Budget, p.Next = o.id, nil, base.Budget, result.NextStep{Say: "Start it", Command: again}
	if p.Reach = p.ReachWith("reserve"); p.Obstacle != nil {
		p.Reach, p.Next = p.Obstacle.Why, p.Obstacle.Next
	} else if base.Drawn < gate.GeneralTasks {
		p.Notes = append(p.Notes, fmt.Sprintf("With %s, a verdict speaks for no other task. To draft more first: %s",
			wording.Plural(base.Drawn, "held-out task"), o.draftCommand(advisedHeldOut[0]-base.Drawn)))
	}
	p.Notes = slices.Concat(o.notes, p.Notes)
	if err := base.Author.CheckKey(); err != nil {
		p.Notes = append(p.Notes, err.Error())
	}
	if cost := float64(base.Budget.Trials) * p.USDPerTrial; cost > base.Budget.USD && p.Obstacle == nil {
		p.Notes = append(p.Notes, fmt.Sprintf("All %d trials would cost about %s, and the author comes on top, so the cap of %s may end the search early. %s stays reserved.",
			base.Budget.Trials, wording.Dollars(cost), wording.Dollars(base.Budget.USD), wording.Dollars(reserveUSD)))
	}
	s, spent, err := o.storedStart()
	if s != nil {
		p.SearchPlan, p.Spent, p.Next.Say = s.SearchPlan, spent, "Go on with it"
	}
	return p, err
}

// prepare divides the budget and plans the final test. It fails with an *Obstacle if a new search should not start,
// and then still returns both plans if the budget can be divided. A search that has been paid for in part always goes on.
func (o *Optimizer) prepare() (result.SearchPlan, *result.Plan, error) {
	if err := o.base.CheckTasks(); err != nil {
		return result.SearchPlan{}, nil, err
	}
	c, tooSmall := o.planSearch(o.base.Budget)
	if errors.Is(tooSmall, errReserve) {
		return c, nil, tooSmall
	}
	final, err := o.forecast(c)
	if err != nil {
		return c, nil, err
	}
	_, spent, err := o.storedStart()
	if err != nil {
		return c, nil, err
	}
	if spent == (result.Spent{}) {
		if obstacle := o.obstacle(final); obstacle != nil {
			if tooSmall != nil {
				final = nil
			}
			return c, final, obstacle
		}
	}
	return c, final, tooSmall
}

// storedStart returns nil if the search has never run.
func (o *Optimizer) storedStart() (s *start, spent result.Spent, err error) {
	err = store.UseIfThere(o.base.Project.Trials(), func(db *store.Store) error {
		found, err := db.LoadMemo(memoKey(o.id, "start"), &s)
		if found && err == nil {
			spent.Trials, spent.USD, err = db.Spent(o.id)
		}
		return err
	})
	return s, spent, err
}

package harness

import (
	"cmp"
	"time"

	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/store"
	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/tasks"
)

// costPerTrial returns the mean cost so far or, before any trial, what other experiments paid or prices suggest.
func (e *Experiment) costPerTrial(spent result.Spent) float64 {
	if spent.Trials > 0 {
		return spent.USD / float64(spent.Trials)
	}
	usd, _ := e.expectedTrial()
	return usd
}

// expectedTrial returns the mean cost and time of a trial. Each task counts as it was observed on the model, or else as the suite's
// other tasks were, or else by its length and the prices. The time is 0 if none was observed.
func (e *Experiment) expectedTrial() (usd float64, took time.Duration) {
	observed := map[[2]string]store.Usage{}
	// A store that cannot be read is reported by whatever needs it more.
	_ = store.UseIfThere(e.Project.Trials(), func(db *store.Store) error {
		list, err := db.Usages(runner.Keys(e.items))
		for _, usage := range list {
			observed[[2]string{usage.Task, usage.Model}] = usage
		}
		return err
	})
	timed := 0
	for _, model := range e.Models.Answering() {
		identity, sum, seen := model.Identity(), 0.0, 0
		for _, item := range e.items {
			usage, found := observed[[2]string{item.Key, identity}]
			if item.Task.Compares() {
				usd += cmp.Or(usage.ComparisonUSD, e.judgeCost(item.Task, 2)) / float64(len(e.items))
			}
			if found {
				sum, seen, took = sum+usage.USD, seen+1, took+usage.Latency
			}
		}
		if timed += seen; seen > 0 {
			usd += sum / float64(seen)
		} else {
			usd += e.listedCost(model)
		}
	}
	return usd / float64(len(e.Models.Answering())), took / time.Duration(max(timed, 1))
}

// listedCost estimates a trial's mean cost from prices and the length of the texts.
func (e *Experiment) listedCost(model models.Model) (usd float64) {
	skill := (wording.EstimateTokens(e.edit.Before.Text) + wording.EstimateTokens(e.edit.After[0].Text)) / 2
	if e.library != nil {
		skill = e.library.likelyTokens(e.suite)
	}
	for _, task := range e.suite {
		message := wording.EstimateTokens(task.Whole())
		if usd += float64(task.LikelyRequests()) * model.LikelyCost(skill+message+len(task.FollowUps)*models.TypicalAnswerTokens/2); task.Has(tasks.Judge) {
			usd += e.judgeCost(task, 1)
		}
		for _, check := range task.Checks {
			if check.Kind == tasks.Similar && e.Models.Embeddings != nil {
				usd += e.Models.Embeddings.Cost(wording.EstimateTokens(check.Value)+models.TypicalAnswerTokens, 0)
			}
		}
	}
	return usd / float64(len(e.suite))
}

// judgeCost estimates one call that shows the judge so many answers. A pair takes two comparisons, so each trial bears one.
func (e *Experiment) judgeCost(task tasks.Task, answers int) float64 {
	const instructionTokens = 400
	return e.Models.Judge.Cost(instructionTokens+wording.EstimateTokens(task.Whole())+answers*models.TypicalAnswerTokens, models.TypicalAnswerTokens)
}

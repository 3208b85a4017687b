package optimize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/internal/feature/optimize/search"
	"abtest/internal/feature/optimize/shape"
	"abtest/models"
	"abtest/tasks"
)

const (
	// patience is how many steps running may give nothing to try.
	patience = 3
	// A text is flawless once it has passed every task on every model so often, or has passed flawlessAnswers running.
	flawlessRounds, flawlessAnswers = 3, 90
	// shrinkMargin is the share of gate.min_effect that shrinking may seem to lose. The rest is the confirmation's room.
	shrinkMargin = 0.5
)

// A stop is why the steps of a search ended. These words are stored, and compared when they are read back.
type stop string

const (
	finished stop = "it took all the steps that were planned"
	flawless stop = "the text no longer failed anything"
	stalled  stop = "the author gave no new edit that could be tried, three steps running"
	unpaid   stop = "its share of the budget ran out"
)

// A loop is a search under way. All that it pays for is remembered, so running it again retraces it for nothing.
type loop struct {
	*Optimizer
	*result.SearchLog
	runner  *runner.Runner
	author  *author.Author
	observe func(runner.Progress)
	// doing names the work in progress reports.
	doing string

	dev   []tasks.Task
	rules shape.Rules
	// decider says which edits to keep.
	decider *search.Search
	// pool is the decider's, if the plan has one.
	pool *search.Pool
	// texts holds the versions that have been worked out, by their sets of edits.
	texts map[string]text
	// paid is what trials have cost up to this point of the search, even while it is being retraced.
	paid result.Spent
	// capped means that a cap has been met, and nothing more is to be asked.
	capped bool
	// rolledOut counts the cells that rollouts have taken, passes the latest answers that all passed,
	// and idle the latest steps with nothing to try.
	rolledOut, passes, idle int
}

func (l *loop) run(ctx context.Context, fresh start) (*ending, error) {
	s, err := remember(l, func() (start, error) { return fresh, nil }, "start")
	if err != nil {
		return nil, err
	}
	base, c := l.base, s.SearchPlan
	l.dev, l.texts = base.WithPrompts(s.Dev), map[string]text{}
	if len(l.dev) == 0 {
		return nil, errors.New("the ledger no longer has this search's dev tasks as dev tasks; restore it, or search anew with another --seed")
	}
	l.rules = shape.Rules{Skill: base.Skill, MaxTokens: c.MaxTokens, Shrink: c.Shrink, Dev: l.dev}
	l.SearchLog = &result.SearchLog{ID: l.id, Skill: base.Skill.Key(), Author: base.Author.Name, Plan: c, TokensBefore: shape.Tokens(base.Original)}
	l.startDecider(search.Config{
		Steps: c.Steps + c.Epochs, Trials: c.SearchTrials, Seed: base.Seed, Shrink: c.Shrink, Margin: shrinkMargin * base.Gate.MinEffect,
		Holds: func(set search.Set) search.Set { return l.textOf(set).holds },
		Sample: func(name string, contrasts []search.Contrast) ([]gate.Pair, error) {
			return l.sample(ctx, name, contrasts)
		},
	})
	if err := l.cutSections(); err != nil {
		return nil, err
	}
	why, err := l.train(ctx)
	if errors.Is(err, models.ErrBudget) {
		why, err = unpaid, nil
	}
	if err != nil {
		return nil, err
	}
	if err := l.finishPool(); err != nil {
		return nil, err
	}
	if err := l.prune(); err != nil {
		return nil, err
	}
	end := &ending{Log: l.SearchLog, Final: l.finalText(), Stop: why}
	l.Stopped, l.Spent, l.TokensAfter = string(why), l.runner.Spent(), l.TokensBefore
	if end.Final != nil {
		l.TokensAfter = shape.Tokens(*end.Final)
	}
	return end, nil
}

// train takes the steps, with an update at the end of each epoch.
func (l *loop) train(ctx context.Context) (stop, error) {
	c, epochStart := l.SearchLog.Plan, l.incumbent()
	for step := 1; step <= c.Steps && !l.decider.Spent(); step++ {
		stepResult := result.StepResult{StepID: result.StepID{Step: step}, Epoch: divideUp(step, c.EpochSteps), Limit: LimitAt(c, step)}
		l.announce("step %d of %d", step, c.Steps)
		if err := l.take(stepResult, func(stepResult *result.StepResult) error { return l.step(ctx, stepResult) }); err != nil {
			return "", err
		}
		switch {
		case l.idle >= patience:
			return stalled, nil
		case l.passes >= min(flawlessRounds*len(l.dev)*len(l.base.Models.Subjects), max(flawlessAnswers, len(l.dev))):
			return flawless, nil
		case step%c.EpochSteps > 0 && step < c.Steps:
			continue
		}
		l.announce("end of epoch %d of %d", stepResult.Epoch, c.Epochs)
		if err := l.endEpoch(ctx, stepResult, epochStart, step == c.Steps); err != nil {
			return "", err
		}
		epochStart = l.incumbent()
	}
	return finished, nil
}

// take does the work of a step if there is money for it, and records the step if it got as far as any answer.
func (l *loop) take(stepResult result.StepResult, work func(*result.StepResult) error) error {
	if err := l.afford(stepsShare, l.SearchLog.Plan.Batch+fewestTrialsToMeasure, stepResult.StepID); err != nil {
		return err
	}
	err := work(&stepResult)
	if stepResult.Tokens = shape.Tokens(l.incumbent()); err == nil || stepResult.Answers > 0 {
		l.Steps = append(l.Steps, stepResult)
	}
	if err == nil && l.capped {
		return models.ErrBudget
	}
	return err
}

func (l *loop) step(ctx context.Context, stepResult *result.StepResult) error {
	rollout, err := l.rollOut(ctx, stepResult, l.SearchLog.Plan.Batch, l.textOf(l.parent(*stepResult)).Version)
	if err != nil {
		return err
	}
	episodes := slices.Concat(rollout...)
	if stepResult.Failed == 0 && !l.SearchLog.Plan.Shrink {
		// There is nothing to mend, and little room for a gain to show.
		l.passes += stepResult.Answers
		l.decider.Skip()
		return nil
	}
	edits, err := askAuthor(l, func() ([]author.Edit, error) {
		edits, err := l.reflect(ctx, *stepResult, episodes)
		// An author whose every request fails is set up wrongly. Once that is mended, the search goes on from here.
		if _, lapse := l.author.Lapses(); err == nil && len(edits)+len(l.Edits) == 0 && lapse != nil && !author.GaveNoReadableReply(lapse) {
			return nil, lapse
		}
		return edits, err
	}, "reflect", stepResult.StepID)
	if err != nil {
		return err
	}
	l.passes = 0
	l.idle++
	return l.try(ctx, stepResult, edits)
}

// endEpoch has the author read how tasks fared since the epoch began, if the text has changed, and then rewrite its notes.
func (l *loop) endEpoch(ctx context.Context, stepResult result.StepResult, earlier arms.Version, isLast bool) (err error) {
	if stepResult.Update = true; l.decider.Spent() || earlier.Digest() == l.incumbent().Digest() {
		l.decider.Skip()
	} else if err := l.take(stepResult, func(stepResult *result.StepResult) error { return l.update(ctx, stepResult, earlier) }); err != nil {
		return err
	}
	if isLast {
		return nil
	}
	notes, err := askAuthor(l, func() (string, error) { return l.author.Notes(ctx, l.searchState(stepResult), l.tried()) }, "notes", stepResult.Epoch)
	if err == nil {
		l.Notes = notes
	}
	return err
}

func (l *loop) update(ctx context.Context, stepResult *result.StepResult, earlier arms.Version) error {
	rollout, err := l.rollOut(ctx, stepResult, updatePairs(l.SearchLog.Plan), earlier, l.incumbent())
	if err != nil {
		return err
	}
	var changes []author.Change
	for _, pair := range rollout {
		changes = append(changes, author.Change{Before: pair[0], After: pair[1]})
	}
	edits, err := askAuthor(l, func() ([]author.Edit, error) {
		return l.author.EpochUpdate(ctx, l.searchState(*stepResult), earlier, changes)
	}, "update", stepResult.StepID)
	if err != nil {
		return err
	}
	return l.try(ctx, stepResult, edits)
}

func (l *loop) announce(format string, args ...any) {
	l.doing = fmt.Sprintf(format, args...) + ", " + wording.Plural(len(l.decider.Kept()), "edit") + " kept"
}

func (l *loop) report(p runner.Progress) {
	p.Stage += gate.Stage(", " + l.doing)
	l.observe(p)
}

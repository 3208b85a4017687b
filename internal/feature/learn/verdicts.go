package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"abtest/harness"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/internal/feature/lessons"
)

// A Runner runs candidate files as `abtest run` does.
type Runner interface {
	Load(path string) (*harness.Experiment, error)
	// Run records the verdict with the experiment's lesson.
	Run(ctx context.Context, e *harness.Experiment) (*result.Result, error)
}

const (
	// forecastRuns is enough simulations for a median.
	forecastRuns = 25
	// leastToGoOn is the fewest trials for a lesson that is under way. It is small, so that any nightly budget gets there in the end.
	leastToGoOn = 4
)

// A pendingTest is a lesson that waits for its turn.
type pendingTest struct {
	experiment *harness.Experiment
	test       *Test
	// limit is its candidate file's budget, which caps it over all commands.
	limit result.Budget
	spent result.Spent
	// least is the fewest further trials that are worth starting.
	least    int
	perTrial float64
	// capped means that this command's budget kept it from a verdict.
	capped bool
}

// testAll finishes one lesson before it starts the next, as one verdict is of more use than several that are inconclusive.
func (j *job) testAll(ctx context.Context) error {
	waiting, err := j.pendingTests()
	if err != nil {
		return err
	}
	if j.Budget.Trials == 0 {
		for _, c := range waiting {
			j.Budget.Trials = max(j.Budget.Trials, c.limit.Trials)
		}
	}
	unfinished := ""
	for _, c := range waiting {
		if unfinished != "" && c.least > 0 {
			c.test.Waits = fmt.Sprintf("It waits until lesson %s is finished.", unfinished)
			continue
		}
		if err := j.test(ctx, c); err != nil {
			return err
		}
		if c.capped && c.spent.Trials > 0 {
			unfinished = c.test.Lesson
		}
		j.result.Capped = j.result.Capped || c.capped
	}
	return nil
}

// pendingTests returns the learnt lessons that have no verdict, one that a budget cut short, or one that is stale.
// Those that are under way come first.
func (j *job) pendingTests() (waiting []*pendingTest, err error) {
	all, err := j.book.All()
	for _, l := range all {
		untested := l.Need(ledger.Now()) == lessons.ToRun
		unsettled := l.Status == lessons.Tested && l.Verdict == gate.Inconclusive
		if !l.IsLearnt() || slices.Contains(j.outdated, l.ID) {
			continue
		}
		stale := j.isStale(l)
		if !untested && !unsettled && !stale {
			continue
		}
		c := &pendingTest{test: &Test{Lesson: l.ID}}
		switch err := j.load(c, l); {
		case err != nil:
			c.test.Waits = fmt.Sprintf("It cannot run: %v.", err)
		case stale && c.experiment.ID == l.Experiment:
			c.test.Waits = fmt.Sprintf("%s has changed, but the lesson's candidate file compares the same texts as before, and so would undo that. "+
				"Bring its `before` and `after` up to date, or close the lesson.", l.Skill)
		case unsettled && !j.wasCutShort(l, c.limit):
			continue
		default:
			if err := checkSendable(c.experiment); err == nil {
				waiting = append(waiting, c)
			} else {
				c.test.Waits = fmt.Sprintf("It is not tested unasked, as %v. Take that out, or send it as it is with `%s`.",
					err, j.book.Invocation.Command("run", wording.ShellPath(j.book.CandidatePath(l))))
			}
		}
		j.result.Tests = append(j.result.Tests, c.test)
	}
	slices.SortStableFunc(waiting, func(a, b *pendingTest) int { return b.spent.Trials - a.spent.Trials })
	return waiting, err
}

// isStale reports whether a lesson was confirmed on a skill that has changed since, so that apply would refuse it.
func (j *job) isStale(l *lessons.Lesson) bool {
	return l.Status == lessons.Confirmed && record.Stale(j.book.Project, l.Experiment)
}

func (j *job) load(c *pendingTest, l *lessons.Lesson) (err error) {
	if c.experiment, err = j.Runner.Load(wording.Relative(j.book.CandidatePath(l))); err != nil {
		return err
	}
	plan, err := c.experiment.Plan(forecastRuns)
	switch {
	case err != nil:
		return err
	case plan.HeldOut == 0 && plan.Spent.Trials == 0 && c.experiment.Holdout:
		return fmt.Errorf("no task is held out; add some with `%s`", j.book.Invocation.Command("ledger", "rerun", l.ID))
	}
	c.limit, c.spent, c.perTrial = plan.Budget, plan.Spent, plan.USDPerTrial
	switch {
	case plan.Decided != "" && plan.Decided != gate.Inconclusive:
	case c.spent.Trials == 0:
		c.least = plan.Forecast[len(plan.Forecast)-1].Trials // even the largest gain takes this many
	default:
		// The plan's mean includes the review of the tasks, which is paid for once.
		trials, usd, err := j.db.Spent(c.experiment.ID)
		c.least, c.perTrial = leastToGoOn, usd/float64(max(trials, 1))
		return err
	}
	return nil
}

func (j *job) wasCutShort(l *lessons.Lesson, limit result.Budget) bool {
	stored, err := record.Find(j.book.Project, l.Experiment)
	return err == nil && isCutShort(stored.Conclusion.Result, limit)
}

// isCutShort reports whether more trials would settle a result, and its candidate file allows them.
func isCutShort(r *result.Result, limit result.Budget) bool {
	if r.Shortfall == nil || r.Shortfall.Trials == 0 {
		return false
	}
	given := r.Setup.Budget
	if r.Spent.Trials >= given.Trials {
		return given.Trials < limit.Trials
	}
	return given.USD < limit.USD
}

// test runs a lesson on all that is left of the budget.
func (j *job) test(ctx context.Context, c *pendingTest) (err error) {
	left := result.Budget{Trials: j.Budget.Trials - j.result.Spent.Trials, USD: j.Budget.USD - j.result.Spent.USD}
	budget, affordable := c.share(left)
	if !affordable {
		c.capped = true
		c.test.Waits = fmt.Sprintf("The budget has no room for the %s (about %s) that it needs at least.",
			wording.Plural(c.least, "trial"), wording.Dollars(float64(c.least)*c.perTrial))
		return nil
	}
	j.Progress("Testing lesson " + c.test.Lesson + ".")
	c.experiment.Budget = budget
	res, broke := j.Runner.Run(ctx, c.experiment)
	if errors.Is(broke, context.Canceled) {
		return broke
	}
	before := c.spent
	if c.spent.Trials, c.spent.USD, err = j.db.Spent(c.experiment.ID); err != nil {
		return err
	}
	if broke == nil {
		c.spent = res.Spent
	}
	j.result.Spent.Trials += c.spent.Trials - before.Trials
	j.result.Spent.USD += max(0, c.spent.USD-before.USD)
	if broke != nil {
		c.test.Waits = "Its run broke."
		j.broke = cmp.Or(j.broke, fmt.Errorf("testing lesson %s: %w", c.test.Lesson, broke))
		return nil
	}
	c.test.Experiment, c.test.Verdict, c.test.Reason, c.test.Spent = res.Experiment, res.Verdict, res.Reason, res.Spent
	if isCutShort(res, c.limit) {
		c.capped, c.test.Waits = true, "The budget ran out before it was settled. The next command goes on with it."
	}
	return nil
}

// share returns the budget to run with, which counts what the experiment has cost before, and whether that is worth starting.
func (c *pendingTest) share(left result.Budget) (budget result.Budget, affordable bool) {
	trials := max(0, min(c.least, c.limit.Trials-c.spent.Trials))
	usd := max(0, min(float64(trials)*c.perTrial, c.limit.USD-c.spent.USD))
	left.USD = max(0, left.USD)
	budget = result.Budget{Trials: min(c.limit.Trials, c.spent.Trials+left.Trials), USD: min(c.limit.USD, c.spent.USD+left.USD)}
	return budget, trials <= left.Trials && usd <= left.USD
}

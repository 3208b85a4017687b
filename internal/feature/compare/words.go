package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
)

func (c *comparison) reason(withheld bool, moved *result.TaskCounts) string {
	effect, tasks := result.Describe(c.overall.effect), wording.Plural(c.overall.tasks, "task")
	counts := fmt.Sprintf(" Of those tasks, %d scored higher, %d lower and %d the same.", moved.Gained, moved.Lost, moved.Same)
	switch {
	case c.verdict == gate.Improved:
		text := fmt.Sprintf("%q does better than %q on average over %s (%s)", c.After, c.Before, tasks, effect)
		if c.overall.effect.Hi < c.MinEffect {
			text += ", though by less than " + wording.Size(c.MinEffect)
		}
		if c.overall.overTasks {
			return text + ", and should do better on tasks like these." + counts
		}
		return text + ", but this is not shown beyond what was tried." + counts
	case c.verdict == gate.Worse:
		return fmt.Sprintf("%q does worse than %q on average over %s (%s).", c.After, c.Before, tasks, effect) + counts
	case c.verdict == gate.NoGain:
		return fmt.Sprintf("Any gain of %q over %q is under %s on %s (%s).", c.After, c.Before, wording.Size(c.MinEffect), tasks, effect)
	case withheld:
		return fmt.Sprintf("The %s without a score could change the verdict on %s (%s).", wording.Plural(c.overall.errors(), "trial"), tasks, effect)
	}
	return fmt.Sprintf("The difference between %q and %q on %s cannot be told from luck (%s).", c.After, c.Before, tasks, effect)
}

func (c *comparison) method() string {
	switch tasks := wording.Plural(c.overall.tasks, "task"); {
	case c.overall.overTasks:
		return "The interval is the 95% t-interval over " + tasks + "."
	case c.overall.tasks < gate.GeneralTasks:
		return fmt.Sprintf("With fewer than %d tasks, the 95%% interval comes from the evidence on pairs of trials, and speaks for these tasks alone.", gate.GeneralTasks)
	}
	return "As every task changed by the same amount, the 95% interval comes from the evidence on pairs of trials, and speaks for these tasks alone."
}

func (c *comparison) next(withheld bool) result.NextStep {
	again := func(format string, args ...any) result.NextStep {
		return result.NextStep{Say: fmt.Sprintf(format, args...) + ", then compare again", Command: c.Command}
	}
	switch before := c.overall.arms[result.Before]; {
	case c.verdict == gate.Improved && c.overall.overTasks:
		return result.NextStep{Say: fmt.Sprintf("Use %q", c.After)}
	case c.verdict == gate.Improved:
		return again("Use %q for these tasks. To learn if it helps on others, add new tasks, to %d or more", c.After, gate.GeneralTasks)
	case c.verdict == gate.Worse:
		return result.NextStep{Say: fmt.Sprintf("Keep %q, and read the answers to the tasks that lost most", c.Before)}
	case withheld:
		return again("Replace the %s without a score by fresh ones", wording.Plural(c.overall.errors(), "trial"))
	case before.Passed == before.Trials:
		return again("%q passes every trial, which leaves no room to gain. Add tasks that it fails", c.Before)
	case c.verdict == gate.NoGain:
		return result.NextStep{Say: "Read the answers that still fail, then try another edit"}
	case c.overall.overTasks:
		return again("Add about %s", wording.Plural(c.tasksToSettle(), "more task"))
	}
	return again("Add more tasks, or more repeats of these")
}

// tasksToSettle projects how many more tasks would narrow the interval enough, if they went as these did.
func (c *comparison) tasksToSettle() int {
	// The estimate itself will move, so aiming at the very edge would fall short half of the time.
	const margin = 1.5
	effect := c.overall.effect
	tooWide := (effect.Hi - effect.Lo) / 2 / max(effect.Estimate, c.MinEffect-effect.Estimate)
	more := float64(c.overall.tasks) * (margin*tooWide*tooWide - 1)
	return 10 * int(math.Ceil(min(max(more, 1), maxTrials)/10))
}

func (c *comparison) notes(r *result.Result, leftOut []string) (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	otherArms := slices.DeleteFunc(slices.Clone(c.arms.spelled), func(arm string) bool {
		return strings.EqualFold(arm, c.Before) || strings.EqualFold(arm, c.After)
	})
	harmed := harmedIn(r.Families)
	if len(r.Families) < 2 {
		harmed = harmedIn(r.Models)
	}
	note(c.verdict != gate.Worse && len(harmed) > 0, "%q appears to do worse on %s.", c.After, quoted(harmed))
	note(c.overall.errors() > 0, "Trials without a score: %d under %q and %d under %q. They are left out of the rates and the estimate, and the interval allows for any score that they might have had.",
		r.Arms[result.Before].Errors, c.Before, r.Arms[result.After].Errors, c.After)
	notes = append(notes, c.warnings...)
	note(c.metric != "", "The scores are those of %.80q.", c.metric)
	note(c.droppedCells > 0, "Left out: %s of task and model that had only one of the two arms.", wording.Plural(c.droppedCells, "combination"))
	note(c.otherArmTrials > 0, "Left out: %s of other arms (%s).", wording.Plural(c.otherArmTrials, "trial"), quoted(otherArms))
	note(c.cachedCopies > 0, "Left out: %s that promptfoo's cache copied from another file. Run it with --no-cache for fresh ones.", wording.Plural(c.cachedCopies, "answer"))
	note(!c.overall.overTasks && weigh(c.paired).uneven, "The tasks have unequal numbers of trials. Each task counts the same, so those with the fewest widen the interval.")
	return append(append(notes, leftOut...), "The verdict assumes that these results were not picked as the best of several tries, and that the run was not stopped because it looked good.")
}

// harmedIn names the groups that clearly lost.
func harmedIn(list []result.GroupEffect) (names []string) {
	for _, group := range list {
		if group.Effect != nil && group.Effect.Hi < 0 {
			names = append(names, group.Name)
		}
	}
	return names
}

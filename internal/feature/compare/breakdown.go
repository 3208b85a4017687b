package compare

import (
	"cmp"
	"fmt"
	"slices"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/stats"
)

const (
	// maxGroups is how many families, models or tags a result gives effects for.
	maxGroups = 50
	maxK      = 10
	// rankingBatch is how many tasks are ranked at once, so that they are never all held in full.
	rankingBatch = 1024
)

// A grouping puts each trial under some labels.
type grouping struct {
	noun   string
	labels []string
	of     func(*trial) []int32
	into   *[]result.GroupEffect
}

// addGroups measures each family, model and tag, and returns notes on those that it leaves out.
func (c *comparison) addGroups(r *result.Result) (notes []string) {
	modelNumbers := make([]int32, len(c.models.spelled))
	for i := range modelNumbers {
		modelNumbers[i] = int32(i)
	}
	buffer := make(selection, 0, len(c.paired))
	for _, g := range []grouping{
		{"family", c.families.spelled, func(t *trial) []int32 { return c.familyOf[t.model : t.model+1] }, &r.Families},
		{"model", c.models.spelled, func(t *trial) []int32 { return modelNumbers[t.model : t.model+1] }, &r.Models},
		{"tag", c.tags.spelled, func(t *trial) []int32 { return c.tagsOf[t.tagSet] }, &r.Tags},
	} {
		largest := g.largestFirst(c.paired)
		if len(largest) > maxGroups {
			notes = append(notes, fmt.Sprintf("Of %s, only the %d with the most trials have effects of their own; all count towards the verdict.", wording.Plural(len(largest), g.noun), maxGroups))
			largest = largest[:maxGroups]
		}
		for _, label := range largest {
			m := c.overall
			if trials := c.paired.where(buffer, func(t *trial) bool { return slices.Contains(g.of(t), label) }); len(trials) < len(c.paired) {
				m = measure(trials)
			}
			*g.into = append(*g.into, result.GroupEffect{Name: g.labels[label], Effect: m.effect, Arms: m.arms})
		}
		slices.SortFunc(*g.into, func(a, b result.GroupEffect) int { return cmp.Compare(a.Name, b.Name) })
	}
	return notes
}

// largestFirst returns the labels that have a name and some trials.
func (g grouping) largestFirst(trials selection) (labels []int32) {
	sizes := make([]int, len(g.labels))
	for _, t := range trials {
		for _, label := range g.of(t) {
			if label == noFamily || g.labels[label] == "" {
				continue
			}
			if sizes[label]++; sizes[label] == 1 {
				labels = append(labels, label)
			}
		}
	}
	slices.SortFunc(labels, func(a, b int32) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(g.labels[a], g.labels[b]))
	})
	return labels
}

func (c *comparison) rankTasks() ([]result.TaskEffect, *result.TaskCounts) {
	var all result.TaskCounts
	var leaders, batch []result.TaskEffect
	rank := func() {
		moved, m := result.RankTasks(batch)
		all = result.TaskCounts{Gained: all.Gained + m.Gained, Lost: all.Lost + m.Lost, Same: all.Same + m.Same}
		leaders, _ = result.RankTasks(append(leaders, moved...))
		batch = batch[:0]
	}
	for t := range c.paired.byTask() {
		means := t.means()
		batch = append(batch, result.TaskEffect{ID: c.tasks.list[t.number()], Before: means.before, After: means.after, Pairs: means.pairs})
		if len(batch) == rankingBatch {
			rank()
		}
	}
	rank()
	shown := map[string]*result.TaskEffect{}
	for i := range leaders {
		shown[leaders[i].ID] = &leaders[i]
	}
	for number, id := range c.tasks.list {
		if t := shown[id]; t != nil {
			c.describeTask(t, c.paired.ofTask(int32(number)))
		}
	}
	return leaders, &all
}

func (c *comparison) describeTask(t *result.TaskEffect, trials selection) {
	for _, trial := range trials {
		for _, tag := range c.tagsOf[trial.tagSet] {
			if name := c.tags.spelled[tag]; len(t.Tags) < maxGroups && !slices.Contains(t.Tags, name) {
				t.Tags = append(t.Tags, name)
			}
		}
	}
	interval := intervalOnPairs(trials, stats.Interval{Lo: t.Change(), Hi: t.Change()}, result.ClearBar(c.overall.tasks))
	t.Clear = interval.Lo > 0 || interval.Hi < 0
}

// passK averages pass^k over the cells that have k scored trials in both arms.
func passK(trials selection) (list []result.PassK) {
	for c := range trials.cells() {
		before, after := c.tallies()
		for k := 1; k <= min(before.scored, after.scored, maxK); k++ {
			if k > len(list) {
				list = append(list, result.PassK{K: k})
			}
			p := &list[k-1]
			p.Cells++
			p.Before += stats.PassK(before.passed, before.scored, k)
			p.After += stats.PassK(after.passed, after.scored, k)
		}
	}
	for i, p := range list {
		list[i].Before, list[i].After = p.Before/float64(p.Cells), p.After/float64(p.Cells)
	}
	return list
}

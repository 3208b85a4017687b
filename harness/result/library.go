package result

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"abtest/harness/gate"
)

// A LibrarySummary describes an experiment on a library. What it says of single skills comes from dev tasks alone.
type LibrarySummary struct {
	// Dir is the library's folder in the project.
	Dir string `json:"dir"`
	// Subsets has an entry for each dev task. An A/A run has none.
	Subsets []Subset `json:"subsets,omitempty"`
	// Skills lists every skill, the most recommended first.
	Skills []SkillUse `json:"skills"`
	// Watched counts the trials of before, and as many of after, behind the skills' loadings. Simulated models load nothing.
	Watched int `json:"watched_trials"`
	// Contrasts are of the last stage. The first is the one that the verdict is on.
	Contrasts []Contrast `json:"contrasts,omitempty"`
}

// A Subset is the skills that were recommended for one task.
type Subset struct {
	Task   string   `json:"task"`
	Skills []string `json:"skills"`
}

// A SkillUse counts the tasks that a skill was recommended for, and the trials that loaded it under each arm.
type SkillUse struct {
	Name         string `json:"name"`
	Recommended  int    `json:"recommended"`
	LoadedBefore int    `json:"loaded_before"`
	LoadedAfter  int    `json:"loaded_after"`
}

// A Contrast sets one arm against another, overall and on each tag. It describes, and decides nothing.
type Contrast struct {
	Arm     Role `json:"arm"`
	Against Role `json:"against"`
	GainsAndLosses
	Tags []TagGainsAndLosses `json:"tags,omitempty"`
}

// GainsAndLosses keeps gains and losses apart. Gains is what the tasks that gained add to the effect, and Losses, at most 0, the rest of it.
type GainsAndLosses struct {
	TaskCounts
	Gains  float64      `json:"gains"`
	Losses float64      `json:"losses"`
	Effect *gate.Effect `json:"effect"`
}

// TagGainsAndLosses is GainsAndLosses for the tasks that have one tag.
type TagGainsAndLosses struct {
	Tag string `json:"tag"`
	GainsAndLosses
}

// HiddenLosses returns the tags that lost while the average rose, the worst first.
func (c Contrast) HiddenLosses() (tags []TagGainsAndLosses) {
	for _, tag := range c.Tags {
		if c.Gains+c.Losses > 1e-9 && tag.Gains+tag.Losses < -1e-9 {
			tags = append(tags, tag)
		}
	}
	slices.SortStableFunc(tags, func(a, b TagGainsAndLosses) int { return cmp.Compare(a.Effect.Estimate, b.Effect.Estimate) })
	return tags
}

// BalanceOf sums up pairs, with an interval at the given threshold.
func BalanceOf(pairs []gate.Pair, bar float64) GainsAndLosses {
	var tally gate.Tally
	changes := map[int]float64{}
	for _, pair := range pairs {
		if tally.Add(pair); pair.Complete() {
			changes[pair.Task] += pair.After - pair.Before
		}
	}
	b := GainsAndLosses{Effect: tally.Effect(bar)}
	for _, task := range slices.Sorted(maps.Keys(changes)) {
		switch share := changes[task] / float64(b.Effect.Pairs); {
		case math.Abs(changes[task]) < 1e-9:
			b.Same++
		case share > 0:
			b.Gained, b.Gains = b.Gained+1, b.Gains+share
		default:
			b.Lost, b.Losses = b.Lost+1, b.Losses+share
		}
	}
	return b
}

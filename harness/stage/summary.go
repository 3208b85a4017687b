package stage

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/input"
	"abtest/internal/base/redact"
	"abtest/judge"
	"abtest/models"
	"abtest/stats"
)

const maxLooksShown = 200

// SummarizeArms counts each arm's trials.
func SummarizeArms(trials iter.Seq[runner.Trial], outcome func(runner.Trial) result.Outcome) map[result.Role]result.ArmSummary {
	summaries := map[result.Role]result.ArmSummary{}
	latencies := map[result.Role][]time.Duration{}
	for t := range trials {
		a, o := summaries[t.Role], outcome(t)
		if o.Reply != nil {
			a.USD += o.Reply.USD
			a.InputTokens += o.Reply.InputTokens
			a.OutputTokens += o.Reply.OutputTokens
			a.CutOff += stats.Indicator(o.Reply.CutOff)
			latencies[t.Role] = append(latencies[t.Role], o.Reply.Latency)
			if o.Reply.Work != nil {
				a.Activity.Add(o.Reply.Work)
			}
		}
		if a.FailedTries += o.FailedTries; o.Grade == nil {
			a.Errors++
		} else {
			a.InDoubt += stats.Indicator(o.InDoubt())
			a.Trials++
			a.Passed += stats.Indicator(o.Grade.Passed)
			a.Score += o.Grade.Score
			a.USD += o.Grade.USD
		}
		summaries[t.Role] = a
	}
	for role, a := range summaries {
		a.Score /= float64(max(a.Trials, 1))
		a.Wilson = stats.Wilson(a.Passed, a.Trials)
		if sorted := slices.Sorted(slices.Values(latencies[role])); len(sorted) > 0 {
			a.LatencyMS = sorted[len(sorted)/2].Milliseconds()
		}
		summaries[role] = a
	}
	return summaries
}

// ArmSummaries counts each arm's trials, as the stage scored them.
func (s *Pairs) ArmSummaries(outcome func(runner.Trial) result.Outcome) map[result.Role]result.ArmSummary {
	places := make([]int, s.Gate.Pairs())
	for i := range places {
		places[i] = i
	}
	return s.armsAt(places, outcome)
}

// armsAt summarizes some of the counted cells. With a target, passes and scores are the target's, and the baseline has none.
func (s *Pairs) armsAt(places []int, outcome func(runner.Trial) result.Outcome) map[result.Role]result.ArmSummary {
	var trials []runner.Trial
	for _, i := range places {
		trials = append(trials, s.cells[i].trials...)
	}
	if s.Gate.Target == nil {
		return SummarizeArms(slices.Values(trials), outcome)
	}
	scored, scores := s.Gate.Scored(), map[string]float64{}
	for _, i := range places {
		for _, t := range s.cells[i].trials {
			if scores[t.ID] = scored[i].After; t.Role == result.Before {
				scores[t.ID] = scored[i].Before
			}
		}
	}
	trials = slices.DeleteFunc(trials, func(t runner.Trial) bool { return t.Role == result.Baseline })
	return SummarizeArms(slices.Values(trials), func(t runner.Trial) result.Outcome {
		o := outcome(t)
		if o.Grade != nil {
			o.Grade = &judge.Grade{Score: scores[t.ID], Passed: scores[t.ID] == 1, USD: o.Grade.USD}
		}
		return o
	})
}

// Replies returns the replies of the stages' pairs that have both. A pair that served two stages is there once.
func Replies(outcome func(runner.Trial) result.Outcome, stages ...*Pairs) (pairs []result.ReplyPair) {
	listed := map[gate.Cell]bool{}
	for _, s := range stages {
		for _, c := range s.cells[:s.Gate.Pairs()] {
			pair := result.ReplyPair{Before: c.outcome(result.Before, outcome).Reply, After: c.outcome(result.After, outcome).Reply}
			if pair.Before != nil && pair.After != nil && !listed[c.Cell] {
				listed[c.Cell], pairs = true, append(pairs, pair)
			}
		}
	}
	return pairs
}

// Groups groups a stage's counted pairs by the names that each belongs to.
func (s *Pairs) Groups(outcome func(runner.Trial) result.Outcome, namesOf func(runner.KeyedTask, models.Model) []string) (list []result.GroupEffect) {
	tallies, places := map[string]*gate.Tally{}, map[string][]int{}
	for i, pair := range s.Gate.Scored() {
		for _, name := range namesOf(s.Items[pair.Task], s.Subjects[pair.Model]) {
			tallies[name] = cmp.Or(tallies[name], &gate.Tally{})
			tallies[name].Add(pair)
			places[name] = append(places[name], i)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		list = append(list, result.GroupEffect{Name: name, Effect: tallies[name].Effect(s.Gate.IntervalThreshold()), Arms: s.armsAt(places[name], outcome)})
	}
	return list
}

// TaskEffects returns the change on each task that has a complete pair, in the order of the stage's items.
func (s *Pairs) TaskEffects() []result.TaskEffect {
	effects, tallies := make([]result.TaskEffect, len(s.Items)), make([]gate.Tally, len(s.Items))
	for _, pair := range s.Gate.Counted() {
		item := pair.Task
		tallies[item].Add(pair)
		if pair.Complete() {
			effects[item].Before += pair.Before
			effects[item].After += pair.After
			effects[item].Pairs++
		}
	}
	bar := result.ClearBar(len(s.design.Tasks))
	for i, item := range s.Items {
		t, n := &effects[i], float64(max(effects[i].Pairs, 1))
		t.ID, t.Tags, t.Before, t.After = item.Task.ID, item.Task.Tags, t.Before/n, t.After/n
		if strings.HasPrefix(t.ID, "task-"+item.Key[:6]) {
			t.Opening = fmt.Sprintf("%.28s", input.OneLine(redact.Cut(item.Task.Message(), 1000)))
		}
		t.Clear = max(tallies[i].Above(0), tallies[i].Below(0)) >= bar
	}
	return effects
}

// Summary says how the stage went.
func (s *Pairs) Summary(outcome func(runner.Trial) result.Outcome, l result.Labels) result.StageSummary {
	summary := SummarizeStage(s.Stage, s.Trials(), outcome, whyStopped(s.Gate, l))
	summary.Part, summary.HeldOut, summary.Bar, summary.Effect = s.Part, s.design.HeldOut, s.design.Threshold, s.Gate.Effect()
	if summary.Preference = s.Preferences(); s.design.Target != nil {
		summary.Focus = result.FocusTarget
	} else if s.design.Beside != nil {
		summary.Focus = result.FocusOthers
	}
	step := len(s.looks)/maxLooksShown + 1
	for i, look := range s.looks {
		if (len(s.looks)-1-i)%step == 0 {
			summary.Looks = append(summary.Looks, look)
		}
	}
	return summary
}

// SummarizeStage says how a stage went, by its trials alone.
func SummarizeStage(stage gate.Stage, counted iter.Seq[runner.Trial], outcome func(runner.Trial) result.Outcome, stopped string) result.StageSummary {
	summary := result.StageSummary{Stage: stage, Stopped: stopped, FailedTries: map[result.Role]int{}}
	tried := map[string]bool{}
	for t := range counted {
		summary.Trials++
		tried[t.Item.Key] = true
		summary.Tasks = len(tried)
		o := outcome(t)
		if summary.Errors += stats.Indicator(o.Grade == nil); o.FailedTries > 0 {
			summary.FailedTries[t.Role] += o.FailedTries
		}
	}
	return summary
}

// Noise describes the pairs of an A/A run.
func (s *Pairs) Noise() *result.Noise {
	n := &result.Noise{}
	round, mean := s.design.Round(), 0.0
	for start := 0; start+round <= len(s.Gate.Counted()); start += round {
		var first, second, complete float64
		for _, pair := range s.Gate.Counted()[start : start+round] {
			if pair.Complete() {
				first, second, complete = first+pair.Before, second+pair.After, complete+1
			}
		}
		if complete > 0 {
			n.Passes = append(n.Passes, first/complete, second/complete)
			n.LargestGain = max(n.LargestGain, math.Abs(second-first)/complete)
			mean += (first + second) / complete
		}
	}
	for _, pass := range n.Passes {
		n.BestOfN = max(n.BestOfN, pass-mean/float64(len(n.Passes)))
	}
	design := s.design
	design.Stage = gate.Confirm
	if _, n.GateVerdict = gate.PairsToSettle(design, s.Gate.Counted(), len(s.Gate.Counted())); n.GateVerdict == gate.Undecided {
		n.GateVerdict = gate.Inconclusive
	}
	return n
}

// Contrast sets one arm against another, overall and on each tag.
func (s *Pairs) Contrast(arm, against result.Role, outcome func(runner.Trial) result.Outcome) result.Contrast {
	var all []gate.Pair
	byTag := map[string][]gate.Pair{}
	for _, c := range s.cells[:s.Gate.Pairs()] {
		pair := pairOf(c.Cell, c.outcome(against, outcome), c.outcome(arm, outcome))
		all = append(all, pair)
		for _, tag := range s.Items[c.Task].Task.Tags {
			byTag[tag] = append(byTag[tag], pair)
		}
	}
	contrast := result.Contrast{Arm: arm, Against: against, GainsAndLosses: result.BalanceOf(all, s.Gate.IntervalThreshold())}
	for _, tag := range slices.Sorted(maps.Keys(byTag)) {
		contrast.Tags = append(contrast.Tags, result.TagGainsAndLosses{Tag: tag, GainsAndLosses: result.BalanceOf(byTag[tag], s.Gate.IntervalThreshold())})
	}
	return contrast
}

// TasksTried counts the tasks that have a pair. A stage may end inside its first round.
func (s *Pairs) TasksTried() int {
	tried := map[int]bool{}
	for _, pair := range s.Gate.Counted() {
		tried[pair.Task] = true
	}
	return len(tried)
}

// BaselineScores visits each complete pair that has a baseline beside it.
func (s *Pairs) BaselineScores(outcome func(runner.Trial) result.Outcome, visit func(pair gate.Pair, baseline float64)) {
	for i, pair := range s.Gate.Counted() {
		if baseline := s.cells[i].outcome(result.Baseline, outcome); baseline.Grade != nil && pair.Complete() {
			visit(pair, baseline.Score())
		}
	}
}

package harness

import (
	"fmt"
	"os"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/wording"
	"abtest/judge"
)

// noticeBar is the evidence at which a side finding is worth a note.
const noticeBar = 10

// nearMissesRead is enough failed answers to tell what share of them look right.
const nearMissesRead = 500

// observations lists what a reader should know beside the verdict.
func (r *run) observations(res *result.Result) []string {
	ofTrials := slices.Concat(result.TrialNotes(res), result.AssumedNotes(r.record.AssumedUSD), r.answerNotes(), r.activityNotes(res))
	if res.Noise != nil {
		return slices.Concat(res.Noise.Notes(), ofTrials)
	}
	notes := slices.Concat(r.baselineNotes(), r.confirmationNotes(res), ofTrials, r.nearMissNotes())
	if r.outOfBudget && r.runner.Unstarted > 0 {
		notes = append(notes, fmt.Sprintf("The budget also counts %s that would have been started at a higher concurrency, so that concurrency changes no verdict. They cost nothing.", wording.Plural(r.runner.Unstarted, "trial")))
	}
	if moved := clearlyMoved(res); res.Verdict == gate.NoGain && res.Target == nil && r.library == nil && len(moved) > 0 {
		notes = append(notes, fmt.Sprintf("Single tasks clearly moved: %s. To test the edit on one of them, name it with --task.", wording.List(moved)))
	}
	return notes
}

// nearMissNotes points out checks that fail many answers which look right. It reads dev answers only.
func (r *run) nearMissNotes() []string {
	if r.measure == nil {
		return nil
	}
	var failed []runner.Trial
	which := r.labels().After + "'s"
	for t := range r.measure.Trials() {
		if grade := r.journal.Outcome(t).Grade; t.Role == result.After && grade != nil && !grade.Passed {
			if len(failed) == nearMissesRead {
				which += " first"
				break
			}
			failed = append(failed, t)
		}
	}
	missed, example := 0, ""
	err := r.journal.Whole(failed, func(place int, o result.Outcome) {
		if task := failed[place].Item.Task; judge.SaysMore(task, o.Reply.Text, *o.Grade) {
			missed, example = missed+1, task.ID
		}
	})
	if err != nil {
		return []string{fmt.Sprintf("The failed answers could not be read again: %v.", err)}
	}
	if missed < 3 || missed*20 < len(failed) {
		return nil
	}
	return []string{fmt.Sprintf("%d of %s %d failed dev answers open with the expected value and then say more, as on %s. "+
		"If those should pass, use a `regex` or `contains` check; the saved dev answers are then regraded, not paid for again.", missed, which, len(failed), example)}
}

func clearlyMoved(res *result.Result) (names []string) {
	for _, task := range res.Tasks {
		if task.Clear {
			names = append(names, fmt.Sprintf("%s (%s)", task.ID, wording.Points(task.Change())))
		}
	}
	return names
}

func (e *Experiment) splitNotes(s split) (notes []string) {
	if s.Reworded > 0 {
		notes = append(notes, fmt.Sprintf("This run counts %s as seen, for having the id or nearly the text of a seen one.", wording.Plural(s.Reworded, "new task")))
	}
	if s.Retiring > 0 {
		notes = append(notes, fmt.Sprintf("This run shows the answers to %s, which can then confirm no later %s.", wording.Plural(s.Retiring, "held-out task"), e.labels().Attempt))
	}
	return notes
}

func (r *run) confirmationNotes(res *result.Result) (notes []string) {
	if r.confirm == nil {
		return nil
	}
	if res.Verdict == gate.Improved {
		if unchallenged := r.confirm.Gate.AtCeiling(); len(unchallenged) > 1 {
			notes = append(notes, wording.Sentence(r.labels().Before+" already passed nearly everything, so the gain was not required to show in more than one family", false))
		} else if len(unchallenged) == 1 {
			notes = append(notes, fmt.Sprintf("Apart from %s, the models had no room to gain: they already passed with %s.", wording.List(r.familyNames(unchallenged)), r.labels().Before))
		}
		if res.Scope == gate.SeenTasks {
			notes = append(notes, "To try it on new tasks, add some marked `split: holdout`, or have `abtest tasks draft` write them, and leave gate.holdout on.")
		}
	}
	if unsettled := r.guard.Named(gate.Unsettled); len(unsettled) > 0 {
		notes = append(notes, wording.Sentence(fmt.Sprintf("%s is not shown to break %s, but not shown to leave it intact either", r.labels().After, wording.List(unsettled)), false))
	}
	if broken := r.guard.Named(gate.NothingPasses); len(broken) > 0 {
		notes = append(notes, fmt.Sprintf("Neither text passes %s, so no loss could show there; read the answers, and mend the checks.", wording.List(broken)))
	}
	if r.rank > 1 {
		notes = append(notes, fmt.Sprintf("This is attempt %d on this version of the %s, so the gain had to be clearer than on a first try. Otherwise, trying often enough would pass by luck.",
			r.rank, r.labels().Tested))
	}
	return notes
}

// ciNotes says what a run in CI must not forget. It is worked out afresh for a stored result.
func ciNotes() []string {
	if ci := os.Getenv("CI"); ci == "" || ci == "false" || ci == "0" {
		return nil
	}
	return []string{"In CI, attempts count only if the ledger (.abtest/ledger.jsonl) is committed afterwards. Without that, rerunning the job is a free retry."}
}

// answerNotes names the models whose repeats are all alike, and those that could not be given a tool.
func (r *run) answerNotes() (notes []string) {
	type question struct {
		task, model string
		arm         result.Role
	}
	seen := map[string]bool{}
	first, repeated, varied, byTags := map[question]uint64{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, s := range []*stage.Pairs{r.measure, r.beside, r.confirm} {
		if s == nil {
			continue
		}
		for t := range s.Trials() {
			o, q := r.journal.Outcome(t), question{t.Item.Key, t.Model.Name, t.Role}
			if o.Reply == nil || seen[t.ID] {
				continue
			}
			seen[t.ID], byTags[q.model] = true, byTags[q.model] || o.Reply.ReadByTags
			if text, asked := first[q]; asked {
				repeated[q.model], varied[q.model] = true, varied[q.model] || text != o.TextHash
			} else if !varied[q.model] {
				first[q] = o.TextHash
			}
		}
	}
	var constant, toolless []string
	for _, model := range r.Models.Answering() {
		// An agent's last words may be the same while its work is not.
		if repeated[model.Name] && !varied[model.Name] && !model.Simulated() && !model.IsAgent() {
			constant = append(constant, model.Name)
		}
		if byTags[model.Name] {
			toolless = append(toolless, model.Name)
		}
	}
	if constant != nil {
		notes = append(notes, fmt.Sprintf("The answers of %s never varied from one repeat to the next, so repeats add nothing; only more tasks do. If a gateway caches answers, turn that off.", wording.List(constant)))
	}
	if toolless != nil {
		notes = append(notes, fmt.Sprintf("The server refused tools for %s, so the skill's other files were offered through <read_file> tags in the prompt. It may read them more or less often in real use.", wording.List(toolless)))
	}
	return notes
}

// baselineNotes compares no skill at all with each text, on the cells where the baseline ran.
func (r *run) baselineNotes() (notes []string) {
	if r.library != nil || r.measure == nil {
		return nil
	}
	var overBefore, overAfter gate.Tally
	r.measure.BaselineScores(r.journal.Outcome, func(pair gate.Pair, baseline float64) {
		overBefore.Add(gate.Pair{Before: pair.Before, After: baseline})
		overAfter.Add(gate.Pair{Before: pair.After, After: baseline})
	})
	if overAfter.Above(0) >= noticeBar {
		notes = append(notes, "The edited skill does worse than no skill at all: the baseline scored higher on the same tasks.")
	}
	if overBefore.Above(0) >= noticeBar {
		notes = append(notes, "The old text does worse than no skill at all: the skill's own text provokes mistakes.")
	}
	return notes
}

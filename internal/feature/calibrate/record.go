package calibrate

import (
	"cmp"
	"maps"
	"slices"

	"abtest/internal/base/digest"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/judge"
)

// mostTallies bounds a calibration's line in the ledger.
const mostTallies = 1000

// record notes a calibration in the ledger, unless nothing has been learnt of the judge since the same one was.
func (t Test) record(res *Result) error {
	identity := t.Judge.Identity()
	event := ledger.Event{Type: ledger.Calibration, Calibration: record.JudgeCheckOf(identity, t.Judge.Name, res.Calibration, res.fooledBy()), Tallies: t.tallies()}
	for _, label := range t.Labels {
		if label.Event != "" {
			event.Labels = append(event.Labels, label.Event)
		}
	}
	return ledger.Update(t.Project, func(log ledger.Log) ([]ledger.Event, error) {
		event = log.StampLast(event)
		if err := record.CheckJudge(append(slices.Clip(log), event), identity, t.Criteria); err != nil {
			res.Notes = append(res.Notes, wording.Sentence(err.Error(), false))
		}
		for _, e := range slices.Backward(log) {
			if e.Type == ledger.Labelling || e.Type == ledger.Calibration && e.Calibration.Judge == identity {
				if e.Calibration != nil && e.Calibration.Summary == res.Reason && digest.Of(e.Tallies) == digest.Of(event.Tallies) {
					return nil, nil
				}
				break
			}
		}
		return []ledger.Event{event}, nil
	})
}

// tallies counts the labels by criterion. If they are on none of the candidate's, they speak of the judge in general,
// which is to say for all that the candidate asks now.
func (t Test) tallies() (tallies []ledger.Tally) {
	var all judge.Tally
	byCriterion, shared := map[string]judge.Tally{}, false
	for _, label := range t.Labels {
		var key string
		if criterion := cmp.Or(label.Criterion, t.Criterion); criterion != "" {
			key = record.CriterionKey(criterion)
		}
		tally := byCriterion[key]
		tally.Add(label)
		all.Add(label)
		byCriterion[key], shared = tally, shared || t.Criteria[key] != ""
	}
	general := slices.Sorted(maps.Keys(t.Criteria))
	if len(general) > 0 && !shared || len(byCriterion) > mostTallies {
		return []ledger.Tally{record.TallyOf(all, general...)}
	}
	for _, key := range slices.Sorted(maps.Keys(byCriterion)) {
		if key == "" {
			tallies = append(tallies, record.TallyOf(byCriterion[key], general...))
		} else {
			tallies = append(tallies, record.TallyOf(byCriterion[key], key))
		}
	}
	return tallies
}

// Package label has a person grade dev answers blind, and keeps the labels in the ledger.
package label

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/digest"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/redact"
	"abtest/judge"
	"abtest/models"
	"abtest/tasks"
)

const (
	// Enough is about how many labels tell a good judge from a poor one.
	Enough = 40
	// mostAnswers is more than a person labels, and bounds what is held in memory.
	mostAnswers = 500
	// What the ledger keeps of one answer and of the judge's reason, in bytes.
	mostExhibitBytes, mostReasonBytes = 32 << 10, 1000
)

// An Item is one answer under one criterion. Its exported fields tell neither the arm nor the judge's grade.
type Item struct {
	Key       string
	Criterion string
	// Turn is the one that the criterion is about, if any.
	Turn    int
	Exhibit *judge.Exhibit

	// label lacks only the person's mark.
	label ledger.Label
}

// A Pool is the items of an experiment, in the order that they are shown. It never changes.
type Pool struct {
	Experiment *record.StoredExperiment
	items      []*Item
	byKey      map[string]*Item
}

// Open gathers the dev answers that an experiment's judge passed or failed.
func Open(s *record.StoredExperiment) (*Pool, error) {
	if !s.Conclusion.CanLabel() {
		return nil, fmt.Errorf("experiment %s has no answers to label: that takes a `run` or an `eval` with `judge` checks, and `prefer` grades no single answer. `abtest list` shows the others", s.ID)
	}
	log, err := ledger.Read(s.Project)
	if err != nil {
		return nil, err
	}
	d, err := s.Skim()
	if err != nil {
		return nil, err
	}
	taskOf, err := s.TasksByTrial()
	if err != nil {
		return nil, err
	}
	heldOut := s.HeldOut(log)
	trials := slices.DeleteFunc(slices.Clone(d.Trials), func(t result.TrialView) bool {
		return heldOut[taskOf[t.ID].Prompt] || t.Stage == gate.Regress || t.Grade == nil || t.Grade.JudgedBy == "" || t.Reply == nil
	})
	// An id is a digest that was fixed before the answer was.
	slices.SortFunc(trials, func(a, b result.TrialView) int { return cmp.Compare(a.ID, b.ID) })
	trials = trials[:min(len(trials), mostAnswers)]
	if err := d.Whole(trials); err != nil {
		return nil, err
	}
	var items []*Item
	for _, t := range trials {
		task := taskOf[t.ID].Task
		answer := judge.Answer{Text: t.Reply.Text, Work: t.Reply.Work, ByAgent: isAgent(s, d.Result.Setup.Models[t.Model])}
		items = append(items, itemsOf(task, judge.ExhibitOf(redact.Value(task), answer), t.Grade, *d.Result.Setup.Judge)...)
	}
	if len(items) == 0 {
		return nil, fmt.Errorf("the judge of experiment %s graded no dev answer, and held-out ones are never shown; get some with `abtest eval`, and label those", s.ID)
	}
	return newPool(s, items), nil
}

// isAgent goes by the model's stored settings or, for one that a swap replaced, by the other subjects.
func isAgent(s *record.StoredExperiment, model result.ModelSummary) bool {
	all := true
	for _, spec := range s.Conclusion.Models.Subjects {
		if m, err := models.Resolve(spec); err == nil && m.Identity() == model.Digest {
			return m.IsAgent()
		}
		all = all && spec.Agent != nil
	}
	return all
}

// criteriaOf returns a task's pass-or-fail criteria, and their keys.
func criteriaOf(task tasks.Task) (places []int, keys []string) {
	for i, check := range task.Checks {
		if check.Kind == tasks.Judge {
			places, keys = append(places, i), append(keys, record.CriterionKey(check.Value))
		}
	}
	return places, keys
}

func itemsOf(task tasks.Task, exhibit judge.Exhibit, grade *judge.Grade, by result.ModelSummary) (items []*Item) {
	exhibit = redact.Value(exhibit)
	// A reworded reference makes no new answer.
	answer, taskKey := digest.Of(exhibit.Task, exhibit.Answer, exhibit.Context)[:16], task.Key()
	places, keys := criteriaOf(task)
	for n, place := range places {
		check, verdict := task.Checks[place], grade.Checks[place]
		// Under a transform, the judge read another text than the exhibit.
		if verdict.Skipped || check.Transforms != nil {
			continue
		}
		label := ledger.Label{
			Item: digest.Of(answer, keys[n], check.Turn)[:16], Task: taskKey, Answer: answer, Criterion: redact.Text(check.Value), Turn: check.Turn, Criteria: keys, Place: n,
			Judge: by.Digest, JudgeName: by.Name, Passed: verdict.Passed, Reason: redact.Cut(verdict.Reason, mostReasonBytes),
		}
		items = append(items, &Item{Key: label.Item, Criterion: label.Criterion, Turn: check.Turn, Exhibit: &exhibit, label: label})
	}
	return items
}

// newPool keeps one of each item, in the order of their keys. A key is a digest that neither the grade nor the arm goes into,
// so the order gives nothing away, and however many come first, they are a simple random sample.
func newPool(s *record.StoredExperiment, items []*Item) *Pool {
	p := &Pool{Experiment: s, byKey: map[string]*Item{}}
	for _, item := range items {
		if p.byKey[item.Key] == nil {
			p.byKey[item.Key], p.items = item, append(p.items, item)
		}
	}
	slices.SortFunc(p.items, func(a, b *Item) int { return cmp.Compare(a.Key, b.Key) })
	return p
}

// A Position is how far the labelling of a pool has come.
type Position struct {
	// Next is nil once every item has a mark. Last is the key of the latest that has one, or "".
	Next                     *Item
	Last                     string
	Labelled, Skipped, Total int
}

// labels returns those that stand on the pool's items, oldest first.
func (p *Pool) labels(log ledger.Log) []*ledger.Event {
	return slices.DeleteFunc(log.Labels(), func(e *ledger.Event) bool { return p.byKey[e.Label.Item] == nil })
}

// Position reads how far the labelling has come.
func (p *Pool) Position() (Position, error) {
	log, err := ledger.Read(p.Experiment.Project)
	at, marked := Position{Total: len(p.items)}, map[string]bool{}
	for _, e := range p.labels(log) {
		if at.Last, marked[e.Label.Item] = e.Label.Item, true; e.Label.Graded() {
			at.Labelled++
		} else {
			at.Skipped++
		}
	}
	if i := slices.IndexFunc(p.items, func(item *Item) bool { return !marked[item.Key] }); i >= 0 {
		at.Next = p.items[i]
	}
	return at, err
}

// Mark records a mark on an item. The same mark twice counts once.
func (p *Pool) Mark(key string, mark ledger.Mark) error {
	item := p.byKey[key]
	switch {
	case item == nil:
		return fmt.Errorf("experiment %s no longer has that answer, as it has run again; go on from the one that it shows now", p.Experiment.ID)
	case !slices.Contains([]ledger.Mark{ledger.Pass, ledger.Fail, ledger.Skip, ledger.Undo}, mark):
		return fmt.Errorf("a label cannot be %.20q; choose pass, fail or skip", mark)
	}
	return ledger.Update(p.Experiment.Project, func(log ledger.Log) ([]ledger.Event, error) {
		present := ledger.Undo
		for _, e := range log.Labels() {
			if e.Label.Item == key {
				present = e.Label.Human
			}
		}
		if mark == present {
			return nil, nil
		}
		label := ledger.Label{Item: key, Human: mark}
		if mark == ledger.Pass || mark == ledger.Fail {
			label = item.label
			label.Human = mark
			filter, err := p.Experiment.Conclusion.TaskFilter(p.Experiment.Project.Root)
			if err != nil {
				return nil, err
			}
			exhibit, err := json.Marshal(item.Exhibit)
			if err != nil {
				return nil, err
			}
			if filter != "" {
				label.Criterion, label.Reason = "", ""
			} else if len(exhibit) <= mostExhibitBytes && log.Exhibits()[label.Answer] == nil {
				label.Exhibit = exhibit
			}
		}
		return []ledger.Event{p.event(log, label)}, nil
	})
}

// Clear withdraws every label that is on one of the pool's items, or was given under its experiment. It returns how many.
func (p *Pool) Clear() (withdrawn int, err error) {
	err = ledger.Update(p.Experiment.Project, func(log ledger.Log) (events []ledger.Event, _ error) {
		for _, e := range log.Labels() {
			if p.byKey[e.Label.Item] != nil || e.Experiment == p.Experiment.ID {
				events = append(events, p.event(log, ledger.Label{Item: e.Label.Item, Human: ledger.Undo}))
			}
		}
		withdrawn = len(events)
		return events, nil
	})
	return withdrawn, err
}

func (p *Pool) event(log ledger.Log, label ledger.Label) ledger.Event {
	return log.StampLast(ledger.Event{Type: ledger.Labelling, Experiment: p.Experiment.ID, Label: &label})
}

// Labels returns the passes and fails on the pool's items. Those that were given beside another judge have no verdict of the judge.
func (p *Pool) Labels(log ledger.Log) (labels []judge.Label) {
	for _, e := range p.labels(log) {
		if e.Label.Graded() {
			label := labelOf(e.ID, p.worded(*e.Label), *p.byKey[e.Label.Item].Exhibit)
			if e.Label.Judge != p.Experiment.Conclusion.Result.Setup.Judge.Digest {
				label.Judge, label.Reason = nil, ""
			}
			labels = append(labels, label)
		}
	}
	return labels
}

// worded gives a label back the words that were kept out of the ledger, if the pool has its item.
func (p *Pool) worded(l ledger.Label) ledger.Label {
	if item := p.byKey[l.Item]; item != nil && l.Criterion == "" {
		l.Criterion, l.Reason = item.label.Criterion, item.label.Reason
	}
	return l
}

func labelOf(event string, l ledger.Label, e judge.Exhibit) judge.Label {
	return judge.Label{
		Event: event, Origin: "label " + event, Prompt: e.Task, Reference: e.Reference, Answer: e.Answer, Context: e.Context,
		Criterion: l.Criterion, Turn: l.Turn, Human: l.Human == ledger.Pass, Judge: new(l.Passed), Reason: l.Reason,
	}
}

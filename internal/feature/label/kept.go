package label

import (
	"encoding/json"
	"fmt"
	"slices"

	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/judge"
	"abtest/project"
	"abtest/tasks"
)

// Kept returns the ledger's passes and fails, with notes on what was changed or left out.
// Given tasks, it returns only the labels on their criteria, as those are worded now.
func Kept(p project.Project, suite []tasks.Task) (labels []judge.Label, notes []string, err error) {
	log, err := ledger.Read(p)
	if err != nil {
		return nil, nil, err
	}
	texts, present := exhibits{p, log.Exhibits(), map[string]*Pool{}}, indexTasks(suite)
	type question struct {
		answer, criterion string
		turn              int
	}
	asked := map[question]bool{}
	var unmatched, textless int
	// Of two labels that come to the same question, the later counts.
	for _, e := range slices.Backward(log.Labels()) {
		if !e.Label.Graded() {
			continue
		}
		l := *e.Label
		if l.Criterion == "" {
			l = texts.pool(e).worded(l)
		}
		labelled := l.Criterion
		task, check, found := present.find(e.Label)
		if found {
			l.Criterion, l.Turn = check.Value, check.Turn
		} else if suite != nil {
			unmatched++
			continue
		}
		exhibit, found := texts.find(e)
		if !found || l.Criterion == "" {
			textless++
			continue
		}
		if task != nil {
			exhibit.Reference = task.Reference
		}
		if q := (question{l.Answer, l.Criterion, l.Turn}); !asked[q] {
			asked[q], labels = true, append(labels, labelOf(e.ID, l, exhibit))
		}
		note := fmt.Sprintf("The labels on %q were used for %q. If that asks something else, label again.", labelled, l.Criterion)
		if suite != nil && record.CriterionKey(l.Criterion) != l.Criteria[l.Place] && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if unmatched > 0 {
		notes = append(notes, fmt.Sprintf("Left out: %s on criteria that these tasks do not have.", wording.Plural(unmatched, "label")))
	}
	if textless > 0 {
		notes = append(notes, fmt.Sprintf("Left out: %s on answers that are too long or too private for the ledger, and are not on this machine.", wording.Plural(textless, "label")))
	}
	slices.Reverse(labels)
	return labels, notes, nil
}

// exhibits finds what the judge read of labelled answers: in the ledger or, for a long one, in the store.
type exhibits struct {
	project project.Project
	kept    map[string]json.RawMessage
	pools   map[string]*Pool
}

func (x exhibits) find(e *ledger.Event) (exhibit judge.Exhibit, found bool) {
	if json.Unmarshal(x.kept[e.Label.Answer], &exhibit) == nil {
		return exhibit, true
	}
	for _, item := range x.pool(e).items {
		if item.label.Answer == e.Label.Answer {
			return *item.Exhibit, true
		}
	}
	return exhibit, false
}

func (x exhibits) pool(e *ledger.Event) *Pool {
	if x.pools[e.Experiment] == nil {
		// An experiment that cannot be read here has no items, and its labels are counted as left out.
		x.pools[e.Experiment] = &Pool{}
		if stored, err := record.Find(x.project, e.Experiment); err == nil {
			if pool, err := Open(stored); err == nil {
				x.pools[e.Experiment] = pool
			}
		}
	}
	return x.pools[e.Experiment]
}

// A taskIndex holds tasks by their keys, and all their criteria.
type taskIndex struct {
	byKey    map[string][]*tasks.Task
	criteria map[string]string
}

func indexTasks(suite []tasks.Task) taskIndex {
	index := taskIndex{map[string][]*tasks.Task{}, record.Criteria(suite...)}
	for i, task := range suite {
		index.byKey[task.Key()] = append(index.byKey[task.Key()], &suite[i])
	}
	return index
}

// find returns the check that a label is on now, and its task unless that has changed too.
func (x taskIndex) find(l *ledger.Label) (*tasks.Task, tasks.Check, bool) {
	key := l.Criteria[l.Place]
	for _, task := range x.byKey[l.Task] {
		places, keys := criteriaOf(*task)
		for n, place := range places {
			if keys[n] == key && task.Checks[place].Turn == l.Turn {
				return task, task.Checks[place], true
			}
		}
	}
	for _, task := range x.byKey[l.Task] {
		places, keys := criteriaOf(*task)
		if n := reworded(l.Criteria, keys, key); n >= 0 {
			return task, task.Checks[places[n]], true
		}
	}
	return nil, tasks.Check{Value: x.criteria[key], Turn: l.Turn}, x.criteria[key] != ""
}

// reworded returns the place of the criterion that replaced an old one, or -1.
// The criteria that went are paired in order with those that came, if they are as many.
func reworded(old, now []string, key string) int {
	went := slices.DeleteFunc(slices.Clone(old), func(k string) bool { return slices.Contains(now, k) })
	came := slices.DeleteFunc(slices.Clone(now), func(k string) bool { return slices.Contains(old, k) })
	if at := slices.Index(went, key); at >= 0 && len(went) == len(came) {
		return slices.Index(now, came[at])
	}
	return -1
}

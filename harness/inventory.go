package harness

import (
	"fmt"
	"maps"
	"time"

	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/tasks"
)

// An Inventory is where each task stands with a skill.
type Inventory struct {
	Skill string
	Tasks []TaskStatus
	// Attempts counts the confirmations so far on the before text.
	Attempts int
}

// A TaskStatus is one task's side and past. Split is dev, holdout or retired; for a new task, the one that it will get.
type TaskStatus struct {
	// Of a live held-out task, only the id and tags are given.
	tasks.Task
	Split    string      `json:"side"`
	UsesLeft int         `json:"uses_left"`
	History  []TaskEvent `json:"history"`
}

// A TaskEvent is something that the ledger records of a task.
type TaskEvent struct {
	Time time.Time `json:"time"`
	What string    `json:"what"`
}

// Inventory reads the ledger, and records nothing.
func (e *Experiment) Inventory() (*Inventory, error) {
	log, err := ledger.Read(e.Project)
	if err != nil {
		return nil, err
	}
	history := e.history(log)
	rotation := record.RotationOf(history)
	// The next run places new tasks. It changes no side that is recorded until it starts.
	upcoming := maps.Clone(rotation)
	upcoming.Divide(e.suite, e.Holdout)
	past := taskEvents(history)
	inventory := &Inventory{Skill: e.edit.Skill.Key(), Attempts: len(history.Attempts())}
	for _, task := range e.suite {
		prompt := task.PromptKey()
		standing, known := rotation[prompt]
		if !known {
			standing = upcoming[prompt]
		}
		status := TaskStatus{Task: task, Split: string(tasks.Dev), UsesLeft: standing.UsesLeft(), History: append([]TaskEvent{}, past[prompt]...)}
		if standing.Live() {
			status.Task, status.Split = tasks.Task{ID: task.ID, Tags: task.Tags}, string(tasks.Holdout)
		} else if standing.HeldOut {
			status.Split = "retired"
		}
		inventory.Tasks = append(inventory.Tasks, status)
	}
	return inventory, nil
}

func taskEvents(history ledger.History) map[string][]TaskEvent {
	past := map[string][]TaskEvent{}
	note := func(prompts []string, e ledger.Event, what string) {
		for _, prompt := range prompts {
			past[prompt] = append(past[prompt], TaskEvent{e.Time, what})
		}
	}
	for _, e := range history.Log {
		switch e.Type {
		case ledger.Sides:
			note(e.Sides.Holdout, e, "held out")
			note(e.Sides.Dev, e, fmt.Sprintf("shown by %s %s", e.Sides.Reason, e.Experiment))
		case ledger.Attempt:
			note(e.Attempt.Prompts, e, fmt.Sprintf("attempt %d (%s)", e.Attempt.Number, e.Experiment))
		}
	}
	return past
}

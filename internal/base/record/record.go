// Package record reads and writes what trials.db keeps of an experiment beside its trials.
package record

import (
	"cmp"
	"path/filepath"
	"time"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/ledger"
	"abtest/internal/base/version"
	"abtest/project"
	"abtest/tasks"
)

// A Record is what trials.db keeps of an experiment, beside its trials.
type Record struct {
	// Root is the project root, relative to the state folder.
	Root string    `json:"root"`
	Edit arms.Edit `json:"edit"`
	// Started and Saved are when it was first and last stored. Format 1 has neither.
	Started time.Time `json:"started,omitzero"`
	Saved   time.Time `json:"saved,omitzero"`
	// Command is the latest that ran it, and goes on with it if it was interrupted.
	Command string `json:"command,omitempty"`
	// Dev lists the prompts that measure runs on. It is fixed at the start, so that tasks which retire later change no stage.
	Dev []string `json:"dev,omitempty"`
	// Attempts are the confirmations whose trials are in this store.
	Attempts   []ledger.Event `json:"attempts,omitempty"`
	Conclusion *Conclusion    `json:"conclusion,omitempty"`
	// Review is what the author said of the tasks. Its cost is ReviewUSD, a part of the journal's, or in format 1 AuthorUSD, beside it.
	ReviewUSD float64  `json:"review_usd,omitempty"`
	Review    []string `json:"review,omitempty"`
	AuthorUSD float64  `json:"author_usd,omitempty"`
	// AssumedUSD is what has been counted for requests that never said what they cost.
	AssumedUSD float64 `json:"assumed_usd,omitempty"`
	// JobOwner tells this store's jobs from those of another on the same queue.
	JobOwner string `json:"job_owner,omitempty"`
}

// RanIn returns the project that the experiment ran in, given any that has its state folder.
func (r Record) RanIn(p project.Project) project.Project {
	return project.Project{Root: filepath.Join(p.State, r.Root), State: p.State}
}

// A Conclusion is the latest verdict, with what it was reached on.
type Conclusion struct {
	Result *result.Result `json:"result"`
	// Grading and Settings are digests of the checks, and of the gate and budget.
	Grading     string              `json:"grading,omitempty"`
	Settings    string              `json:"settings,omitempty"`
	Models      runner.ModelSetSpec `json:"panel"`
	Concurrency int                 `json:"concurrency,omitempty"`
	// Swap is set where the after arm had other models. Models then holds the new ones.
	Swap *ledger.Swap `json:"swap,omitempty"`
	// Rules numbers the gate's rules that it was reached under.
	Rules int `json:"rules,omitempty"`
	// Target holds the checks that are claimed fixed, by their places among the Items.
	Target []gate.CheckID `json:"target,omitempty"`
	// Protected holds every protected task, whatever tags narrowed the run.
	Protected []tasks.Task `json:"protected,omitempty"`
	// TaskSources lists, from the project's root, the files that the tasks were read from.
	TaskSources []string `json:"task_sources,omitempty"`
	// Tested is the candidate that the verdict is about, as an index into the edit's.
	Tested int                `json:"tested"`
	Items  []runner.KeyedTask `json:"items,omitempty"`
	// The trials that the result rests on are, in schedule order, those of the named Pages, and then those in Counted.
	Pages   []string       `json:"pages,omitempty"`
	Counted []countedTrial `json:"counted,omitempty"`
}

// Save stores the record of an experiment of the project.
func (r *Record) Save(s *runner.LockedStore, p project.Project) (err error) {
	if r.Root, err = filepath.Rel(p.State, p.Root); err != nil {
		return err
	}
	if r.Conclusion != nil {
		if err := r.Conclusion.savePages(s); err != nil {
			return err
		}
	}
	r.Saved = ledger.Now()
	r.Started = cmp.Or(r.Started, r.Saved)
	return s.SaveRecord(r)
}

// Publish saves the record, and returns its result with what the ledger now adds to it.
func (r *Record) Publish(s *runner.LockedStore, p project.Project) (*result.Result, error) {
	if err := r.Save(s, p); err != nil {
		return nil, err
	}
	log, err := ledger.Read(p)
	r.Conclusion.addCalibration(r.Conclusion.Result, log)
	return r.Conclusion.Result, err
}

// Spent returns what every run of the experiment has cost, given its journal.
func (r *Record) Spent(j *runner.Journal) result.Spent {
	return j.Spent().Plus(result.Spent{USD: r.AuthorUSD})
}

// TrialsSpent leaves out the author's review, which is paid once.
func (r *Record) TrialsSpent(j *runner.Journal) result.Spent {
	return j.Spent().Minus(result.Spent{USD: r.ReviewUSD})
}

// Attach fills in what every result says of its trials: which models gave and judged them, and where they are stored.
func (c *Conclusion) Attach(counted []runner.Trial, outcome func(runner.Trial) result.Outcome) {
	setup := &c.Result.Setup
	setup.Version = version.String()
	type itemKey struct{ task, grader string }
	// A dev trial may serve several stages, and is listed under the last.
	places := make(map[string]int, len(counted))
	for i, t := range c.Counted {
		places[t.ID] = i
	}
	items, subjects := map[itemKey]int{}, map[string]int{}
	for i, model := range setup.Models {
		subjects[model.Digest] = i
	}
	for i, item := range c.Items {
		items[itemKey{item.Key, item.Grader}] = i
	}
	for _, t := range counted {
		key := itemKey{t.Item.Key, t.Item.Grader}
		if _, known := items[key]; !known {
			items[key], c.Items = len(c.Items), append(c.Items, *t.Item)
		}
		if _, known := subjects[t.Identity]; !known {
			subjects[t.Identity], setup.Models = len(setup.Models), append(setup.Models, result.SummarizeModel(t.Model))
		}
		if _, known := places[t.ID]; !known {
			places[t.ID], c.Counted = len(c.Counted), append(c.Counted, countedTrial{})
		}
		c.Counted[places[t.ID]] = countedTrial{ID: t.ID, Item: items[key], Model: subjects[t.Identity], Stage: t.Stage, Arm: t.Role}
		if t.Rival != nil {
			c.Counted[places[t.ID]].Rival = t.Rival.ID
		}
		c.Result.Simulated = c.Result.Simulated || t.Model.Simulated()
		o := outcome(t)
		if o.Reply != nil {
			setup.Models[subjects[t.Identity]].NoteServedAs(o.Reply.ServedAs)
		}
		if o.Grade != nil && o.Grade.JudgedBy != "" {
			if setup.Judge == nil {
				setup.Judge = new(result.SummarizeModel(*t.Grader.Judge))
			}
			setup.Judge.NoteServedAs(o.Grade.JudgedBy)
		}
	}
}

// HistoryOf returns the ledger's events about an edit's skill.
func HistoryOf(log ledger.Log, edit arms.Edit) ledger.History {
	return log.History(edit.Skill.Key(), edit.Before.TextKey(), edit.AfterKeys()...)
}

// EventOf returns a new event about an edit.
func EventOf(kind ledger.Type, experiment string, edit arms.Edit) ledger.Event {
	return ledger.Stamp(ledger.Event{Type: kind, Skill: edit.Skill.Key(), Before: edit.Before.TextKey(), After: edit.AfterKeys(), Experiment: experiment})
}

// RotationOf returns the standing of each prompt in a skill's history.
func RotationOf(history ledger.History) tasks.Rotation {
	var placements []tasks.Placement
	var draws [][]string
	for _, event := range history.Log {
		switch {
		case event.Type == ledger.Sides:
			placements = append(placements, tasks.Placement(*event.Sides))
		case event.Type == ledger.Attempt && event.Attempt.HeldOut:
			draws = append(draws, event.Attempt.Prompts)
		}
	}
	return tasks.Replay(placements, draws)
}

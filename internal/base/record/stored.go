package record

import (
	"errors"
	"fmt"
	"strings"

	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/store"
	"abtest/internal/base/wording"
	"abtest/project"
	"abtest/tasks"
)

// A StoredExperiment is an experiment with a verdict, read back from the store.
type StoredExperiment struct {
	ID string
	// Project is the one that it ran in.
	Project project.Project
	Record
	// trials is the store that it was read from.
	trials string
}

// Find reads the experiment whose id starts with prefix or, with none, the latest that has a verdict.
func Find(p project.Project, prefix string) (*StoredExperiment, error) {
	var found *StoredExperiment
	err := store.UseIfThere(p.Trials(), func(db *store.Store) error {
		ids, err := db.Experiments(strings.ToLower(prefix))
		if err != nil {
			return err
		}
		if prefix != "" && len(ids) > 1 {
			return fmt.Errorf("%q starts several ids (%s); give more of it", prefix, wording.List(ids))
		}
		for _, id := range ids {
			var record Record
			if _, err := db.LoadRecord(id, &record); err != nil {
				return fmt.Errorf("%s: experiment %s: %w", p.Trials(), id, err)
			}
			if record.Conclusion != nil {
				found = &StoredExperiment{id, record.RanIn(p), record, p.Trials()}
				return nil
			}
			if prefix != "" {
				return fmt.Errorf("experiment %s has no verdict yet; run it again to finish it", id)
			}
		}
		return nil
	})
	if err == nil && found == nil {
		what := strings.TrimSpace("experiment " + prefix)
		return nil, fmt.Errorf("there is no finished %s in %s; run one here first, or name its state folder with --dir", what, p.Trials())
	}
	return found, err
}

// UnmaskedTasks returns the details' tasks as they were run. Hidden ones stay hidden.
func (s *StoredExperiment) UnmaskedTasks(d *result.Details) ([]tasks.Task, error) {
	counted, err := s.counted()
	unmasked := make([]tasks.Task, len(d.Tasks))
	for i, trial := range counted {
		if place := d.Trials[i].Task; !d.Tasks[place].Hidden {
			unmasked[place] = s.Conclusion.Items[trial.Item].Task
		}
	}
	return unmasked, err
}

// EachConcluded reads, one at a time and without their trials, those of the experiments that have a verdict in this store.
func EachConcluded(p project.Project, ids []string, visit func(id string, record Record)) error {
	return store.UseIfThere(p.Trials(), func(db *store.Store) error {
		for _, id := range ids {
			var record Record
			if _, err := db.LoadRecord(id, &record); err != nil {
				return fmt.Errorf("%s: experiment %s: %w", p.Trials(), id, err)
			}
			if record.Conclusion != nil {
				visit(id, record)
			}
		}
		return nil
	})
}

// Keep stores a result that has no trials of its own, so that it can be reported again.
func Keep(p project.Project, res *result.Result) (err error) {
	s, err := runner.Lock(p, res.Experiment)
	if err != nil {
		return err
	}
	record := Record{Conclusion: &Conclusion{Result: res}}
	return errors.Join(record.Save(s, p), s.Close())
}

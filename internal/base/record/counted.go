package record

import (
	"fmt"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/internal/base/store"
)

// A countedTrial points at a stored trial and its grade.
type countedTrial struct {
	ID string `json:"id"`
	// Item indexes the conclusion's items, and Model the result's.
	Item  int `json:"item"`
	Model int `json:"model"`
	// Stage and Arm are what it counted as. Format 1 has them only in the stored trial.
	Stage gate.Stage  `json:"stage,omitempty"`
	Arm   result.Role `json:"arm,omitempty"`
	// Rival is the trial that it was compared with.
	Rival string `json:"rival,omitempty"`
}

// pageTrials is how many trials a page lists.
const pageTrials = 2000

// savePages moves full pages of trials out of the conclusion, so that it is quick to read however long the run was.
// They are named by content, and so spoil no earlier one. A guard's trials stay, since Attach may be given them again.
func (c *Conclusion) savePages(s *runner.LockedStore) error {
	for len(c.Counted) >= pageTrials && c.Counted[pageTrials-1].Stage != gate.Regress {
		page := c.Counted[:pageTrials]
		name := digest.Of(page)
		if err := s.SavePage(name, page); err != nil {
			return err
		}
		c.Pages, c.Counted = append(c.Pages, name), c.Counted[pageTrials:]
	}
	return nil
}

// counted returns the trials that the result rests on.
func (s *StoredExperiment) counted() ([]countedTrial, error) {
	c := s.Conclusion
	if len(c.Pages) == 0 {
		return c.Counted, nil
	}
	trials := make([]countedTrial, 0, len(c.Pages)*pageTrials+len(c.Counted))
	err := store.Use(s.trials, func(db *store.Store) error {
		for _, name := range c.Pages {
			found, err := store.Get[[]countedTrial](db, store.TrialPages, name)
			if err != nil {
				return err
			}
			if len(found) == 0 {
				return fmt.Errorf("%s lacks part of experiment %s; restore it from a backup", s.trials, s.ID)
			}
			trials = append(trials, found[0]...)
		}
		return nil
	})
	return append(trials, c.Counted...), err
}

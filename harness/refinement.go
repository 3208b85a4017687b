package harness

import (
	"fmt"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/base/ledger"
)

// earlier returns what it cost to arrive at the edit. That counts against the budget.
func (e *Experiment) earlier() result.Spent { return earlierWork(e.search, e.refinement) }

func earlierWork(search *result.SearchLog, refinement *result.Refinement) result.Spent {
	switch {
	case search != nil:
		return search.Spent
	case refinement != nil:
		return refinement.Spent
	}
	return result.Spent{}
}

// CheckRefinable refuses, before anything is spent, an experiment whose edit could not be reworded and tested again.
func (e *Experiment) CheckRefinable() error {
	if e.library != nil {
		return fmt.Errorf("%s: a library has no edit to reword; leave out --refine", e.Path)
	}
	if e.Models.Swaps() {
		return errSwap(e.Path, "--refine")
	}
	if e.Author == nil {
		return fmt.Errorf("%s: --refine needs an author to reword the edit; set `author: provider/model`, or pass --author", e.Path)
	}
	log, err := ledger.Read(e.Project)
	if err != nil {
		return err
	}
	s, err := e.splitTasks(log)
	if err == nil && !s.heldOut() {
		return fmt.Errorf("%s: a sentence that is reworded to suit the dev tasks must also pass on unseen ones, and none is held out; "+
			"add one marked `split: holdout`, which `abtest tasks draft` can write, and leave gate.holdout on", e.Path)
	}
	return err
}

// Refined returns the experiment that tests a rewording of a rejected version against the same old text.
func (e *Experiment) Refined(rejected, reworded arms.Version, r *result.Refinement) (*Experiment, error) {
	c, options := *e.Config, e.options
	c.Arms.Given = &arms.Edit{Skill: e.edit.Skill, Before: e.edit.Before, After: []arms.Version{reworded}, LeftOut: e.edit.LeftOut, Superseded: rejected.Files}
	// The rejected edit had failures, so there is room to gain, and the author has read the tasks.
	options.NoScreen = true
	return (&Experiment{options: options, refinement: r}).load(&c)
}

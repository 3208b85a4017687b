package harness

import (
	"errors"
	"fmt"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/ledger"
)

// admitSwap fits the settings to an after arm with models of its own, and refuses what is only for an edit.
func (e *Experiment) admitSwap() error {
	if e.purpose == forNoise {
		e.Models.After = nil
	}
	if !e.Models.Swaps() {
		return nil
	}
	if e.Arms.Library || e.Lesson != "" || e.purpose == forVerdict && (len(e.Fix.Tasks) > 0 || e.Fix.Check != "") {
		return errSwap(e.Path, "a library, a lesson or a named target")
	}
	// The question is about the model as a whole, and what the skill adds to the old one is beside it.
	e.Gate.NoSearch, e.NoBaseline = true, true
	return nil
}

func errSwap(path, with string) error {
	return fmt.Errorf("%s: a model's `after` does not go with %s; leave one of them out", path, with)
}

// loadSwap takes the edit if there is one, and otherwise gives both arms the same text.
func (e *Experiment) loadSwap() (err error) {
	request := e.textsRequest()
	e.edit, err = arms.Load(e.Project.Root, request)
	_, unseen := errors.AsType[arms.UnseenError](err)
	switch {
	case request.After != nil || request.Append != "":
		return err
	case request.Before.Name == "" && (err != nil || e.edit.Before.Files == nil):
		// Git has the same text, or none.
		request.Before = request.Skill
	case !unseen:
		return err
	}
	request.BeforeOnly = true
	e.edit, err = arms.Load(e.Project.Root, request)
	return err
}

// afterArm returns the arm that has a version on the after arm's models.
func (e *Experiment) afterArm(version arms.Version) runner.Arm {
	return e.Models.AfterArm(e.arm(version))
}

func (e *Experiment) edited() bool { return e.edit.Before.Digest() != e.edit.After[0].Digest() }

// swap describes the swap for a result, or is nil.
func (e *Experiment) swap() *result.Swap {
	if !e.Models.Swaps() {
		return nil
	}
	return e.Models.Swap(e.edited())
}

// recordedSwap is the swap as the ledger keeps it, or nil.
func (e *Experiment) recordedSwap() *ledger.Swap {
	if !e.Models.Swaps() {
		return nil
	}
	swap := &ledger.Swap{Edited: e.edited()}
	for i, model := range e.Models.Subjects {
		swap.From, swap.To = append(swap.From, model.BareName()), append(swap.To, e.Models.After[i].Identity())
	}
	return swap
}

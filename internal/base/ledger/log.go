package ledger

import (
	"abtest/internal/base/digest"
	"abtest/internal/base/redact"
)

// A Log is a ledger's events, oldest first.
type Log []Event

// Digest changes whenever an event is added or lost. Events are never rewritten, so it goes by their ids.
func (l Log) Digest() string {
	ids := make([]string, len(l))
	for i := range l {
		ids[i] = l[i].ID
	}
	return digest.Of(ids)
}

// LastChange returns Landing or Revert, whichever last happened to an experiment's edit, or "".
func (l Log) LastChange(experiment string) Type {
	for i := len(l) - 1; i >= 0; i-- {
		if e := &l[i]; e.Change != nil && e.Experiment == experiment {
			return e.Type
		}
	}
	return ""
}

// OnSameEdit returns the latest verdict of each experiment that tested the same edit as this one, oldest first, its own included.
// Simulated verdicts and real ones say nothing about each other.
func (l Log) OnSameEdit(experiment string) (verdicts []*Event) {
	latest := map[string]*Event{}
	for i := range l {
		if l[i].Type == Verdict {
			latest[l[i].Experiment] = &l[i]
		}
	}
	own := latest[experiment]
	if own == nil {
		return nil
	}
	// Older lines have their keys unmasked.
	diff := redact.Text(own.Verdict.Diff)
	for i := range l {
		if e := &l[i]; latest[e.Experiment] == e && e.Before == own.Before && e.Swap.equal(own.Swap) && e.Verdict.Simulated == own.Verdict.Simulated && redact.Text(e.Verdict.Diff) == diff {
			verdicts = append(verdicts, e)
		}
	}
	return verdicts
}

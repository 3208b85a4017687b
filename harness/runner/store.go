package runner

import (
	"context"
	"errors"
	"fmt"

	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/base/redact"
	"abtest/internal/base/store"
	"abtest/judge"
	"abtest/models"
	"abtest/project"
)

// A LockedStore is one experiment's share of trials.db, held against other processes.
type LockedStore struct {
	id      string
	project project.Project
	db      *store.Store
	unlock  func() error
}

// Lock opens the store for one experiment. It reads no trial, and can spend nothing.
func Lock(p project.Project, id string) (*LockedStore, error) {
	// A ledger or store of a newer format is refused before anything beside it is written.
	if _, err := ledger.Read(p); err != nil {
		return nil, err
	}
	if err := p.Prepare(); err != nil {
		return nil, err
	}
	lock := p.Lock(id)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("experiment %s is already running in another process; wait for that one, or stop it and run this again", id)
	}
	return openStore(p, id, lock.Close)
}

func openStore(p project.Project, id string, unlock func() error) (*LockedStore, error) {
	db, err := store.Open(p.Trials())
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return &LockedStore{id, p, db, unlock}, nil
}

// LoadMemo decodes the value that any experiment kept under a key, if there is one.
func (s *LockedStore) LoadMemo(key string, value any) (found bool, err error) {
	return s.db.LoadMemo(key, value)
}

// SaveMemo keeps a value under a key, with what it cost. The first value stays.
func (s *LockedStore) SaveMemo(key string, value any, usd float64) error {
	return s.db.SaveMemo(key, value, usd)
}

// LoadRecord reads what is kept of the experiment beside its trials. If nothing is, the value stays as it was.
func (s *LockedStore) LoadRecord(into any) error {
	if _, err := s.db.LoadRecord(s.id, into); err != nil {
		return fmt.Errorf("%s: experiment %s: %w", s.project.Trials(), s.id, err)
	}
	return nil
}

// SaveRecord replaces the record.
func (s *LockedStore) SaveRecord(record any) error { return s.db.SaveRecord(s.id, record) }

// SavePage keeps a part of a long list that a record names.
func (s *LockedStore) SavePage(name string, page any) error {
	return s.db.Put(store.TrialPages, name, page)
}

// NoteStop keeps, for lists and the console, the error that ended a run, and returns it.
func (s *LockedStore) NoteStop(err error) error {
	if err == nil {
		return nil
	}
	cause := redact.Text(result.Cause(err.Error()))
	if errors.Is(err, context.Canceled) {
		cause = "it was interrupted, by Ctrl-C or a signal"
	}
	_ = s.db.SaveStop(s.id, cause) // the run's own error is the one to report
	return err
}

// DropUnconcluded removes a record that only marked work as under way.
func (s *LockedStore) DropUnconcluded() error { return s.db.DropUnconcluded(s.id) }

// Close frees the experiment.
func (s *LockedStore) Close() error { return errors.Join(s.db.Close(), s.unlock()) }

// Peek reads an experiment's record and trials without locking it. One that is not stored is empty.
func Peek(p project.Project, id string, record any) (*Journal, error) {
	j := &Journal{}
	err := store.UseIfThere(p.Trials(), func(db *store.Store) (err error) {
		if err = (&LockedStore{id: id, project: p, db: db}).LoadRecord(record); err == nil {
			j, err = openJournal(db, id)
		}
		return err
	})
	return j, err
}

// A GradeKey names a trial under one grader.
type GradeKey struct{ Trial, Grader string }

// A StoredTrial is a trial as the store has it, with its texts.
type StoredTrial struct {
	Slot
	Seed int
	result.Outcome
	// Bytes is the size of its answer and grade.
	Bytes int
}

func readTrials(db *store.Store, experiment string, keys []GradeKey, visit func(place int, t StoredTrial)) error {
	rows := make([]store.Key, len(keys))
	for i, key := range keys {
		rows[i] = store.Key(key)
	}
	return db.EachTrial(experiment, rows, func(place int, a store.Answer, g store.Grade) error {
		asked, outcome, err := readTrial(a, g)
		if err == nil {
			visit(place, StoredTrial{asked.Slot, asked.Seed, outcome, len(a.Reply) + len(g.Grade)})
		}
		return err
	})
}

// answer returns the stored reply in the form that is graded.
func (t StoredTrial) answer(model models.Model) judge.Answer {
	return judge.Answer{Text: t.Reply.Text, Work: t.Reply.Work, ByAgent: model.IsAgent(), Usage: judge.UsageOf(model, *t.Reply)}
}

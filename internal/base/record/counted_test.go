package record

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/store"
	"abtest/project"
)

func TestTrialsThatFormat1KeptInPagesAreReadBack(t *testing.T) {
	dir := t.TempDir()
	p := project.Project{Root: dir, State: filepath.Join(dir, ".abtest")}
	want := []countedTrial{{ID: "first", Model: 1}, {ID: "second", Item: 1}, {ID: "third", Item: 2}}
	s, err := runner.Lock(p, "long")
	if err != nil {
		t.Fatal(err)
	}
	record := Record{Conclusion: &Conclusion{Result: &result.Result{}, Pages: []string{"page"}, Counted: want[2:]}}
	err = errors.Join(record.Save(s, p), s.Close(), store.Use(p.Trials(), func(db *store.Store) error { return db.Put(store.TrialPages, "page", want[:2]) }))
	stored, findErr := Find(p, "long")
	if err := errors.Join(err, findErr); err != nil {
		t.Fatal(err)
	}
	if got, err := stored.counted(); err != nil || !slices.Equal(got, want) {
		t.Errorf("%v: %v", got, err)
	}
}

func TestALongListOfTrialsIsSavedInPages(t *testing.T) {
	dir := t.TempDir()
	p := project.Project{Root: dir, State: filepath.Join(dir, ".abtest")}
	want := make([]countedTrial, 3*pageTrials+1)
	for i := range want {
		if want[i] = (countedTrial{ID: strconv.Itoa(i), Stage: gate.Measure}); i > 2*pageTrials {
			want[i].Stage = gate.Regress
		}
	}
	s, err := runner.Lock(p, "long")
	if err != nil {
		t.Fatal(err)
	}
	record := Record{Conclusion: &Conclusion{Result: &result.Result{}, Counted: want}}
	err = errors.Join(record.Save(s, p), record.Save(s, p), s.Close())
	stored, findErr := Find(p, "long")
	if err := errors.Join(err, findErr); err != nil {
		t.Fatal(err)
	}
	if got, err := stored.counted(); err != nil || !slices.Equal(got, want) || len(stored.Conclusion.Pages) != 2 {
		t.Errorf("%d trials, %d pages: %v", len(got), len(stored.Conclusion.Pages), err)
	}
}

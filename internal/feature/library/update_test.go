package library

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"abtest/internal/feature/library/wordindex"
	"abtest/internal/testkit/speed/skills"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUpdateNoticesEveryChange(t *testing.T) {
	l := libraryOf(t, map[string]string{"a/SKILL.md": withBody("One."), "a/scripts/run.sh": "one", "b/SKILL.md": withBody("Two.")})
	script := l.Folder("a/scripts/run.sh")
	age := func(hours time.Duration) error {
		then := time.Now().Add(-hours * time.Hour)
		return errors.Join(os.Chtimes(script, then, then), os.Chtimes(l.Folder("a/SKILL.md"), then, then))
	}
	for _, step := range []struct {
		name   string
		change func() error
		want   Changes
	}{
		{"first", func() error { return nil }, Changes{2, 2, 0, 0}},
		{"a script, at once", func() error { return os.WriteFile(script, []byte("two"), 0o644) }, Changes{2, 1, 1, 0}},
		{"times alone", func() error { return age(2) }, Changes{2, 0, 2, 0}},
		{"a script, later", func() error { return errors.Join(os.WriteFile(script, []byte("six"), 0o644), age(1)) }, Changes{2, 1, 1, 0}},
		{"tasks", func() error { return os.Mkdir(l.Folder("a/evals"), 0o755) }, Changes{2, 1, 1, 0}},
		{"moved", func() error { return os.Rename(l.Folder("b"), l.Folder("c")) }, Changes{2, 1, 1, 1}},
		{"deleted", func() error { return os.RemoveAll(l.Folder("c")) }, Changes{1, 0, 1, 1}},
	} {
		check(t, step.change())
		if got := must(l.Update(t.Context())); got != step.want {
			t.Errorf("%s: %+v, want %+v", step.name, got, step.want)
		}
	}
	if got := must(l.skillsWhere(t.Context(), "true")); len(got) != 1 || listed(got[0].Needs) != "six" || !got[0].HasTasks {
		t.Errorf("left %+v", got)
	}
}

func TestUnreadableSkillsAndLinksOutStopNothing(t *testing.T) {
	l := libraryOf(t, map[string]string{"good/SKILL.md": withBody("Fine."), "binary/SKILL.md": "\xff\x00\xfe", "linked/notes.txt": ""})
	outside := t.TempDir()
	writeFiles(t, outside, map[string]string{"SKILL.md": skillText("outsider", "Outsider", "Outsider")})
	for link, target := range map[string]string{"folder": "", "linked/SKILL.md": "SKILL.md", "good/more.md": "SKILL.md"} {
		if err := os.Symlink(filepath.Join(outside, target), l.Folder(link)); err != nil {
			t.Skip("links cannot be made here")
		}
	}
	must(l.Update(t.Context()))
	for _, s := range must(l.skillsWhere(t.Context(), "true")) {
		if (s.Path == "good") != s.CanRun() || s.CanRun() != (s.Unreadable == "") {
			t.Errorf("%s: %+v", s.Path, s.Runs)
		}
	}
	if found := must(l.Search(t.Context(), "outsider")); len(found.Skills)+len(found.LeftOut) > 0 {
		t.Errorf("read outside the library: %+v", found)
	}
}

func TestADamagedOrForeignIndexIsBuiltAgain(t *testing.T) {
	l := libraryOf(t, map[string]string{"a/SKILL.md": withBody("One.")})
	must(l.Update(t.Context()))
	must(l.db.Exec("PRAGMA user_version = 99"))
	check(t, l.Close())
	for range 2 {
		check(t, Use(l.project, l.Dir, func(again *Library) error {
			if got := must(again.Update(t.Context())); got.Profiled != 1 {
				t.Errorf("%+v", got)
			}
			return nil
		}))
		writeFiles(t, l.project.Libraries(), map[string]string{l.id + ".db": strings.Repeat("not a database ", 100)})
	}
}

func TestDamageWithinTheWordIndexIsReported(t *testing.T) {
	l := searchable(t)
	must(l.db.Exec("UPDATE blocks SET postings = substr(postings, 2)"))
	err := Use(l.project, l.Dir, func(again *Library) error {
		_, err := again.Search(t.Context(), "merge")
		return err
	})
	if !errors.Is(err, wordindex.ErrDamaged) || !strings.Contains(err.Error(), "delete "+l.project.Libraries()) {
		t.Errorf("got %v", err)
	}
}

func TestALibraryMaySpanSegments(t *testing.T) {
	chart := func(kind string) string { return skillText("s", "Draw "+kind+" charts.", kind) }
	l := libraryOf(t, map[string]string{"a/SKILL.md": chart("bar"), "a-b/SKILL.md": chart("pie"), "c/SKILL.md": chart("line")})
	// New skills get the ids after this one, which is gone.
	must(l.db.Exec("INSERT INTO skills VALUES (?, 'b', '', '', NULL, '{}')", wordindex.SegmentSize-2))
	if got := must(l.Update(t.Context())); got != (Changes{3, 3, 0, 1}) {
		t.Errorf("first: %+v", got)
	}
	writeFiles(t, l.Dir, map[string]string{"a/SKILL.md": chart("area"), "c/SKILL.md": chart("radar")})
	if got := pathsOf(must(l.Search(t.Context(), "draw charts")).Skills); !slices.Equal(got, []string{"a", "a-b", "c"}) {
		t.Errorf("after edits in both: %v", got)
	}
	check(t, os.RemoveAll(l.Folder("a")))
	if got := must(l.Update(t.Context())); got != (Changes{2, 0, 2, 1}) {
		t.Errorf("with one emptied: %+v", got)
	}
	for task, want := range map[string]string{"radar": "c", "pie": "a-b", "line": "", "area": ""} {
		if got := strings.Join(pathsOf(must(l.Search(t.Context(), task)).Skills), " "); got != want {
			t.Errorf("%s: %q, want %q", task, got, want)
		}
	}
}

func TestUpdatesAtOnceOrInterruptedIndexEachSkillOnce(t *testing.T) {
	l := libraryOf(t, nil)
	check(t, skills.Write(l.Dir, 20, 1))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := l.Update(stopped); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: %v", err)
	}
	var both sync.WaitGroup
	profiled := make([]int, 2)
	for i := range profiled {
		both.Go(func() { profiled[i] = must(l.Update(t.Context())).Profiled })
	}
	if both.Wait(); profiled[0]+profiled[1] != 20 {
		t.Errorf("profiled %v", profiled)
	}
}

func TestNearCopiesAreFoundAndOthersAreNot(t *testing.T) {
	const count = 100
	b := newBabbler(1)
	var texts [][]string
	for range count {
		texts = append(texts, strings.Fields(b.words(300)))
	}
	for _, text := range texts[:count] {
		edited := slices.Clone(text)
		for i := 0; i < len(edited); i += 50 {
			edited[i] = "changed"
		}
		texts = append(texts, edited)
	}
	for _, text := range texts[:count] {
		texts = append(texts, slices.Concat(text[:150], strings.Fields(b.words(150))))
	}
	var sketches []byte
	for _, text := range texts {
		sketches = append(sketches, sketchOf(termsOf(strings.Join(text, " ")))...)
	}
	found := originals(sketches)
	for later, earlier := range found {
		if later != earlier+count {
			t.Errorf("%d is taken for a copy of %d", later, earlier)
		}
	}
	if len(found) != count {
		t.Errorf("found %d of %d", len(found), count)
	}
}

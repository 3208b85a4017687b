package library

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abtest/project"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// bare is a Linux machine with no programs and no variables.
var bare = &Machine{System: "linux", HasProgram: func(string) bool { return false }, HasVariable: func(string) bool { return false }}

func libraryOf(t testing.TB, files map[string]string) *Library {
	t.Helper()
	dir, state := t.TempDir(), t.TempDir()
	writeFiles(t, dir, files)
	l := must(Open(project.Project{Root: state, State: state}, dir))
	l.Machine = bare
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func skillText(name, description, body string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\n" + body + "\n"
}

func pathsOf(matches []Match) (paths []string) {
	for _, m := range matches {
		paths = append(paths, m.Path)
	}
	return paths
}

func TestRecommendationsAreRecorded(t *testing.T) {
	l := libraryOf(t, map[string]string{
		"pdf/SKILL.md":   skillText("pdf", "Merge and split PDF files.", "Keep the bookmarks."),
		"dates/SKILL.md": skillText("dates", "Write dates for changelogs.", "Use ISO 8601."),
	})
	must(l.Recommend(t.Context(), "merging two PDFs"))
	must(l.Recommend(t.Context(), "bake bread"))
	got := must(Recommendations(l.project))
	if len(got) != 2 || got[0].Task != "merging two PDFs" || got[0].Time.IsZero() || !slices.Equal(pathsOf(got[0].Skills), []string{"pdf"}) || len(got[1].Skills) != 0 {
		t.Errorf("recorded %+v", got)
	}
}

// A babbler writes words that are as unevenly common as those of a language.
type babbler struct{ *rand.Zipf }

func newBabbler(seed uint64) babbler {
	return babbler{rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 10, 200_000)}
}

func (b babbler) words(count int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	var text []byte
	for range count {
		for n := b.Uint64() + 52; n > 0; n /= 52 {
			text = append(text, consonants[n%13], vowels[n/13%4])
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

package library

import (
	"flag"
	"os"
	"testing"

	"abtest/internal/testkit/speed/skills"
	"abtest/project"
)

var timedSkills = flag.String("library", "", "the `folder` of skills for BenchmarkLibrary, in place of 10,000 generated ones")

// BenchmarkLibrary is for profiling. The figures in the docs come from internal/testkit/speed.
func BenchmarkLibrary(b *testing.B) {
	dir := *timedSkills
	if dir == "" {
		dir = b.TempDir()
		check(b, skills.Write(dir, 10_000, 1))
	}
	var p project.Project
	profile := func(l *Library) error {
		_, err := l.Summarize(b.Context(), must(l.Update(b.Context())))
		return err
	}
	states := b.TempDir()
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			p = project.Project{Root: states, State: must(os.MkdirTemp(states, ""))}
			check(b, Use(p, dir, profile))
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			check(b, Use(p, dir, profile))
		}
	})
	b.Run("recommend", func(b *testing.B) {
		for seed := uint64(0); b.Loop(); seed++ {
			check(b, Use(p, dir, func(l *Library) error {
				_, err := l.Recommend(b.Context(), skills.Query(seed))
				return err
			}))
		}
	})
}

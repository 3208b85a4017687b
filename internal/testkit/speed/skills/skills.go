// Package skills makes up a library of skills, for timing.
//
// A SKILL.md has a median of 3.4 KB and a mean of 4.3 KB; one in ten is over 8 KB. Its frontmatter has about 360 bytes, and
// its text has headings, lists, tables, links and fenced commands. A quarter of the skills have a reference of about 3 KB, a fifth
// have a script of about 1.5 KB, and one in fifty is a near-copy. A million hold 5.4 GB, and take 14 GB and 3 million inodes of ext4.
//
// Published skills are larger: those of 16 public repositories have a mean of 9 KB in SKILL.md, and 36 KB of Markdown in all.
// A million of those would not fit a small disk.
package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sourcegraph/conc/pool"
)

const (
	perGroup  = 1000
	copyEvery = 50
)

// Write makes count skills below dir, in folders of a thousand. The same seed gives the same files.
func Write(dir string, count int, seed uint64) error {
	groups := pool.New().WithErrors().WithFirstError().WithMaxGoroutines(runtime.GOMAXPROCS(0))
	for first := 0; first < count; first += perGroup {
		groups.Go(func() error {
			return writeGroup(filepath.Join(dir, fmt.Sprintf("group-%d", first/perGroup)), first, min(first+perGroup, count), seed)
		})
	}
	return groups.Wait()
}

func writeGroup(dir string, first, end int, seed uint64) error {
	for number := first; number < end; number++ {
		original := number
		if number%copyEvery == copyEvery-1 {
			original = number / 2 / copyEvery * copyEvery
		}
		name, files := newAuthor(seed, uint64(original)).skill(number)
		for _, f := range files {
			path := filepath.Join(dir, name, filepath.FromSlash(f.path))
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(path, f.data, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

// Query returns a task of 10 to 40 words, on one of the subjects that the skills of any seed are about.
func Query(seed uint64) string {
	a := newAuthor(seed, 1<<63)
	a.words(10 + a.IntN(31))
	return string(a.text)
}

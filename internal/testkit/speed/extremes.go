//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"abtest/internal/testkit/speed/skills"
)

// longLedger runs a new edit in a usual project whose ledger has been filled up with other skills' events.
func (b bench) longLedger() error {
	const events = 100_000
	dir, _, err := b.project(1)
	if err != nil {
		return err
	}
	size, err := lengthen(filepath.Join(dir, ".abtest", "ledger.jsonl"), events)
	syscall.Sync()
	runs := make([]usage, repeats)
	for i := 0; i < repeats && err == nil; i++ {
		candidate := b.mock.candidate("../skills/"+skillName(i)) + fmt.Sprintf("append: %q\n", rateLine("t1c0", 0.99))
		if err = writeFiles(dir, map[string]string{"tests/new.yaml": candidate}); err == nil {
			_, runs[i], err = b.experiment(dir, "run", "tests/new.yaml")
		}
	}
	if err == nil {
		printTime(fmt.Sprintf("`run` with 100,000 ledger events (%d MB)", size/1e6), median(runs, wallTime).wall, time.Second)
		printMemory("The same, peak memory", median(runs, wallTime), 0)
	}
	return err
}

var identifying = regexp.MustCompile(`"(id|before|experiment|lesson|skill)":"|"after":\["`)

// lengthen repeats a ledger's lines under other ids, texts and skills, and returns its size.
func lengthen(path string, events int) (int64, error) {
	own, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines, w := bytes.SplitAfter(bytes.TrimSuffix(own, []byte("\n")), []byte("\n")), bufio.NewWriter(file)
	lines[len(lines)-1] = append(lines[len(lines)-1], '\n')
	for _, line := range lines {
		_, _ = w.Write(line) // Flush reports a failure
		for n := range (events - 1) / len(lines) {
			_, _ = w.Write(identifying.ReplaceAll(line, fmt.Appendf(nil, "${0}%d-", n)))
		}
	}
	err = w.Flush()
	size, seekErr := file.Seek(0, io.SeekCurrent)
	return size, cmp.Or(err, seekErr)
}

func (b bench) simulate() error {
	dir, err := b.input("many-tasks", func(dir string) error {
		rng := rand.New(rand.NewPCG(1, 16))
		return writeFiles(dir, map[string]string{
			"big/SKILL.md": skillText(rng, "big"), "big/evals/evals.json": evals(rng, 10_000), "candidate.yaml": b.mock.candidate("big") + "append: Be brief.\n",
		})
	})
	if err != nil {
		return err
	}
	u, err := b.abtest(dir, exits(0), "simulate", "candidate.yaml", "--usd", "500")
	if err == nil {
		printMemory("`simulate` on 10,000 tasks, peak memory", u, 150)
		printTime("The same, time", u.wall, 0)
	}
	return err
}

// longLine hands a file of one line to each kind of reader.
func (b bench) longLine() error {
	names := []string{"line.csv", "line.jsonl", "line.yaml"}
	dir, err := b.input("long-line", func(dir string) error {
		file, err := os.Create(filepath.Join(dir, names[0]))
		if err != nil {
			return err
		}
		for megabyte, left := bytes.Repeat([]byte("a"), 1<<20), 2048; left > 0 && err == nil; left-- {
			_, err = file.Write(megabyte)
		}
		return cmp.Or(err, file.Close(), os.Link(file.Name(), filepath.Join(dir, names[1])), os.Link(file.Name(), filepath.Join(dir, names[2])))
	})
	var slowest time.Duration
	for _, args := range [][]string{
		{"compare", "line.csv"}, {"compare", "line.jsonl"}, {"calibrate", "line.csv"}, {"tasks", "list", "line.csv"}, {"tasks", "list", "line.jsonl"}, {"run", "line.yaml"},
	} {
		var u usage
		if err == nil {
			u, err = b.abtest(dir, exits(exitBadInput), args...)
		}
		slowest = max(slowest, u.wall)
	}
	if err == nil {
		printTime("Refusing a 2 GB line, the slowest of six readers", slowest, time.Second)
	}
	return err
}

// library profiles a million skills for the first time, and then searches them. It needs 17 GB of disk.
func (b bench) library() error {
	dir, err := b.input("library", func(dir string) error { return skills.Write(filepath.Join(dir, "skills"), 1_000_000, 21) })
	if err := cmp.Or(err, os.RemoveAll(filepath.Join(dir, ".abtest"))); err != nil {
		return err
	}
	syscall.Sync()
	profile, err := b.abtest(dir, exits(0), "library", "profile", "skills")
	searches := make([]usage, 21)
	for i := 0; i < len(searches) && err == nil; i++ {
		searches[i], err = b.abtest(dir, exits(0), "library", "recommend", "skills", skills.Query(uint64(1000+i)))
	}
	if err == nil {
		printTime("`library profile`, a million skills", profile.wall, 5*time.Minute)
		printMemory("The same, peak memory", profile, 1000)
		printTime("`library recommend` on them, the median of 21 tasks", median(searches, wallTime).wall, 300*time.Millisecond)
	}
	return err
}

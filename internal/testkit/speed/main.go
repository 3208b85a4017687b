//go:build linux

// Speed times the built program, and prints the tables of docs/design/speed.md.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"
)

// A bench has the programs, and a folder for their inputs.
type bench struct {
	dir  string
	mock *mock
	// each prints a row for every command and page, and not only for the slowest.
	each bool
}

var parts = []struct {
	name string
	run  func(bench) error
}{
	{"usual", func(b bench) error { return b.commands(1) }},
	{"x10", func(b bench) error { return b.commands(10) }},
	{"x100", func(b bench) error { return b.commands(100) }},
	{"ledger", bench.longLedger},
	{"simulate", bench.simulate},
	{"line", bench.longLine},
	{"wall", bench.wall},
	{"cpu", bench.cpu},
	{"memory", bench.memory},
	{"library", bench.library},
	// This has a table of its own, and so comes last.
	{"verdict", bench.verdicts},
}

func main() {
	keep := flag.String("keep", "", "make the inputs in this `folder`, and use them again next time")
	each := flag.Bool("each", false, "print a row for every command and page")
	var names []string
	for _, part := range parts {
		names = append(names, part.name)
	}
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/testkit/speed [flags] [PART...]\nparts:", names)
		flag.PrintDefaults()
	}
	flag.Parse()
	if slices.ContainsFunc(flag.Args(), func(name string) bool { return !slices.Contains(names, name) }) {
		flag.Usage()
		os.Exit(2)
	}
	if err := (bench{dir: *keep, each: *each}).run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(chosen []string) (err error) {
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "abtest-speed"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	}
	if output, err := exec.Command("go", "build", "-o", b.dir+"/", "abtest/cmd/abtest", "abtest/internal/testkit/speed/floor").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, output)
	}
	// What a program leaves running becomes a child of this one, so that its CPU can be counted.
	if err := cmp.Or(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), printHeader()); err != nil {
		return err
	}
	b.mock = startMock(0)
	defer b.mock.Close()
	for _, part := range parts {
		if len(chosen) == 0 || slices.Contains(chosen, part.name) {
			if err := part.run(b); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}

//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/sourcegraph/conc/pool"
)

// A usual project has so many skills, each with four experiments and three lessons.
const usualSkills = 5

// A summary is the part of a result that the benchmark reads.
type summary struct {
	Experiment, Verdict string
	Spent               struct {
		Trials int
		USD    float64
	}
}

func (b bench) experiment(dir string, args ...string) (s summary, u usage, err error) {
	if u, err = b.abtest(dir, exits(0, exitNo, exitInconclusive), append(args, "--json")...); err == nil {
		err = json.Unmarshal(u.stdout, &s)
	}
	return s, u, err
}

// An example names what the commands of the benchmark work on: one skill's experiments and lessons.
type example struct{ Eval, Useless, Landed, Waiting, Lesson, Card string }

func skillName(number int) string { return fmt.Sprint("skill-", number) }

// project returns a fresh copy of a project of scale times the usual size, which the built program has made.
func (b bench) project(scale int) (dir string, e example, err error) {
	if dir, err = b.input(fmt.Sprint("project-", scale), func(dir string) error { return b.makeProject(dir, scale*usualSkills) }); err != nil {
		return "", e, err
	}
	if dir, err = b.scratch(dir); err != nil {
		return "", e, err
	}
	// A kept project names the port of an earlier mock.
	path := filepath.Join(dir, "tests", skillName(0)+".yaml")
	candidate, readErr := os.ReadFile(path)
	names, namesErr := os.ReadFile(filepath.Join(dir, "example.json"))
	candidate = regexp.MustCompile(`http://[\d.:]+`).ReplaceAll(candidate, []byte(b.mock.URL))
	return dir, e, cmp.Or(readErr, namesErr, json.Unmarshal(names, &e), os.WriteFile(filepath.Join(dir, "tests", "live.yaml"), candidate, 0o644))
}

func (b bench) makeProject(dir string, skills int) error {
	for number := range skills {
		rng, name := rand.New(rand.NewPCG(uint64(number), 12)), skillName(number)
		err := writeFiles(dir, map[string]string{
			"skills/" + name + "/SKILL.md":            skillText(rng, name) + "See references/cards.md.\n\n" + rateLine("t0c0", flawedRate) + rateLine("t1c0", flawedRate),
			"skills/" + name + "/references/cards.md": "# Cards\n",
			"skills/" + name + "/evals/evals.json":    evals(rng, usualTasks),
			"tests/" + name + ".yaml":                 b.mock.candidate("../skills/" + name),
		})
		if err != nil {
			return err
		}
	}
	if err := b.commit(dir); err != nil {
		return err
	}
	examples, work := make([]example, skills), pool.New().WithErrors().WithFirstError().WithMaxGoroutines(runtime.NumCPU())
	for number := range skills {
		work.Go(func() error { return b.workOn(dir, number, &examples[number]) })
	}
	if err := work.Wait(); err != nil {
		return err
	}
	names, err := json.Marshal(examples[0])
	return cmp.Or(err, os.WriteFile(filepath.Join(dir, "example.json"), names, 0o644), b.commit(dir))
}

// workOn gives a skill its past: three lessons, an eval, a useless edit, a fix that lands, and one that waits.
func (b bench) workOn(dir string, number int, e *example) (err error) {
	rng, name := rand.New(rand.NewPCG(uint64(number), 13)), skillName(number)
	do := func(args ...string) string {
		var u usage
		if err == nil {
			u, err = b.abtest(dir, exits(0), args...)
		}
		return strings.TrimSpace(string(u.stdout))
	}
	note := func() string {
		return do("ledger", "note", "skills/"+name, "Always "+words(rng, 12), "--kind", "wording", "--incident", words(rng, 20))
	}
	test := func(command, candidate, line string) (s summary) {
		candidate = "tests/" + name + candidate + ".yaml"
		if err == nil && line != "" {
			err = writeFiles(dir, map[string]string{candidate: b.mock.candidate("../skills/"+name) + fmt.Sprintf("append: %q\n", line)})
		}
		if err == nil {
			s, _, err = b.experiment(dir, command, candidate)
		}
		return s
	}
	e.Card, e.Lesson, _ = note(), note(), note()
	do("ledger", "close", e.Card, "--exit", "card", "--why", "It takes a long session to show")
	e.Eval, e.Useless = test("eval", "", "").Experiment, test("run", "-useless", "Be thorough.").Experiment
	// Now and then the gate misses a fix.
	if fix := test("run", "-landed", rateLine("t0c0", 1)); fix.Verdict == "fixed" || number == 0 {
		e.Landed = fix.Experiment
		do("apply", fix.Experiment, "--yes")
	}
	e.Waiting = test("run", "-waiting", rateLine("t1c0", 1)).Experiment
	return err
}

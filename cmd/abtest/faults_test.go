package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"abtest/harness/gate"
	"abtest/internal/base/store"
	"abtest/internal/testkit/testserver"
)

const (
	kills             = 50
	faultsConcurrency = 4
)

// A fault is one way in which a call goes wrong. Those that are slow to get over come rarely.
type fault struct {
	name  string
	times int
	serve func(http.ResponseWriter, *http.Request, testserver.Call)
}

func failWith(status int, message string) func(http.ResponseWriter, *http.Request, testserver.Call) {
	return func(w http.ResponseWriter, _ *http.Request, _ testserver.Call) { testserver.Fail(w, status, message) }
}

const judgeNonsense = "judge nonsense"

// harmless faults cannot depend on an answer. The others are kept for the judge, as they would put a subject's score in doubt.
func (f fault) harmless() bool { return f.name == "429" || f.name == "503" }

var faults = []fault{
	{"429", 6, failWith(http.StatusTooManyRequests, "Rate limit reached")},
	{"500", 6, failWith(http.StatusInternalServerError, "Something broke")},
	{"503", 6, failWith(http.StatusServiceUnavailable, "No upstream")},
	{"an error inside a 200", 6, failWith(http.StatusOK, "The provider returned an error")},
	{"reset", 6, func(http.ResponseWriter, *http.Request, testserver.Call) { panic(http.ErrAbortHandler) }},
	{"hang", 2, func(_ http.ResponseWriter, r *http.Request, _ testserver.Call) { <-r.Context().Done() }},
	{"cut-off body", 6, func(w http.ResponseWriter, _ *http.Request, _ testserver.Call) {
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, `{"choices": [{"message": {"content": "w`)
	}},
	{"cut-off JSON", 6, func(w http.ResponseWriter, _ *http.Request, _ testserver.Call) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "w`)
	}},
	{"oversized body", 2, func(w http.ResponseWriter, _ *http.Request, _ testserver.Call) {
		_, _ = w.Write(make([]byte, 16<<20+1)) // the client hangs up
	}},
	{judgeNonsense, 12, func(w http.ResponseWriter, _ *http.Request, call testserver.Call) {
		nonsense := []string{"", "Looks fine to me!", `{"verdicts": []}`, `{"verdicts": [{"id": 1, "reason": "Hm.", "verdict": "maybe"}]}`}
		testserver.Reply(w, call, nonsense[call.Seed%uint64(len(nonsense))])
	}},
}

// A purchase is a trial's answer or its grade. Both are asked for with the trial's seed.
type purchase struct {
	seed  uint64
	grade bool
}

// A storm is a server's hook that spoils calls and kills the caller, each when the count of calls says so.
type storm struct {
	t  *testing.T
	mu sync.Mutex
	// faults and deaths are those still to come, in order.
	faults []plannedFault
	deaths []int
	// victim is the running process, which the server knows by its key.
	victim    *os.Process
	victimKey string
	// spoilt holds the purchases that have met a fault. None meets two, so that retries get over them all.
	spoilt map[purchase]bool
	saved  map[purchase]bool
}

type plannedFault struct {
	fault
	at int
}

func newStorm(t *testing.T, seed uint64, calls int) *storm {
	rng := rand.New(rand.NewPCG(seed, 0))
	s := &storm{t: t, spoilt: map[purchase]bool{}, saved: map[purchase]bool{}}
	for _, f := range faults {
		for range f.times {
			s.faults = append(s.faults, plannedFault{f, rng.IntN(calls)})
		}
	}
	slices.SortFunc(s.faults, func(a, b plannedFault) int { return a.at - b.at })
	s.deaths = slices.Sorted(slices.Values(rng.Perm(calls)[:kills]))
	return s
}

func (s *storm) hook(w http.ResponseWriter, r *http.Request, call testserver.Call, number int) bool {
	spoil := s.strike(r, call, number)
	if spoil != nil {
		spoil.serve(w, r, call)
	}
	return spoil != nil
}

func (s *storm) strike(r *http.Request, call testserver.Call, number int) *fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer "+s.victimKey {
		return nil // it was sent by a process that has been killed since
	}
	bought := purchase{call.Seed, call.Model == "judge"}
	if s.saved[bought] {
		s.t.Errorf("paid again for what was saved: %+v", call)
	}
	if len(s.deaths) > 0 && number > s.deaths[0] {
		s.deaths, s.victimKey = s.deaths[1:], ""
		if err := s.victim.Kill(); err != nil {
			s.t.Error(err)
		}
		return nil
	}
	// The judge is asked again with the next seed.
	if s.spoilt[bought] || s.spoilt[purchase{call.Seed - 1, true}] {
		return nil
	}
	due := slices.IndexFunc(s.faults, func(f plannedFault) bool { return number > f.at && (bought.grade || f.harmless()) })
	if due < 0 {
		return nil
	}
	next := s.faults[due].fault
	s.faults, s.spoilt[bought] = slices.Delete(s.faults, due, due+1), true
	return &next
}

// run starts abtest, and returns what it printed and whether the storm killed it.
func (s *storm) run(dir, key string) (output []byte, killed bool) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), "abtest", "run", "candidate.yaml", "--json")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = []string{"STORM_KEY=" + key, "GORACE=atexit_sleep_ms=0"}
	s.mu.Lock()
	err := cmd.Start()
	s.victim, s.victimKey = cmd.Process, key
	s.mu.Unlock()
	err = errors.Join(err, cmd.Wait())
	s.mu.Lock()
	defer s.mu.Unlock()
	if killed = s.victimKey == ""; err != nil && !killed {
		s.t.Fatalf("%v\n%s%s", err, &stderr, &stdout)
	}
	return stdout.Bytes(), killed
}

// noteSaved reads a copy of the store, so that recovering from the kill is left to the next process.
func (s *storm) noteSaved(dir string) error {
	copied := s.t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(filepath.Join(dir, ".abtest"))); err != nil {
		return err
	}
	return store.UseIfThere(filepath.Join(copied, "trials.db"), func(db *store.Store) error {
		ids, err := db.Experiments("")
		if err != nil {
			return err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		seeds := map[string]uint64{}
		err = db.EachAnswer(ids[0], func(answer store.Answer) error {
			var request struct{ Seed uint64 }
			err := json.Unmarshal(answer.Request, &request)
			if seeds[answer.Trial] = request.Seed; answer.Error == "" {
				s.saved[purchase{request.Seed, false}] = true
			}
			return err
		})
		return errors.Join(err, db.EachGrade(ids[0], func(grade store.Grade) error {
			if grade.Error == "" {
				s.saved[purchase{seeds[grade.Trial], true}] = true
			}
			return nil
		}))
	})
}

// stormyProject writes an experiment that takes a few hundred calls, with a judge for every other task.
func stormyProject(t *testing.T, server *testserver.Server) string {
	const settings = "api_key_env: STORM_KEY, price: {input: 1, output: 1}"
	// Only the judge meets the hangs. A subject that timed out on a busy machine would have its score put in doubt.
	const judgeSettings = settings + ", timeout: 3s"
	var candidate strings.Builder
	fmt.Fprintf(&candidate, "skill: prompt.txt\nappend: rate=0.58\nconcurrency: %d\njudge: %s\n%stasks:\n",
		faultsConcurrency, server.Model("judge", judgeSettings), server.Models(settings, "alpha", "beta"))
	for i := range 12 {
		fmt.Fprintf(&candidate, "- {prompt: Say w%d, expected: w%[1]d}\n- {prompt: Say v%[1]d, checks: {judge: It is an answer}}\n", i)
	}
	return writeProject(t, map[string]string{"candidate.yaml": candidate.String(), "prompt.txt": "rate=0.3\n"})
}

func writeProject(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type conclusion struct {
	Verdict gate.Verdict
	Attempt int
	Effect  gate.Effect
}

func conclusionIn(t *testing.T, output []byte) (c conclusion) {
	t.Helper()
	if err := json.Unmarshal(output, &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFaultsAndKillsChangeNoResultAndWasteNoSavedAnswer(t *testing.T) {
	t.Parallel()
	calm := testserver.Start(t)
	output, _ := (&storm{t: t}).run(stormyProject(t, calm), "calm")
	want, calls := conclusionIn(t, output), len(calm.Calls())

	server := testserver.Start(t)
	s, dir := newStorm(t, 1, calls), stormyProject(t, server)
	server.SetHook(s.hook)
	for life, killed := 0, true; killed; life++ {
		if output, killed = s.run(dir, fmt.Sprint("process-", life)); killed {
			if err := s.noteSaved(dir); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Logf("%+v after %d calls, or %d in the storm", want, calls, len(server.Calls()))
	if got := conclusionIn(t, output); got != want || want.Verdict != gate.Improved {
		t.Errorf("got %+v, and undisturbed %+v", got, want)
	}
	if len(s.deaths)+len(s.faults) > 0 {
		t.Errorf("%d kills and %d faults never came", len(s.deaths), len(s.faults))
	}
	// Were answers saved late or never, nothing would count as paid for twice.
	if len(s.saved) < calls/3 {
		t.Errorf("only %d of %d answers and grades were saved by the last kill", len(s.saved), calls)
	}
}

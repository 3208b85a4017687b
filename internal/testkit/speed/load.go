//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"abtest/internal/testkit/testserver"
)

const (
	concurrency = 64
	skillBytes  = 4096
	answerBytes = 1024
	// In a load with slow calls, one in slowEvery takes slowFactor times as long.
	slowEvery, slowFactor = 50, 10
)

// A load is the calls that abtest and the floor each make.
type load struct {
	trials, tasks int
	delay         time.Duration
	// Two models answer. They and the judge share a server, unless apart gives the judge, or else each model, its own.
	slowCalls, judged, apart bool
	// api is abtest's protocol, if it is not chat. With javaScript, each task has such a check in place of its expected answer.
	api        string
	javaScript bool
}

// An outcome is what a load took. again is abtest's second run, which finds the experiment decided.
type outcome struct{ floor, abtest, again usage }

// An endpoint gives one reply to the judge, and one to every other model. It runs in this process, outside the measure.
type endpoint struct {
	*httptest.Server
	calls atomic.Int64
}

func replyOf(text string) []byte {
	reply := httptest.NewRecorder()
	testserver.Reply(reply, testserver.Call{Model: "model"}, text)
	return reply.Body.Bytes()
}

func fixedProse(size int) string { return prose(rand.New(rand.NewPCG(1, 1)), size) }

func (l load) serve() *endpoint {
	const tokens = `"usage": {"input_tokens": 1000, "output_tokens": 100}`
	text := fixedProse(answerBytes)
	answers := map[string][]byte{
		"/chat/completions": replyOf(text),
		"/v1/messages":      fmt.Appendf(nil, `{"type": "message", "role": "assistant", "model": "model", "content": [{"type": "text", "text": %q}], "stop_reason": "end_turn", %s}`, text, tokens),
		"/responses":        fmt.Appendf(nil, `{"status": "completed", "model": "model", "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": %q}]}], %s}`, text, tokens),
	}
	verdict := replyOf(`{"verdicts": [{"id": 1, "reason": "It does not say the word.", "verdict": "fail"}]}`)
	e := &endpoint{}
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body) // a broken call shows in the client
		reply, delay := answers[r.URL.Path], l.delay
		if bytes.HasPrefix(request, []byte(`{"model":"judge"`)) {
			reply = verdict
		}
		if n := e.calls.Add(1); l.slowCalls && n%slowEvery == slowEvery/2 {
			delay *= slowFactor
		}
		time.Sleep(delay)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
	}))
	return e
}

// write lays out an experiment that no rule can end: every answer fails, and no gain is too small to matter.
func (l load) write(dir string, subjects []string, judge string) error {
	candidate := fmt.Sprintf("skill: skill.md\nbefore: skill.md\nafter: edit.md\ntasks: tasks.yaml\n"+
		"gate: {min_effect: 0, families: 1}\nbudget: {trials: %d}\nconcurrency: %d\nmodels:\n", l.trials, concurrency)
	for i, subject := range subjects {
		candidate += fmt.Sprintf("  - {model: model%d, family: family%[1]d, base_url: %q, api: %s}\n", i, subject, cmp.Or(l.api, "chat"))
	}
	suite := testserver.Tasks(1, l.tasks)
	if l.judged {
		candidate += fmt.Sprintf("judge: {model: judge, family: judge, base_url: %q}\n", judge)
		suite = strings.ReplaceAll(suite, "expected:", "checks: [{judge: Says the word}], reference:")
	}
	if l.javaScript {
		suite = regexp.MustCompile(`expected: (\w+)`).ReplaceAllString(suite, `checks: [{javascript: "output.includes('$1')"}]`)
	}
	skill := fixedProse(skillBytes)
	return writeFiles(dir, map[string]string{"candidate.yaml": candidate, "tasks.yaml": suite, "skill.md": skill, "edit.md": skill + "\nBe brief.\n"})
}

// put lays the load on the floor and then on abtest, and checks that each made exactly its calls.
func (b bench) put(l load) (o outcome, err error) {
	dir, err := os.MkdirTemp(b.dir, "load")
	if err != nil {
		return o, err
	}
	first, second := l.serve(), l.serve()
	defer first.Close()
	defer second.Close()
	subjects, judge := []string{first.URL, first.URL}, first.URL
	if l.apart && l.judged {
		judge = second.URL
	} else if l.apart {
		subjects[1] = second.URL
	}
	args, want := []string{"-skill", "skill.md", "-trials", strconv.Itoa(l.trials), "-concurrency", strconv.Itoa(concurrency)}, l.trials
	if l.judged {
		args, want = append(args, "-judge", judge), 2*l.trials
	}
	args = append(args, slices.Compact(slices.Clone(subjects))...)
	step := func(into *usage, want, exitCode int, program string, args ...string) {
		if err != nil {
			return
		}
		*into, err = measure(b.command(dir, b.program(program), args...), exits(exitCode))
		into.cpu += orphansCPU()
		calls := first.calls.Swap(0) + second.calls.Swap(0)
		if err == nil && int(calls) != want {
			err = fmt.Errorf("%s made %d calls in place of %d", program, calls, want)
		}
	}
	err = l.write(dir, subjects, judge)
	step(&o.floor, want, 0, "floor", args...)
	step(&o.abtest, want, exitInconclusive, "abtest", "run", "candidate.yaml")
	step(&o.again, 0, exitInconclusive, "abtest", "run", "candidate.yaml")
	if pages, _ := filepath.Glob(filepath.Join(dir, ".abtest", "reports", "*.html")); err == nil && len(pages) != 1 {
		err = errors.New("abtest wrote no report")
	}
	return o, errors.Join(err, os.RemoveAll(dir))
}

// Package evaluate runs the JavaScript and the templates of users' files, with no access to files, the network or the environment.
//
// Neither engine can be stopped inside a built-in function, nor be given a memory limit. So both run in a copy of this
// program, which ends itself past a limit.
package evaluate

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	childVariable = "ABTEST_EVALUATE"
	timeLimit     = 3 * time.Second
	lookEvery     = 5 * time.Millisecond
	memoryLimit   = 256 << 20
	outputLimit   = 16 << 20

	exitTime, exitMemory = 10, 11
)

// ErrLimit is in the error for code or a template that went past a limit.
var ErrLimit = errors.New("it was stopped")

// A job has one of its fields set.
type job struct {
	Call     *Call
	Template *template
}

type outcome struct {
	Result Result
	Text   string
	Err    string
}

// This is not left to main, so that it holds in any program that imports abtest's packages.
func init() {
	if os.Getenv(childVariable) != "" {
		serve()
		os.Exit(0)
	}
}

// serve does jobs until the parent ends.
func serve() {
	signal.Ignore(os.Interrupt) // the parent still grades what it has paid for
	debug.SetMemoryLimit(memoryLimit / 2)
	debug.SetGCPercent(400) // each job leaves a whole engine behind
	debug.SetMaxStack(memoryLimit / 2)
	jobs, outcomes := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var j job
		if jobs.Decode(&j) != nil {
			return
		}
		done := make(chan struct{})
		// Most jobs are over before the first look.
		watch := time.AfterFunc(lookEvery, func() { enforceLimits(done) })
		var o outcome
		var err error
		if j.Call != nil {
			o.Result, err = j.Call.run()
		} else {
			o.Text, err = j.Template.render()
		}
		watch.Stop()
		if close(done); err != nil {
			o.Err = err.Error()
		}
		if outcomes.Encode(o) != nil {
			return
		}
	}
}

func enforceLimits(done <-chan struct{}) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for late := time.After(timeLimit); ; {
		select {
		case <-done:
			return
		case <-late:
			os.Exit(exitTime)
		case <-time.After(lookEvery):
			if metrics.Read(heap); heap[0].Value.Uint64() > memoryLimit {
				os.Exit(exitMemory)
			}
		}
	}
}

// A child is started for the first job, and again after one that ended it.
type child struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	jobs     *gob.Encoder
	outcomes *gob.Decoder
}

var evaluator child

func (c *child) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Dir = []string{childVariable + "=1"}, os.TempDir()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	c.cmd, c.jobs, c.outcomes = cmd, gob.NewEncoder(in), gob.NewDecoder(out)
	return nil
}

func (c *child) do(j job) (o outcome, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return o, fmt.Errorf("starting the process that evaluates it: %w", err)
		}
	}
	if c.jobs.Encode(j) == nil && c.outcomes.Decode(&o) == nil {
		if o.Err != "" {
			return o, errors.New(o.Err)
		}
		return o, nil
	}
	cmd := c.cmd
	c.cmd = nil
	switch err := cmd.Wait(); cmd.ProcessState.ExitCode() {
	case exitTime:
		return o, fmt.Errorf("%w after %g s", ErrLimit, timeLimit.Seconds())
	case exitMemory:
		return o, fmt.Errorf("%w at %d MB of memory", ErrLimit, memoryLimit>>20)
	default:
		return o, fmt.Errorf("%w, most likely for its use of memory (%w)", ErrLimit, err)
	}
}

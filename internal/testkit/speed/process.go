//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// The exit codes of abtest.
const exitNo, exitBadInput, exitInconclusive = 1, 2, 3

// A usage is what one process took, and printed.
type usage struct {
	start     time.Time
	cpu, wall time.Duration
	peakMB    float64
	stdout    []byte
}

func cpuTime(u usage) time.Duration  { return u.cpu }
func wallTime(u usage) time.Duration { return u.wall }

// command gives a program no key, no agent and no settings of this machine.
func (b bench) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + b.dir}
	return cmd
}

func (b bench) program(name string) string { return filepath.Join(b.dir, name) }

// abtest runs the built program in a folder. It has to exit with one of the codes.
func (b bench) abtest(dir string, codes []int, args ...string) (usage, error) {
	return measure(b.command(dir, b.program("abtest"), args...), codes)
}

func (b bench) git(dir string, args ...string) error {
	_, err := measure(b.command(dir, "git", append([]string{"-c", "user.name=speed", "-c", "user.email=speed@example.com"}, args...)...), exits(0))
	return err
}

func (b bench) commit(dir string) error {
	return cmp.Or(b.git(dir, "init", "-q"), b.git(dir, "add", "."), b.git(dir, "commit", "-q", "--allow-empty", "-m", "Save"))
}

func exits(codes ...int) []int { return codes }

func measure(cmd *exec.Cmd, codes []int) (usage, error) {
	// Linux counts a child's peak from its parent's, so that is first set back to what the parent has now.
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return usage{}, err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if !slices.Contains(codes, state.ExitCode()) {
		return usage{}, errors.Join(err, fmt.Errorf("%s was to exit with %d:\n%s%s", cmd, codes, &stdout, &stderr))
	}
	peakKiB := state.SysUsage().(*syscall.Rusage).Maxrss
	return usage{start, state.UserTime() + state.SystemTime(), wall, float64(peakKiB) * 1024 / 1e6, stdout.Bytes()}, nil
}

// median returns the middle one of the values, by their key.
func median[T any, K cmp.Ordered](values []T, key func(T) K) T {
	return slices.SortedFunc(slices.Values(values), func(a, b T) int { return cmp.Compare(key(a), key(b)) })[len(values)/2]
}

func itself[T any](value T) T { return value }

// writeFiles takes texts by their paths in the folder.
func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// input returns a folder that create has filled, in this run or in an earlier one with -keep.
func (b bench) input(name string, create func(dir string) error) (string, error) {
	dir := filepath.Join(b.dir, name)
	if _, err := os.Stat(dir + ".made"); err == nil {
		return dir, nil
	}
	if err := cmp.Or(os.RemoveAll(dir), os.Mkdir(dir, 0o755), create(dir)); err != nil {
		return "", err
	}
	return dir, os.WriteFile(dir+".made", nil, 0o644)
}

// scratch returns a copy of an input, for commands that write.
func (b bench) scratch(input string) (string, error) {
	dir := filepath.Join(b.dir, "scratch")
	if err := cmp.Or(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(input))); err != nil {
		return "", err
	}
	defer syscall.Sync() // or the first command that syncs would wait for the copy
	return dir, b.git(dir, "update-index", "-q", "--refresh")
}

// orphansCPU waits for the processes that a program has left behind, such as the one that runs its JavaScript. No other program may be running.
func orphansCPU() (cpu time.Duration) {
	for {
		var u syscall.Rusage
		if _, err := syscall.Wait4(-1, nil, 0, &u); err != nil {
			return cpu
		}
		cpu += time.Duration(u.Utime.Nano() + u.Stime.Nano())
	}
}

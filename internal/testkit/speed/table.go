//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

func printHeader() error {
	var system syscall.Sysinfo_t
	cpus, err := os.ReadFile("/proc/cpuinfo")
	processor := runtime.GOARCH
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); name != nil {
		processor = string(name[1])
	}
	err = errors.Join(err, syscall.Sysinfo(&system))
	memory := float64(system.Totalram) * float64(system.Unit) / (1 << 30)
	fmt.Printf("Hardware: %s, %d cores, %.0f GiB, Linux, %s.\n\n", processor, runtime.NumCPU(), memory, runtime.Version())
	fmt.Println("| Measure | abtest | Target | Result |\n|---|--:|--:|---|")
	return err
}

// printRatio takes a limit of 0 for none, as the other rows do.
func printRatio(title string, took, floor time.Duration, limit float64) {
	ratio := took.Seconds() / floor.Seconds()
	printRow(title, fmt.Sprintf("%.2f × (%s / %s)", ratio, short(took), short(floor)), fmt.Sprintf("%g ×", limit), ratio, limit)
}

func printMemory(title string, u usage, limitMB float64) {
	printRow(title, fmt.Sprintf("%.0f MB", u.peakMB), fmt.Sprintf("%g MB", limitMB), u.peakMB, limitMB)
}

func printTime(title string, took, limit time.Duration) {
	printRow(title, short(took), short(limit), took.Seconds(), limit.Seconds())
}

func printRow(title, figure, target string, value, limit float64) {
	result := "met"
	if limit == 0 {
		target, result = "", ""
	} else if value > limit {
		result = "**missed**"
	}
	fmt.Printf("| %s | %s | %s | %s |\n", title, figure, target, result)
}

func short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

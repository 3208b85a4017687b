// Package heap paces the garbage collector for a command.
package heap

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastGrowth is how far the heap may always grow between collections. Most commands end before it has.
const leastGrowth = 20 << 20

// Pace lets the heap grow by half between collections, or by leastGrowth. Go's own doubling collects a small heap too often,
// and wastes much on a large one. It gives way to GOGC, and to a memory limit that the user or a command sets.
func Pace() {
	if debug.SetMemoryLimit(-1) < math.MaxInt64 || os.Getenv("GOGC") != "" {
		return
	}
	// Go treats a smaller heap as if it had this size.
	const smallest = 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(50, 100*leastGrowth/max(live[0].Value.Uint64(), smallest))))
	// The next collection frees this, and so calls Pace again.
	runtime.AddCleanup(new([64]byte), func(struct{}) { Pace() }, struct{}{})
}

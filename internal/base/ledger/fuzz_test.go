package ledger

import (
	"slices"
	"strings"
	"testing"
)

func FuzzALedgerThatReadsCanBeAddedTo(f *testing.F) {
	first := attemptLine("a", "s", "t", 0) + "\n"
	for _, seed := range []string{first + richLine, first + richLine[:40], "\ufeff<<<<<<< HEAD\n" + first + "=======\n" + first, `{"v":1` + "\x00\n" + seal + "\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parse("l", []byte(text))
		if err != nil || isUTF16([]byte(text)) || strings.Contains(text, "added") {
			return
		}
		if !slices.IsSortedFunc(r.log, func(a, b Event) int { return a.Time.Compare(b.Time) }) {
			t.Fatal("the events are out of order")
		}
		if r.endsTorn() {
			text += "\n" + seal
		}
		if grown, err := parse("l", []byte(text+"\n"+attemptLine("added", "s", "t", 1)+"\n")); err != nil || len(grown.log) != len(r.log)+1 {
			t.Fatalf("%d events became %d: %v", len(r.log), len(grown.log), err)
		}
	})
}

package ledger

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"abtest/project"
)

const richLine = `{"v":1,"id":"b","time":"2026-01-01T00:00:01Z","type":"lesson","skill":"s","lesson":"l",` +
	`"step":{"action":"note","changed":false,"text":"日期 é 😀 \"q\" \u2028 \ud83d\ude00 ","usd":1.5e-7,"advice":[{"rule":"kind","overruled":true}]}}`

func TestALineTornAnywhereLosesNoOtherEvent(t *testing.T) {
	first, later := attemptLine("a", "s", "t", 0)+"\n", attemptLine("c", "s", "t", 2)+"\n"
	for cut := range len(richLine) {
		for _, padding := range []string{"", "\x00\x00\x00", "\r\n"} {
			torn := richLine[:cut] + padding
			if strings.TrimSpace(torn) == "" {
				continue
			}
			if r, err := parse("l", []byte(first+torn)); err != nil || len(r.log) != 1 || !slices.Equal(r.torn, []int{2}) || !r.endsTorn() {
				t.Fatalf("%q: %+v, %v", torn, r, err)
			}
			if r, err := parse("l", []byte(first+torn+"\n"+seal+"\n"+later)); err != nil || len(r.log) != 2 || !slices.Equal(r.torn, []int{2}) || r.endsTorn() {
				t.Fatalf("%q, sealed: %+v, %v", torn, r, err)
			}
		}
	}
}

func TestAppendingLeavesATornLineInPlace(t *testing.T) {
	for name, c := range map[string]struct {
		tail   string
		events int
	}{
		"inside a character": {richLine[:strings.Index(richLine, "期")+1], 2},
		"padding alone":      {"\x00\x00", 2},
		"whole, but padded":  {richLine + "\x00\x00", 3},
		"torn twice":         {richLine[:20] + "\n" + seal[:20], 2},
	} {
		p, old := project.Project{State: t.TempDir()}, []byte(attemptLine("a", "s", "t", 0)+"\n"+c.tail)
		if err := os.WriteFile(p.Ledger(), old, 0o644); err != nil {
			t.Fatal(err)
		}
		if err := Update(p, func(Log) ([]Event, error) {
			return []Event{Stamp(Event{Type: RuleMode, Rule: &Rule{Name: "kind"}})}, nil
		}); err != nil {
			t.Fatal(name, err)
		}
		grown, _ := os.ReadFile(p.Ledger())
		if log, err := Read(p); err != nil || len(log) != c.events || !bytes.HasPrefix(grown, old) {
			t.Errorf("%s: %d events, %v, in %q", name, len(log), err, grown)
		}
	}
}

func TestUTF16IsReadButNotAddedTo(t *testing.T) {
	p, data := project.Project{State: t.TempDir()}, []byte{0xff, 0xfe}
	for _, b := range []byte(attemptLine("a", "s", "t", 0)) {
		data = append(data, b, 0)
	}
	if err := os.WriteFile(p.Ledger(), data, 0o644); err != nil {
		t.Fatal(err)
	}
	err := Update(p, func(Log) ([]Event, error) { return []Event{Stamp(Event{Type: RuleMode, Rule: &Rule{}})}, nil })
	if log, _ := Read(p); len(log) != 1 || err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("%d events, %v", len(log), err)
	}
}

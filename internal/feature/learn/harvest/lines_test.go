package harvest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheEndOfAVastLineIsNotSought(t *testing.T) {
	path := filepath.Join(t.TempDir(), "vast.jsonl")
	if err := errors.Join(os.WriteFile(path, []byte("{}\n"), 0o644), os.Truncate(path, maxSkipped+10)); err != nil {
		t.Fatal(err)
	}
	l, err := openLines(path)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if !l.next() || l.next() || l.err == nil || !strings.Contains(l.err.Error(), "vast.jsonl:2: this line is over 256 MB") {
		t.Errorf("at line %d: %v", l.number, l.err)
	}
}

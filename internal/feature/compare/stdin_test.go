package compare

import (
	"io"
	"strings"
	"testing"
)

// An endlessLine counts what is read of it.
type endlessLine struct{ read int }

func (l *endlessLine) Read(data []byte) (int, error) {
	clear(data)
	l.read += len(data)
	return len(data), nil
}

func TestAHugeLineOnStandardInputIsNotReadToItsEnd(t *testing.T) {
	line := new(endlessLine)
	_, err := saveStdin(io.MultiReader(strings.NewReader("task,arm,score\na,b,1\nc"), line), t.TempDir())
	if err == nil || !strings.HasPrefix(err.Error(), "standard input:3: this line is longer") || line.read > (maxStdinLineMB+1)<<20 {
		t.Errorf("after %d bytes: %v", line.read, err)
	}
}

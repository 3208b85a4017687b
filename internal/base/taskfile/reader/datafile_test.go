package reader

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abtest/internal/base/digest"
)

// Stored grades are kept under the digest that the whole file had in memory.
func TestAStreamedFileKeepsItsDigest(t *testing.T) {
	for _, text := range []string{"", "a", "\r", "\x00\xff\r\r\n", strings.Repeat("\r", 9000), strings.Repeat("a\r\n", 9000), strings.Repeat("\r\n\r", 9000)} {
		path := filepath.Join(t.TempDir(), "data")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		want := digest.Of(bytes.ReplaceAll([]byte(text), []byte("\r\n"), []byte("\n")))
		if got, err := digestOfData(path); err != nil || got != want {
			t.Errorf("%.20q: %s, %v; want %s", text, got, err, want)
		}
	}
}

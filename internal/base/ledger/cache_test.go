package ledger

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func parse(name string, data []byte) (r parsedLog, err error) {
	err = r.add(name, data)
	return r, err
}

func TestAFileThatWasReadBeforeReadsAsANewOneDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.jsonl")
	for seed := range uint64(50) {
		rng, text := rand.New(rand.NewPCG(seed, 1)), ""
		var c cache
		var first, firstCopy Log
		for range 30 {
			line := attemptLine(fmt.Sprint("id", rng.IntN(20)), "s", "t", rng.IntN(9)) + "\n"
			switch rng.IntN(12) {
			case 0:
				text = text[:rng.IntN(len(text)+1)]
			case 1:
				text = strings.Replace(text, `"id1`, `"ID1`, 1)
			case 2:
				text += line[:20] + "\n" + seal + "\n"
			case 3:
				text = line
			default:
				text += line
			}
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
			want, wantErr := parse(path, []byte(text))
			err := c.read(path, func(got parsedLog) error {
				if len(got.log)+len(want.log) > 0 && !reflect.DeepEqual(got.log, want.log) || !slices.Equal(got.torn, want.torn) || got.endsTorn() != want.endsTorn() {
					t.Fatalf("seed %d: got %+v, want %+v, of\n%s", seed, got, want, text)
				}
				if len(first) == 0 {
					first, firstCopy = got.log, slices.Clone(got.log)
				}
				return nil
			})
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || !reflect.DeepEqual(first, firstCopy) {
				t.Fatalf("seed %d: got %v, want %v, or an earlier reader's log has changed", seed, err, wantErr)
			}
		}
	}
}

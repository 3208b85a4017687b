package record

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abtest/internal/base/ledger"
	"abtest/internal/base/store"
	"abtest/judge"
	"abtest/models"
)

// A renamed JSON key fails silently: its value reads back as zero. So no key that a release stored may be unknown.
func TestEveryKeyThatAReleaseStoredIsRead(t *testing.T) {
	stores, err := filepath.Glob("../../../cmd/abtest/testdata/format*/trials.db")
	if err != nil || len(stores) == 0 {
		t.Fatalf("no stores: %v", err)
	}
	for _, path := range stores {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(filepath.Dir(path))); err != nil {
				t.Fatal(err)
			}
			db, err := sql.Open("sqlite", filepath.Join(dir, "trials.db"))
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			readStrictly[stoppedRecord](t, db, "SELECT record FROM experiments")
			readStrictly[models.Reply](t, db, "SELECT reply FROM answers WHERE reply IS NOT NULL AND request != '{}'")
			readStrictly[judge.Grade](t, db, "SELECT grade FROM grades WHERE grade IS NOT NULL")
			lines, err := os.ReadFile(filepath.Join(dir, "ledger.jsonl"))
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(string(lines)) {
				if err := decodeStrictly[ledger.Event](line); err != nil {
					t.Errorf("ledger.jsonl: %v", err)
				}
			}
		})
	}
}

// A stoppedRecord has the key that the store adds to an interrupted experiment.
type stoppedRecord struct {
	Record
	Stopped json.RawMessage `json:"stopped"`
}

func readStrictly[T any](t *testing.T, db *sql.DB, query string) {
	err := store.EachRow(t.Context(), db, func(rows *sql.Rows) error {
		var text string
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return decodeStrictly[T](text)
	}, query)
	if err != nil {
		t.Errorf("%s: %v", query, err)
	}
}

func decodeStrictly[T any](text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(new(T))
}

package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
)

// Use opens the store at path, creating it if need be, for the length of one call.
func Use(path string, use func(*Store) error) error {
	s, err := Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// UseIfThere is Use, but does nothing where there is no store.
func UseIfThere(path string, use func(*Store) error) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return Use(path, use)
}

// KeepEvent stores a copy of a ledger line.
func (s *Store) KeepEvent(id string, line []byte) error {
	return s.exec("INSERT OR IGNORE INTO events VALUES (?, ?)", id, string(line))
}

// EventsBut returns the ledger lines that were kept, but for those with the known ids.
func (s *Store) EventsBut(known map[string]bool) (lines []byte, err error) {
	err = s.each(func(rows *sql.Rows) error {
		var id, line sql.RawBytes
		err := rows.Scan(&id, &line)
		if !known[string(id)] {
			lines = append(append(lines, line...), '\n')
		}
		return err
	}, "SELECT id, line FROM events")
	return lines, err
}

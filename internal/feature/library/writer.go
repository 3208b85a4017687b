package library

import (
	"database/sql"
	"errors"
)

// A writer runs the statements of one transaction, and keeps the first error.
type writer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// write commits what change does, unless any of it fails.
func (l *Library) write(change func(*writer) error) error {
	tx, err := l.db.Begin()
	if err != nil {
		return err
	}
	w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
	if err := errors.Join(change(w), w.err); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil && w.prepared[query] == nil {
		w.prepared[query], w.err = w.tx.Prepare(query) //nolint:sqlclosecheck // the transaction closes it
	}
	if w.err == nil {
		_, w.err = w.prepared[query].Exec(args...)
	}
}

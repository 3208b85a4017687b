package library

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"abtest/internal/feature/library/wordindex"
)

// formatVersion covers the tables, and the rules that fill them. An index of any other version is built again.
const formatVersion = 4

// A skill's id is that of its document in the word index.
const schema = `
PRAGMA page_size = 8192;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS skills (
	id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL,
	sketch BLOB, profile BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS copies (id INTEGER PRIMARY KEY, original TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS finished (skills INTEGER NOT NULL, mended BOOLEAN NOT NULL);` + wordindex.Schema + `
PRAGMA user_version = %d;
COMMIT;`

var errUnusable = errors.New("the index is damaged, or has another format")

// openOrReplaceIndex loses nothing by starting afresh: what was paid for lies in the store.
func openOrReplaceIndex(path string) (*sql.DB, error) {
	db, err := openIndex(path)
	if !errors.Is(err, errUnusable) {
		return db, err
	}
	if err := removeIndex(path); err != nil {
		return nil, err
	}
	return openIndex(path)
}

func openIndex(path string) (*sql.DB, error) {
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(60000)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-32000)&_txlock=immediate",
	}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	var version int
	err = db.QueryRow("PRAGMA user_version").Scan(&version)
	fault, failed := errors.AsType[*sqlite.Error](err)
	switch {
	case failed && (fault.Code() == sqlite3.SQLITE_NOTADB || fault.Code() == sqlite3.SQLITE_CORRUPT), version != 0 && version != formatVersion:
		err = errUnusable
	case err == nil && version == 0:
		_, err = db.Exec(fmt.Sprintf(schema, formatVersion))
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func removeIndex(path string) error {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

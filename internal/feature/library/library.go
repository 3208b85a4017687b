// Package library profiles a folder of skills, and finds those that fit a task.
package library

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"abtest/internal/base/digest"
	"abtest/internal/base/store"
	"abtest/internal/feature/library/wordindex"
	"abtest/project"
)

// A Library is a folder of skills, with its index. It is safe for concurrent use.
type Library struct {
	// Dir is absolute.
	Dir string
	// Machine is what the skills' needs are held against. Open sets it to this one.
	Machine *Machine
	// Progress, if set, is told now and then how many skills a long update has been through.
	Progress func(done, all int)

	project project.Project
	id      string
	// root refuses any path that leads out of Dir.
	root *os.Root
	db   *sql.DB
}

// Open opens the index of a folder in a project's state, creating an empty one if need be. Update or Refresh fills it.
func Open(p project.Project, dir string) (*Library, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s; name a folder of skills", dir)
	}
	dir, err := project.Resolve(dir)
	if err := errors.Join(err, p.PrepareLibraries()); err != nil {
		return nil, err
	}
	l := &Library{Dir: dir, Machine: ThisMachine(), project: p, id: digest.Of(dir)[:16]}
	if l.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	path := filepath.Join(p.Libraries(), l.id+".db")
	if l.db, err = openOrReplaceIndex(path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w; delete it, and it is built again", path, err), l.root.Close())
	}
	return l, nil
}

// Use opens a library for the length of one call.
func Use(p project.Project, dir string, use func(*Library) error) error {
	l, err := Open(p, dir)
	if err != nil {
		return err
	}
	if err = use(l); errors.Is(err, wordindex.ErrDamaged) {
		err = fmt.Errorf("%w; delete %s, and it is built again", err, p.Libraries())
	}
	return errors.Join(err, l.Close())
}

// Close releases the index and the folder.
func (l *Library) Close() error { return errors.Join(l.db.Close(), l.root.Close()) }

// Each visits the indexed skills in the order of their paths, without holding them all.
func (l *Library) Each(ctx context.Context, visit func(Skill) error) error {
	return l.eachWhere(ctx, visit, "true")
}

func (l *Library) skillsWhere(ctx context.Context, condition string, args ...any) (skills []Skill, err error) {
	err = l.eachWhere(ctx, func(s Skill) error {
		skills = append(skills, s)
		return nil
	}, condition, args...)
	return skills, err
}

func (l *Library) eachWhere(ctx context.Context, visit func(Skill) error, condition string, args ...any) error {
	return store.EachRow(ctx, l.db, func(rows *sql.Rows) error {
		var s Skill
		var profile sql.RawBytes
		if err := rows.Scan(&s.id, &s.Path, &s.stamp, &s.Digest, &s.sketch, &profile, &s.CopyOf); err != nil {
			return err
		}
		if err := json.Unmarshal(profile, &s.Profile); err != nil {
			return err
		}
		s.Runs = l.Machine.runs(s.Profile)
		return visit(s)
	}, `SELECT id, path, stamp, digest, sketch, profile, coalesce(original, '') FROM skills LEFT JOIN copies USING (id)
		WHERE `+condition+` ORDER BY path`, args...)
}

// Folder returns where a skill lies on disk, given its Path.
func (l *Library) Folder(path string) string { return filepath.Join(l.Dir, filepath.FromSlash(path)) }

func (l *Library) folderName(path string) string { return filepath.Base(l.Folder(path)) }

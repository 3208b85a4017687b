package library

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"path/filepath"
	"slices"

	"abtest/arms"
	"abtest/internal/base/store"
	"abtest/internal/feature/library/wordindex"
)

// A listing is the little that an update holds of every skill at once. Its path is empty if the skill is gone.
type listing struct {
	id   int64
	path string
}

// survey lists the skills that are on disk or in the index, by id, and counts those on disk. It gives the new ones their ids.
func (l *Library) survey(ctx context.Context) (listed []listing, skills int, err error) {
	paths, err := arms.FindSkills(l.Dir)
	if err != nil {
		return nil, 0, err
	}
	listed = make([]listing, len(paths))
	for i, dir := range paths {
		relative, _ := filepath.Rel(l.Dir, dir) // both are absolute
		listed[i].path = filepath.ToSlash(relative)
	}
	slices.SortFunc(listed, func(a, b listing) int { return cmp.Compare(a.path, b.path) })
	skills = len(listed)
	next, lastID := 0, int64(0)
	err = store.EachRow(ctx, l.db, func(rows *sql.Rows) error {
		var known listing
		err := rows.Scan(&known.id, &known.path)
		for next < skills && listed[next].path < known.path {
			next++
		}
		if lastID = max(lastID, known.id); next < skills && listed[next].path == known.path {
			listed[next].id = known.id
		} else {
			listed = append(listed, listing{id: known.id})
		}
		return err
	}, "SELECT id, path FROM skills ORDER BY path")
	for i := range listed {
		if listed[i].id == 0 {
			lastID++
			listed[i].id = lastID
		}
	}
	slices.SortFunc(listed, func(a, b listing) int { return cmp.Compare(a.id, b.id) })
	return listed, skills, err
}

// entriesOf looks up what the index has of the listings of one segment.
func (l *Library) entriesOf(ctx context.Context, segment []listing) (present []entry, gone []int64, err error) {
	known := map[int64]entry{}
	err = store.EachRow(ctx, l.db, func(rows *sql.Rows) error {
		var e entry
		err := rows.Scan(&e.id, &e.stamp, &e.digest)
		known[e.id] = e
		return err
	}, "SELECT id, stamp, digest FROM skills WHERE id BETWEEN ? AND ?", segment[0].id, segment[len(segment)-1].id)
	for _, s := range segment {
		if s.path == "" {
			gone = append(gone, s.id)
		} else {
			present = append(present, entry{s.id, s.path, known[s.id].stamp, known[s.id].digest})
		}
	}
	return present, gone, err
}

// bySegment cuts what is in the order of its ids wherever a segment of the word index ends.
func bySegment[T any](sorted []T, id func(T) int64) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 1; start < len(sorted); end++ {
			if end == len(sorted) || wordindex.SegmentOf(id(sorted[end])) != wordindex.SegmentOf(id(sorted[start])) {
				if !yield(sorted[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

package library

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/sourcegraph/conc/stream"

	"abtest/internal/base/digest"
	"abtest/internal/base/store"
	"abtest/internal/feature/library/wordindex"
)

const (
	// RescanUpTo is the size of the largest library that Refresh looks through again.
	RescanUpTo = 2000
	// maxReaders bounds the skills that are in memory at once. On a cold disk most readers are waiting.
	maxReaders = 16
)

// Changes count what an update found. A skill that has moved is one removed and one profiled.
type Changes struct {
	Skills    int `json:"skills"`
	Profiled  int `json:"profiled"`
	Unchanged int `json:"unchanged"`
	Removed   int `json:"removed"`
}

// An entry is what the index knows a skill by. A new one has no stamp and no digest.
type entry struct {
	id                  int64
	path, stamp, digest string
}

// A reading is a skill as it is now. Its profile is nil if that has not changed.
type reading struct {
	entry
	profile *Profile
	// encoded is the profile as it is stored.
	encoded []byte
	fields  [wordindex.Fields][]wordindex.Term
	sketch  sketch
}

// Refresh makes the index fit to search. It is Update, except for a large library whose index is whole.
func (l *Library) Refresh(ctx context.Context) error {
	var size int // 0 if the last update did not finish
	err := l.db.QueryRowContext(ctx, "SELECT coalesce(max(skills), 0) FROM finished").Scan(&size)
	if err == nil && size <= RescanUpTo {
		_, err = l.Update(ctx)
	}
	return err
}

// Update profiles the skills that are new or have changed, and forgets those that are gone. It calls no model and runs nothing.
func (l *Library) Update(ctx context.Context) (changes Changes, err error) {
	err = l.locked(ctx, func() error {
		listed, skills, err := l.survey(ctx)
		if err != nil {
			return err
		}
		changes = Changes{Skills: skills, Removed: len(listed) - skills}
		// Each segment is committed apart, so an update that is interrupted loses little.
		for segment := range bySegment(listed, func(s listing) int64 { return s.id }) {
			present, gone, err := l.entriesOf(ctx, segment)
			if err != nil {
				return err
			}
			profiled, err := l.reread(ctx, wordindex.SegmentOf(segment[0].id), present, gone, "DELETE FROM finished")
			if err != nil {
				return err
			}
			changes.Profiled, changes.Unchanged = changes.Profiled+profiled, changes.Unchanged+len(present)-profiled
			if l.Progress != nil && skills > wordindex.SegmentSize {
				l.Progress(changes.Profiled+changes.Unchanged, skills)
			}
		}
		return l.finish(ctx, skills)
	})
	if err == nil && changes.Skills == 0 {
		err = fmt.Errorf("there is no SKILL.md in or below %s; name a folder of skills", l.Dir)
	}
	return changes, err
}

// locked keeps two updates from indexing one skill twice.
func (l *Library) locked(ctx context.Context, update func() error) error {
	lock := l.project.Lock("library-" + l.id)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(update(), lock.Close())
}

// reread brings some entries of one segment up to date, and removes the ids that are gone.
// It does so in one transaction, which includes the statement ifChanged if anything has changed.
func (l *Library) reread(ctx context.Context, segment int64, entries []entry, gone []int64, ifChanged string) (profiled int, err error) {
	err = store.Use(l.project.Trials(), func(kept *store.Store) error {
		isJudged, err := kept.Keys(store.SkillJudgements)
		if err != nil {
			return err
		}
		return l.write(func(w *writer) error {
			words := wordindex.NewEdit(segment)
			for _, id := range gone {
				w.exec("DELETE FROM skills WHERE id = ?", id)
				words.Remove(id)
			}
			l.readAll(ctx, entries, func(old entry, now reading) {
				switch {
				case now.profile != nil:
					if profiled++; isJudged[now.digest] {
						w.err = cmp.Or(w.err, now.profile.recall(kept, now.digest))
						now.encoded = now.profile.encode()
					}
					w.exec("REPLACE INTO skills VALUES (?, ?, ?, ?, ?, ?)", now.id, now.path, now.stamp, now.digest, now.sketch, now.encoded)
					words.Put(now.id, now.fields)
				case now.stamp != old.stamp:
					w.exec("UPDATE skills SET stamp = ? WHERE id = ?", now.stamp, now.id)
				}
			})
			if profiled+len(gone) > 0 {
				w.exec(ifChanged)
			}
			return words.Write(w.tx)
		})
	})
	return profiled, cmp.Or(ctx.Err(), err)
}

// readAll reads on every core, and calls take for one entry at a time, in order.
func (l *Library) readAll(ctx context.Context, entries []entry, take func(old entry, now reading)) {
	readers := stream.New().WithMaxGoroutines(maxReaders)
	for _, old := range entries {
		if ctx.Err() != nil {
			break
		}
		readers.Go(func() stream.Callback {
			now := l.read(old)
			if now.profile != nil {
				now.encoded = now.profile.encode()
			}
			return func() { take(old, now) }
		})
	}
	readers.Wait()
}

func (p *Profile) encode() []byte {
	encoded, _ := json.Marshal(p) // every profile has a JSON form
	return encoded
}

func (l *Library) read(old entry) reading {
	now, folderName := reading{entry: old}, l.folderName(old.path)
	var c *contents
	f, err := listFolder(l.root, old.path)
	if err == nil {
		defer f.close()
		if now.stamp = f.stamp(); now.stamp != "" && now.stamp == old.stamp {
			return now
		}
		c, err = f.read()
	}
	if err != nil {
		why := whyUnreadable(err)
		if now.stamp, now.digest = "", digest.Of(why); now.digest != old.digest {
			now.profile = &Profile{Name: folderName, Unreadable: why}
			now.fields[nameField] = termsOf(folderName)
		}
		return now
	}
	if now.digest = c.digest(); now.digest != old.digest {
		now.profile = new(profileOf(folderName, c))
		now.fields = fieldsOf(now.profile, c)
		now.sketch = sketchOf(now.fields[bodyField])
	}
	return now
}

// finish works out what depends on the whole library, unless nothing has changed since it last did.
func (l *Library) finish(ctx context.Context, skills int) error {
	var current bool
	if err := l.db.QueryRowContext(ctx, "SELECT count(*) > 0 FROM finished WHERE NOT mended").Scan(&current); err != nil || current {
		return err
	}
	return l.write(func(w *writer) error {
		w.exec("DELETE FROM finished")
		w.exec("INSERT INTO finished VALUES (?, false)", skills)
		return l.markCopies(ctx, w, skills)
	})
}

package wordindex

import (
	"database/sql"
	"errors"
	"maps"
	"slices"
)

// An Edit gathers changes to the documents of one segment. It takes at most one change to each.
type Edit struct {
	segment int64
	// changed holds the new length of each place that is written or removed.
	changed map[place]int
	// lists has one list for each term, at the position that positions gives.
	lists     []list
	positions map[Term]int32
	// found is scratch space.
	found []int32
}

// A list is a term's postings. The last stays open, since its count may still grow.
type list struct {
	closed []byte
	before place
	open   posting
}

func (l *list) add(p posting) {
	if l.open.place != p.place {
		l.close()
		l.open.place = p.place
	}
	l.open.count += p.count
}

func (l *list) close() {
	if l.open.count > 0 {
		l.closed, l.before, l.open.count = appendPosting(l.closed, l.before, l.open), l.open.place, 0
	}
}

// NewEdit starts an edit of the segment with this number.
func NewEdit(segment int64) *Edit {
	return &Edit{segment: segment, changed: map[place]int{}, positions: map[Term]int32{}}
}

// Put adds a document, or replaces the one that has its id.
func (e *Edit) Put(id int64, fields [Fields][]Term) {
	for field, terms := range fields {
		at := firstPlace(id) + place(field)
		e.changed[at] = len(terms)
		// Both steps wait on memory. Kept apart, they let the processor wait for several terms at once.
		e.found = e.found[:0]
		for _, term := range terms {
			e.found = append(e.found, e.positionOf(term))
		}
		for _, position := range e.found {
			e.lists[position].add(posting{at, 1})
		}
	}
}

// Remove forgets a document.
func (e *Edit) Remove(id int64) {
	for field := range place(Fields) {
		e.changed[firstPlace(id)+field] = -1
	}
}

func (e *Edit) positionOf(term Term) int32 {
	position, known := e.positions[term]
	if !known {
		position = int32(len(e.lists))
		e.positions[term], e.lists = position, append(e.lists, list{})
	}
	return position
}

// Write stores the segment with the changes, if there are any. That ends the edit.
func (e *Edit) Write(tx *sql.Tx) error {
	if len(e.changed) == 0 {
		return nil
	}
	if err := e.keepOthers(tx); err != nil {
		return err
	}
	return errors.Join(e.writeLengths(tx), e.writeBlocks(tx))
}

// keepOthers takes over the stored postings of the documents that have not changed.
func (e *Edit) keepOthers(tx *sql.Tx) error {
	var replaced [SegmentSize * Fields]bool
	for at := range e.changed {
		replaced[at] = true
	}
	var postings []posting
	return eachBlob(tx, func(_ int64, block []byte) {
		for term, stored := range listsIn(block) {
			position := e.positionOf(term)
			postings = decode(postings, stored)
			for _, p := range postings {
				if !replaced[p.place] {
					e.lists[position].add(p)
				}
			}
		}
	}, "SELECT key, postings FROM blocks WHERE key BETWEEN ? AND ?", keyOf(e.segment, 0), keyOf(e.segment, lastTerm))
}

func (e *Edit) writeLengths(tx *sql.Tx) error {
	var all lengths
	err := eachBlob(tx, func(_ int64, stored []byte) { all = slices.Clone(stored) }, "SELECT number, lengths FROM segments WHERE number = ?", e.segment)
	if err != nil {
		return err
	}
	for at, words := range e.changed {
		all.set(at, words)
	}
	if slices.Max(all) == 0 {
		_, err = tx.Exec("DELETE FROM segments WHERE number = ?", e.segment)
	} else {
		_, err = tx.Exec("REPLACE INTO segments VALUES (?, ?)", e.segment, append([]byte(all), checksum(all)...))
	}
	return err
}

func (e *Edit) writeBlocks(tx *sql.Tx) error {
	if _, err := tx.Exec("DELETE FROM blocks WHERE key BETWEEN ? AND ?", keyOf(e.segment, 0), keyOf(e.segment, lastTerm)); err != nil {
		return err
	}
	insert, err := tx.Prepare("INSERT INTO blocks VALUES (?, ?)") //nolint:sqlclosecheck // the transaction closes it
	if err != nil {
		return err
	}
	var block []byte
	var last Term
	flush := func() {
		if len(block) > 0 && err == nil {
			_, err = insert.Exec(keyOf(e.segment, last), append(block, checksum(block)...))
		}
		block, last = block[:0], 0
	}
	for _, term := range slices.Sorted(maps.Keys(e.positions)) {
		l := &e.lists[e.positions[term]]
		if l.close(); len(l.closed) == 0 {
			continue
		}
		// A long list gets a block to itself, so the search for a rare word does not read it.
		if len(block)+len(l.closed) > blockBytes {
			flush()
		}
		block, last = appendList(block, last, term, l.closed), term
	}
	flush()
	return err
}

// Package wordindex is an inverted index in SQLite tables, with ranking by BM25.
//
// SQLite's own FTS5 is several times slower to index a text, and too slow to score every match of a common word in a million.
// Here the documents are cut into segments by their ids. A segment is rewritten whole when one of its documents changes,
// so nothing that was deleted lingers, and there is nothing to merge later.
package wordindex

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Schema creates the tables.
//
// A segment's lengths hold two bytes for each of its places: one more than the words there, or 0 where there is no document.
// A block holds the postings of a range of terms in one segment, and its key is the segment's number followed by its last term.
const Schema = `
CREATE TABLE IF NOT EXISTS segments (number INTEGER PRIMARY KEY, lengths BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (key INTEGER PRIMARY KEY, postings BLOB NOT NULL);`

const (
	// SegmentSize weighs the memory and time of one Edit against the number of blocks that a search reads.
	SegmentSize = 1 << 14
	// Fields is how many texts a document has.
	Fields = 3

	termBits   = 48
	lastTerm   = 1<<termBits - 1
	blockBytes = 3500
)

// A Term is a word's hash. The rare pair of words that share one are searched as one word.
type Term uint64

// TermOf returns a word's term.
func TermOf(word string) Term { return Term(xxhash.Sum64String(word) & lastTerm) }

// SegmentOf returns the number of the segment that holds a document.
func SegmentOf(id int64) int64 { return id / SegmentSize }

func keyOf(segment int64, term Term) int64 { return segment<<termBits | int64(term) }

// A place is one field of one document, counted from the start of its segment.
type place = int32

func firstPlace(id int64) place { return place(id%SegmentSize) * Fields }

// A posting says how often a term stands in a place.
type posting struct {
	place place
	count int32
}

// appendPosting writes the step from the place before, which may go backwards. Its lowest bit says that a count above 1 follows.
func appendPosting(list []byte, before place, p posting) []byte {
	step := int64(p.place-before) << 1
	if p.count == 1 {
		return binary.AppendVarint(list, step)
	}
	return binary.AppendUvarint(binary.AppendVarint(list, step|1), uint64(p.count))
}

// decode returns the postings of a list, in a buffer that is used again.
func decode(buffer []posting, list []byte) []posting {
	postings, at := slices.Grow(buffer[:0], len(list)), place(0)
	for len(list) > 0 {
		step, size := binary.Varint(list)
		count := uint64(1)
		if list = list[size:]; step&1 == 1 {
			count, size = binary.Uvarint(list)
			list = list[size:]
		}
		at += place(step >> 1)
		postings = append(postings, posting{at, int32(count)})
	}
	return postings
}

// appendList adds a term's list to a block. The terms ascend, so each is written as the step from the one before.
func appendList(block []byte, before, term Term, list []byte) []byte {
	return append(binary.AppendUvarint(binary.AppendUvarint(block, uint64(term-before)), uint64(len(list))), list...)
}

func listsIn(block []byte) iter.Seq2[Term, []byte] {
	return func(yield func(Term, []byte) bool) {
		for term := Term(0); len(block) > 0; {
			step, stepSize := binary.Uvarint(block)
			length, lengthSize := binary.Uvarint(block[stepSize:])
			term, block = term+Term(step), block[stepSize+lengthSize:]
			if !yield(term, block[:length]) {
				return
			}
			block = block[length:]
		}
	}
}

// lengths are those of a segment's places, as they are stored.
type lengths []byte

func (l lengths) places() place { return place(len(l) / 2) }

// of returns -1 where there is no document.
func (l lengths) of(at place) int { return int(binary.LittleEndian.Uint16(l[2*at:])) - 1 }

func (l *lengths) set(at place, words int) {
	*l = append(*l, make([]byte, max(0, 2*(at+1-l.places())))...)
	binary.LittleEndian.PutUint16((*l)[2*at:], uint16(min(words+1, 1<<16-1)))
}

// ErrDamaged means that the tables hold what this package did not write.
var ErrDamaged = errors.New("the index is damaged")

// checksum ends every blob, as SQLite does not notice damage within one.
func checksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}

// eachBlob visits the rows of a query for a number and a blob, which is valid until the next row.
func eachBlob(tx *sql.Tx, visit func(number int64, blob []byte), query string, args ...any) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var number int64
		var blob sql.RawBytes
		if err := rows.Scan(&number, &blob); err != nil {
			return err
		}
		if len(blob) == 0 {
			continue
		}
		data := blob[:max(len(blob)-crc32.Size, 0)]
		if !bytes.Equal(blob[len(data):], checksum(data)) {
			return ErrDamaged
		}
		visit(number, data)
	}
	return rows.Err()
}

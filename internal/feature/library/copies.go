package library

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"math/bits"
	"slices"

	"abtest/internal/base/store"
	"abtest/internal/feature/library/wordindex"
)

const (
	// Two texts are near-copies if they share this much of all their runs of so many words.
	sharedOfCopies = 0.7
	runLength      = 3

	sketchHashes = 64
	hashBytes    = 2
	sketchBytes  = sketchHashes * hashBytes
	// Only sketches that agree on a whole band are compared, and each with at most maxComparedInBand others.
	bandBytes         = 4 * hashBytes
	maxComparedInBand = 8
)

// A sketch is a MinHash: two agree in about the share of their hashes that the texts share of their runs of words.
type sketch = []byte

// sketchOf hashes each run once, and keeps the least in each of 64 ranges: "one permutation hashing".
// A range that a short text leaves empty borrows from another, in an order that is the same for every text.
func sketchOf(words []wordindex.Term) sketch {
	if len(words) < runLength {
		return nil
	}
	var least [sketchHashes]uint64
	for start := range len(words) - runLength + 1 {
		var hash uint64
		for _, word := range words[start : start+runLength] {
			hash = mix(hash ^ uint64(word))
		}
		if in := &least[hash%sketchHashes]; *in == 0 || hash < *in {
			*in = hash | 1 // 0 means empty
		}
	}
	s := make(sketch, 0, sketchBytes)
	for i, hash := range least {
		for try := uint64(i) << 32; hash == 0; try++ {
			hash = least[mix(try)%sketchHashes]
		}
		s = binary.BigEndian.AppendUint16(s, uint16(hash>>16))
	}
	return s
}

// mix spreads the bits of a number, by a multiplier from the golden ratio.
func mix(n uint64) uint64 {
	high, low := bits.Mul64(n+1, 0x9e3779b97f4a7c15)
	return high ^ low
}

func nearCopies(a, b sketch) bool {
	shared := 0
	for i := 0; i < min(len(a), len(b)); i += hashBytes {
		if bytes.Equal(a[i:i+hashBytes], b[i:i+hashBytes]) {
			shared++
		}
	}
	return float64(shared) >= sharedOfCopies*sketchHashes
}

// originals maps each sketch that is a near-copy of an earlier one to that one. The sketches lie end to end.
func originals(sketches []byte) map[int]int {
	type keyed struct {
		band   uint64
		sketch int
	}
	at := func(i int) sketch { return sketches[i*sketchBytes:][:sketchBytes] }
	found, sorted := map[int]int{}, make([]keyed, len(sketches)/sketchBytes)
	for band := 0; band < sketchBytes; band += bandBytes {
		for i := range sorted {
			sorted[i] = keyed{binary.BigEndian.Uint64(at(i)[band:]), i}
		}
		slices.SortFunc(sorted, func(a, b keyed) int {
			if a.band == b.band {
				return a.sketch - b.sketch
			}
			return cmp.Compare(a.band, b.band)
		})
		first := 0
		for position, later := range sorted {
			if later.band != sorted[first].band {
				first = position
			}
			for _, earlier := range sorted[first:min(position, first+maxComparedInBand)] {
				if known, has := found[later.sketch]; (!has || earlier.sketch < known) && nearCopies(at(later.sketch), at(earlier.sketch)) {
					found[later.sketch] = earlier.sketch
				}
			}
		}
	}
	return found
}

func (l *Library) markCopies(ctx context.Context, w *writer, skills int) error {
	ids, sketches := make([]int64, 0, skills), make([]byte, 0, skills*sketchBytes)
	err := store.EachRow(ctx, l.db, func(rows *sql.Rows) error {
		var id int64
		var s sql.RawBytes
		err := rows.Scan(&id, &s)
		ids, sketches = append(ids, id), append(sketches, s...)
		return err
	}, "SELECT id, sketch FROM skills WHERE length(sketch) = ? ORDER BY path", sketchBytes)
	w.exec("DELETE FROM copies")
	for later, earlier := range originals(sketches) {
		w.exec("INSERT INTO copies SELECT ?, path FROM skills WHERE id = ?", ids[later], ids[earlier])
	}
	return err
}

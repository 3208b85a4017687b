package wordindex

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"sort"

	"github.com/sourcegraph/conc/iter"
)

// A Weighting says how one field is scored.
type Weighting struct {
	Weight float64
	// K1 is BM25's: the higher, the more a word that is repeated counts.
	K1 float64
	// Delta is BM25+'s: a word adds at least this share of its IDF, where plain BM25 gives a long text almost nothing for it.
	Delta float64
}

const (
	// b is BM25's: how much a text's length counts against it.
	b = 0.75
	// saturation is the most IDFs that a repeated word can add. It is k1+1 for the usual k1, and here the same for every field.
	saturation = 2.2
	// leastIDF stands in for the IDF of a word that half the documents have, which would be negative.
	leastIDF = 1e-6
)

// A Match is a document and its score.
type Match struct {
	ID    int64
	Score float64
}

// Rank scores every document that has any of the terms, and returns the best so many. The lower id wins a tie.
func Rank(ctx context.Context, db *sql.DB, terms []Term, fields [Fields]Weighting, most int) ([]Match, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true}) // an update may commit meanwhile
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // it has written nothing
	r := ranking{fields: fields}
	if err := eachBlob(tx, r.addSegment, "SELECT number, lengths FROM segments ORDER BY number"); err != nil {
		return nil, err
	}
	for _, term := range terms {
		if err := r.readLists(tx, term); err != nil {
			return nil, err
		}
		r.score()
	}
	return r.best(most), nil
}

// A ranking is one search.
type ranking struct {
	fields    [Fields]Weighting
	segments  []segment
	documents float64
	words     [Fields]float64
}

// A segment is a part of a ranking that one core can work on.
type segment struct {
	number  int64
	lengths lengths
	scores  []float64

	// These are of the current term. having counts the documents that have it in each field.
	list     []byte
	postings []posting
	having   [Fields]int
}

func (r *ranking) addSegment(number int64, stored []byte) {
	s := segment{number: number, lengths: slices.Clone(stored), scores: make([]float64, lengths(stored).places()/Fields)}
	r.segments = append(r.segments, s)
	for at := place(0); at < s.lengths.places(); at += Fields {
		if s.lengths.of(at) >= 0 {
			r.documents++
			for field := range place(Fields) {
				r.words[field] += float64(s.lengths.of(at + field))
			}
		}
	}
}

func (r *ranking) readLists(tx *sql.Tx, term Term) error {
	return eachBlob(tx, func(number int64, block []byte) {
		for other, list := range listsIn(block) {
			if other == term {
				s := &r.segments[slices.IndexFunc(r.segments, func(s segment) bool { return s.number == number })]
				s.list = append(s.list, list...)
			}
			if other >= term {
				break
			}
		}
	}, `SELECT number, (SELECT postings FROM blocks WHERE key BETWEEN number << ?1 | ?2 AND number << ?1 | ?3 ORDER BY key LIMIT 1) FROM segments`,
		termBits, int64(term), int64(lastTerm))
}

// score adds what the current term is worth to each document that has it.
func (r *ranking) score() {
	iter.ForEach(r.segments, (*segment).decode)
	var fields [Fields]scorer
	for i, w := range r.fields {
		having := 0.0
		for j := range r.segments {
			having += float64(r.segments[j].having[i])
		}
		idf := max(math.Log((r.documents-having+0.5)/(having+0.5)), leastIDF)
		fields[i] = scorer{most: w.Weight * idf * saturation, least: w.Weight * idf * w.Delta, base: w.K1 * (1 - b), perWord: w.K1 * b * r.documents / r.words[i]}
	}
	iter.ForEach(r.segments, func(s *segment) { s.score(&fields) })
}

// A scorer is BM25+ for one term in one field.
type scorer struct{ most, least, base, perWord float64 }

func (s *segment) decode() {
	var having [Fields]int
	s.postings, s.list = decode(s.postings, s.list), s.list[:0]
	for _, p := range s.postings {
		having[uint32(p.place)%Fields]++
	}
	s.having = having
}

func (s *segment) score(fields *[Fields]scorer) {
	for _, p := range s.postings {
		f, count := &fields[uint32(p.place)%Fields], float64(p.count)
		s.scores[uint32(p.place)/Fields] += f.least + f.most*count/(count+f.base+f.perWord*float64(s.lengths.of(p.place)))
	}
}

func (r *ranking) best(most int) (best []Match) {
	least := 0.0
	for _, s := range r.segments {
		for i, score := range s.scores {
			if score <= least {
				continue
			}
			rank := sort.Search(len(best), func(rank int) bool { return best[rank].Score < score })
			if best = slices.Insert(best, rank, Match{s.number*SegmentSize + int64(i), score}); len(best) >= most {
				best, least = best[:most], best[most-1].Score
			}
		}
	}
	return best
}

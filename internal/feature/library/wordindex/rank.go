package wordindex

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"sort"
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
	if err := r.readSegments(tx); err != nil {
		return nil, err
	}
	for _, term := range terms {
		if err := r.readPostings(tx, term); err != nil {
			return nil, err
		}
		r.score()
	}
	return r.best(most), nil
}

// A ranking lays the segments end to end, and counts places from the start of the first.
type ranking struct {
	fields [Fields]Weighting
	// numbers holds the segments' numbers, in order.
	numbers   []int64
	lengths   lengths
	documents float64
	words     [Fields]float64

	// postings are those of the current term.
	postings []posting
	scores   []float64
}

const placesPerSegment = SegmentSize * Fields

func (r *ranking) readSegments(tx *sql.Tx) error {
	err := eachBlob(tx, func(number int64, stored []byte) {
		r.lengths = append(r.lengths, make([]byte, 2*placesPerSegment*len(r.numbers)-len(r.lengths))...)
		r.numbers, r.lengths = append(r.numbers, number), append(r.lengths, stored...)
	}, "SELECT number, lengths FROM segments ORDER BY number")
	for at := place(0); at < r.lengths.places(); at += Fields {
		if r.lengths.of(at) >= 0 {
			r.documents++
			for field := range place(Fields) {
				r.words[field] += float64(r.lengths.of(at + field))
			}
		}
	}
	r.scores = make([]float64, r.lengths.places()/Fields)
	return err
}

func (r *ranking) readPostings(tx *sql.Tx, term Term) error {
	r.postings = r.postings[:0]
	return eachBlob(tx, func(number int64, block []byte) {
		position, _ := slices.BinarySearch(r.numbers, number)
		for other, list := range listsIn(block) {
			if other == term {
				r.postings = decode(r.postings, list, place(position)*placesPerSegment)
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
	var having, worth, base, perWord, delta [Fields]float64
	for _, p := range r.postings {
		having[p.place%Fields]++
	}
	for i, field := range r.fields {
		idf := max(math.Log((r.documents-having[i]+0.5)/(having[i]+0.5)), leastIDF)
		worth[i], base[i], perWord[i], delta[i] = field.Weight*idf, field.K1*(1-b), field.K1*b*r.documents/r.words[i], field.Delta
	}
	for _, p := range r.postings {
		i, count := p.place%Fields, float64(p.count)
		r.scores[p.place/Fields] += worth[i] * (saturation*count/(count+base[i]+perWord[i]*float64(r.lengths.of(p.place))) + delta[i])
	}
}

func (r *ranking) best(most int) (best []Match) {
	least := 0.0
	for i, score := range r.scores {
		if score <= least {
			continue
		}
		rank := sort.Search(len(best), func(rank int) bool { return best[rank].Score < score })
		best = slices.Insert(best, rank, Match{r.numbers[i/SegmentSize]*SegmentSize + int64(i%SegmentSize), score})
		if len(best) >= most {
			best, least = best[:most], best[most-1].Score
		}
	}
	return best
}

package wordindex

import (
	"database/sql"
	"fmt"
	"math"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
	"pgregory.net/rapid"

	"abtest/internal/testkit/property"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func termsOf(words []string) (terms []Term) {
	for _, word := range words {
		terms = append(terms, TermOf(word))
	}
	return terms
}

// edit makes the same random changes to one segment of the index, and to an FTS5 table for each field.
func edit(rt *rapid.T, db *sql.DB, words *rapid.Generator[[]string]) {
	segment, tx := rapid.SampledFrom([]int64{0, 1, 7}).Draw(rt, "segment"), must(db.Begin())
	e := NewEdit(segment)
	for _, slot := range rapid.SliceOfDistinct(rapid.SampledFrom([]int64{0, 1, 2, 3, 4, 5, 90, SegmentSize - 1}), rapid.ID).Draw(rt, "slots") {
		id, removed := segment*SegmentSize+slot, rapid.IntRange(0, 3).Draw(rt, "removed") == 3
		var fields [Fields][]Term
		for i := range fields {
			must(tx.Exec(fmt.Sprintf("DELETE FROM field%d WHERE rowid = ?", i), id))
			if text := words.Draw(rt, "text"); !removed {
				// Words that are never asked for fill several blocks.
				for n := range rapid.SampledFrom([]int{0, 0, 0, 600}).Draw(rt, "padding") {
					text = append(text, fmt.Sprint("padding", n))
				}
				fields[i] = termsOf(text)
				must(tx.Exec(fmt.Sprintf("INSERT INTO field%d (rowid, words) VALUES (?, ?)", i), id, strings.Join(text, " ")))
			}
		}
		if removed {
			e.Remove(id)
		} else {
			e.Put(id, fields)
		}
	}
	must(0, e.Write(tx))
	must(0, tx.Commit())
}

func TestScoresAreThoseOfFTS5AfterAnyEdits(t *testing.T) {
	word := rapid.StringMatching("[a-l]")
	usual := Weighting{Weight: 1, K1: 1.2}
	property.Check(t, func(rt *rapid.T) {
		db := must(sql.Open("sqlite", ":memory:"))
		defer db.Close()
		db.SetMaxOpenConns(1)
		must(db.Exec(Schema))
		var scores []string
		for i := range Fields {
			must(db.Exec(fmt.Sprintf("CREATE VIRTUAL TABLE field%d USING fts5(words)", i)))
			scores = append(scores, fmt.Sprintf("SELECT rowid AS id, -bm25(field%[1]d) AS score FROM field%[1]d WHERE field%[1]d MATCH ?1", i))
		}
		for range rapid.IntRange(0, 5).Draw(rt, "edits") {
			edit(rt, db, rapid.SliceOfN(word, 0, 6))
		}
		asked, most := rapid.SliceOfNDistinct(word, 1, 4, rapid.ID).Draw(rt, "asked"), rapid.IntRange(1, 30).Draw(rt, "most")
		must(db.Exec("CREATE TABLE scores AS "+strings.Join(scores, " UNION ALL "), strings.Join(asked, " OR ")))
		must(db.Exec("CREATE TABLE sums AS SELECT id, sum(score) AS score FROM scores GROUP BY id"))

		got := must(Rank(t.Context(), db, termsOf(asked), [Fields]Weighting{usual, usual, usual}, most))
		var matches int
		if must(0, db.QueryRow("SELECT count(*) FROM sums").Scan(&matches)); len(got) != min(most, matches) {
			rt.Fatalf("%d matches of %d", len(got), matches)
		}
		for rank, match := range got {
			var own, atRank float64
			must(0, db.QueryRow("SELECT score, (SELECT score FROM sums ORDER BY score DESC LIMIT 1 OFFSET ?) FROM sums WHERE id = ?", rank, match.ID).Scan(&own, &atRank))
			if math.Abs(match.Score/own-1) > 1e-9 || math.Abs(match.Score/atRank-1) > 1e-9 {
				rt.Fatalf("rank %d is %+v; its score should be %g, and that of the rank %g", rank, match, own, atRank)
			}
		}
	})
}

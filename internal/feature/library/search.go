package library

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"abtest/internal/feature/library/wordindex"
)

// MaxRecommended is the most skills that are recommended for a task.
const MaxRecommended = 5

const (
	// maxWords is how many different words of a task are searched for.
	maxWords = 128
	// One search looks at so many of the best matches in the index, and at so many of those on disk.
	maxConsidered = 100
	maxOpened     = 25
	// A match must score this share of the best one that is returned.
	shareOfBest = 0.5
)

// The fields of a skill in the word index. They are scored apart, so that a long skill's description counts as much as a short one's.
const (
	nameField = iota
	headField // the name and the description
	bodyField // all its Markdown
)

// In a long text one mention says little, so the body has a high K1.
var weightings = [wordindex.Fields]wordindex.Weighting{
	nameField: {Weight: 0.5, K1: 1.2},
	headField: {Weight: 1, K1: 1.2},
	bodyField: {Weight: 1.5, K1: 3, Delta: 0.5},
}

func fieldsOf(p *Profile, c *contents) [wordindex.Fields][]wordindex.Term {
	return [...][]wordindex.Term{nameField: termsOf(p.Name), headField: termsOf(p.head()), bodyField: termsOf(c.prose())}
}

// shareToFit is how many of a task's words a skill must have, by how many of them are in its name and description.
var shareToFit = []float64{0.75, 0.5, 1.0 / 3, 0.2}

// A Match is a skill that fits a task.
type Match struct {
	Name        string `json:"name"`
	Path        string `json:"path"`
	Description string `json:"description"`
	Digest      string `json:"digest"`
	// Score compares the matches of one search, and is 0 for a skill that an author chose.
	Score float64   `json:"score,omitempty"`
	Runs  Judgement `json:"runs_here"`
	// Unloadable is as in the profile.
	Unloadable string `json:"unloadable,omitempty"`
}

func (s Skill) match(score float64) Match {
	return Match{s.Name, s.Path, s.Description, s.Digest, score, s.Runs, s.Unloadable}
}

// Matches are the outcome of a search, the best first.
type Matches struct {
	Skills []Match `json:"skills"`
	// LeftOut are those that would be among them if they could run here.
	LeftOut []Match `json:"left_out"`
}

// Search returns up to MaxRecommended skills that fit a task and can run here. It calls no model and records nothing.
// It searches the index as it is, but for the matches that turn out to have changed.
func (l *Library) Search(ctx context.Context, task string) (Matches, error) {
	return l.search(ctx, task, search{most: MaxRecommended})
}

// A search is what was asked for, and then one pass over the ranked skills.
type search struct {
	most int
	// loose takes any skill that has one of the words, for a reader who will judge the fit.
	loose bool

	words    []string
	terms    []wordindex.Term
	found    Matches
	sketches []sketch
	opened   int
	// stale holds the entries that differ from the disk.
	stale []entry
}

func (l *Library) search(ctx context.Context, task string, s search) (Matches, error) {
	s.found = Matches{Skills: []Match{}, LeftOut: []Match{}}
	for word := range wordsOf(task) {
		if len(s.words) < maxWords && !slices.Contains(s.words, word) {
			s.words, s.terms = append(s.words, word), append(s.terms, wordindex.TermOf(word))
		}
	}
	if len(s.words) == 0 {
		return s.found, nil
	}
	first, err := l.filterRanked(ctx, s)
	if err != nil || len(first.stale) == 0 {
		return first.found, err
	}
	if err := l.mend(ctx, first.stale); err != nil {
		return Matches{}, err
	}
	second, err := l.filterRanked(ctx, s)
	return second.found, err
}

// mend reads entries again, unless another process has done so. The next Update sees to the rest of the library.
func (l *Library) mend(ctx context.Context, stale []entry) error {
	return l.locked(ctx, func() error {
		var still []entry
		for _, e := range stale {
			same, err := l.skillsWhere(ctx, "id = ? AND path = ? AND digest = ?", e.id, e.path, e.digest)
			if err != nil {
				return err
			}
			if len(same) > 0 {
				still = append(still, e)
			}
		}
		slices.SortFunc(still, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
		for segment := range bySegment(still, func(e entry) int64 { return e.id }) {
			if _, err := l.reread(ctx, wordindex.SegmentOf(segment[0].id), segment, nil, "UPDATE finished SET mended = true"); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *Library) filterRanked(ctx context.Context, s search) (search, error) {
	ranked, err := wordindex.Rank(ctx, l.db, s.terms, weightings, maxConsidered)
	for _, next := range ranked {
		taken := s.found.Skills
		if len(taken) == s.most || s.opened == maxOpened || !s.loose && len(taken) > 0 && next.Score < shareOfBest*taken[0].Score {
			break
		}
		skills, failed := l.skillsWhere(ctx, "id = ?", next.ID)
		err = errors.Join(err, failed)
		for _, skill := range skills {
			s.consider(l, skill, next.Score)
		}
	}
	return s, err
}

func (s *search) consider(l *Library, skill Skill, score float64) {
	isCopy := slices.ContainsFunc(s.sketches, func(taken sketch) bool { return nearCopies(taken, skill.sketch) })
	if isCopy || !skill.CanRun() && len(s.found.LeftOut) == s.most {
		return
	}
	s.opened++
	c, err := readFolder(l.root, skill.Path)
	switch {
	case err != nil || c.digest() != skill.Digest:
		s.stale = append(s.stale, entry{id: skill.id, path: skill.Path, digest: skill.Digest})
	case !s.loose && !s.fits(fieldsOf(&skill.Profile, c)):
	case skill.CanRun():
		s.found.Skills, s.sketches = append(s.found.Skills, skill.match(score)), append(s.sketches, skill.sketch)
	default:
		s.found.LeftOut = append(s.found.LeftOut, skill.match(score))
	}
}

// fits does not go by the score, which says how a skill compares with the others, and not whether any is of use.
func (s *search) fits(fields [wordindex.Fields][]wordindex.Term) bool {
	inHead, anywhere, all := 0, 0, 0.0
	for i, word := range s.words {
		// Pairs of characters overlap, so only about every other one is a word.
		if all++; scriptOf([]rune(word)[0]) == unspaced {
			all -= 0.5
		}
		if slices.Contains(fields[headField], s.terms[i]) {
			inHead, anywhere = inHead+1, anywhere+1
		} else if slices.Contains(fields[bodyField], s.terms[i]) {
			anywhere++
		}
	}
	return float64(anywhere) >= shareToFit[min(inHead, len(shareToFit)-1)]*all
}

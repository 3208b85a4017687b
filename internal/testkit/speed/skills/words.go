package skills

import (
	"math/rand/v2"
	"strings"
	"sync"
)

const (
	vocabulary      = 500_000
	subjects        = 20_000
	wordsPerSubject = 60
)

var (
	functionWords = strings.Fields("the the the a a and and to to of for in is with or when that on not use if it as from be by this are do you")
	endings       = []string{"", "", "", "", "", "s", "ing", "ed"}
)

// commonness draws the ranks of words by Zipf's law. Picking from a sample is much quicker than drawing each.
var commonness = sync.OnceValue(func() []uint32 {
	zipf, ranks := rand.NewZipf(rand.New(rand.NewPCG(0, 0)), 1.2, 30, vocabulary), make([]uint32, 1<<21)
	for i := range ranks {
		ranks[i] = uint32(zipf.Uint64())
	}
	return ranks
})

// spell gives each rank a word of its own, and the commoner ones shorter words.
func spell(text []byte, rank uint32) []byte {
	const consonants, vowels = "bcdfghklmnprtvw", "aiou"
	for n := rank + 60; n > 0; n /= 60 {
		text = append(text, consonants[n%15], vowels[n/15%4])
	}
	return append(text, "nrlt"[rank%4])
}

// An author writes one skill. A third of the words are English function words, and a third come back to the subject.
type author struct {
	*rand.Rand
	subject []uint32
	text    []byte
}

func newAuthor(seed, number uint64) *author {
	a := &author{Rand: rand.New(rand.NewPCG(seed, number))}
	// A few subjects have many skills, and most have few.
	subject := rand.NewZipf(a.Rand, 1.1, 10, subjects-1).Uint64()
	a.subject = commonness()[subject*wordsPerSubject:][:wordsPerSubject]
	return a
}

// term returns a word of the subject, the first ones most often.
func (a *author) term() string { return string(spell(nil, a.termRank())) }

func (a *author) termRank() uint32 { return a.subject[a.IntN(1+a.IntN(wordsPerSubject))] }

func (a *author) words(count int) {
	for i := range count {
		if i > 0 {
			a.add(" ")
		}
		switch a.IntN(3) {
		case 0:
			a.add(a.oneOf(functionWords...))
			continue
		case 1:
			a.text = spell(a.text, a.termRank())
		default:
			a.text = spell(a.text, commonness()[a.IntN(len(commonness()))])
		}
		a.add(a.oneOf(endings...))
	}
}

// phrase writes some words, the first with a capital.
func (a *author) phrase(least, most int) {
	start := len(a.text)
	a.words(least + a.IntN(most-least+1))
	a.text[start] -= 'a' - 'A'
}

func (a *author) add(parts ...string) {
	for _, part := range parts {
		a.text = append(a.text, part...)
	}
}

func (a *author) oneOf(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a *author) oneIn(n int) bool { return a.IntN(n) == 0 }

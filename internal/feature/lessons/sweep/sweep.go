// Package sweep goes through a project's waiting lessons, and suggests what to do with each. It does none of it.
package sweep

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"abtest/harness/result"
	"abtest/internal/base/ledger"
	"abtest/internal/base/redact"
	"abtest/internal/feature/author"
	"abtest/internal/feature/lessons"
)

// shortListLength is as many as a person will really read.
const shortListLength = 10

// A Suggestion is what the rules would do with a lesson.
type Suggestion struct {
	Lesson  string `json:"lesson"`
	Skill   string `json:"skill"`
	Text    string `json:"text"`
	Action  Action `json:"action"`
	Grounds string `json:"grounds"`
	Command string `json:"command"`
	// Check is set once an author has checked this suggestion against the skill as it is now.
	Check *author.Opinion `json:"check,omitempty"`

	lesson *lessons.Lesson
	// skillText is empty if there is no skill to check against.
	skillText string
	// question is a digest of all that a check depends on.
	question string
}

// A Backlog is one skill's waiting lessons, the most pressing first.
type Backlog struct {
	Skill       string        `json:"skill"`
	Suggestions []*Suggestion `json:"suggestions"`
}

// A Sweep is a project's whole backlog.
type Sweep struct {
	Skills []Backlog `json:"skills"`
	// ShortList is what a person should look at, and Beyond counts what did not fit on it.
	ShortList []*Suggestion `json:"short_list"`
	Beyond    int           `json:"beyond_short_list"`
	// Author is empty if none was asked. Unchecked counts the suggestions that it did not get to.
	Author    string          `json:"author,omitempty"`
	Unchecked int             `json:"unchecked"`
	Spent     author.Spent    `json:"spent"`
	Next      result.NextStep `json:"next"`

	book lessons.Book
}

// Gather makes the suggestions for one skill, as it was typed, or for all. It writes nothing.
func Gather(book lessons.Book, skill string) (*Sweep, error) {
	all, err := book.List(lessons.Filter{Skill: skill})
	if err != nil {
		return nil, err
	}
	bySkill := map[string][]*lessons.Lesson{}
	for _, l := range all {
		bySkill[l.Skill] = append(bySkill[l.Skill], l)
	}
	log, err := ledger.Read(book.Project)
	if err != nil {
		return nil, err
	}
	hadText := map[string]bool{}
	for _, e := range log {
		hadText[e.Skill] = hadText[e.Skill] || e.Before != ""
	}
	backlogs, err := iter.MapErr(slices.Sorted(maps.Keys(bySkill)), func(key *string) (Backlog, error) {
		suggestions, err := suggestFor(book, bySkill[*key], hadText[*key])
		return Backlog{*key, suggestions}, err
	})
	if err != nil {
		return nil, err
	}
	s := &Sweep{Skills: slices.DeleteFunc(backlogs, func(b Backlog) bool { return len(b.Suggestions) == 0 }), book: book}
	s.conclude()
	return s, nil
}

// Suggestions returns those of every skill.
func (s *Sweep) Suggestions() (all []*Suggestion) {
	for _, backlog := range s.Skills {
		all = append(all, backlog.Suggestions...)
	}
	return all
}

// An urgency orders the short list.
type urgency int

const (
	overturned urgency = iota
	doubted
	toLand
	toDecide
	uncheckedGuess
	routine
)

func (s *Suggestion) urgency() urgency {
	switch {
	case s.Check != nil && s.Check.Opinion == author.Disagrees:
		return overturned
	case s.Check != nil && s.Check.Opinion == author.Unsure:
		return doubted
	case s.Action == Apply:
		return toLand
	case slices.Contains([]Action{Decide, BetterTasks, Archive, Retest}, s.Action):
		return toDecide
	case s.Check == nil && slices.Contains([]Action{Obsolete, Superseded, Direct, Incident, Rejudge}, s.Action):
		return uncheckedGuess
	}
	return routine
}

func (s *Sweep) conclude() {
	all := s.Suggestions()
	list := slices.DeleteFunc(append([]*Suggestion{}, all...), func(one *Suggestion) bool { return one.urgency() == routine })
	slices.SortStableFunc(list, func(a, b *Suggestion) int { return cmp.Compare(a.urgency(), b.urgency()) })
	s.ShortList = list[:min(len(list), shortListLength)]
	s.Beyond = len(list) - len(s.ShortList)
	switch {
	case len(all) == 0:
		s.Next = result.NextStep{Say: "Nothing; no lesson is waiting"}
	case s.Unchecked > 0:
		s.Next = result.NextStep{Say: "Repeat this command to check the rest; --usd allows more at once"}
	case slices.ContainsFunc(all, func(one *Suggestion) bool { return one.Check == nil && one.skillText != "" }):
		s.Next = result.NextStep{Say: "Run the commands that you agree with. The rules only match words; with --author MODEL, a model checks them first"}
	default:
		s.Next = result.NextStep{Say: "Run the commands that you agree with"}
	}
}

// presentText returns what the author reads of a skill, and the prose that a rule could stand in, with keys masked.
// Only Markdown and scripts count, as other files may hold held-out tasks. A skill that is not there has no text.
func presentText(book lessons.Book, l *lessons.Lesson) (whole, prose string, err error) {
	skill, err := book.SkillOf(l)
	if err != nil {
		return "", "", err
	}
	present, err := skill.Present(book.Project.Root, nil)
	if err != nil || len(present.Files) == 0 {
		return "", "", err
	}
	whole, prose = "--- "+skill.Main+"\n"+present.Text, present.Text
	others := skill.Others(present)
	for _, name := range slices.Sorted(maps.Keys(others)) {
		file := others[name]
		isProse := strings.HasSuffix(strings.ToLower(name), ".md") && !strings.HasPrefix(name, "evals/")
		if file.IsText() && (isProse || strings.HasPrefix(name, "scripts/")) {
			whole += "\n--- " + name + "\n" + string(file.Data)
		}
		if file.IsText() && isProse && name != book.CardFile(skill) {
			prose += "\n" + string(file.Data)
		}
	}
	return redact.Text(whole), redact.Text(prose), nil
}

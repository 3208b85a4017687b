package ledger

import "slices"

// A History is the part of a log that concerns one skill.
type History struct {
	Log
	before string
	swap   *Swap
}

// History returns a skill's events, given its path and the digests of its old and edited texts.
// A skill that was moved or copied keeps those of every path that has had one of its texts, so renaming it resets nothing.
func (l Log) History(skill, before string, after ...string) History {
	paths, texts := map[string]bool{}, map[string]bool{}
	claim := func(e *Event) {
		paths[e.Skill], texts[e.Before] = true, true
		for _, text := range e.After {
			texts[text] = true
		}
		// Every new skill starts from no text.
		delete(texts, "")
	}
	claim(&Event{Skill: skill, Before: before, After: after})
	for known := 0; known < len(paths)+len(texts); {
		known = len(paths) + len(texts)
		for i := range l {
			if e := &l[i]; paths[e.Skill] || texts[e.Before] || slices.ContainsFunc(e.After, func(text string) bool { return texts[text] }) {
				claim(e)
			}
		}
	}
	h := History{before: before}
	for i := range l {
		if paths[l[i].Skill] {
			h.Log = append(h.Log, l[i])
		}
	}
	return h
}

// Attempts returns the confirmations made on the before text that count here, oldest first.
func (h History) Attempts() (attempts []Event) {
	for _, e := range h.Log {
		if e.Type == Attempt && e.Before == h.before && h.swap.overlaps(e.Swap) {
			attempts = append(attempts, e)
		}
	}
	return attempts
}

// Ranks returns the number that each confirmation counts as now, by its id.
// Two branches may each have recorded a first attempt; once merged, the later one is the second.
func (h History) Ranks() map[string]int {
	ranks, rank := map[string]int{}, 0
	for _, e := range h.Attempts() {
		// Its own number may count attempts that do not count here.
		if rank++; h.swap.covers(e.Swap) {
			rank = max(rank, e.Attempt.Number)
		}
		ranks[e.ID] = rank
	}
	return ranks
}

// NextAttempt returns the number of a confirmation that starts now.
func (h History) NextAttempt() int {
	last := 0
	for _, rank := range h.Ranks() {
		last = max(last, rank)
	}
	return last + 1
}

// AnswersRecorded returns the most answers that a confirmation is known to have had.
func (h History) AnswersRecorded(attempt Event) (answers int) {
	for _, e := range h.Log {
		if e.Type == Verdict && e.Verdict.Attempt == attempt.ID {
			answers = max(answers, e.Verdict.Answers)
		}
	}
	return answers
}

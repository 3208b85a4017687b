package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/input"
	"abtest/internal/base/store"
	"abtest/judge"
	"abtest/models"
	"abtest/stats"
)

// A request is a trial as it is stored. Its texts are in the experiment's record.
type request struct {
	Slot
	Seed int `json:"seed"`
}

// An entry is a trial's answer or error, and its grade or error under each grader. Neither has its texts.
type entry struct {
	answer result.Outcome
	grades []graded
	// unfinished is the exception: the start of a conversation that was stopped.
	unfinished *models.Unfinished
}

type graded struct {
	grader string
	grade  *judge.Grade
	err    string
}

type stagePart struct {
	stage gate.Stage
	part  string
}

// A Journal is one experiment's trials. Their figures are in memory, and their texts only in the store.
type Journal struct {
	store      *store.Store
	experiment string

	mu      sync.Mutex
	entries map[string]*entry
	counts  map[stagePart]int
	replays replayDetector
	usd     float64
	// reused counts the entries that another experiment paid for.
	reused                      int
	dearestAnswer, dearestGrade float64
	answered                    bool
}

func openJournal(db *store.Store, experiment string) (*Journal, error) {
	j := &Journal{store: db, experiment: experiment, entries: map[string]*entry{}, counts: map[stagePart]int{}, replays: replayDetector{}}
	err := db.EachAnswer(experiment, func(row store.Answer) error {
		asked, outcome, err := readTrial(row, store.Grade{})
		j.noteAnswer(row, stagePart{asked.Stage, asked.Part}, outcome)
		j.replays.replayed(asked.Model, outcome.Reply)
		return err
	})
	if err != nil {
		return nil, err
	}
	return j, db.EachGrade(experiment, func(row store.Grade) error {
		var grade *judge.Grade
		if err := decode(row.Grade, &grade); err != nil {
			return fmt.Errorf("reading the grade of trial %s: %w", row.Trial, err)
		}
		j.noteGrade(row, grade)
		return nil
	})
}

func readTrial(a store.Answer, g store.Grade) (asked request, o result.Outcome, err error) {
	if err := errors.Join(decode(a.Request, &asked), decode(a.Reply, &o.Reply), decode(g.Grade, &o.Grade)); err != nil {
		return asked, o, fmt.Errorf("reading trial %s: %w", a.Trial, err)
	}
	if o.Error = cmp.Or(a.Error, g.Error); o.Reply != nil {
		o.FailedTries = o.Reply.FailedTries
	} else if a.Error != "" {
		o.FailedTries = 1 // its tries were not counted
	}
	if a.Error != "" {
		o.Reply = nil
	}
	return asked, o, nil
}

// asStored reads what encoding/json wrote, in half the time.
var asStored = fastjson.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowDuplicateNames(true))

func decode(data json.RawMessage, into any) error {
	if data == nil {
		return nil
	}
	return fastjson.Unmarshal(data, into, asStored)
}

// encode returns a value with its JSON, or else the text of the error that came in its place.
func encode[T any](value T, failure error) (kept *T, data json.RawMessage, message string, err error) {
	if failure != nil {
		return nil, nil, Explain(failure), nil
	}
	data, err = json.Marshal(value)
	return &value, data, "", err
}

// Explain puts an error's cause on the first line. The lines after it may quote the answer.
func Explain(failure error) string {
	message := input.OneLine(failure.Error())
	if script, ok := errors.AsType[*judge.ScriptError](failure); ok && script.Stderr != "" {
		message += "\n" + script.Stderr
	}
	return message
}

// SaveAnswer stores an answer, or the error that came in its place.
func (j *Journal) SaveAnswer(t Trial, reply models.Reply, failure error) (err error) {
	row := store.Answer{Trial: t.ID, USD: reply.USD, Sharing: t.sharing(j.experiment)}
	if row.Request, err = json.Marshal(request{t.Slot(), t.Seed}); err != nil {
		return err
	}
	if failure == nil && j.replayed(t, &reply) {
		return errReplayed(t.Model.Name, reply)
	}
	reply.FailedTries += j.Outcome(t).FailedTries
	// The row adds up the tries, and the answer has its whole cost.
	reply.USD, reply.EarlierUSD = reply.USD+reply.EarlierUSD, 0
	outcome := result.Outcome{Reply: &reply, FailedTries: reply.FailedTries}
	if failure != nil {
		// The count and the paid turns have to outlast the error, which a later try replaces.
		reply, row.Error, outcome.Reply = models.Reply{FailedTries: reply.FailedTries, Unfinished: reply.Unfinished}, Explain(failure), nil
	}
	if row.Reply, err = json.Marshal(reply); err != nil {
		return err
	}
	if err := j.store.SaveAnswer(j.experiment, row); err != nil {
		return fmt.Errorf("saving an answer: %w", err)
	}
	j.noteAnswer(row, stagePart{t.Stage, t.Part}, outcome)
	return nil
}

// Request returns what a trial's subject is asked, with the turns that are paid for already.
func (j *Journal) Request(t Trial) models.Request {
	request := t.Request()
	j.mu.Lock()
	defer j.mu.Unlock()
	if e := j.entries[t.ID]; e != nil {
		request.Unfinished = e.unfinished
	}
	return request
}

func (j *Journal) replayed(t Trial, reply *models.Reply) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.replays.replayed(t.Identity, reply)
}

func (j *Journal) noteAnswer(row store.Answer, place stagePart, o result.Outcome) {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.entries[row.Trial]
	if e == nil {
		e = &entry{}
		j.entries[row.Trial] = e
		j.counts[place]++
		j.reused += stats.Indicator(row.Origin != "" && row.Origin != j.experiment)
	}
	if o.Reply != nil {
		j.dearestAnswer, j.answered = max(j.dearestAnswer, o.Reply.USD), true
	}
	if e.answer = o; o.Reply != nil {
		e.answer.Reply, e.answer.TextHash = o.Reply.Figures(), textHash(o.Reply.Text)
		e.answer.TextLength = utf8.RuneCountInString(o.Reply.Text)
	}
	var kept models.Reply
	if row.Error != "" {
		_ = decode(row.Reply, &kept) // it has just been read or written
	}
	e.answer.Error, e.unfinished = row.Error, kept.Unfinished
	j.usd += row.USD
}

// SaveGrade stores a grade, or the error that came in its place.
func (j *Journal) SaveGrade(t Trial, grade judge.Grade, failure error) (err error) {
	row := store.Grade{Trial: t.ID, Grader: t.Item.Grader, USD: grade.USD}
	var kept *judge.Grade
	if kept, row.Grade, row.Error, err = encode(grade, failure); err != nil {
		return err
	}
	if t.regradesFreely() {
		j.store.SaveGradeSoon(j.experiment, row)
	} else if err := j.store.SaveGrade(j.experiment, row); err != nil {
		return fmt.Errorf("saving a grade: %w", err)
	}
	j.noteGrade(row, kept)
	return nil
}

func (j *Journal) noteGrade(row store.Grade, grade *judge.Grade) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.usd += row.USD; grade != nil {
		j.dearestGrade = max(j.dearestGrade, grade.USD)
	}
	if e := j.entries[row.Trial]; e != nil {
		e.grades = slices.DeleteFunc(e.grades, func(g graded) bool { return g.grader == row.Grader })
		e.grades = append(e.grades, graded{row.Grader, grade.Figures(), row.Error})
	}
}

// Outcome returns the figures of what has become of a trial, within its pair if it has a rival. See whole for its texts.
func (j *Journal) Outcome(t Trial) result.Outcome {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch first := t.shownFirst; {
	case first != nil:
		return j.lookUp(ComparisonKey(t.Item.Comparer, first.ID, first.Rival.ID))
	case t.Rival != nil:
		return pairedOutcome(t.Item, t.ID, t.Rival.ID, j.lookUp)
	}
	return j.lookUp(GradeKey{t.ID, t.Item.Grader})
}

// lookUp needs the lock held.
func (j *Journal) lookUp(key GradeKey) result.Outcome {
	e := j.entries[key.Trial]
	if e == nil {
		return result.Outcome{}
	}
	o := e.answer
	for _, g := range e.grades {
		if g.grader == key.Grader {
			o.Grade, o.Error = g.grade, g.err
		}
	}
	return o
}

// Whole reads outcomes with their texts, and visits each by its trial's place in the list.
func (j *Journal) Whole(trials []Trial, visit func(place int, o result.Outcome)) error {
	// A copied answer may not have been committed yet.
	if err := j.store.Flush(); err != nil {
		return err
	}
	keys := make([]GradeKey, len(trials))
	for i, t := range trials {
		keys[i] = GradeKey{t.ID, t.Item.Grader}
	}
	return readTrials(j.store, j.experiment, keys, func(place int, t StoredTrial) { visit(place, t.Outcome) })
}

// Spent returns the count and the cost of the stored trials.
func (j *Journal) Spent() result.Spent {
	j.mu.Lock()
	defer j.mu.Unlock()
	return result.Spent{Trials: len(j.entries) - j.reused, USD: j.usd, Reused: j.reused}
}

// IsEmpty reports whether the experiment has no trial yet, paid for or reused.
func (j *Journal) IsEmpty() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.entries) == 0
}

// charge adds a cost that belongs to no trial.
func (j *Journal) charge(usd float64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.usd += usd
}

// Count returns how many trials one part of a stage has stored.
func (j *Journal) Count(stage gate.Stage, part string) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.counts[stagePart{stage, part}]
}

// broadcasting returns an observer that also lets other processes see the run.
func (j *Journal) broadcasting(observe func(Progress)) func(Progress) {
	publish := j.store.Broadcast(j.experiment)
	return func(p Progress) {
		if p.Notices == nil {
			publish(p)
		}
		observe(p)
	}
}

// dearestTrial returns the most that an answer and a grade have cost, if there has been an answer.
func (j *Journal) dearestTrial() (usd float64, known bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.dearestAnswer + j.dearestGrade, j.answered
}

package html

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
	"abtest/reports/html/markup"
	"abtest/stats"
)

const (
	// fewestTextBytes is the least that is kept of a long text. Beyond that, whole rounds are left out instead.
	fewestTextBytes = 4000
	// listedRounds is the most rounds whose ids and scores are kept.
	listedRounds = 10_000
	// roundsAtOnce is how many rounds have their whole texts in memory together.
	roundsAtOnce = 100
)

// An answerBook is the data that the scripts show. Its types are repeated in lists.js.
type answerBook struct {
	// Command prints a trial, given its id.
	Command string                 `json:"command"`
	Arms    map[result.Role]string `json:"arms"`
	// Tasks lacks those whose answers were all left out.
	Tasks map[int]*bookTask `json:"tasks"`
	Cells []*bookCell       `json:"cells"`

	omitted, shortened int
	textBytes          int
}

type bookTask struct {
	Texts  []bookText `json:"texts"`
	Checks []string   `json:"checks"`
}

type bookText struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

type bookCell struct {
	Task  int    `json:"task"`
	Grid  int    `json:"grid"`
	Model string `json:"model"`
	// Rounds holds the trials of each listed round, the most telling first. Total counts unlisted rounds too.
	Rounds [][]bookTrial `json:"rounds"`
	Total  int           `json:"total"`
}

type bookTrial struct {
	ID    string      `json:"id"`
	Arm   result.Role `json:"arm"`
	Round int         `json:"round"`
	// Result is passed, failed or error.
	Result string `json:"result"`
	Score  int    `json:"score"`
	// Detail is nil if it was left out.
	Detail *bookDetail `json:"detail,omitempty"`
}

type bookDetail struct {
	Answer    string          `json:"answer"`
	Markup    json.RawMessage `json:"markup,omitempty"`
	Reasoning string          `json:"reasoning,omitempty"`
	Error     string          `json:"error,omitempty"`
	Work      *bookWork       `json:"work,omitempty"`
	Checks    []bookCheck     `json:"checks,omitempty"`
	CutOff    bool            `json:"cutOff,omitempty"`
	Shortened bool            `json:"shortened,omitempty"`
	Usage     string          `json:"usage"`
}

type bookCheck struct {
	Result string `json:"result"`
	Reason string `json:"reason,omitempty"`
}

// A queuedRound waits for room in the book. Every cell gets its first round before any gets a second, in the order of the rows.
type queuedRound struct {
	round
	cell       *bookCell
	turn, rank int
}

// gatherAnswers numbers the grids' cells, and keeps as many of their answers as fit in so many bytes. It returns nil if there are no cells.
func gatherAnswers(d *result.Details, grids []*taskGrid, room int) (*answerBook, error) {
	book := &answerBook{Command: withoutPaths(reportCommand(d)) + " --trial", Arms: map[result.Role]string{}, Tasks: map[int]*bookTask{}}
	for _, role := range result.Roles {
		book.Arms[role] = armName(d.Result, role)
	}
	var queue []queuedRound
	for i, g := range grids {
		for rank, row := range g.rows[:g.drawn] {
			for _, model := range g.models {
				if cell := row.cells[model]; cell != nil {
					entry := &bookCell{Task: row.task, Grid: i, Model: shortName(modelHeading(d.Result, model)), Total: len(cell.rounds)}
					cell.Number, book.Cells = len(book.Cells), append(book.Cells, entry)
					for turn, r := range tellingFirst(cell.rounds) {
						queue = append(queue, queuedRound{r, entry, turn, rank})
					}
				}
			}
		}
	}
	if len(queue) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(queue, func(a, b queuedRound) int { return cmp.Or(a.turn-b.turn, a.rank-b.rank) })
	book.textBytes = max(fewestTextBytes, room/(2*len(queue)))
	listed := queue[:min(len(queue), listedRounds)]
	for _, q := range queue[len(listed):] {
		book.omitted += len(q.trials())
	}
	for batch := range slices.Chunk(listed, roundsAtOnce) {
		var views []result.TrialView
		for _, q := range batch {
			for _, view := range q.trials() {
				views = append(views, *view)
			}
		}
		var err error
		if room > 0 {
			if err = d.Whole(views); err != nil {
				return nil, err
			}
		}
		for _, q := range batch {
			arms := len(q.trials())
			if room, err = book.add(d, q.cell, views[:arms], room); err != nil {
				return nil, err
			}
			views = views[arms:]
		}
	}
	return book, nil
}

// tellingFirst starts with the rounds that differ: those that went the way of their cell, then those against it. Failures come next.
func tellingFirst(rounds []round) []round {
	way := math.Copysign(1, effectOf(rounds).Change())
	telling := func(r round) float64 {
		before, after, _ := r.scores()
		if change := after - before; change != 0 {
			return 3 + math.Copysign(1, way*change) + math.Abs(change)
		}
		return float64(stats.Indicator(r.fails()))
	}
	return slices.SortedStableFunc(slices.Values(rounds), func(a, b round) int { return cmp.Compare(telling(b), telling(a)) })
}

// add lists a round, with its texts if they fit, and returns the room that is left.
func (b *answerBook) add(d *result.Details, cell *bookCell, views []result.TrialView, room int) (int, error) {
	var trials []bookTrial
	var details []*bookDetail
	for _, view := range views {
		trial := bookTrial{ID: view.ID, Arm: view.Arm, Round: view.Round + 1, Result: "error"}
		if g := view.Grade; g != nil {
			trial.Result, trial.Score = reports.PassedOrFailed(g.Passed), int(math.Round(100*g.Score))
		}
		if trials = append(trials, trial); room > 0 {
			details = append(details, b.detail(reports.TrialOf(d, view)))
		}
	}
	cell.Rounds = append(cell.Rounds, trials)
	var task *bookTask
	if room > 0 && b.Tasks[cell.Task] == nil {
		task = b.task(d.Tasks[cell.Task])
	}
	encoded, err := json.Marshal([]any{task, details})
	if room -= len(encoded); room < 0 {
		b.omitted += len(trials)
		return 0, err
	}
	b.Tasks[cell.Task] = cmp.Or(task, b.Tasks[cell.Task])
	for i, detail := range details {
		if trials[i].Detail = detail; detail.Shortened {
			b.shortened++
		}
	}
	return room, err
}

func (b *answerBook) task(view result.TaskView) *bookTask {
	task := &bookTask{}
	for _, part := range view.Parts() {
		task.Texts = append(task.Texts, bookText{part.Title, b.fit(part.Text)})
	}
	for _, file := range view.Files {
		task.Texts = append(task.Texts, bookText{"File " + shortName(file.Name), b.fit(file.Text)})
	}
	if view.Reference != "" {
		task.Texts = append(task.Texts, bookText{"Reference, for the judge", b.fit(view.Reference)})
	}
	for _, check := range view.Checks {
		task.Checks = append(task.Checks, b.fit(checkLabel(check)))
	}
	return task
}

func (b *answerBook) detail(t reports.Trial) *bookDetail {
	detail := &bookDetail{
		Answer: b.fit(t.Answer), Reasoning: b.fit(t.Reasoning), Error: b.fit(withoutPaths(t.Error)), CutOff: t.CutOff,
		Shortened: max(len(t.Answer), len(t.Reasoning)) > b.textBytes,
		Usage:     fmt.Sprintf("%d tokens in, %d out · %s · %s", t.InputTokens, t.OutputTokens, latencyWords(t.LatencyMS), wording.Dollars(t.USD)),
	}
	if blocks := markup.Parse(detail.Answer); blocks != nil {
		detail.Markup, _ = json.Marshal(blocks) // a node always has a JSON form, which is a tenth of its size
	}
	if t.Work != nil {
		detail.Work = b.work(*t.Work)
		detail.Shortened = detail.Shortened || detail.Work.shortened
	}
	for _, check := range t.Checks {
		detail.Checks = append(detail.Checks, bookCheck{check.Result, b.fit(check.Reason)})
	}
	return detail
}

func (b *answerBook) fit(text string) string { return fitted(text, b.textBytes) }

// fitted takes the middle out of a long text, since an answer's conclusion is often at its end.
func fitted(text string, size int) string {
	if len(text) <= size {
		return reports.Plain(text)
	}
	start, end := size*2/3, len(text)-size/3
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return reports.Plain(fmt.Sprintf("%s\n\n[… %s left out of this page …]\n\n%s", text[:start], wording.Plural(utf8.RuneCountInString(text[start:end]), "character"), text[end:]))
}

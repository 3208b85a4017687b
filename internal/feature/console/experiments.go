package console

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/feature/lessons"
	"abtest/reports/html"
)

// The seconds between refreshes. An idle list still looks for new runs.
const (
	refreshRunning = 2
	refreshStopped = 5
	refreshIdle    = 15
)

// A liveness makes a page refresh itself. It can be paused, as each refresh moves the keyboard's focus.
type liveness struct {
	Seconds int
	Paused  bool
	Toggle  string
}

func live(r *http.Request, seconds int) *liveness {
	l := &liveness{Seconds: seconds, Paused: r.URL.Query().Has("paused"), Toggle: withQuery(r, "paused", "yes")}
	if l.Paused {
		l.Toggle = withQuery(r, "paused", "")
	}
	return l
}

type experimentsView struct {
	Outlines []record.Outline
	Pager    pager
	Run      string
}

func (c *Console) showExperiments(w http.ResponseWriter, r *http.Request) (err error) {
	view := experimentsView{Run: c.runCommand()}
	view.Outlines, err = record.List(c.book.Project, func(ids []string) (shown []string) {
		shown, view.Pager = paginate(r, ids)
		return shown
	})
	if err != nil {
		return err
	}
	p := page{Template: "experiments", Section: "Experiments", Title: "Experiments", View: view}
	switch {
	case len(view.Outlines) > 0 && view.Outlines[0].Progress != nil:
		p.Live = live(r, refreshRunning)
	case view.Pager.Previous == "":
		p.Live = live(r, refreshIdle)
	}
	return c.render(w, r, p)
}

type experimentView struct {
	record.Outline
	// Standing is set where the verdict confirms an edit, or the edit has landed.
	Standing *standing
	Lessons  []*lessons.Lesson
	CanLabel bool
}

func (c *Console) showExperiment(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	found, err := record.List(c.book.Project, func(ids []string) []string {
		return slices.DeleteFunc(ids, func(other string) bool { return other != id })
	})
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return missingError{fmt.Errorf("experiment %s is not running, and this machine has no record of it. "+
			"A teammate's trials stay on their machine, and a calibration is listed only while it runs. A search that ends in a test is listed under that test's id", id)}
	}
	view := &experimentView{Outline: found[0]}
	p := page{Template: "experiment", Section: "Experiments", Title: "Experiment " + id, View: view}
	if view.Progress != nil {
		p.Live = live(r, refreshRunning)
	} else if view.Result == nil || view.Stopped != "" {
		p.Live = live(r, refreshStopped)
	}
	if view.Progress == nil && view.Result != nil {
		log, err := ledger.Read(c.book.Project)
		if err != nil {
			return err
		}
		if view.Result.CanLand() || log.LastChange(id) != "" {
			view.Standing = c.standingOf(log, id)
		}
		err = record.EachConcluded(c.book.Project, []string{id}, func(_ string, stored record.Record) { view.CanLabel = stored.Conclusion.CanLabel() })
		if err != nil {
			return err
		}
		view.Lessons = slices.DeleteFunc(lessons.Replay(log), func(l *lessons.Lesson) bool {
			return !slices.ContainsFunc(l.Steps, func(e *ledger.Event) bool { return e.Experiment == id })
		})
	}
	return c.render(w, r, p)
}

var reportStart = regexp.MustCompile(`(?s)<body\b.*?<main\b[^>]*>`)

func (c *Console) showReport(w http.ResponseWriter, r *http.Request) error {
	stored, err := record.Find(c.book.Project, r.PathValue("id"))
	if err != nil {
		return missingError{err}
	}
	details, err := stored.Skim()
	if err != nil {
		return err
	}
	var report strings.Builder
	if err := html.Write(&report, details); err != nil {
		return err
	}
	// The report knows nothing of the console, and its policy allows no style but its own.
	page, back := report.String(), `<nav class="masthead" aria-label="Console"><a href="../`+url.PathEscape(stored.ID)+`">← Back to the console</a></nav>`
	if start := reportStart.FindStringIndex(page); start != nil {
		page = page[:start[1]] + back + page[start[1]:]
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set(policyHeader, html.Policy()+noFraming)
	_, _ = io.WriteString(w, page) // a reader that has gone needs no error page
	return nil
}

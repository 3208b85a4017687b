package html_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/testkit/sample"
	"abtest/models"
	"abtest/reports"
)

// detailsOfWork has so many trials of one task, all with the same work.
func detailsOfWork(trials int, work *models.Work) *result.Details {
	d := largeDetails(1)
	d.Result.Edit.Diff, d.Trials = "+x\n", d.Trials[:trials]
	for i := range d.Trials {
		d.Trials[i].Reply = &models.Reply{Text: "Done.", Work: work}
	}
	return d
}

func TestWorkCountsTowardsThePageSize(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("<b>\"quoted\"</b>\n", 200)
	work := &models.Work{Steps: slices.Repeat([]models.Step{{Tool: "Bash", Text: long, Output: long}}, 150)}
	work.Changes.Written = arms.Snapshot{}
	for i := range 20 {
		work.Changes.Written[fmt.Sprint(i)] = arms.File{Data: []byte(long)}
	}
	page := pageOf(t, detailsOfWork(100, work))
	if kept := strings.Count(page, "150 steps; the first 100 shown"); len(page) >= 10_000_000 || kept < 20 {
		t.Errorf("the page has %d bytes, and the steps of %d trials", len(page), kept)
	}
}

func TestBrowserShowsWorkAsText(t *testing.T) {
	t.Parallel()
	hostile := "</script><img src=x onerror=console.log(1)>\x1b[2J\u202e" + strings.Repeat("W", 200)
	b := newBrowser(t)
	b.open(detailsOfWork(2, sample.Work(hostile)))
	b.Do(chromedp.Click(chromedp.CSS(".grid button")))
	b.WantText("article.after", "The skill was loaded.", "Gave up", "3 steps, 1 denied", "3. Bash (denied, so it did not run)", "5 changed files")
	for _, place := range []string{".warning", ".work .text", ".work li details", ".work + .work .text"} {
		b.WantText("article.after "+place, reports.Plain(hostile))
	}
	b.Want(`!document.querySelector("img") && !/[\x1b\u202e]/.test(document.documentElement.textContent)`)
	b.WantNoSidewaysScroll()
}

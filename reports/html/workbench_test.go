package html_test

import (
	"fmt"
	"strings"
	"testing"

	"abtest/internal/base/wording"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/testkit/sample"
	"abtest/judge"
	"abtest/models"
	"abtest/reports"
	"abtest/tasks"
)

const (
	oldAnswer = "# Café\n\nThe total is **twelve** euros.\n\n[pay](javascript:alert(1)) ![x](x.png) <img src=x>"
	newAnswer = "# Café\n\nThe total is **twenty** euros.\n\n[pay](javascript:alert(1)) ![x](x.png) <img src=x>"
)

// detailsOf has a task for each "id:rounds". A round is two digits, which say whether before and after passed.
func detailsOf(specs ...string) *result.Details {
	d := sample.Details("x")
	d.Result.Experiment, d.Result.Stages, d.Tasks, d.Trials = "3fa94c1e", []result.StageSummary{{Stage: gate.Measure}}, nil, nil
	for task, spec := range specs {
		id, rounds, _ := strings.Cut(spec, ":")
		d.Tasks = append(d.Tasks, result.TaskView{Task: tasks.Task{ID: id, Prompt: "Ask about " + strings.ToUpper(id) + "?", Checks: []tasks.Check{{Kind: tasks.Judge, Value: "Is right"}}}})
		for round, digits := range strings.Fields(rounds) {
			for i, digit := range digits {
				passed := digit == '1'
				d.Trials = append(d.Trials, result.TrialView{
					ID: fmt.Sprint(len(d.Trials)), Stage: gate.Measure, Arm: result.Roles[1+i], Task: task, Round: round,
					Outcome: result.Outcome{
						Reply: &models.Reply{Text: []string{oldAnswer, newAnswer}[i]},
						Grade: &judge.Grade{Passed: passed, Score: float64(digit - '0'), Checks: []judge.CheckResult{{Passed: passed, Reason: "Because of the sum."}}},
					},
				})
			}
		}
	}
	return d
}

func (b browser) click(selector string) { b.Do(chromedp.Click(chromedp.CSS(selector))) }

// wantShown checks the texts of the visible elements that match.
func (b browser) wantShown(selector, want string) {
	b.Helper()
	got := must(chromedp.Run(b.Ctx, chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.textContent).join(" ")`, selector))))
	if got != want {
		b.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func TestBrowserFiltersSortsAndSearches(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(detailsOf("always:11", "gained:01", "never:00", "lost:10"))
	const names = ".grid tbody th span"
	b.wantShown(names, "lost never gained always")
	b.wantShown("#filters small", "4 2 1 1 2")
	b.Want(`new Set([...document.querySelectorAll(".grid button")].map((e) => getComputedStyle(e).backgroundColor)).size === 4`)
	for filter, want := range map[string]string{"failing": "lost never", "worse": "lost", "better": "gained", "changed": "lost gained"} {
		b.click("#filters [value=" + filter + "]")
		b.wantShown(names, want)
		b.wantShown("[data-noun=check] tbody small", want)
	}
	b.click("#filters [value=all]")
	b.Do(chromedp.Focus(chromedp.CSS("#sort")), chromedp.KeyEvent(kb.End))
	b.wantShown(names, "always gained lost never")
	b.Do(chromedp.KeyEvent("/"))
	b.Want(`document.activeElement.id === "search"`)
	// chromedp types the slash although the page has claimed it.
	b.Do(chromedp.KeyEvent(kb.Backspace + "twenty ned? ask"))
	b.wantShown(names, "gained")
	b.wantShown("[data-noun=task] .count", "1 of 4 tasks")
}

func TestBrowserStepsThroughTasksAndMarksDifferences(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.Do(chromedp.EmulateViewport(1200, 800))
	b.open(detailsOf("always:11", "never:00", "lost:11 01 10 10"))
	b.click("#filters [value=failing]")
	b.Do(chromedp.KeyEvent("j"))
	b.WantText("dialog[open] header", "lost", "task 1 of 2")
	b.WantText("#answers-round", "3: passed → failed4: passed → failed2: failed → passed1: passed → passed")
	b.WantText("article.after .top > .checks", "Is right", "Because of the sum.")
	b.wantShown(".answer h4, .answer strong", "Café twelve Café twenty")
	b.WantText("article.after .answer", "[pay](javascript:alert(1)) ![x](x.png) <img src=x>")
	b.Want(`!document.querySelector("dialog a, img")`)

	b.Do(chromedp.KeyEvent("d"))
	b.wantShown(".answer mark", "twelve twenty")
	b.Do(chromedp.KeyEvent("r"))
	b.wantShown("article.after .answer", newAnswer)
	b.wantShown(".answer mark", "twelve twenty")

	for _, step := range [][2]string{{"j", "never"}, {"j", "never"}, {"k", "lost"}, {"j", "never"}} {
		b.Do(chromedp.KeyEvent(step[0]))
		b.wantShown("#answers-task", step[1])
	}

	b.Do(chromedp.EmulateViewport(360, 740))
	b.wantShown(".answer mark", "twenty")
	b.Want(`document.querySelector("article.after .checks").getBoundingClientRect().bottom < innerHeight`)
	b.click("[data-arm=before]")
	b.wantShown(".answer mark", "twelve")
	b.Do(chromedp.KeyEvent(kb.Escape), chromedp.WaitVisible(chromedp.CSS(".grid button.failing:focus")))
}

func TestBrowserFoldsLongListsAndPrintsTheFirstAnswers(t *testing.T) {
	t.Parallel()
	var specs []string
	for i := range 40 {
		specs = append(specs, fmt.Sprint(strings.Repeat("long-", 30), i, ":00"))
	}
	b := newBrowser(t)
	b.open(detailsOf(specs...))
	b.wantShown("[data-noun=task] .more", "Show more: 10 left, of which 0 worse and 10 failing")
	b.click("[data-noun=task] .more")
	b.Want(`document.activeElement.closest("tr").textContent.includes("long-30 ") && !document.querySelector(".grid .folded")`)
	b.Want(`dispatchEvent(new Event("beforeprint")) && document.querySelectorAll("#printed .answer").length === 20 && !document.querySelector("details:not([open])")`)
	b.Want(`dispatchEvent(new Event("afterprint")) && !document.querySelector("details[open], #printed *")`)
}

func TestAComparisonHidesNoBadNews(t *testing.T) {
	r := sample.Details("x").Result
	r.Kind, r.Edit, r.Selection, r.Cases, r.Checks, r.Models = result.KindCompare, nil, nil, nil, nil, nil
	r.Comparison = &result.Comparison{Before: "old", After: "new"}
	r.Arms = map[result.Role]result.ArmSummary{result.Before: {Trials: 100, Passed: 30, Score: 0.35}, result.After: {Trials: 100, Passed: 49, Score: 0.52}}
	var effects []result.TaskEffect
	for i := range 60 {
		effect := result.TaskEffect{ID: fmt.Sprintf("gain-%d.", i), After: 1, Pairs: 1}
		if i < 16 {
			effect = result.TaskEffect{ID: fmt.Sprintf("loss-%d.", i), Before: 1, Pairs: 1}
		}
		model := &gate.Effect{Estimate: 0.1}
		model.Lo, model.Hi = 0.5-float64(i)/100, 0.6
		effects, r.Models = append(effects, effect), append(r.Models, result.GroupEffect{Name: fmt.Sprintf("model-%d.", i), Effect: model})
	}
	r.Tasks, r.Dev = result.RankTasks(effects)
	d := &result.Details{Result: r}
	var markdown, terminal strings.Builder
	if err := reports.Markdown(&markdown, d); err != nil {
		t.Fatal(err)
	}
	reports.Terminal{Out: &terminal}.Result(r)
	page := pageOf(t, d)
	for _, text := range []string{page, markdown.String(), terminal.String()} {
		wantInPage(t, text, "16 of the 16 that lost", "of the 44 that gained", "model-59.")
		if losses := strings.Count(text, "loss-"); losses != 16 {
			t.Errorf("%d losses are listed in %.40q", losses, text)
		}
	}
	wantInPage(t, page, "<dt>Mean score</dt><dd><b>35% → 52%</b>", `"label">model-0. `, `"label">model-59. `)
}

func TestAPageNamesWhatMadeIt(t *testing.T) {
	d := detailsOf("a:01")
	d.Result.Search = &result.SearchLog{}
	wantInPage(t, pageOf(t, d), "<b>abtest</b> optimize <code>")
	d = detailsOf("a:01")
	d.Result.Kind, d.Result.Library = result.KindLibrary, &result.LibrarySummary{}
	wantInPage(t, pageOf(t, d), `"before":"`+wording.Capitalized(result.LibraryArms[result.Before]))
}

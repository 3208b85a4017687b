package html_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/internal/testkit/sample"
	"abtest/internal/testkit/testbrowser"
	"abtest/internal/testkit/testserver"
	"abtest/reports"
)

// A browser opens reports, which may ask for nothing but their own file.
type browser struct{ testbrowser.Tab }

func newBrowser(t testing.TB) browser {
	return browser{testbrowser.Open(t, func(address string) bool { return strings.HasSuffix(address, "/report.html") })}
}

// save writes a page to a file, and returns its address.
func (b browser) save(page string) string {
	path := filepath.Join(b.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		b.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

func (b browser) open(d *result.Details) { b.Do(chromedp.Navigate(b.save(pageOf(b, d)))) }

func TestBrowserReachesAnAnswerByMouseAndByKeyboard(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(must(newPageLab(t, "rate=1 rate.open3=0", "rate=1 rate.open3=1 rate.open4=0").run("budget: {trials: 150}", false).Details()))

	b.Do(chromedp.Click(chromedp.CSS(".grid button.up")))
	b.WantText("dialog[open]", "open-3", "alpha", "Measure stage · task", "Say open3")
	b.WantText("article.before", testserver.WrongAnswer, "failed", "judge: Says the word", "It reads like a fail.", "--trial ")
	b.WantText("article.after", "open3", "passed", "It reads like a pass.")
	b.Do(chromedp.Click(chromedp.CSS("#answers-close")))
	b.Want(`!document.querySelector("dialog[open]")`)

	b.Do(chromedp.Reload())
	for tabs := 0; !b.Holds(`document.activeElement.matches(".grid button.down")`); tabs++ {
		if b.Do(chromedp.KeyEvent(kb.Tab)); tabs > 50 {
			t.Fatal("Tab does not reach the task that lost")
		}
	}
	b.Want(`getComputedStyle(document.activeElement).outlineStyle === "solid"`)
	b.Do(chromedp.KeyEvent(kb.Enter))
	b.WantText("article.after", testserver.WrongAnswer)
	b.Want(`document.activeElement.id === "answers-next"`)
	first := must(chromedp.Run(b.Ctx, chromedp.TextContent(chromedp.CSS("article.after .command"))))
	b.Do(chromedp.KeyEvent("n"))
	b.Want(fmt.Sprintf(`document.querySelector("article.after .command").textContent !== %q`, first))
	b.Do(chromedp.KeyEvent(kb.Escape))
	b.Want(`!document.querySelector("dialog[open]") && document.activeElement.matches(".grid button.down")`)
	b.WantNoSidewaysScroll()
}

func TestBrowserShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	const markup = `</script><img src=x onerror=console.log(1)>"'{{.}}`
	const hostile = markup + "\x1b[2J\u202e"
	shown, quoted := reports.Plain(hostile), yamlText(hostile)
	l := newPageLab(t, "rate=0", "rate=1 "+hostile+strings.Repeat("W", 300))
	l.write("tasks.yaml", fmt.Sprintf("- {id: %s, prompt: %[1]s, tags: [%[1]s], checks: [{judge: %[1]s}, {not_contains: Before}]}\n", quoted))
	l.SetHook(func(w http.ResponseWriter, _ *http.Request, call testserver.Call, _ int) bool {
		switch {
		case call.Model == "judge":
			testserver.Reply(w, call, strings.ReplaceAll(call.Answer(), `"It reads like a pass."`, quoted))
		case call.System == "" && call.Prompt == hostile && call.Model != "beta":
			testserver.Fail(w, http.StatusBadRequest, "refused <img src=x>")
		case strings.Contains(call.System, "rate=0"):
			testserver.Reply(w, call, "Before "+hostile)
		default:
			testserver.Reply(w, call, "<think>Hm "+hostile+"</think>After "+hostile)
		}
		return true
	})
	panel := fmt.Sprintf("models: [{model: %s, family: a, base_url: %q}, %s]\nbudget: {trials: 40}\n", yamlText(markup), l.URL, l.Model("beta", ""))
	b := newBrowser(t)
	b.open(must(l.run(panel, false).Details()))
	b.Do(chromedp.Click(chromedp.CSS(`[data-stage="Measure stage"] .grid button`)))
	for _, place := range []string{
		".diff", "#effect .intervals", ".grid tbody span", "#answers-task", "#answers-texts",
		"article.after .answer", "article.after .top details:last-child", "article.after .checks span",
	} {
		b.WantText(place, shown)
	}
	// Control characters never get as far as a model's name or a judge's reason.
	for _, place := range []string{"article.after .checks p", ".grid thead", "#reproduce", "#answers-model"} {
		b.WantText(place, markup)
	}
	b.WantText("#errors", "refused <img src=x>")
	b.Do(chromedp.Click(chromedp.CSS("[data-arm=baseline]")))
	b.WantText("article.baseline", "refused <img src=x>")
	const onlyText = `!document.querySelector("img") && document.scripts.length <= 2 && !/[\x00\x1b\u202e]/.test(document.documentElement.textContent)`
	b.Want(onlyText)
	b.WantNoSidewaysScroll()

	// Cases, candidates, notes and commands.
	b.open(sample.Details(strings.Join(sample.Attacks, "")))
	b.Want(onlyText)
	b.WantNoSidewaysScroll()

	// This is wider than the screen in any font.
	b.open(sample.Details(strings.Repeat("``", 100)))
	b.WantNoSidewaysScroll()
}

// BenchmarkHTMLFilters measures a change of filter, with its layout, on 10,000 trials.
func BenchmarkHTMLFilters(b *testing.B) {
	tab := newBrowser(b)
	tab.open(largeDetails(2500))
	for b.Loop() {
		tab.Want(`document.querySelector("#filters input:not(:checked)").click() ?? document.body.offsetHeight`)
	}
}

// BenchmarkHTMLOpens measures from the start of loading 10,000 trials to an answer on the screen.
func BenchmarkHTMLOpens(b *testing.B) {
	for _, taskCount := range []int{5, 2500} {
		b.Run(wording.Plural(taskCount, "task"), func(b *testing.B) {
			tab, page := newBrowser(b), pageOf(b, largeDetails(taskCount))
			address := tab.save(page)
			for b.Loop() {
				tab.Do(chromedp.Navigate(address), chromedp.Click(chromedp.CSS(".grid button")), chromedp.WaitVisible(chromedp.CSS("article .answer")))
			}
			b.ReportMetric(float64(len(page))/1e6, "MB")
		})
	}
}

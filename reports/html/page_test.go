package html_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/internal/testkit/sample"
	"abtest/internal/testkit/testserver"
	"abtest/judge"
	"abtest/models"
	"abtest/reports/html"
	"abtest/tasks"
)

// A pageLab is a project whose experiments run against the test server.
type pageLab struct {
	testing.TB
	*testserver.Server
	dir string
}

// newPageLab has 12 tasks, half of them held out. The server's pass rates are in the two texts.
func newPageLab(t testing.TB, before, after string) *pageLab {
	l := &pageLab{t, testserver.Start(t), t.TempDir()}
	l.write("prompt.txt", before+"\n")
	l.write("edit.txt", after+"\n")
	var suite strings.Builder
	for i := range 6 {
		fmt.Fprintf(&suite, "- {id: open-%d, prompt: Say open%[1]d, split: dev, checks: [{contains: open%[1]d}, {judge: Says the word}]}\n", i)
		fmt.Fprintf(&suite, "- {id: secret-%d, prompt: Say secret%[1]d, split: holdout, checks: [{contains: secret%[1]d}, {judge: Says the secret}]}\n", i)
	}
	l.write("tasks.yaml", suite.String())
	return l
}

func (l *pageLab) write(name, text string) {
	if err := os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o644); err != nil {
		l.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// run adds the keys to a candidate file, where they replace the usual ones.
func (l *pageLab) run(keys string, aa bool) *record.StoredExperiment {
	for key, line := range map[string]string{"after:": "after: edit.txt\n", "models:": l.Models("", "alpha", "beta")} {
		if !strings.Contains(keys, key) {
			keys = line + keys
		}
	}
	l.write("candidate.yaml", "skill: prompt.txt\nbefore: prompt.txt\ntasks: tasks.yaml\njudge: "+l.Model("judge", "")+"\n"+keys)
	path := filepath.Join(l.dir, "candidate.yaml")
	var options harness.Options
	options.CommandLine.Words = []string{"abtest", "run", path}
	candidate := must(config.Load(path, filepath.Join(l.dir, ".abtest")))
	build := harness.New
	if aa {
		build = harness.NewAA
	}
	result, err := must(build(candidate, options)).Run(context.Background(), func(runner.Progress) {})
	if err != nil {
		l.Fatal(err)
	}
	return must(record.Find(candidate.Project, result.Experiment))
}

func pageOf(t testing.TB, d *result.Details) string {
	t.Helper()
	var out strings.Builder
	if err := html.Write(&out, d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func cellsOf(page string) string {
	var ids []string
	for _, match := range regexp.MustCompile(`<section id="(\w+)"`).FindAllStringSubmatch(page, -1) {
		ids = append(ids, match[1])
	}
	return strings.Join(ids, " ")
}

func wantInPage(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestHTMLSaysWhatEachRunHasToSay(t *testing.T) {
	for name, c := range map[string]struct {
		before, after, keys string
		aa                  bool
		cells               string
		says                []string
	}{
		"improved": {"rate=0", "rate=1", "", false, "verdict tasks edit arms effect evidence cost attempts reproduce", []string{
			"</svg>improved</h1>", "100% of answers passed after the edit, against 0% before.", "With no skill at all, 0 of 12 dev answers", "0 of 2 → 2 of 2",
			"In the confirm stage, 6 of 6 held-out tasks scored higher.", "Of 6 held-out tasks, 6 can confirm another edit.",
		}},
		"fixed, found": {"rate=1 rate.open0=0", "rate=1", "gate: {holdout: false}", false, "verdict tasks edit arms effect evidence cost attempts reproduce", []string{
			"</svg>fixed</h1>", "rose; the target", "rose; also moved, not confirmed", "100% of answers passed the target", "Confirm stage: the target", "its target alone",
		}},
		"fixed, named": {"rate=1 rate.open0=0", "rate=1", "fix: {task: open-0}", false, "verdict tasks edit arms effect evidence cost attempts reproduce", []string{
			"</svg>fixed</h1>", "Measure stage: the target", "Measure stage: the other checks", "<dt>Other checks</dt>", "unless they are rough",
		}},
		"no-gain": {"rate=0", "rate=0 too", "", false, "verdict tasks edit arms effect evidence cost reproduce", []string{
			"</svg>no-gain</h1>", "No check moved", "</b> roughly -", "a rough interval overall",
		}},
		"worse": {"rate=1 rate.open0=0", "rate=0", "", false, "verdict tasks edit arms effect evidence cost reproduce", []string{
			"</svg>worse</h1>", "In the measure stage, 5 of 6 tasks scored lower and 1 the same.", "Evidence that it does harm",
		}},
		"saturated": {"rate=1", "rate=1 too", "", false, "verdict tasks edit arms evidence cost reproduce", []string{
			"The old text passed 36 of 36 trials", "only the old text ran, on 6 tasks",
		}},
		"no pair within the budget": {"rate=0", "rate=1", "budget: {trials: 2}", false, "verdict tasks edit arms evidence cost reproduce", []string{"</svg>inconclusive</h1>"}},
		"A/A":                       {"rate=0.5", "rate=1", "budget: {trials: 60}", true, "verdict tasks noise arms effect evidence cost reproduce", []string{"By chance alone"}},
		"several candidates": {"rate=0", "rate=1", "after: [weak.txt, edit.txt]", false, "verdict tasks edit candidates arms effect evidence cost attempts reproduce", []string{
			"edit.txt won with a selection score of 100%", "Confirmed effect",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newPageLab(t, c.before, c.after)
			l.write("weak.txt", "rate=0.1")
			page := pageOf(t, must(l.run(c.keys, c.aa).Details()))
			if got := cellsOf(page); got != c.cells {
				t.Errorf("cells are %q, want %q", got, c.cells)
			}
			wantInPage(t, page, append(c.says, "abtest run …/candidate.yaml")...)
			if flaw := regexp.MustCompile(`NaN|Inf\b|%!|ZgotmplZ| style=|` + regexp.QuoteMeta(l.dir)).FindString(page); flaw != "" {
				t.Errorf("the page holds %q", flaw)
			}
		})
	}
}

func TestHTMLOfResultsWithoutTrials(t *testing.T) {
	compared := sample.Details("x").Result
	compared.Kind, compared.Edit, compared.Selection, compared.Cases = result.KindCompare, nil, nil, nil
	compared.Dev = &result.TaskCounts{Gained: 1}
	compared.Comparison = &result.Comparison{Before: "old", After: "new", Files: []string{"/home/ann/a.csv", `C:\Users\ann\b.csv`, "runs/c.csv"}}
	compared.Setup.Command = "abtest compare '/home/ann lee/a.csv' --dir=/home/ann/state https://host/v1/x"
	page := pageOf(t, &result.Details{Result: compared})
	if got, want := cellsOf(page), "verdict tasks arms effect reproduce"; got != want {
		t.Errorf("a comparison's cells are %q, want %q", got, want)
	}
	wantInPage(t, page, ">…/a.csv<", ">…/b.csv<", ">runs/c.csv<", "abtest compare &#39;…/a.csv&#39; --dir=…/state https://host/v1/x")

	page = pageOf(t, sample.Regress(gate.Blocked,
		result.CaseResult{Name: "a", Verdict: gate.Holds}, result.CaseResult{Name: "b", Verdict: gate.Blocked}, result.CaseResult{Name: "c", Verdict: gate.Unchanged}))
	wantInPage(t, page, "Of 3 cases, 1 is blocked, 1 held, 1 is unchanged.")
}

func TestHTMLCountsCasesThatCouldNotBeRun(t *testing.T) {
	holds, failed := result.CaseResult{Name: "a", Verdict: gate.Holds}, result.CaseResult{Name: "b", Verdict: gate.Broken}
	wantInPage(t, pageOf(t, sample.Regress(gate.Broken, holds, failed)), "Of 2 cases, 1 could not be run, 1 held.")
	wantInPage(t, pageOf(t, sample.Regress(gate.Broken, failed)), "No case could be run.")
}

func TestHTMLHoldsNoHeldOutTextUntilRevealed(t *testing.T) {
	t.Parallel()
	l := newPageLab(t, "rate=0", "rate=1")
	l.SetHook(func(w http.ResponseWriter, _ *http.Request, call testserver.Call, _ int) bool {
		fails := call.Model == "alpha" && call.Prompt == "Say secret0" && strings.Contains(call.System, "rate=0")
		if fails {
			testserver.Fail(w, http.StatusBadRequest, "cannot "+call.Prompt)
		}
		return fails
	})
	stored := l.run("", false)
	page := pageOf(t, must(stored.Details()))
	wantInPage(t, page, "Say open0", "--reveal", " on alpha (first ")
	if strings.Contains(page, "secret") {
		t.Error("the page holds text of a held-out task")
	}
	must(stored.Reveal(""))
	wantInPage(t, pageOf(t, must(stored.Details())), "secret-0", "Say secret5", "cannot Say secret0", "Of 6 held-out tasks, 0 can confirm another edit.")
}

// largeDetails has 10,000 trials on two models, and long texts that JSON and HTML make longer.
func largeDetails(taskCount int) *result.Details {
	d := sample.Details("x")
	d.Result.Experiment, d.Result.Stages = "3fa94c1e", []result.StageSummary{{Stage: gate.Confirm}}
	d.Result.Setup.Models = []result.ModelSummary{{Name: "alpha"}, {Name: "beta"}}
	quotes := strings.Repeat(`"`, 200)
	d.Result.Edit.Diff = strings.Repeat("+"+quotes+"\n", 10_000)
	d.Tasks, d.Trials = nil, nil
	long := strings.Repeat("A long answer, with <b>markup</b> & “quotes” in it.\n", 400)
	for i := range taskCount {
		d.Tasks = append(d.Tasks, result.TaskView{Task: tasks.Task{
			ID: fmt.Sprint(i, quotes), Prompt: long, Tags: []string{quotes}, Checks: []tasks.Check{{Kind: tasks.Judge, Value: "Is right"}},
		}})
	}
	for i := range 10_000 {
		arm, pair, passed := result.Roles[1+i%2], i/2, i%3 == 0
		grade := &judge.Grade{Passed: passed, Checks: []judge.CheckResult{{Passed: passed, Reason: long[:500]}}}
		if passed {
			grade.Score = 1
		}
		d.Trials = append(d.Trials, result.TrialView{
			ID: fmt.Sprintf("%016x", i), Stage: gate.Confirm, Arm: arm, Model: pair % 2, Task: pair / 2 % taskCount, Round: pair / 2 / taskCount,
			Outcome: result.Outcome{Reply: &models.Reply{Text: long + "The end.", Reasoning: long}, Grade: grade},
		})
	}
	return d
}

func TestHTMLOfTenThousandTrialsIsUnderTenMegabytes(t *testing.T) {
	for _, taskCount := range []int{5, 2500} {
		t.Run(wording.Plural(taskCount, "task"), func(t *testing.T) {
			t.Parallel()
			page := pageOf(t, largeDetails(taskCount))
			if len(page) >= 10_000_000 {
				t.Errorf("the page has %d bytes", len(page))
			}
			_, data, _ := strings.Cut(page, `id="answer-book">`)
			listed, kept := strings.Count(data, `"arm":`), strings.Count(data, `The end."`)
			if listed != 10_000 || kept == 0 {
				t.Errorf("the page lists %d trials, and has the end of %d answers", listed, kept)
			}
			wantInPage(t, page, fmt.Sprintf("leaves out %d answers and shortens %d;", listed-kept, kept), "abtest report 3fa94c1e --trial ID", "The diff is cut short.")
		})
	}
}

// yamlText quotes any text for a YAML file.
func yamlText(text string) string { return string(must(json.Marshal(text))) }

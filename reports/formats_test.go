package reports_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/testkit/property"
	"abtest/internal/testkit/sample"
	"abtest/judge"
	"abtest/models"
	"abtest/reports"
	"abtest/tasks"
)

func formatted(t rapid.TB, format func(io.Writer, *result.Details) error, d *result.Details) string {
	t.Helper()
	var out strings.Builder
	if err := format(&out, d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func formatTrials(w io.Writer, d *result.Details) error {
	for _, trial := range d.Trials {
		reports.Terminal{Out: w}.Trial(reports.TrialOf(d, trial))
	}
	return nil
}

// markdownShape lists the elements of a page other than text and code spans, and returns the text outside code.
func markdownShape(page string) (shape []string, prose string) {
	source := []byte(page)
	root := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch words, isText := node.(*ast.Text); {
		case isText && !entering:
		case !entering || node.Kind() == ast.KindCodeSpan:
			prose += " "
			return ast.WalkSkipChildren, nil
		case isText:
			prose += string(words.Value(source))
		default:
			shape = append(shape, node.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return shape, prose
}

type junitReport struct {
	Suite struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name     string                       `xml:"name,attr"`
			Children []struct{ XMLName xml.Name } `xml:",any"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func readJUnit(t rapid.TB, d *result.Details) (report junitReport) {
	t.Helper()
	if err := xml.Unmarshal([]byte(formatted(t, reports.JUnit, d)), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTextStaysTextInEveryFormat(t *testing.T) {
	wantShape, _ := markdownShape(formatted(t, reports.Markdown, sample.Details("word")))
	controls := regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x{202e}]`)
	githubMagic := regexp.MustCompile(`@\w|#\d|GH-\d|:\w+:|\$x\$`)
	formula := regexp.MustCompile(`(^|;)[\s"]*[-=+@]`)
	check := func(t rapid.TB, s string) {
		d := sample.Details(s)
		for _, format := range []func(io.Writer, *result.Details) error{reports.Markdown, reports.JUnit, reports.CSV, formatTrials} {
			if out := formatted(t, format, d); controls.MatchString(out) || !utf8.ValidString(out) {
				t.Fatalf("%q left a control character or a bad byte in:\n%q", s, out)
			}
		}
		page := formatted(t, reports.Markdown, d)
		if shape, prose := markdownShape(page); !slices.Equal(shape, wantShape) || githubMagic.MatchString(prose) {
			t.Fatalf("%q became Markdown:\n%s", s, page)
		}
		if got := len(readJUnit(t, d).Suite.Cases); got != 2 {
			t.Fatalf("%q gave %d testcases, want 2", s, got)
		}
		rows, err := csv.NewReader(strings.NewReader(formatted(t, reports.CSV, d))).ReadAll()
		if err != nil || len(rows) != 3 || slices.ContainsFunc(slices.Concat(rows...), formula.MatchString) {
			t.Fatalf("%q gave the rows %q, error %v", s, rows, err)
		}
	}
	for _, attack := range sample.Attacks {
		check(t, attack+"x "+attack)
	}
	property.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(sample.Attacks), 1, 6).Draw(t, "parts"), "")+"x")
	})
}

func TestMarkdownCellsKeepTheirText(t *testing.T) {
	for name, want := range map[string]string{
		"plain-name": "plain-name", "a|b": "<code>a|b</code>", `a\|b`: `<code>a\|b</code>`,
		"`x`": "<code>`x`</code>", "<b>": "<code>&lt;b&gt;</code>",
	} {
		page := formatted(t, reports.Markdown, sample.Regress(gate.Holds, result.CaseResult{Name: name, Skill: "next", Verdict: gate.Holds}))
		var html bytes.Buffer
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(page), &html); err != nil {
			t.Fatal(err)
		}
		if !regexp.MustCompile(">" + regexp.QuoteMeta(want) + "</td>\n<td[^>]*>next<").Match(html.Bytes()) {
			t.Errorf("%q is not shown as %q:\n%s", name, want, &html)
		}
	}
}

func TestMarkdownLeavesOrdinarySentencesAlone(t *testing.T) {
	d := sample.Regress(gate.Holds)
	d.Result.Reason = "It helps (+21 points, likely between -4 and +39); that's 95% for $0.14. Mark it `split: holdout`, then run."
	if page := formatted(t, reports.Markdown, d); !strings.Contains(page, d.Result.Reason) {
		t.Errorf("the sentence was changed:\n%s", page)
	}
}

func TestMarkdownIsCutAndSaysSo(t *testing.T) {
	d := sample.Regress(gate.Blocked)
	d.Result.Reason = strings.Repeat("long ", 20_000)
	for i := range 200 {
		d.Result.Cases = append(d.Result.Cases, result.CaseResult{Name: fmt.Sprint("case", i), Verdict: gate.Holds})
		d.Result.Changes = append(d.Result.Changes, &result.EditSummary{Diff: strings.Repeat("+é\n", 5000)})
	}
	d.Result.Cases[199].Verdict = gate.Blocked
	page := formatted(t, reports.Markdown, d)
	if len(page) > 65_536 || strings.Count(page, "<details>") != strings.Count(page, "</details>") {
		t.Errorf("%d bytes, or a fold-out is left open", len(page))
	}
	_, prose := markdownShape(page)
	for _, want := range []string{"case199.", "cut after 50 of 200 rows", "cut to fit"} {
		if !strings.Contains(prose, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestMarkdownTellsAnOutageFromAVerdict(t *testing.T) {
	page := formatted(t, reports.Markdown, sample.Regress(gate.Broken))
	if !strings.Contains(page, "**No verdict:**") || !strings.Contains(page, "Why.") || strings.Contains(page, "**Verdict") {
		t.Errorf("got:\n%s", page)
	}
}

func TestNoFallGivesWayToAGain(t *testing.T) {
	r := &result.Result{Kind: result.KindRun, CheckCounts: &result.TaskCounts{Gained: 20, Lost: 22}}
	for i := range 40 {
		r.Checks = append(r.Checks, result.CheckEffect{Task: "t", Check: fmt.Sprint("check ", i), Before: 5, After: 9 - i/20*8, Pairs: 9})
	}
	r.Target, r.Others = &result.Target{CheckEffect: r.Checks[0]}, &result.Others{AlsoMoved: r.Checks[19:20]}
	var terminal strings.Builder
	reports.Terminal{Out: &terminal}.Result(r)
	for _, out := range []string{terminal.String(), formatted(t, reports.Markdown, &result.Details{Result: r})} {
		if strings.Count(out, "5 of 9 → 1 of 9") != 20 || !strings.Contains(out, "2 more fell") ||
			!strings.Contains(out, "check 19: 5 of 9 → 9 of 9 (task t; also moved, not confirmed)") || strings.Contains(out, "check 18") {
			t.Errorf("got:\n%s", out)
		}
	}
}

func TestCSVHasOneRowForATrialThatServedTwoStages(t *testing.T) {
	d := sample.Details("x")
	d.Trials = append(d.Trials, d.Trials[0])
	if out := formatted(t, reports.CSV, d); strings.Count(out, ",t1\n") != 1 {
		t.Errorf("got:\n%s", out)
	}
}

func TestJUnitStatuses(t *testing.T) {
	verdict := func(kind result.Kind, v gate.Verdict, cases ...result.CaseResult) *result.Details {
		return &result.Details{Result: &result.Result{Kind: kind, Verdict: v, Cases: cases}}
	}
	blocked := result.CaseResult{Verdict: gate.Blocked, Fails: true}
	const passed = "system-out"
	for name, test := range map[string]struct {
		details *result.Details
		want    []string
	}{
		"improved":     {verdict(result.KindRun, gate.Improved), []string{passed}},
		"fixed":        {verdict(result.KindRun, gate.Fixed), []string{passed}},
		"guarded":      {verdict(result.KindRun, gate.Mixed, blocked), []string{"failure", "failure"}},
		"saturated":    {verdict(result.KindRun, gate.Saturated), []string{"skipped"}},
		"noise":        {verdict(result.KindAA, gate.Noise), []string{passed}},
		"compared":     {verdict(result.KindCompare, gate.Worse), []string{"failure"}},
		"inconclusive": {verdict(result.KindCompare, gate.Inconclusive), []string{"skipped"}},
		"outage":       {sample.Regress(gate.Broken), []string{"error"}},
		"no cases":     {sample.Regress(gate.Unchanged), []string{"skipped"}},
		"cases": {
			sample.Regress(gate.Blocked, blocked, result.CaseResult{Verdict: gate.Holds},
				result.CaseResult{Verdict: gate.Unsettled}, result.CaseResult{Verdict: gate.Unsettled, Fails: true},
				result.CaseResult{Verdict: gate.Unchanged}, result.CaseResult{Verdict: gate.Inconclusive}),
			[]string{"failure", passed, "skipped", "failure", "skipped", "error"},
		},
	} {
		suite := readJUnit(t, test.details).Suite
		var got []string
		counts := map[string]int{}
		for _, c := range suite.Cases {
			got = append(got, c.Children[0].XMLName.Local)
			counts[c.Children[0].XMLName.Local]++
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
		if suite.Tests != len(got) || suite.Failures != counts["failure"] || suite.Errors != counts["error"] || suite.Skipped != counts["skipped"] {
			t.Errorf("%s: the totals of %+v do not match its cases", name, suite)
		}
	}
}

func TestCSVRows(t *testing.T) {
	d := sample.Details("a")
	d.Tasks = append(d.Tasks, result.TaskView{Task: tasks.Task{ID: "a"}}, result.TaskView{Task: tasks.Task{ID: "=1+1"}})
	d.Trials = append(d.Trials,
		result.TrialView{ID: "t3", Stage: gate.Measure, Arm: result.After},
		result.TrialView{ID: "t4", Stage: gate.Confirm, Arm: result.Before, Outcome: result.Outcome{Grade: &judge.Grade{}}},
		result.TrialView{ID: "t5", Stage: gate.Confirm, Arm: result.Before, Task: 1},
		result.TrialView{ID: "t6", Stage: gate.Confirm, Arm: result.Before, Task: 2})
	want := `task,model,family,arm,repeat,score,tag,stage,trial
a,a,a,after,1,0.5,a|a,confirm,t1
a,a,a,before,1,,a|a,confirm,t2
a,a,a,before,2,0,a|a,confirm,t4
a #2,a,a,before,1,,,confirm,t5
'=1+1,a,a,before,1,,,confirm,t6
`
	if got := formatted(t, reports.CSV, d); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	d.Result.Kind = result.KindRegress
	if got := formatted(t, reports.CSV, d); !strings.Contains(got, "a,a,a,after,2,,a|a,measure,t3") {
		t.Errorf("a regression run lost a trial:\n%s", got)
	}
	d.Result.Kind = result.KindCompare
	if err := reports.CSV(io.Discard, d); err == nil || !strings.Contains(err.Error(), "no trials") {
		t.Errorf("a comparison gave the error %v", err)
	}
}

func TestOneTrial(t *testing.T) {
	d := sample.Details("one\nThe trial passed")
	out := formatted(t, formatTrials, d)
	for _, want := range []string{"Answer\n  | one\n  | The trial passed\n", "  failed: regex", "The trial failed, with a score of 50%.", "Error\n  | one", "has no score"} {
		if !strings.Contains(out, want) {
			t.Errorf("the output lacks %q:\n%s", want, out)
		}
	}
	data, err := json.Marshal(reports.TrialOf(d, d.Trials[1]))
	if err != nil || !bytes.Contains(data, []byte(`"score":null`)) {
		t.Errorf("an error must have no score: %s, %v", data, err)
	}

	d.Tasks[0] = result.TaskView{Task: tasks.Task{ID: "held-out 1"}, Hidden: true}
	d.Trials = []result.TrialView{{Outcome: result.Outcome{Reply: &models.Reply{}, Grade: &judge.Grade{Score: 1, Passed: true}}}}
	if out := formatted(t, formatTrials, d); !strings.Contains(out, "--reveal") || strings.Contains(out, "empty") {
		t.Errorf("a hidden answer must not read as an empty one:\n%s", out)
	}
}

func TestOneTrialShowsItsWork(t *testing.T) {
	d := sample.Details("a.md")
	out := formatted(t, formatTrials, d)
	for _, want := range []string{
		"Steps\n  1. Said\n    | a.md\n  2. a.md\n    | a.md\n    > a.md\n  3. Bash (denied, so it did not run)\n    | make\n",
		"Changed files\n  - .git (changed; a git repository)\n  - a.md (changed)\n    | a.md\n  - logo.png (created; not text)\n" +
			"  - node_modules (created; content not kept)\n  - old.txt (deleted)\n",
		"The skill was loaded.\nGave up, and so scores 0: a.md.\n",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("the output lacks %q:\n%s", want, out)
		}
	}
	data, err := json.Marshal(reports.TrialOf(d, d.Trials[0]))
	for _, want := range []string{`"work":{"skill_loaded":true,"gave_up":"a.md"`, `"denied":true`, `{"path":"a.md","change":"changed","text":"a.md"}`} {
		if err != nil || !strings.Contains(string(data), want) {
			t.Errorf("the JSON lacks %s: %s, %v", want, data, err)
		}
	}
}

package html

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// The most that the page shows of a table or figure, and the most characters of a name and of a sentence.
const (
	htmlRows           = 200
	htmlNameLength     = 100
	htmlSentenceLength = 2000
)

// An htmlCell is one step of the notebook: a finding, what shows it, and a fold-out with the method and data.
type htmlCell struct {
	ID, Title, Finding string
	Body, Method       htmlBlocks
}

// An htmlBlock has one of its fields set. The template "blocks" draws it.
type htmlBlock struct {
	Heading, Text, Aside, Command string

	Table     *reports.Table
	Figures   []keyFigure
	Intervals *intervalPlot
	Diff      []diffLine
	Charts    []evidenceChart
	List      *taskList
	// Controls are the filters of all the lists.
	Controls bool
	Fold     *htmlFold
}

type htmlFold struct {
	Summary string
	Body    htmlBlocks
}

// A keyFigure is a number that is set large.
type keyFigure struct{ Label, Value, Note string }

type htmlBlocks []htmlBlock

func (b *htmlBlocks) add(block htmlBlock) { *b = append(*b, block) }

func (b *htmlBlocks) say(format string, args ...any) {
	b.add(htmlBlock{Text: fmt.Sprintf(format, args...)})
}

// aside adds small print.
func (b *htmlBlocks) aside(format string, args ...any) {
	b.add(htmlBlock{Aside: fmt.Sprintf(format, args...)})
}

func (b *htmlBlocks) fold(summary string, body htmlBlocks) {
	b.add(htmlBlock{Fold: &htmlFold{summary, body}})
}

func (b *htmlBlocks) table(t reports.Table) {
	rows := len(t.Rows)
	if rows == 0 {
		return
	}
	t.Rows, t.Labels = t.Rows[:min(rows, htmlRows)], cmp.Or(t.Labels, 1)
	b.add(htmlBlock{Table: &t})
	if rows > htmlRows {
		b.aside("The table is cut after %d of %d rows.", htmlRows, rows)
	}
}

func shortName(text string) string { return reports.ShortName(text, htmlNameLength) }

func checkName(text string) string { return reports.ShortName(text, 2*htmlNameLength) }

// A TextSpan is a part of a sentence, in backticks or not.
type TextSpan struct {
	Text string
	Code bool
}

func codeSpans(sentence string) []TextSpan {
	return SplitCode(reports.Clipped(withoutPaths(sentence), htmlSentenceLength))
}

// SplitCode cuts a sentence at its backticks, if they pair up.
func SplitCode(sentence string) (spans []TextSpan) {
	if strings.Count(sentence, "`")%2 == 1 {
		return []TextSpan{{Text: sentence}}
	}
	for i, text := range strings.Split(sentence, "`") {
		spans = append(spans, TextSpan{text, i%2 == 1})
	}
	return spans
}

// machineFolders matches the folders of an absolute path: in a shell's quotes, where they may hold spaces, or bare.
var machineFolders = regexp.MustCompile(`(')(?:[A-Za-z]:)?[/\\][^'\n]+[/\\]|(^|[\s"(=\x60])(?:[A-Za-z]:)?(?:[/\\][^\s/\\"]+)+[/\\]`)

// withoutPaths keeps only the last name of each absolute path, as a page that is shared must not tell of its maker's disk.
func withoutPaths(text string) string { return machineFolders.ReplaceAllString(text, "$1$2…/") }

// stageName names a stage, or one measurement of a regression case, to head a figure.
func stageName(stage result.StageSummary) string {
	focus := map[result.Focus]string{result.FocusTarget: ": the target", result.FocusOthers: ": the other checks", result.FocusAlone: ": the present text alone"}[stage.Focus]
	switch stage.Stage {
	case gate.Regress:
		return wording.Capitalized(stage.Case) + focus
	case gate.AA:
		return "A/A stage"
	}
	return wording.Capitalized(string(stage.Stage)) + " stage" + focus
}

// armsSource says which trials a result's arms are of, as the start of a sentence.
func armsSource(r *result.Result) string {
	switch r.Kind {
	case result.KindCompare:
		return "In these results"
	case result.KindRegress:
		return "With all measurements of all cases pooled"
	case result.KindAA:
		return "With the same " + r.Labels().Version + " in both arms"
	}
	return fmt.Sprintf("In the %s stage", r.Stage)
}

// direction names the sign of a change, for CSS.
func direction(change float64) string {
	switch wording.Points(change)[0] {
	case '+':
		return "up"
	case '-':
		return "down"
	}
	return "flat"
}

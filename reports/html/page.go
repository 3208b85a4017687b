// Package html writes a result as one web page that needs no network.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"abtest/harness/result"
	"abtest/reports"
)

var (
	//go:embed assets/*.html
	htmlFiles embed.FS
	//go:embed assets/report.css
	htmlStyle string
	//go:embed assets/lists.js
	listsScript string
	//go:embed assets/answer.js
	answerScript string
	//go:embed assets/viewer.js
	viewerScript string

	htmlScript = listsScript + answerScript + viewerScript
)

var htmlTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"name": shortName, "label": checkName, "spans": codeSpans, "pathless": withoutPaths, "add": func(a, b int) int { return a + b },
	}).ParseFS(htmlFiles, "assets/*.html"))
})

// An htmlPage is a notebook: the verdict, then a cell for each thing that there is to say.
type htmlPage struct {
	Verdict verdictCell
	Cells   []*htmlCell
	Policy  string
	Style   template.CSS
	Script  template.JS
}

// htmlBytes is the size up to which a page is filled with answers. It leaves a margin below 10 MB, and opens quickly.
const htmlBytes = 8_000_000

// bookTag opens the element that the answer book is streamed into. A template would copy its megabytes several times.
const bookTag = `<script type="application/json" id="answer-book">`

// Write writes a result as one page that needs no network. With 10,000 trials it is under 10 MB.
func Write(w io.Writer, d *result.Details) error {
	grids := taskGrids(d)
	// The answers get the room that the page leaves without them.
	var frame byteCount
	if err := writePage(&frame, d, grids, 0); err != nil {
		return err
	}
	return writePage(w, d, grids, htmlBytes-int(frame))
}

type byteCount int

func (n *byteCount) Write(data []byte) (int, error) {
	*n += byteCount(len(data))
	return len(data), nil
}

// A page ends in the stamp of its details, so one that was cut short has none.
func stampLine(stamp string) string { return "<!-- " + stamp + " -->\n" }

// HasStamp reports whether the file is the whole page of details with that stamp.
func HasStamp(path, stamp string) bool {
	page, err := os.ReadFile(path)
	return err == nil && bytes.HasSuffix(page, []byte(stampLine(stamp)))
}

func writePage(w io.Writer, d *result.Details, grids []*taskGrid, answerBytes int) error {
	answers, err := gatherAnswers(d, grids, answerBytes)
	if err != nil {
		return err
	}
	page, err := renderPage(d, grids, answers)
	if err != nil {
		return err
	}
	// The templates escape markup. One writer for the whole page leaves no place where a control character could be missed.
	out := reports.PlainWriter{Next: w}
	head, rest, _ := strings.Cut(page, bookTag)
	if _, err := io.WriteString(out, head+bookTag); err != nil {
		return err
	}
	// These options escape markup, as encoding/json does.
	if err := json.MarshalWrite(out, answers, jsonv1.DefaultOptionsV1()); err != nil {
		return err
	}
	_, err = io.WriteString(out, rest+stampLine(d.Stamp))
	return err
}

func renderPage(d *result.Details, grids []*taskGrid, answers *answerBook) (string, error) {
	r := d.Result
	evidence, err := evidenceCell(r)
	if err != nil {
		return "", err
	}
	search, err := searchCell(r)
	if err != nil {
		return "", err
	}
	cells := []*htmlCell{editCell(r), recommendationsCell(r), search, proposalsCell(r), selectionCell(r), noiseCell(r), preferenceCell(r), armsCell(r), effectCell(r), balanceCell(r), casesCell(r)}
	if r.Kind == result.KindRegress {
		cells = []*htmlCell{casesCell(r), editCell(r), preferenceCell(r), armsCell(r)}
	}
	cells = append(cells, evidence, errorsCell(d), costCell(d), attemptsCell(d), reproductionCell(d))
	cells = slices.Insert(cells, 0, tasksCell(d, grids, answers))
	if r.Eval != nil {
		cells = evalCells(d, grids, answers)
	}
	if r.Kind == result.KindChanged {
		cells = changedCells(d)
	}
	verdict := newVerdictCell(r)
	verdict.Next = d.Next()
	var out strings.Builder
	err = htmlTemplates().ExecuteTemplate(&out, "page.html", htmlPage{
		Verdict: verdict, Cells: slices.DeleteFunc(cells, func(c *htmlCell) bool { return c == nil }),
		Style: template.CSS(htmlStyle), Script: template.JS(htmlScript), Policy: Policy(),
	})
	return out.String(), err
}

// Policy returns the report's content security policy, which admits its own script and style and nothing else.
func Policy() string {
	return fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'",
		policyHash(htmlScript), policyHash(htmlStyle))
}

func policyHash(source string) string {
	sum := sha256.Sum256([]byte(reports.Plain(source)))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

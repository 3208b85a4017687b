package taskfile

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"abtest/internal/base/input"
	"abtest/tasks"
)

func TestTablesLoadAsTheirYAMLTwin(t *testing.T) {
	const clean = "prompt,expected,tags\n\"Is 7, \"\"seven\"\",\nprime?\",yes,\"a, b\"\nCafé?,007,\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	bound := func(name, content string) []tasks.Task {
		suite, _, err := tasks.Bind(mustLoad(t, name, map[string]string{name: content}), tasks.Setting{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range suite {
			suite[i].Origin, suite[i].Inputs = "", nil
		}
		return suite
	}
	want := bound("t.yaml", "- {prompt: \"Is 7, \\\"seven\\\",\\nprime?\", expected: yes, tags: [a, b]}\n- {prompt: \"Café?\", expected: 007}")
	const first = "\"Is 7, \"\"seven\"\",\nprime?\""
	for name, content := range map[string]string{
		"clean.csv":     clean,
		"windows.CSV":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"wide.csv":      wide,
		"excel.csv":     "sep=;\nQuestion;Expected Answer;TAGS\n" + first + ";yes;a, b\nCafé?;007;\n",
		"titled.csv":    "Prompt,,,,\n,,,,\n,input,answer,tags,\n," + first + ",yes,a;b,\n,,,,\n,Café?,007,,\n",
		"remarks.tsv":   "notes\tprompt\texpected\ttags\tlevel\nx\t" + first + "\tyes\ta|b\t1\n\tCafé?\t007\t\t2\n",
		"reordered.csv": "tag,target,query\n\"a,b\",yes," + first + "\n,007,Café?",
	} {
		if got := bound(name, content); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, want)
		}
	}
}

func TestTableColumns(t *testing.T) {
	for content, want := range map[string]string{
		"prompt,expected_output\np,Polite":                            `p => judge "The answer fits this description of a good one: Polite"`,
		"prompt,contains,not_contains,rubric\np,a,,Is kind":           `p => contains "a"; judge "Is kind"`,
		"My tests\nCity Name;expected\nRome;Italy":                    `city_name: Rome => expected "Italy"`,
		"d,__expected1,__expected2\nx,contains: a,grade:Is short":     `d: x => contains "a"; judge "Is short"`,
		"d,__expected,__expected\nx,Note: plain,\ny,,is-json":         `d: x => equals "Note: plain" | d: y => json_schema`,
		"question,answer,__expected\nq,a,icontains:{{answer}}":        `q => contains "a"`,
		"d,__expected\nx,\"not-contains-any:a.b, c\"":                 "d: x => not_regex `a\\.b|c`",
		"d,__expected,__threshold,__metric\nx,starts-with(0.5):a,1,m": "d: x => regex `\\Aa`",
	} {
		if got := summary(mustLoad(t, "t.csv", map[string]string{"t.csv": content})); got != want {
			t.Errorf("%q\ngot  %s\nwant %s", content, got, want)
		}
	}
	got := mustLoad(t, "t.csv", map[string]string{"t.csv": "input,__expected,__description,__metadata:topic,__metadata:k[],split,protect\np,a,iso,dates,\"x,y\",Dev,TRUE"})[0]
	if got.ID != "iso" || strings.Join(got.Tags, " ") != "dates x y" || got.Split != tasks.Dev || !got.Protect {
		t.Errorf("got %+v", got)
	}
}

func TestNamedColumns(t *testing.T) {
	node, err := input.ParseYAML("candidate.yaml", "{prompt: Frage, Expected: antwort, id: Nr}")
	if err != nil {
		t.Fatal(err)
	}
	root := writeProject(t, map[string]string{"t.csv": "Fragen 2024\nNr;Frage;Antwort;input\n1;Wo?;Hier;x\n"})
	suite, _, err := Options{Columns: ReadColumns(node)}.Read(filepath.Join(root, "t.csv"), root)
	if err != nil || node.Err() != nil || summary(suite) != `Wo? => expected "Hier"` || suite[0].ID != "1" || suite[0].Vars["input"] != "x" {
		t.Errorf("got %+v, %v, %v", suite, err, node.Err())
	}
	columns, err := ParseColumns([]string{"prompt=Farge", "expected=Antwort"})
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = Options{Columns: columns}.Read(filepath.Join(root, "t.csv"), root)
	wantError(t, err, `:2: there is no column "Farge" for prompt; the columns are Nr, Frage, Antwort, input`)
	_, _, err = Options{Columns: columns}.Read("tasks.yaml", root)
	wantError(t, err, "only to a CSV")
	_, err = ParseColumns([]string{"Frage"})
	wantError(t, err, "PART=HEADING")
}

func TestTableRejects(t *testing.T) {
	for content, want := range map[string]string{
		"":                                   "the file is empty",
		"prompt,expected\n":                  "no tasks",
		"Frage;Antwort\na;b":                 ":1: none of the columns (Frage, Antwort) says",
		"id,expected\n1,b":                   "--column prompt=NAME",
		"question,input,expected\na,b,c":     "both question and input could be the prompt",
		"prompt,answer,label\na,b,c":         "--column expected=NAME",
		"prompt,x,X,expected\na,b,c,d":       "X is there twice",
		"prompt,expected\na,b\n,c":           ":3: the prompt cell is empty",
		"prompt,expected\n\"a\nb\",c\nd, ":   ":4: the row has nothing to grade",
		"prompt,expected\na,0,5":             ":2: the header has 2 cells",
		"d,__expected\na,similar(8):b":       ":2: the threshold of similar",
		"d,__expected\na,fn:output.length >": "does not parse",
		"d,__expected\na,file://check.py":    "check.py is not in",
		"d,__expected\na,contains:":          "empty value",
		"d,__expected,__prefix\na,b,c":       "the column __prefix",
	} {
		wantError(t, loadError(t, "t.csv", map[string]string{"t.csv": content}), want)
	}
}

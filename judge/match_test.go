package judge

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abtest/internal/testkit/property"
	"abtest/tasks"
)

func expectMatch(t *testing.T, check tasks.Check, answer string, want bool) {
	t.Helper()
	got, err := match(check, answer)
	if err != nil || got.Passed != want || !got.Passed && got.Reason == "" {
		t.Errorf("%s %q on %.80q = %+v, %v; want passed = %v", check.Kind, check.Value, answer, got, err, want)
	}
}

func TestExpected(t *testing.T) {
	for _, c := range []struct {
		value        string
		same, differ []string
	}{
		{"yes", []string{"Yes.", " **YES**!\n", "“yes”", "_yes_", "`yes`", "- yes", "# Yes", "\ufeffyes"}, []string{"yes, it is", "eyes", "no", "."}},
		{"5", []string{"5.", "(5)", "...5", `\(5\)`}, []string{"-5", "−5", "–5", "**-5**", ".5", "5%", "5 %", "5.5", "$5"}},
		{"-5", []string{"−5", "**-5**.", "(-5)"}, []string{"5", "-.5", "--5"}},
		{".5", []string{`".5"`, ".5."}, []string{"5", "-.5"}},
		{"C", []string{"c."}, []string{"C++", "C#", "C#.", "C-"}},
		{"C#", []string{"**c#**."}, []string{"C", "C++"}},
		{"(A)", []string{"A", "a.", "A)", "**(A)**"}, []string{"(B)", "()"}},
		{"A", []string{"(A)"}, []string{"A or B"}},
		{"--force", []string{"`--force`"}, []string{"force", "-force"}},
		{"] )", []string{"] )\n", "`] )`", "**] )**.", `"] )"`}, []string{") ]", "]", "] ) )", "] ) >", "?"}},
		{"] >", []string{"] >."}, []string{") >", ">"}},
		{"*", []string{"`*`"}, []string{"**", "."}},
		{"Straße", []string{"STRASSE"}, []string{"Strase"}},
		{"café", []string{"CAFE\u0301"}, []string{"cafe"}},
		{"是", []string{"「是」。"}, []string{"不是"}},
	} {
		check := tasks.Check{Kind: tasks.Expected, Value: c.value}
		for _, answer := range c.same {
			expectMatch(t, check, answer, true)
		}
		for _, answer := range c.differ {
			expectMatch(t, check, answer, false)
		}
	}
}

func TestAnyValueIsItsOwnExpectedAnswer(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		value := rapid.String().Draw(t, "value")
		if !sameAnswer(value, " "+value+"\n") {
			t.Fatalf("%q does not equal itself", value)
		}
	})
}

func TestTextChecksAndTheirNegations(t *testing.T) {
	for _, c := range []struct {
		kind             tasks.Kind
		value, answer    string
		ignoreCase, want bool
	}{
		{tasks.Equals, "ok", " ok\r\n", false, true},
		{tasks.Equals, "ok\n", "ok", false, true},
		{tasks.Equals, "ok", "ok.", false, false},
		{tasks.Equals, "ok", "OK", false, false},
		{tasks.Equals, "οδος", "ΟΔΟΣ", true, true},
		{tasks.Contains, "caf\u00e9", "a cafe\u0301", false, true},
		{tasks.Contains, "cafe", "a cafe\u0301", true, false},
		{tasks.Contains, "{{x}} %s", "is {{x}} %s", false, true},
		{tasks.Contains, " a ", "bad", false, false},
		{tasks.Contains, "STRASSE", "die Straße", true, true},
		{tasks.Regex, `^\d+$`, " 42\n", false, true},
		{tasks.Regex, `^\d{,3}$`, "42", false, true},
		{tasks.Regex, `^\d{,3}$`, "4200", false, false},
		{tasks.Regex, `^a\{,3}[{,3}]$`, "a{,3},", false, true},
		{tasks.Regex, `^\d+$`, "42\nmore", false, false},
		{tasks.Regex, "^e\u0301$", "É", true, true},
		{tasks.Regex, "^e\u0301$", "É", false, false},
	} {
		expectMatch(t, tasks.Check{Kind: c.kind, Value: c.value, IgnoreCase: c.ignoreCase}, c.answer, c.want)
		expectMatch(t, tasks.Check{Kind: "not_" + c.kind, Value: c.value, IgnoreCase: c.ignoreCase}, c.answer, !c.want)
	}
}

func TestLastNumber(t *testing.T) {
	for text, want := range map[string]string{
		"none": "", "3 and 4 make 7.": "7", "**-7**.": "-7", "−2.5": "-2.5", "x=-.5": "-0.5", "答案是-5。": "-5",
		"$1,234,567.50": "1234567.50", "1\u202f234": "1234", "1'234": "1234", `\boxed{1{,}234}`: "1234", "12,34,567": "1234567",
		"-$1,000": "-1000", "$-5": "-5", "1,000kg": "1000", "1, 234": "234", "-1,2,3": "3", "1.5,2.5": "2.5", "1,2345": "2345",
		"1.5e-3": "1.5e-3", "2E+4.": "2E+4", "6.02 × 10^23": "6.02e23", `3 \times 10^{-2}`: "3e-2", "3×10⁻⁸": "3e-8", "5 m²": "5", "5 eggs": "5",
		"3-5": "5", "3–5": "5", "3--5": "5", "5%-10%": "10", "$5-$10": "10", "2024-05-03": "03", "03.05.2024": "2024", "GPT-4": "4",
		"- 5": "5", "-5 to -3": "-3", "No.5": "5", "so...5": "5",
		"1/2": "0.5", "-3 / 4.": "-0.75", `$-\frac{1}{8}$`: "-0.125", "2 1/2 cups": "2.5", `2\dfrac{1}{4}`: "2.25", "in 1990 10/4": "2.5", "1,000/10": "100",
		"010/100": "0.1", "2/3": "0.66666666666666666667", "6/2 = 3": "3", "3/5/2024": "2024", "1/0": "0", "2024/05": "05",
	} {
		if got := lastNumber(text); got != want {
			t.Errorf("lastNumber(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for _, c := range []struct {
		value     string
		tolerance float64
		answer    string
		want      bool
	}{
		{"1", 0.1, "1.1", true},
		{"1", 0.1, "1.1000001", false},
		{"1500", 0, "1.5e3", true},
		{"1e+06", 0, "1,000,000", true},
		{"10", 0, "010", true},
		{"0", 0, "1e-12", false},
		{"0", 0, "none", false},
		{"9007199254740993", 0, "9007199254740992", false},
		{"1", 0, "1e99999999999999999999", false},
		{"1", 0, strings.Repeat("1", 5000), false},
	} {
		expectMatch(t, tasks.Check{Kind: tasks.Number, Value: c.value, Tolerance: c.tolerance}, c.answer, c.want)
	}
}

func TestToleranceIncludesItsEdgeAndNoMore(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		cents := rapid.IntRange(-1e9, 1e9).Draw(t, "value")
		tolerance := rapid.IntRange(0, 1000).Draw(t, "tolerance")
		check := tasks.Check{Kind: tasks.Number, Value: fmt.Sprintf("%de-2", cents), Tolerance: float64(tolerance) / 100}
		for offset, want := range map[int]bool{-tolerance - 1: false, -tolerance: true, tolerance: true, tolerance + 1: false} {
			answer := fmt.Sprintf("It is %.2f.", float64(cents+offset)/100)
			if got, err := match(check, answer); err != nil || got.Passed != want {
				t.Fatalf("%q: %+v, %v", answer, got, err)
			}
		}
	})
}

func TestJSONSchema(t *testing.T) {
	check := tasks.Check{Kind: tasks.JSONSchema, Schema: json.RawMessage(
		`{"type": "object", "required": ["n"], "properties": {"n": {"type": "number", "minimum": 1}}}`)}
	for answer, want := range map[string]bool{
		` {"n": 1} `:                           true,
		"```JSON\r\n{\"n\": 1}\r\n```\n":       true,
		"```\n{\"n\": 1, \"s\": \"```\"}\n```": true,
		`{"n": 0}`:                             false,
		`{"n": 1e9999999}`:                     false,
		`{"n": 1} {"n": 1}`:                    false,
		`{"n": 1`:                              false,
		"Here:\n```json\n{\"n\": 1}\n```":      false,
		"```json\n{\"n\": 1}\n```\n```json\n{\"n\": 1}\n```": false,
		strings.Repeat("[", 20000):                           false,
	} {
		expectMatch(t, check, answer, want)
	}
	if got, _ := match(check, `{"n": 0}`); !strings.Contains(got.Reason, "/n") {
		t.Errorf("reason %q does not locate the mismatch", got.Reason)
	}
}

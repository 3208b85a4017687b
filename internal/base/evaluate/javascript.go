package evaluate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

const maxCodeBytes = 256 << 10

// A Call runs the body of a function(output, context). The two arguments are JSON.
type Call struct {
	Body            string
	Output, Context json.RawMessage
}

// A Result is what a function returned, as JSON, or else what it threw.
type Result struct {
	Value json.RawMessage `json:"value"`
	Threw string          `json:"threw"`
}

var declaration = regexp.MustCompile(`^(const|let|var)\s`)

// Body returns code as the body of a function, or its syntax error. It runs nothing.
// One line is an expression, which declarations may precede. Several lines need their own return.
func Body(code string) (string, error) {
	if len(code) > maxCodeBytes {
		return "", fmt.Errorf("the code is longer than %d KB", maxCodeBytes>>10)
	}
	code = strings.TrimSpace(code)
	if strings.Contains(code, "\n") {
		return code, parse(code)
	}
	code = strings.TrimRight(code, "; \t")
	if !declaration.MatchString(code) {
		return "return " + code, parse("return " + code)
	}
	const mostTries = 16 // semicolons in the last expression's strings
	for end, try := strings.LastIndexByte(code, ';'), 0; end > 0 && try < mostTries; end, try = strings.LastIndexByte(code[:end], ';'), try+1 {
		if body := code[:end+1] + " return " + code[end+1:]; parse(code[:end]) == nil && parse(body) == nil {
			return body, nil
		}
	}
	return code, parse(code)
}

func parse(body string) error {
	_, err := parser.ParseFile(nil, "code", "(function (output, context) {"+body+"\n})", 0, parser.WithDisableSourceMaps)
	return err
}

// Run returns an error if the code gave no result for a reason that is not the answer's fault.
func (c Call) Run() (Result, error) {
	o, err := evaluator.do(job{Call: &c})
	return o.Result, err
}

// caller leaves a Result in the variable result, once any promise is settled. JSON has no infinities, and NaN fails as null does.
var caller = sync.OnceValue(func() *goja.Program {
	return goja.MustCompile("", `var result, console = {log() {}, info() {}, warn() {}, error() {}, debug() {}};
(function (body, output, context) {
	const returned = v => { result = JSON.stringify({value: (v === Infinity ? Number.MAX_VALUE : v) ?? null}) };
	const threw = e => { result = JSON.stringify({threw: String(e) || "an empty error"}) };
	try {
		const value = new Function("output", "context", body)(JSON.parse(output), JSON.parse(context));
		if (typeof value === "object") Promise.resolve(value).then(returned).catch(threw);
		else returned(value);
	} catch (e) { threw(e) }
})`, false)
})

var undefinedName = regexp.MustCompile(`^ReferenceError: (\w+) is not defined`)

func (c Call) run() (result Result, err error) {
	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps) // they would be read from the disk
	vm.SetMaxCallStackSize(5000)
	function, err := vm.RunProgram(caller())
	if err != nil {
		return result, err
	}
	call, _ := goja.AssertFunction(function)
	if _, err := call(goja.Undefined(), vm.ToValue(c.Body), vm.ToValue(string(c.Output)), vm.ToValue(cmp.Or(string(c.Context), "{}"))); err != nil {
		return result, errors.New("its calls are nested too deeply")
	}
	text := vm.Get("result").String()
	if len(text) > outputLimit {
		return result, fmt.Errorf("it returned over %d MB", outputLimit>>20)
	}
	if json.Unmarshal([]byte(text), &result) != nil {
		return result, errors.New("its promise was never settled")
	}
	if name := undefinedName.FindStringSubmatch(result.Threw); name != nil && strings.Contains(c.Body, name[1]) {
		return result, fmt.Errorf("it uses %s, which is not defined; it has output, context and the language's built-ins", name[1])
	}
	return result, nil
}

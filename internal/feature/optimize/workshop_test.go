package optimize

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abtest/harness/config"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/ledger"
	"abtest/internal/testkit/testserver"
	"abtest/project"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A workshop is a project whose models are the test server's. With a price, a call costs a cent.
type workshop struct {
	*testing.T
	*testserver.Server
	dir, price string
}

func newWorkshop(t *testing.T, skill string, tasks int) *workshop {
	t.Parallel()
	w := &workshop{T: t, Server: testserver.Start(t), dir: t.TempDir()}
	w.write("prompt.txt", skill+"\n")
	w.write("tasks.yaml", suite(tasks))
	return w
}

// suite gives one that is too small to be split as many held-out tasks again.
func suite(tasks int) string {
	if tasks >= 10 {
		return testserver.Tasks(1, tasks)
	}
	return strings.ReplaceAll(testserver.Tasks(1, tasks), "}", ", split: dev}") + strings.ReplaceAll(testserver.Tasks(tasks+1, 2*tasks), "}", ", split: holdout}")
}

func (w *workshop) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

func (w *workshop) optimizer(keys string) *Optimizer {
	w.write("candidate.yaml", "skill: prompt.txt\ntasks: tasks.yaml\nauthor: "+w.Model("author", w.price)+"\n"+w.Models(w.price, "alpha", "beta")+keys)
	return must(New(must(config.Load(filepath.Join(w.dir, "candidate.yaml"), "")), Options{}))
}

func (w *workshop) try(ctx context.Context, keys string) (*result.Result, error) {
	return w.optimizer(keys).Run(ctx, func(runner.Progress) {})
}

func (w *workshop) run(keys string) *result.Result { return must(w.try(w.Context(), keys)) }

func (w *workshop) events(kind ledger.Type) []ledger.Event {
	log := must(ledger.Read(must(project.At(w.dir, ""))))
	return slices.DeleteFunc(slices.Clone(log), func(e ledger.Event) bool { return e.Type != kind })
}

func (w *workshop) subjectCalls() int {
	return len(slices.DeleteFunc(slices.Clone(w.Calls()), func(c testserver.Call) bool { return c.Model == "author" }))
}

// reflects makes the author propose these edits, in JSON, from every minibatch.
func (w *workshop) reflects(edits ...string) {
	w.SetHook(func(out http.ResponseWriter, _ *http.Request, call testserver.Call, _ int) bool {
		if !strings.Contains(call.Prompt, `"job":"reflect"`) {
			return false
		}
		testserver.Reply(out, call, `{"edits": [`+strings.Join(edits, ", ")+`]}`)
		return true
	})
}

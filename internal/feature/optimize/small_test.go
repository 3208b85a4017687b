package optimize

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/testkit/testserver"
)

// evaluate answers each dev task so often on each model, as `abtest eval` does.
func (w *workshop) evaluate(repeat int) {
	c := must(config.Load(w.optimizer("").base.Path, ""))
	must(must(harness.NewEval(c, harness.Options{}, repeat)).Run(w.Context(), result.Spent{}, func(runner.Progress) {}))
}

func TestTheAuthorReadsStoredAnswersAndNoneIsPaidForAgain(t *testing.T) {
	w := newWorkshop(t, "rate=0", 4)
	w.evaluate(3)
	stored := w.subjectCalls()
	w.reflects()
	res := w.run("optimize: {steps: 1}\n")
	if res.Spent.Trials != 0 || w.subjectCalls() != stored || res.Search.Steps[0].Failed != 16 {
		t.Errorf("%+v and %d new calls for %+v", res.Spent, w.subjectCalls()-stored, res.Search.Steps)
	}
	if last := w.Calls()[len(w.Calls())-1].Prompt; !strings.Contains(last, `"fails":"in 6 of 6 answers"`) {
		t.Errorf("the author read %s", last)
	}
}

func TestAnEvalTakesTheAnswersOfASearch(t *testing.T) {
	w := newWorkshop(t, "rate=0", 4)
	w.reflects()
	w.run("optimize: {steps: 1}\n")
	calls := w.subjectCalls()
	if w.evaluate(2); calls != 16 || w.subjectCalls() != calls {
		t.Errorf("%d calls, and then %d", calls, w.subjectCalls())
	}
}

func TestTheAdviceOfAnObstacleRemovesIt(t *testing.T) {
	for _, tasks := range []int{3, 12, 20, 40} {
		t.Run(fmt.Sprint(tasks), func(t *testing.T) {
			w := newWorkshop(t, "rate=0.1", tasks)
			w.price = "price: {input: 2000, output: 0}"
			w.write("tasks.yaml", testserver.Tasks(1, tasks))
			var obstacle *Obstacle
			if _, err := w.try(t.Context(), "budget: {usd: 0.5}\n"); !errors.As(err, &obstacle) || len(w.Calls()) > 0 || tasks == 3 && obstacle.Draft == 0 {
				t.Fatalf("%v, after %d calls", err, len(w.Calls()))
			}
			w.write("tasks.yaml", testserver.Tasks(1, tasks)+strings.ReplaceAll(testserver.Tasks(101, 100+obstacle.Draft), "}", ", split: holdout}"))
			o := w.optimizer(fmt.Sprintf("budget: {trials: %d, usd: %v}\n", obstacle.Budget.Trials, obstacle.Budget.USD))
			if _, _, err := o.prepare(); err != nil {
				t.Errorf("after %v: %v", obstacle, err)
			}
		})
	}
}

func TestAWorkedExampleIsOfADevTaskAndIsMeasuredOnTheOthers(t *testing.T) {
	w := newWorkshop(t, "rate=0 rate.w1=1 rate.w5=1", 4)
	w.SetHook(func(out http.ResponseWriter, _ *http.Request, call testserver.Call, _ int) bool {
		switch {
		case strings.Contains(call.Prompt, `"job":"reflect"`):
			testserver.Reply(out, call, `{"edits": [{"op": "append", "text": "Be calm."}]}`)
		case call.Model != "author" && strings.Contains(call.System, "a good answer is"):
			testserver.Reply(out, call, taskWord.FindString(call.Prompt))
		default:
			return false
		}
		return true
	})
	res := w.run("optimize: {steps: 1}\n")
	at := slices.IndexFunc(res.Search.Edits, func(e result.EditRecord) bool { return e.ExampleOf == "t1" })
	if at < 0 || res.Search.Edits[at].Status != result.Kept || res.Verdict != gate.Improved || res.Scope != gate.TheseTasks || !strings.Contains(res.Edit.Diff, "+Say w1") {
		t.Fatalf("%s, %s: %+v", res.Verdict, res.Scope, res.Search.Edits)
	}
	if notes := strings.Join(res.Notes, "\n"); strings.Contains(notes, "spells out") {
		t.Errorf("the search warns of its own example: %s", notes)
	}
	// The old text passes only the example's own task.
	if step := res.Search.Steps[0]; step.Before != 0 || step.After != 1 {
		t.Errorf("%+v", step)
	}
}

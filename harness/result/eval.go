package result

import (
	"fmt"
	"math"
	"slices"

	"abtest/harness/gate"
	"abtest/internal/base/wording"
	"abtest/judge"
	"abtest/tasks"
)

// KindEval is one pass over the dev tasks, which claims nothing.
const KindEval Kind = "eval"

// An Eval is what one pass over the dev tasks showed.
type Eval struct {
	// Tasks counts those that were chosen, and Narrowed means that there are more dev tasks.
	Tasks    int  `json:"tasks"`
	Narrowed bool `json:"narrowed"`
	HeldOut  int  `json:"held_out_tasks"`
	// Asked counts the answers that the pass takes, and Graded those that it has.
	Asked       int  `json:"asked"`
	Graded      int  `json:"graded"`
	OutOfBudget bool `json:"out_of_budget"`
	// Edited means that the text differs from the old one. Compared counts the old one's stored answers.
	Edited   bool `json:"edited"`
	Compared int  `json:"compared"`
	// Passed counts the checks that every answer passed, of all that were Checked: one for each task, model and check.
	Passed  int `json:"passed"`
	Checked int `json:"checked"`
	// Uncompared counts the prefer checks, which take a pair, and so are no part of Checked.
	Uncompared int `json:"uncompared,omitempty"`
	// Checks holds those that fail or newly pass, in the order of the tasks.
	Checks []EvalCheck `json:"checks"`
	Errors []EvalError `json:"errors,omitempty"`
	// Paid is what this pass added to the result's Spent.
	Paid Spent `json:"paid"`
}

// A Shift is how a check compares with the stored answers of the old text.
type Shift string

// A check has changed if it passed every time under one text, and not under the other.
const (
	NewlyPasses Shift = "newly passes"
	NewlyFails  Shift = "newly fails"
)

// An EvalCheck is one check of one task on one model.
type EvalCheck struct {
	Task string `json:"task"`
	// Opening is the start of the prompt.
	Opening string `json:"opening"`
	Model   string `json:"model"`
	Check   string `json:"check"`
	Passed  int    `json:"passed"`
	Answers int    `json:"answers"`
	Change  Shift  `json:"change,omitempty"`
	// Trial, Reason and Excerpt are of the first answer that failed. Skipped means that a required check had failed before it.
	Trial   string `json:"trial,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
	Skipped bool   `json:"skipped,omitempty"`
	// Steps are the turns and calls before that answer, in a task that has turns or tools.
	Steps []string `json:"steps,omitempty"`
}

// Fails reports whether any answer failed the check.
func (c EvalCheck) Fails() bool { return c.Passed < c.Answers }

// Status says how the check did, in a few words.
func (c EvalCheck) Status() string {
	status := "fails"
	switch {
	case c.Skipped:
		return "skipped"
	case c.Change != "":
		status = string(c.Change)
	}
	if c.Answers > 1 && c.Fails() {
		status += fmt.Sprintf(" in %d of %d", c.Answers-c.Passed, c.Answers)
	}
	return status
}

// An EvalError is a trial that has no grade.
type EvalError struct {
	Task  string `json:"task"`
	Model string `json:"model"`
	Error string `json:"error"`
}

// An EvalAnswer is a trial of a pass, with its texts. Key tells its task from all others.
type EvalAnswer struct {
	Trial, Key, Model string
	Arm               Role
	Task              *tasks.Task
	Outcome
}

// ConcludeEval makes the result that of a pass with these answers.
func (r *Result) ConcludeEval(v *Eval, answers []EvalAnswer, i CommandLine) {
	type cell struct{ task, model string }
	var order []cell
	present, old := map[cell][]EvalAnswer{}, map[cell][]EvalAnswer{}
	for _, a := range answers {
		switch c := (cell{a.Key, a.Model}); {
		case a.Arm == Before && a.Grade != nil:
			old[c] = append(old[c], a)
			v.Compared++
		case a.Arm == Before:
		case a.Grade == nil:
			v.Errors = append(v.Errors, EvalError{a.Task.ID, a.Model, Cause(a.Error)})
		default:
			if present[c] = append(present[c], a); len(present[c]) == 1 {
				order = append(order, c)
			}
			v.Graded++
		}
	}
	v.Checks = []EvalCheck{}
	for _, c := range order {
		v.addChecks(present[c], old[c])
	}
	r.Kind, r.Eval, r.Stage, r.Scope, r.Arms = KindEval, v, gate.Eval, gate.SeenTasks, map[Role]ArmSummary{}
	r.Stages = []StageSummary{{Stage: gate.Eval, Tasks: v.Tasks, Trials: v.Graded + len(v.Errors), Errors: len(v.Errors), Stopped: "it is one pass"}}
	switch {
	case v.OutOfBudget || v.Passed == v.Checked && (v.Graded < v.Asked || v.Checked == 0):
		r.Verdict = gate.Inconclusive
	case v.Passed < v.Checked:
		r.Verdict = gate.Failed
	default:
		r.Verdict = gate.Passed
	}
	r.Reason, r.Next = v.sentence(r), v.nextStep(r, i)
}

// addChecks counts the checks of one task on one model.
func (v *Eval) addChecks(present, old []EvalAnswer) {
	task := present[0].Task
	for n, check := range task.Checks {
		fails := func(a EvalAnswer) bool { return !a.Grade.Checks[n].Passed }
		if check.Kind == tasks.Prefer {
			// Only an empty answer fails it alone.
			if !slices.ContainsFunc(present, func(a EvalAnswer) bool { return !a.Grade.Comparable() }) {
				v.Uncompared++
				continue
			}
		}
		c := EvalCheck{Task: task.ID, Opening: excerpt(task.Message(), openingLength), Model: present[0].Model, Check: check.Label(), Answers: len(present)}
		for _, a := range present {
			switch found := a.Grade.Checks[n]; {
			case found.Passed, found.Preference == judge.Unpaired:
				c.Passed++
			case c.Trial == "" || c.Skipped && !found.Skipped:
				c.Trial, c.Skipped, c.Reason = a.Trial, found.Skipped, excerpt(found.Reason+" "+found.Stderr, reasonLength)
				c.Excerpt = tellingPart(a.Reply.Work.AnswerIn(check.Turn, a.Reply.Text), check, found.Reason)
				c.Steps = stepsOf(*task, a.Reply.Work)
			}
		}
		// A check that was skipped may have passed.
		unknown := c.Skipped || slices.ContainsFunc(old, func(a EvalAnswer) bool { return a.Grade.Checks[n].Skipped })
		if failed := slices.ContainsFunc(old, fails); len(old) > 0 && !unknown && failed != c.Fails() {
			if c.Change = NewlyFails; failed {
				c.Change = NewlyPasses
			}
		}
		if v.Checked++; !c.Fails() {
			v.Passed++
		}
		if c.Fails() || c.Change != "" {
			v.Checks = append(v.Checks, c)
		}
	}
}

func (v *Eval) count(change Shift) (n int) {
	for _, c := range v.Checks {
		if c.Change == change {
			n++
		}
	}
	return n
}

func (v *Eval) sentence(r *Result) string {
	clause := fmt.Sprintf("%d of %s passed", v.Passed, wording.Plural(v.Checked, "check"))
	switch {
	case v.OutOfBudget && v.Graded == 0:
		return "The budget ran out before the first answer."
	case v.OutOfBudget:
		clause = fmt.Sprintf("the budget ran out after %d of %d answers; so far, %s", v.Graded, v.Asked, clause)
	case len(v.Errors) > 0:
		clause += fmt.Sprintf(", and %d of %s ended in an error", len(v.Errors), wording.Plural(v.Asked, "trial"))
	}
	if v.Uncompared > 0 {
		clause += fmt.Sprintf("; %s had no pair to compare, which takes `abtest run`", wording.Plural(v.Uncompared, "prefer check"))
	}
	sentence, gained, lost := wording.Sentence(clause, r.Simulated), v.count(NewlyPasses), v.count(NewlyFails)
	old := r.BeforeName()
	switch {
	case gained+lost > 0:
		return fmt.Sprintf("%s Against the stored answers of %s: %d newly passing, %d newly failing. One pass proves nothing, as answers vary by chance.",
			sentence, old, gained, lost)
	case v.Compared > 0:
		return fmt.Sprintf("%s No check differs from the stored answers of %s. One pass proves nothing, as answers vary by chance.", sentence, old)
	}
	return sentence
}

func (v *Eval) nextStep(r *Result, i CommandLine) NextStep {
	whole := i.Without("--watch", 0)
	for slices.Contains(whole.Words, "--task") {
		whole = whole.Without("--task", 1)
	}
	run := whole.Without("--repeat", 1).Without("--fresh", 0)
	if len(run.Words) > 1 {
		run.Words = slices.Concat(run.Words[:1], []string{"run"}, run.Words[2:])
	}
	gained := v.count(NewlyPasses) > v.count(NewlyFails)
	switch {
	case r.Edit.Excerpt && !v.OutOfBudget && r.Errors() == 0:
		return NextStep{"See which prompts and providers can be compared", run.Without("--prompt", 1).Run()}
	case v.OutOfBudget:
		budget := r.Setup.Budget
		if v.Paid.Trials >= budget.Trials {
			i.Budget = fmt.Sprintf(" --trials %d --usd %g", max(budget.Trials, v.Asked-v.Graded), budget.USD)
		} else {
			rest := r.Spent.USD / float64(max(r.Spent.Trials, 1)) * float64(v.Asked-v.Graded)
			i.Budget = fmt.Sprintf(" --usd %.0f", math.Ceil(max(2*budget.USD, 1.5*rest)))
		}
		return NextStep{"Get the other answers; none is paid for twice", i.Again()}
	case v.Uncompared > 0 && v.Passed == v.Checked && len(v.Errors) == 0 && v.Edited:
		return NextStep{"Have the judge compare the old answers with the new", run.Run()}
	case v.Uncompared > 0 && v.Passed == v.Checked && len(v.Errors) == 0:
		return NextStep{"Edit " + r.Edit.Skill + ", then have the judge compare the old answers with the new", run.Run()}
	case r.Verdict == gate.Inconclusive:
		return NextStep{"Mend what caused the errors, then try those trials again", i.Again()}
	case v.Narrowed && (gained || r.Verdict == gate.Passed):
		return NextStep{"See how the other tasks do", whole.Again()}
	case r.Swap != nil:
		return NextStep{"Find out how " + r.Labels().After + " really compares", run.Run()}
	case v.Edited && (gained || r.Verdict == gate.Passed):
		return NextStep{"Find out whether the edit really helps", run.Run()}
	case v.Edited && v.Compared == 0 && !v.Narrowed:
		return NextStep{"Edit it and look again or, once it is ready, find out whether the edit really helps", run.Run()}
	case r.Verdict == gate.Passed:
		return NextStep{Say: "Nothing fails, so an edit has no gain to show. Add tasks that the skill gets wrong, which `abtest tasks draft` can write"}
	}
	return NextStep{"Edit " + r.Edit.Skill + ", and look again", i.Again()}
}

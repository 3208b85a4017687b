package result

import (
	"fmt"
	"math"

	"abtest/harness/gate"
	"abtest/internal/base/wording"
)

// NextStep says what to do about the verdict.
func (r *Result) NextStep(i CommandLine) NextStep {
	if step, differs := r.swapStep(i); differs {
		return step
	}
	report := i.Command("report", r.Experiment)
	switch r.Verdict {
	case gate.Improved, gate.Fixed, gate.NoWorse:
		if r.Edit != nil && r.Edit.Excerpt {
			return NextStep{"Use " + r.Edit.After.Name + ", and read its answers", report}
		}
		return NextStep{"Keep the edit, exactly as it was tested", i.Command("apply", r.Experiment)}
	case gate.Noise:
		return NextStep{"Test an edit against this noise", i.Without("--aa", 0).Again()}
	case gate.Worse:
		return NextStep{"Keep the old text, and read the answers that got worse", report}
	case gate.Mixed:
		return NextStep{"Read where the edit falls short, then reword it", report}
	case gate.NoGain:
		return NextStep{"Read the answers that still fail, then try another edit", report}
	case gate.Saturated:
		if r.Stage == gate.Confirm {
			return NextStep{"Add new variants of the incident, marked `split: holdout`, then run again", i.Again()}
		}
		return NextStep{"Put what provoked the mistake into the tasks and run again, or measure regardless", i.Again() + " --no-screen"}
	}
	short := r.Shortfall
	switch {
	case *short != Shortfall{}:
	case r.Others != nil && r.Errors()+r.Arms[Before].InDoubt+r.Arms[After].InDoubt == 0:
		return NextStep{"Read the answers that got worse, and reword the edit so that it leaves them alone", report}
	case r.FailingScripts != nil:
		return NextStep{"Mend the script or install what it needs, then run again; the saved answers are graded again", i.Again()}
	case r.Errors() > 0 || r.Arms[Before].InDoubt+r.Arms[After].InDoubt > 0:
		return NextStep{"See why tries failed, and mend the server or raise `timeout` or `max_tokens`. Then run with another --seed", report}
	default:
		return NextStep{"Read the answers that fail, and mend the checks or add tasks that can be passed", report}
	}
	if short.Trials == 0 && r.Search != nil {
		return NextStep{Say: fmt.Sprintf("More repeats are unlikely to settle it. Add about %d more tasks, which `abtest tasks draft` can write. "+
			"Then test this text with `abtest run`, as `after`, or run `abtest optimize` for a new search", short.Tasks)}
	}
	if short.Trials == 0 {
		return NextStep{fmt.Sprintf("More repeats are unlikely to settle it. Add about %d more tasks, which `abtest tasks draft` can write, then run again", short.Tasks), i.Again()}
	}
	raised, _ := r.RaisedBudget()
	step := NextStep{fmt.Sprintf("About %d more trials should settle it", short.Trials), i.Run()}
	if short.USD > 0 {
		step.Say += " (about " + wording.Dollars(short.USD) + " more)"
	}
	step.Say += ". Nothing is paid for twice, and this budget counts what is spent already"
	step.Command += i.trialsFlag(r.Setup.Budget.Trials, raised.Trials)
	if short.USD > 0 {
		step.Command += fmt.Sprintf(" --usd %.2f", raised.USD)
	}
	return step
}

// RoundUp keeps two significant digits, since a projection has no more.
func RoundUp(n int) int {
	unit := max(10, int(math.Pow(10, math.Floor(math.Log10(float64(n)))-1)))
	return (n + unit - 1) / unit * unit
}

// AsksToReadAnswers reports whether the next step is to read, in the report, the answers that fell short.
func (r *Result) AsksToReadAnswers() bool {
	switch r.Verdict {
	case gate.Worse, gate.Mixed, gate.Blocked:
		return r.Kind != KindCompare && r.Kind != KindChanged
	case gate.NoGain:
		return r.Kind == KindRun
	}
	return false
}

// A NextStep is what to do next, in words and as a command.
type NextStep struct {
	Say     string `json:"say"`
	Command string `json:"command,omitempty"`
}

// A Shortfall is what an inconclusive experiment lacks: more trials, or more held-out tasks. With neither, something has to be mended.
type Shortfall struct {
	Trials int     `json:"trials,omitempty"`
	USD    float64 `json:"usd,omitempty"`
	Tasks  int     `json:"tasks,omitempty"`
}

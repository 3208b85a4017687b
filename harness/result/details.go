package result

import (
	"slices"
	"time"

	"abtest/harness/gate"
	"abtest/tasks"
)

// Details are a result with the trials behind it. Held-out text has been taken out and keys are masked, so they are safe to render whole.
type Details struct {
	Result *Result
	// Tasks holds every task that a trial is of. Trials is in schedule order, and empty for results made elsewhere.
	Tasks  []TaskView
	Trials []TrialView
	// Attempts lists the confirmations on the same before text, this one included.
	Attempts []AttemptView
	// UsesLeft counts the experiment's held-out tasks by the confirmations that they can still serve; 0 is retired.
	UsesLeft [tasks.MaxUses + 1]int
	// CommandLine words commands that find the same state folder.
	CommandLine CommandLine
	// Applied means that the edit has landed, and has not been reverted.
	Applied bool
	// Stamp changes whenever the details do. It is empty for those that are not from the store.
	Stamp string

	// Load reads the texts of skimmed trials.
	Load func([]TrialView) error
}

// Next returns the step that is left to do, which the result's own no longer is once the edit has landed.
func (d *Details) Next() NextStep {
	if d.Applied {
		return NextStep{"The edit is applied. After later changes, check that its gain still holds", d.CommandLine.Command("regress")}
	}
	return d.Result.Next
}

// A TaskView is a task as it may be shown. Of a hidden one, only a stand-in ID and the tags are left.
type TaskView struct {
	tasks.Task
	Hidden bool
}

// A TrialView is a trial as it may be shown. On a hidden task it keeps its figures, and loses every text.
type TrialView struct {
	ID    string     `json:"id"`
	Stage gate.Stage `json:"stage"`
	Part  string     `json:"part,omitempty"`
	Round int        `json:"round"`
	Arm   Role       `json:"arm"`
	Seed  int        `json:"seed"`
	// Task indexes the details' tasks, and Model the models of the result's setup.
	Task  int `json:"-"`
	Model int `json:"-"`
	// Rival is the trial that the judge compared it with.
	Rival string `json:"-"`
	Outcome
	// Skimmed means that its texts are still in the store.
	Skimmed bool `json:"-"`
}

// An AttemptView is one confirmation in the ledger. Verdict is empty if it has none yet.
type AttemptView struct {
	Number     int
	Bar        float64
	Time       time.Time
	Experiment string
	// Claim is what it set out to confirm. The first release recorded none.
	Claim   gate.Verdict
	Verdict gate.Verdict
	Tasks   int
}

// Whole puts the texts, as far as they may be shown, into copies of some of the details' trials.
func (d *Details) Whole(trials []TrialView) error {
	if !slices.ContainsFunc(trials, func(t TrialView) bool { return t.Skimmed }) {
		return nil
	}
	return d.Load(trials)
}

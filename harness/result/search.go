package result

import (
	"strconv"

	"fmt"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/stats"
)

// SearchStage is the stage of the optimiser's trials. No gate looks at them.
const SearchStage gate.Stage = "search"

// A SearchLog is the record of the optimiser's search. It describes, and proves nothing. All of it is of dev tasks.
type SearchLog struct {
	// ID is the id that its trials are stored under.
	ID     string       `json:"search"`
	Skill  string       `json:"skill"`
	Author string       `json:"author"`
	Plan   SearchPlan   `json:"plan"`
	Steps  []StepResult `json:"steps"`
	Edits  []EditRecord `json:"edits"`
	// Sections holds what removing each cost, if the search shrinks. SectionsLeftOut counts those that were not measured.
	Sections        []SectionCost `json:"sections,omitempty"`
	SectionsLeftOut int           `json:"sections_left_out,omitempty"`
	// Best is the highest score that a kept step was measured at. Luck flatters it.
	Best *float64 `json:"best_score"`
	// TokensBefore and TokensAfter estimate the size of the original and the final text.
	TokensBefore int `json:"tokens_before"`
	TokensAfter  int `json:"tokens_after"`
	// Notes is what the author wrote down of which edits work.
	Notes string `json:"notes,omitempty"`
	// Lapses counts the questions that the author gave no usable reply to, and LastLapse says why not.
	Lapses    int    `json:"lapses"`
	LastLapse string `json:"last_lapse,omitempty"`
	// Stopped says why the steps ended, as a clause that starts in lower case.
	Stopped string `json:"stopped"`
	Spent   Spent  `json:"spent"`
}

// A SectionCost is what removing one section of the original did to the dev score.
type SectionCost struct {
	Title  string `json:"title"`
	Tokens int    `json:"tokens"`
	// Effect is negative if the section helps. Range is two standard errors on each side, and carries no promise.
	Effect float64        `json:"effect"`
	Range  stats.Interval `json:"range"`
	Pairs  int            `json:"pairs"`
	// Edit is the place in Edits of the edit that removes it.
	Edit int `json:"edit"`
}

// A SearchPlan is an OptimizeConfig with its defaults filled in, and the trials divided. It is fixed when a search starts.
type SearchPlan struct {
	OptimizeConfig
	Shrink   bool `json:"shrink"`
	DevTasks int  `json:"dev_tasks"`
	// Pool means that each edit is judged by itself. Without it, as when shrinking, a step is kept or dropped whole.
	Pool bool `json:"pool,omitempty"`
	// EpochSteps is the length of an epoch. The last may be shorter.
	EpochSteps int `json:"epoch_steps"`
	// General means that the verdict must have that scope.
	General bool `json:"general"`
	// These add up to the budget's trials. What the others leave goes to the reserve.
	SectionTrials int `json:"section_trials,omitempty"`
	RolloutTrials int `json:"rollout_trials"`
	SearchTrials  int `json:"search_trials"`
	ReserveTrials int `json:"reserve_trials"`
}

// A StepID is a step of a search, from 1, or the update that follows the last step of an epoch. Step 0 measures the sections.
type StepID struct {
	Step   int  `json:"step"`
	Update bool `json:"epoch_update,omitempty"`
}

// Name returns such words as "step 3".
func (t StepID) Name() string {
	if t.Step == 0 {
		return "measuring the sections"
	}
	if t.Update {
		return "the update after step " + strconv.Itoa(t.Step)
	}
	return "step " + strconv.Itoa(t.Step)
}

// A StepResult is how a step went.
type StepResult struct {
	StepID
	Epoch int `json:"epoch"`
	// Limit is the most edits that it could make.
	Limit int `json:"limit"`
	// Answers counts the graded answers that the author could read, and Failed those that did not pass.
	Answers int `json:"answers"`
	Failed  int `json:"failed"`
	// Before and After are the mean scores of the incumbent and of the edited text, on fresh Pairs.
	Pairs  int     `json:"pairs"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Kept   bool    `json:"kept"`
	// Tokens is the incumbent's size afterwards.
	Tokens int `json:"tokens"`
}

// An EditStatus is what became of an edit.
type EditStatus string

// The statuses. Only a Kept edit is in the final text.
const (
	Kept     EditStatus = "kept"
	Pruned   EditStatus = "pruned"
	Rejected EditStatus = "rejected"
	Refused  EditStatus = "refused"
	Untried  EditStatus = "untried"
)

// An EditRecord follows one edit through a search.
type EditRecord struct {
	// StepID is when it was proposed.
	StepID
	Patch arms.Patch `json:"patch"`
	// Why is the author's reason for it, and Grounds the reason for its fate.
	Why     string     `json:"why"`
	Status  EditStatus `json:"fate"`
	Grounds string     `json:"grounds"`
	// ExampleOf is the id of the dev task that it shows as a worked example, if it does.
	ExampleOf string `json:"example_of,omitempty"`
}

// Count returns how many edits met a fate.
func (t *SearchLog) Count(fate EditStatus) (n int) {
	for _, edit := range t.Edits {
		n += stats.Indicator(edit.Status == fate)
	}
	return n
}

// An OptimizeConfig is the `optimize` key. It holds zero values where the choice is left to the optimiser.
type OptimizeConfig struct {
	Steps     int          `json:"steps" doc:"The length of the search." max:"1000"`
	Epochs    int          `json:"epochs" doc:"In place of steps: passes over the dev tasks." max:"1000"`
	Batch     int          `json:"batch" doc:"The answers that a step rolls out." max:"1000"`
	Minibatch int          `json:"minibatch" doc:"The answers that the author reads at once." max:"16"`
	MaxEdits  int          `json:"max_edits" doc:"The most edits in the first step." max:"20"`
	MinEdits  int          `json:"min_edits" doc:"The most edits in the last step." max:"20"`
	Schedule  EditSchedule `json:"schedule" doc:"How the most edits fall from step to step." enum:"constant linear cosine"`
	MaxTokens int          `json:"max_tokens" doc:"The size that the main file may grow to." max:"500000"`
	Reserve   float64      `json:"reserve" doc:"The share of the budget that is kept for confirming."`
}

// An EditSchedule is how the most edits in a step fall from the first step to the last.
type EditSchedule string

// The schedules.
const (
	Constant EditSchedule = "constant"
	Linear   EditSchedule = "linear"
	Cosine   EditSchedule = "cosine"
)

// A Refinement is how an edit came of one that was rejected.
type Refinement struct {
	// Of is the experiment that rejected it.
	Of       string `json:"of"`
	Misread  string `json:"misread"`
	Reworded string `json:"reworded"`
	Why      string `json:"why"`
	// Spent covers that experiment and the author.
	Spent Spent `json:"spent"`
}

// Notes says which sentence was reworded. It takes nil.
func (r *Refinement) Notes() []string {
	if r == nil {
		return nil
	}
	return []string{fmt.Sprintf("This is the edit of experiment %s with one sentence reworded by the author: %q became %q. Its reason: %s", r.Of, r.Misread, r.Reworded, r.Why)}
}

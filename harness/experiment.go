package harness

import (
	"context"
	"slices"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/digest"
	"abtest/judge"
	"abtest/tasks"
)

// Options are the choices of one run that the candidate file does not hold.
type Options struct {
	Tags     []string
	NoScreen bool
	// Fresh makes it another experiment, which takes no dev answer from any other.
	Fresh bool
	// Cases are the project's regression cases. Those of this skill must hold before an edit is promoted.
	Cases []stage.Case
	// Fleet runs the trials. Without one, this process does.
	Fleet runner.Fleet
	// CommandLine is how to word the commands that a result suggests.
	CommandLine result.CommandLine
}

// An Experiment is a candidate with its arms snapshotted. Its ID covers all that shapes an answer,
// and nothing else: not the checks, the gate, the budget or the concurrency.
type Experiment struct {
	ID string
	*config.Config
	sampling string
	options  Options
	purpose  purpose
	// search is the search that made the edit, and refinement the rejected edit that it rewords. Most edits have neither.
	search      *result.SearchLog
	refinement  *result.Refinement
	recommender Recommender
	reviewer    Reviewer
	edit        arms.Edit
	// library is nil where one skill is under test.
	library *library
	// suite is the tasks that the tags leave, and items the same in the order of their content.
	suite  []tasks.Task
	items  []runner.KeyedTask
	grader judge.Grader
	// named holds the checks that the user named as the target.
	named []gate.CheckID
	// impliedTarget means that a lesson named them. The user has then asked nothing new of a stored verdict.
	impliedTarget bool
	// guarding changes whenever the cases that guard the verdict do.
	guarding string
	// notes holds all that is worth saying before the run, those on the tasks included: what is unheeded in them, and which are lax.
	notes, unheeded, laxTasks []string
	// boundTo and boundVersions are the skill that the tasks were fitted to.
	boundTo       arms.Skill
	boundVersions []arms.Version
}

// A purpose is what an experiment is made for.
type purpose int

const (
	forVerdict purpose = iota
	forNoise
	forEval
	forInspection
	forDrafting
)

// New returns the experiment that tests an edit. It checks all that can be checked before money is spent, and writes nothing.
func New(c *config.Config, options Options) (*Experiment, error) {
	return (&Experiment{options: options}).load(c)
}

// NewLibrary returns the experiment that sets a library's recommended subsets against the whole of it.
func NewLibrary(c *config.Config, options Options, recommend Recommender) (*Experiment, error) {
	return (&Experiment{options: options, recommender: recommend}).load(c)
}

// NewAA returns the experiment that measures the old text against itself. It needs no edit.
func NewAA(c *config.Config, options Options) (*Experiment, error) {
	return (&Experiment{options: options, purpose: forNoise}).load(c)
}

// Inspect returns an experiment for looking at the tasks. It needs no edit, model or judge, and cannot run.
func Inspect(c *config.Config, options Options) (*Experiment, error) {
	return (&Experiment{options: options, purpose: forInspection}).load(c)
}

// InspectForDrafting is Inspect for a skill that may have no tasks yet.
func InspectForDrafting(c *config.Config, options Options) (*Experiment, error) {
	return (&Experiment{options: options, purpose: forDrafting}).load(c)
}

// A Reviewer has the author read the dev tasks before the first trial, within the run's budget.
type Reviewer func(context.Context, *runner.Runner, result.AuthorInput) (notes []string, err error)

// Reviewed returns the same experiment with a reviewer.
func (e Experiment) Reviewed(by Reviewer) *Experiment {
	e.reviewer = by
	return &e
}

// placesOf returns the places among the items of the tasks that have one of the prompts.
func (e *Experiment) placesOf(prompts []string) (places []int) {
	wanted := set(prompts)
	for i, item := range e.items {
		if wanted[item.Prompt] {
			places = append(places, i)
		}
	}
	return places
}

func (e *Experiment) itemsAt(places []int) []runner.KeyedTask {
	items := make([]runner.KeyedTask, len(places))
	for i, place := range places {
		items[i] = e.items[place]
	}
	return items
}

func set(members []string) map[string]bool {
	s := make(map[string]bool, len(members))
	for _, member := range members {
		s[member] = true
	}
	return s
}

func promptsOf(suite []tasks.Task) []string {
	var prompts []string
	for _, task := range suite {
		prompts = append(prompts, task.PromptKey())
	}
	slices.Sort(prompts)
	return slices.Compact(prompts)
}

// grading changes whenever a check or the judge does.
func (e *Experiment) grading() string { return digest.Of(runner.Graders(e.items)) }

// gateRules numbers the present rules of the gate. A conclusion under the first has 0.
const gateRules = 2

// settings changes whenever a verdict that is not final must be worked out again. The first rules knew of no target.
func (e *Experiment) settings(rules int) string {
	parts := []any{e.Gate, e.Holdout, e.Draw, e.Budget, e.options.NoScreen, e.Tasks, e.guarding, e.Models.Spec()}
	if e.Models.Swaps() {
		parts = append(parts, e.Models.OnceSwapped().Spec())
	}
	if rules < gateRules && (e.named == nil || e.impliedTarget) {
		first := e.Gate
		first.NoSearch, parts[0] = false, &first
		return digest.Of(parts...)
	}
	return digest.Of(parts, e.named, e.NoBaseline)
}

func (e *Experiment) labels() result.Labels { return result.LabelsFor(e.library != nil, e.swap()) }

package harness

import (
	"fmt"
	"slices"

	"abtest/internal/base/ledger"

	"abtest/arms"
	"abtest/harness/config"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/judge"
	"abtest/models"
	"abtest/tasks"
)

// load fills in the experiment from a copy of the configuration.
func (e *Experiment) load(given *config.Config) (*Experiment, error) {
	c := new(*given)
	e.Config = c
	if len(c.Models.Subjects) == 0 && e.purpose < forInspection {
		return nil, fmt.Errorf("%s: there is no model to test on; set `models: [openai/gpt-6-luna, anthropic/claude-haiku-4-5]` in a candidate file, "+
			"pass --model, or let `abtest init` choose", c.Path)
	}
	if c.NoTasks != nil && e.purpose != forDrafting {
		return nil, c.NoTasks
	}
	if err := e.admitSwap(); err != nil {
		return nil, err
	}
	e.grader, e.notes = c.Models.Grader(c.Project.Root), c.Skipped.Notes()
	if err := e.loadTexts(); err != nil || e.purpose >= forInspection {
		e.notes = slices.Concat(e.unheeded, e.notes)
		return e, err
	}
	if err := e.hideHeldOut(given.Tasks); err != nil {
		return nil, err
	}
	findings, err := e.lintEdit()
	if err != nil {
		return nil, err
	}
	guard, unguarded, err := e.guardCases(e.edit.After[0])
	if err != nil {
		return nil, err
	}
	e.guarding = guard.Digest()
	if !slices.ContainsFunc(c.Tasks, tasks.Task.NeedsJudge) && !slices.ContainsFunc(guard, (*stage.CaseRun).NeedsJudge) {
		c.Models.Judge, e.grader.Judge = nil, nil
	}
	if !slices.ContainsFunc(c.Tasks, tasks.Task.NeedsEmbeddings) {
		c.Models.Embeddings, e.grader.Embeddings = nil, nil
	}
	if err := e.checkJudge(guard); err != nil {
		return nil, err
	}
	e.items = runner.KeyTasks(e.suite, e.grader)
	if e.named, err = e.namedChecks(); err != nil {
		return nil, err
	}
	e.Budget = c.Models.Budget(e.Budget)
	e.notes = slices.Concat(findings, e.blindSpots(), e.unheeded, e.notes, e.laxTasks, unguarded, c.Models.PriceNotes(e.Budget))

	var versions []string
	for _, after := range e.edit.After {
		versions = append(versions, after.Digest())
	}
	slices.Sort(versions)
	parts := []any{e.edit.Skill.Key(), e.edit.Before.Digest(), versions, runner.Keys(e.items), c.Seed}
	if e.options.Fresh && e.purpose != forNoise {
		parts = append(parts, "fresh")
	}
	e.ID, e.sampling = c.Models.Identify(parts...)
	return e, nil
}

func (e *Experiment) loadTexts() error {
	if e.Arms.Library && (e.recommender != nil || e.purpose != forVerdict && e.purpose != forEval) {
		return e.loadLibrary()
	}
	if err := e.loadArms(); err != nil {
		return err
	}
	return e.bindTasks(e.edit.Skill, append([]arms.Version{e.edit.Before}, e.edit.After...)...)
}

func (e *Experiment) textsRequest() arms.Request {
	request := e.ArmsRequest()
	request.BeforeOnly, request.Agents = request.BeforeOnly || e.purpose == forNoise, slices.ContainsFunc(e.Models.Subjects, models.Model.IsAgent)
	return request
}

func (e *Experiment) loadArms() (err error) {
	if e.purpose == forEval {
		return e.loadPresent()
	}
	if e.Models.Swaps() {
		return e.loadSwap()
	}
	request := e.textsRequest()
	if e.edit, err = arms.Load(e.Project.Root, request); err == nil || e.purpose < forInspection {
		return err
	}
	request.BeforeOnly = true
	if e.edit, err = arms.Load(e.Project.Root, request); err == nil || request.Before.Name != "" {
		return err
	}
	// Outside git, the skill on disk is all that there is.
	request.Before = request.Skill
	e.edit, err = arms.Load(e.Project.Root, request)
	return err
}

func (e *Experiment) bindTasks(skill arms.Skill, versions ...arms.Version) (err error) {
	e.boundTo, e.boundVersions = skill, versions
	e.Tasks, e.suite, err = e.bind(e.Tasks)
	return err
}

// bind fits tasks to the skill and the models, and keeps the notes on them. The suite is those that the tags leave.
func (e *Experiment) bind(unbound []tasks.Task) (bound, suite []tasks.Task, err error) {
	if bound, e.unheeded, err = e.Models.Bind(unbound, e.boundTo, e.boundVersions...); err != nil {
		return nil, nil, err
	}
	if suite, err = tasks.Narrow(bound, e.options.Tags); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", e.Path, err)
	}
	checkable := suite
	if e.purpose >= forInspection && e.Models.Judge == nil {
		checkable = slices.DeleteFunc(slices.Clone(suite), tasks.Task.NeedsJudge)
	}
	if e.purpose >= forInspection && e.Models.Embeddings == nil {
		checkable = slices.DeleteFunc(slices.Clone(checkable), tasks.Task.NeedsEmbeddings)
	}
	if e.laxTasks, err = e.Models.Validate(checkable, e.grader); err == nil && e.purpose < forInspection {
		err = judge.TryJavaScript(suite)
	}
	return bound, suite, err
}

// hideHeldOut words the notes on the tasks again with stand-ins for held-out ids, as a note tells what a task's checks are like.
func (e *Experiment) hideHeldOut(unbound []tasks.Task) error {
	if len(e.unheeded)+len(e.laxTasks) == 0 {
		return nil
	}
	log, err := ledger.Read(e.Project)
	if err != nil {
		return err
	}
	s, _ := e.splitTasks(log) // a split without dev tasks is refused where they are needed
	seen, heldOut := set(promptsOf(s.Dev)), set(promptsOf(s.Holdout))
	var shown, hidden []tasks.Task
	for i, task := range unbound {
		if key := e.Tasks[i].PromptKey(); heldOut[key] || !seen[key] && s.rotation[key].Live() {
			task.ID = fmt.Sprintf("held-out %d", len(hidden)+1)
			hidden = append(hidden, task)
		} else {
			shown = append(shown, task)
		}
	}
	if hidden != nil {
		_, _, err = e.bind(slices.Concat(shown, hidden))
	}
	return err
}

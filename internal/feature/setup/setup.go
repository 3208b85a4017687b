// Package setup writes a first candidate file, from the skill, tasks, keys and agents that it finds.
package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/result"
	"abtest/internal/base/input"
	"abtest/models"
	"abtest/project"
)

// A Request holds the user's choices. What is empty is looked for.
type Request struct {
	Skill, Tasks string
	// Models and Judge are written as in a candidate file.
	Models                 []string
	Judge                  string
	Output                 string
	Force, SkipUnsupported bool
	// State is the state folder, and Eval and Run those commands for Output.
	State, Eval, Run string
}

// A Result says what was found and written. Its paths start at the working directory.
type Result struct {
	File      string `json:"file"`
	Skill     string `json:"skill"`
	Before    string `json:"before"`
	Edited    bool   `json:"edited"`
	Tasks     string `json:"tasks"`
	TaskCount int    `json:"task_count"`
	// Keys names the variables that are set. Their values are never kept.
	Keys   []string `json:"keys"`
	Agents []string `json:"agents"`
	Models []Choice `json:"models"`
	Judge  *Choice  `json:"judge"`
	// Notes say what the choices cost, and Problems what would stop `run`.
	Notes    []string        `json:"notes"`
	Problems []string        `json:"problems"`
	Ready    bool            `json:"ready"`
	Next     result.NextStep `json:"next"`
}

// A Choice is a model that the file names.
type Choice struct {
	Name   string        `json:"name"`
	Family string        `json:"family"`
	Price  *models.Price `json:"price"`
}

// Write makes the candidate file, and checks it as `run` would. It calls no model and starts no agent.
func Write(request Request) (*Result, error) {
	if err := request.checkOutput(); err != nil {
		return nil, err
	}
	d, err := newDraft(request)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.dir, 0o755); err != nil {
		return nil, err
	}
	if err := os.WriteFile(request.Output, []byte(d.text()), 0o644); err != nil {
		return nil, err
	}
	return d.result(request), nil
}

func (r Request) checkOutput() error {
	if !input.IsYAML(r.Output) {
		return fmt.Errorf("-o names %q, but a candidate file's name ends in .yaml", r.Output)
	}
	if _, err := os.Lstat(r.Output); err == nil && !r.Force {
		return fmt.Errorf("%s exists already; run it with `%s`, replace it with --force, or name another file with -o", r.Output, r.Run)
	}
	return nil
}

// A draft is all that goes into the file.
type draft struct {
	// dir is the file's folder, which its paths start at.
	dir       string
	offers    []models.Offer
	target    target
	suite     suite
	selection selection
}

func newDraft(request Request) (d draft, err error) {
	if d.dir, err = project.Resolve(filepath.Dir(request.Output)); err != nil {
		return d, err
	}
	p, err := project.At(project.NearestFolder(d.dir), request.State)
	if err != nil {
		return d, err
	}
	if d.target, err = findTarget(request.Skill, p, request.Output); err != nil {
		return d, err
	}
	if d.suite, err = findSuite(request, d.target, p.Root); err != nil {
		return d, err
	}
	if d.suite.path != "" && d.fromFile(d.suite.path) == filepath.Base(request.Output) {
		return d, fmt.Errorf("%s holds the tasks; name another file with -o", request.Output)
	}
	known, err := models.Offers()
	if err != nil {
		return d, err
	}
	d.offers = available(known)
	if len(d.offers) == 0 && len(request.Models) == 0 {
		return d, nothingToRun(known)
	}
	d.selection, err = selectModels(request, d.offers, d.needs())
	return d, err
}

func nothingToRun(known []models.Offer) error {
	keys, _ := models.Sources(known)
	return errors.New(`found no provider key and no agent, so there is no model to test on. Do one of these, and run init again:
  install Claude Code or Codex, and log in
  set one of ` + strings.Join(keys, ", ") + `
  name a local model:  --model ollama/qwen3
  name another server: --model '{model: NAME, family: MAKER, base_url: "http://127.0.0.1:8080/v1"}'
  name another agent:  --model '{agent: command, command: [PROGRAM], family: MAKER}'`)
}

func (d draft) needs() needs {
	n := needs{judge: d.suite.needsJudge(), agentsFirst: d.target.livesInAgents()}
	switch {
	case d.suite.needsAgent():
		n.whyAgents = "the tasks in " + d.suite.path + " can be run only by an agent"
	case d.target.onlyFrontmatter:
		n.whyAgents = "the edit changes only the frontmatter, which only an agent reads"
	}
	return n
}

func (d draft) result(request Request) *Result {
	r := &Result{
		File: request.Output, Skill: d.target.path, Before: d.target.before, Edited: d.target.edited,
		Tasks: d.suite.path, TaskCount: len(d.suite.tasks), Notes: append(d.notes(), d.suite.skipped.Notes()...), Problems: []string{},
	}
	r.Keys, r.Agents = models.Sources(d.offers)
	for _, subject := range d.selection.subjects {
		r.Models = append(r.Models, Choice{subject.Name, subject.Family, subject.Price})
	}
	if judge := d.selection.judge; judge != nil {
		r.Judge = &Choice{judge.Name, judge.Family, judge.Price}
	}
	for _, err := range d.problems(request) {
		r.Problems = append(r.Problems, err.Error())
	}
	r.Next.Command = request.Run
	switch {
	case d.suite.path == "":
		r.Next = result.NextStep{Say: "Write your tasks in " + request.Output + ", where an example shows how, and then see what fails", Command: request.Eval}
	case len(r.Problems) > 0:
		r.Next.Say = "Mend that, and then run it"
	case !d.target.edited:
		r.Next = result.NextStep{Say: "See what the skill gets wrong, before you edit it", Command: request.Eval}
	default:
		r.Ready, r.Next.Say = true, "Run it, or add --plan to see the likely cost first"
	}
	return r
}

// problems returns what `run` would refuse, apart from there being no edit yet.
func (d draft) problems(request Request) (problems []error) {
	for _, e := range d.selection.entries() {
		if err := e.CheckKey(); err != nil {
			problems = append(problems, err)
		}
	}
	if d.suite.path == "" {
		return append(problems, errors.New("there are no tasks, and `run` spends nothing until there are"))
	}
	candidate, err := config.Load(request.Output, request.State)
	if err == nil {
		build := harness.NewAA
		if d.target.edited {
			build = harness.New
		}
		_, err = build(candidate, harness.Options{})
	}
	if err != nil {
		problems = append(problems, err)
	}
	return problems
}

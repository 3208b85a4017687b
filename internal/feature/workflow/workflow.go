// Package workflow writes the GitHub workflow that checks a repository's skills.
package workflow

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"abtest/harness/result"
	"abtest/internal/base/git"
	"abtest/internal/base/input"
	"abtest/internal/base/wording"
	"abtest/internal/feature/lifecycle"
	"abtest/internal/feature/setup"
	"abtest/models"
	"abtest/project"
	"abtest/reports"
)

//go:embed workflow.yml.tmpl
var layout string

const unknownAction = "YOUR-ORG/abtest@main"

var (
	actionName = regexp.MustCompile(`^[\w.-]+/[\w./-]+@[\w./-]+$`)
	secretName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// A Request holds the user's choices. What is empty is looked for.
type Request struct {
	setup.Named
	// Action is where abtest is on GitHub, as OWNER/REPO@REF.
	Action, State string
	Force         bool
}

// A Result says what was written.
type Result struct {
	File    string          `json:"file"`
	Action  string          `json:"action"`
	Branch  string          `json:"branch"`
	State   string          `json:"dir,omitempty"`
	Models  []string        `json:"models"`
	Judge   string          `json:"judge,omitempty"`
	Secrets []string        `json:"secrets"`
	Notes   []string        `json:"notes"`
	Next    result.NextStep `json:"next"`
}

// Write makes the workflow of the repository that holds the working directory. It calls no model.
func Write(request Request) (*Result, error) {
	p, err := project.Here(request.State)
	if err != nil {
		return nil, err
	}
	repo, inGit := git.Find(p.Root)
	if !inGit {
		return nil, errors.New("--ci needs a git repository; run it inside the one that holds your skills")
	}
	file := filepath.Join(string(repo), ".github", "workflows", "abtest.yml")
	r := &Result{File: wording.Relative(file), Action: cmp.Or(request.Action, unknownAction), Branch: repo.DefaultBranch()}
	if _, err := os.Lstat(file); err == nil && !request.Force {
		return nil, fmt.Errorf("%s exists already; replace it with --force", r.File)
	}
	if !actionName.MatchString(r.Action) {
		return nil, errors.New("--action takes OWNER/REPO@REF")
	}
	if request.State != "" {
		state, err := filepath.Rel(string(repo), p.State)
		if err != nil || !filepath.IsLocal(state) {
			return nil, errors.New("--dir is outside the repository, where a workflow cannot read it")
		}
		r.State = filepath.ToSlash(state)
	}
	if err := r.chooseModels(request.Named, p, repo); err != nil {
		return nil, err
	}
	if strings.Contains(fmt.Sprint(r.Models, r.Judge, r.State), "${{") {
		return nil, errors.New("a model or --dir holds ${{, which GitHub would evaluate; take it out")
	}
	var text bytes.Buffer
	page := template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"scalar": setup.Scalar}).Parse(layout))
	if err := cmp.Or(page.Execute(&text, r), os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return nil, err
	}
	r.adviseNext()
	return r, os.WriteFile(file, text.Bytes(), 0o644)
}

func (r *Result) adviseNext() {
	var steps []string
	if r.Action == unknownAction {
		steps = append(steps, "replace "+unknownAction+" in the file with abtest's repository and a release's tag")
	}
	if len(r.Secrets) > 0 {
		steps = append(steps, "add "+wording.List(r.Secrets)+" to the repository's secrets on GitHub")
	}
	r.Next.Say = wording.Capitalized(strings.Join(append(steps, "commit the file, and open a pull request"), "; "))
}

// An inventory is the models that a repository names.
type inventory struct {
	used []models.Model
	// subjects and judges are those of the first candidate file.
	subjects, judges []setup.NamedModel
	// bare counts the skills that have no model in a case or a candidate file.
	bare int
}

func (r *Result) survey(p project.Project, repo git.Repo) (found inventory, err error) {
	cases, err := lifecycle.AllCaseModels(p)
	files, listErr := repo.Unignored()
	if err := cmp.Or(err, listErr); err != nil {
		return found, err
	}
	covered := map[string]bool{}
	folder := func(skill string) string { return strings.TrimSuffix(skill, "/SKILL.md") }
	for skill, specs := range cases {
		covered[folder(skill)] = true
		for _, spec := range specs {
			model, err := models.Resolve(spec)
			if err != nil {
				return found, fmt.Errorf("a case of %s: %w", skill, err)
			}
			found.used = append(found.used, model)
		}
	}
	for _, file := range files {
		if !input.IsYAML(file) {
			continue
		}
		full := filepath.Join(string(repo), file)
		tree, err := input.ReadTree(full)
		if err != nil || !tree.IsObject() || !tree.Fields().Has("skill") || !tree.Fields().Has("models") {
			continue // most YAML files are not abtest's
		}
		subjects, judges, err := setup.ModelsIn(full, p.Root)
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("The models of %s were left out: %v.", file, err))
			continue
		}
		covered[folder(path.Join(path.Dir(file), tree.Fields().Get("skill").Text()))] = true
		if found.subjects == nil {
			found.subjects, found.judges = subjects, judges
		}
		for _, model := range slices.Concat(subjects, judges) {
			found.used = append(found.used, model.Model)
		}
	}
	for _, file := range files {
		if path.Base(file) == "SKILL.md" && !covered[path.Dir(file)] && !covered[file] {
			found.bare++
		}
	}
	return found, nil
}

// chooseModels names models only if the user did, or if some skill has none. It lists the secrets for all that may run.
func (r *Result) chooseModels(given setup.Named, p project.Project, repo git.Repo) error {
	found, err := r.survey(p, repo)
	if err != nil {
		return err
	}
	if isNamed := len(given.Models) > 0 || given.Judge != ""; isNamed || found.bare > 0 || len(found.used) == 0 {
		subjects, judges := found.subjects, found.judges
		if isNamed || subjects == nil {
			if subjects, judges, err = setup.ChooseEndpoints(given); err != nil {
				return err
			}
		}
		if subjects == nil {
			return errors.New("found no model to check the skills on; set a provider's key, such as OPENAI_API_KEY, or name one with --model")
		}
		if len(found.used) > 0 {
			r.Notes = append(r.Notes, "The workflow's models take the place of those in cases and candidate files. Once every skill has its own, you can take them out.")
		}
		for _, model := range subjects {
			r.Models, found.used = append(r.Models, model.Text), append(found.used, model.Model)
		}
		for _, model := range judges {
			r.Judge, found.used = model.Text, append(found.used, model.Model)
		}
	}
	for _, model := range found.used {
		key := model.KeyEnv
		if model.IsAgent() {
			key = cmp.Or(key, map[string]string{models.ClaudeCode: "ANTHROPIC_API_KEY", models.Codex: "OPENAI_API_KEY"}[model.Spec.Agent.Kind])
		}
		if model.IsAgent() || model.Local() {
			r.Notes = append(r.Notes, "GitHub's machines do not have "+model.Name+". Add a step before abtest's that installs it.")
		}
		if secretName.MatchString(key) {
			r.Secrets = append(r.Secrets, key)
		}
	}
	slices.Sort(r.Secrets)
	slices.Sort(r.Notes)
	r.Secrets, r.Notes = slices.Compact(r.Secrets), slices.Compact(r.Notes)
	return nil
}

// Show prints a result for people.
func Show(t reports.Terminal, r *Result) {
	t.Say("Wrote %s, for pull requests into %s. Nothing has been spent.", r.File, r.Branch)
	if len(r.Models) > 0 {
		t.Say("Tested: %s", strings.Join(r.Models, ", "))
	}
	if r.Judge != "" {
		t.Say("Judge: %s", r.Judge)
	}
	for _, note := range r.Notes {
		t.Say("Note: %s", note)
	}
	t.Next(r.Next)
}

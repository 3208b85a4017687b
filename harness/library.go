package harness

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"abtest/harness/stage"

	"abtest/arms"
	"abtest/arms/lint"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/frontmatter"
	"abtest/internal/base/input"
	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/tasks"
)

// maxCatalogueTokens limits the names and descriptions of a whole library, which are sent with every request.
const maxCatalogueTokens = 50_000

// A Recommender picks skills for each prompt from the library in a folder, and returns their folders. It calls no model.
type Recommender func(library string, prompts []string) (folders [][]string, err error)

// A library is what the arms hold where a folder of skills is under test.
type library struct {
	whole models.Library
	// choice names the skills that are recommended for each prompt. It is nil where no subset is tested.
	choice map[string][]string
}

// loadLibrary snapshots the library, and fixes each task's subset before any answer exists.
func (e *Experiment) loadLibrary() error {
	request := e.textsRequest()
	if request.Before.Name != "" {
		return fmt.Errorf("%s: a library has no old version, as the whole of it is compared with the recommended subset; leave out --before", e.Path)
	}
	snapshot, err := arms.LoadLibrary(e.Project.Root, request)
	if err != nil {
		return fmt.Errorf("%s: %w", request.Skill.Origin, err)
	}
	// Tasks are bound as to a native skill whose loading no check may ask about, since the arms have different ones.
	if err := e.bindTasks(arms.Skill{Main: "SKILL.md"}, arms.Version{}); err != nil {
		return err
	}
	if i := slices.IndexFunc(e.suite, tasks.Task.Compares); i >= 0 {
		return fmt.Errorf("%s: prefer compares two answers, and a library has three arms; use a judge check", e.suite[i].Origin)
	}
	e.library = &library{}
	e.notes = append(e.notes, e.library.stock(snapshot, e.Models)...)
	if err := e.library.checkSize(); err != nil {
		return fmt.Errorf("%s: %w", request.Skill.Origin, err)
	}
	if slices.ContainsFunc(e.Tasks, func(task tasks.Task) bool { return task.Protect }) {
		e.notes = append(e.notes, "`protect` has no effect here, as no text is changed.")
	}
	compares := e.recommender != nil
	if compares {
		if err := e.recommend(snapshot); err != nil {
			return fmt.Errorf("%s: %w", request.Skill.Origin, err)
		}
	}
	if e.edit = snapshot.Edit(e.library.choice); !compares {
		e.edit.After = []arms.Version{e.edit.Before}
	}
	return nil
}

// stock takes in the skills that agents would offer their model, and returns a note on the others.
func (l *library) stock(snapshot *arms.Library, set runner.ModelSet) (notes []string) {
	var skipped []string
	for _, member := range snapshot.Members {
		// A skill with another inside it is itself loaded.
		stops := func(finding lint.Finding) bool {
			return stage.StopsLoading(set, finding) && finding.Rule != "nested-skill"
		}
		if slices.ContainsFunc(lint.Check(member.Name, member.Main, member.Files), stops) {
			skipped = append(skipped, member.Name)
			continue
		}
		l.whole = append(l.whole, models.Skill{Name: member.Name, Files: member.Files, Description: input.OneLine(frontmatter.Description(member.Text))})
	}
	if skipped == nil {
		return nil
	}
	return []string{fmt.Sprintf("Left out of every arm, as some agents would not offer such a skill to their model: %s. `abtest lint` says why.", wording.List(skipped))}
}

func (l *library) checkSize() error {
	switch tokens := wording.EstimateTokens(l.whole.Catalogue()); {
	case tokens == 0:
		return errors.New("agents would load none of these skills; `abtest lint` says why")
	case tokens > maxCatalogueTokens:
		return fmt.Errorf("the skills' names and descriptions take about %d tokens in every request, and the limit is %d; name a smaller folder, or shorten them", tokens, maxCatalogueTokens)
	}
	return nil
}

func (e *Experiment) recommend(snapshot *arms.Library) error {
	var prompts []string
	for _, task := range e.suite {
		prompts = append(prompts, task.Text())
	}
	slices.Sort(prompts)
	prompts = slices.Compact(prompts)
	picks, err := e.recommender(e.Arms.Skill.Path(), prompts)
	if err != nil {
		return err
	}
	e.library.choice = map[string][]string{}
	narrows := false
	for i, prompt := range prompts {
		var names []string
		for _, skill := range e.library.whole {
			if slices.ContainsFunc(picks[i], func(folder string) bool { return filepath.Base(folder) == skill.Name }) {
				names = append(names, skill.Name)
			}
		}
		e.library.choice[prompt], narrows = names, narrows || len(names) < len(e.library.whole)
	}
	if !narrows {
		return fmt.Errorf("every task is recommended the whole library (%s), so the two arms would be the same; test a larger library", wording.Plural(len(snapshot.Members), "skill"))
	}
	return nil
}

// subset returns the library with the files of the named skills alone.
func (l *library) subset(names []string) models.Library {
	skills := slices.Clone(l.whole)
	for i, skill := range skills {
		if !slices.Contains(names, skill.Name) {
			skills[i] = models.Skill{Name: skill.Name}
		}
	}
	return skills
}

func (l *library) none(tasks.Task) models.Library { return l.subset(nil) }

func (l *library) recommended(task tasks.Task) models.Library { return l.subset(l.choice[task.Text()]) }

// A libraryArm offers skills to choose from. They are worked out for each request, so that no task holds a copy.
type libraryArm struct {
	runner.Arm
	offer func(tasks.Task) models.Library
}

// Ask gives a chat model what an agent would make of the skills: a catalogue, and their files to read.
func (a libraryArm) Ask(task tasks.Task, subject models.Model) models.Request {
	skills := a.offer(task)
	request := runner.RequestFor(task, subject, skills.Catalogue())
	if request.Library = skills; !subject.IsAgent() {
		request.Readable, request.SharedSystem = skills.Files(), request.System() == skills.Catalogue()
	}
	return request
}

// likelyTokens estimates the mean input that skills add to a trial, if each arm that has some reads one.
func (l *library) likelyTokens(suite []tasks.Task) int {
	main := 0
	for _, skill := range l.whole {
		main += wording.EstimateTokens(string(skill.Files["SKILL.md"].Data))
	}
	// A read is a second request, with the catalogue in it again.
	catalogues := wording.EstimateTokens(l.whole.Catalogue()) + l.subsetTokens(suite)
	return 2 * (catalogues + main/len(l.whole)) / len(result.Roles)
}

// subsetTokens returns the mean length of the tasks' catalogues.
func (l *library) subsetTokens(suite []tasks.Task) (tokens int) {
	for _, task := range suite {
		tokens += wording.EstimateTokens(l.subset(l.choice[task.Text()]).Catalogue())
	}
	return tokens / max(len(suite), 1)
}

package learn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/arms/lint"
	"abtest/internal/base/input"
	"abtest/internal/feature/author"
	"abtest/internal/feature/lessons"
	"abtest/internal/feature/optimize/shape"
	"abtest/internal/feature/setup"
	"abtest/judge"
	"abtest/tasks"
)

const (
	// maxOccurrences of a lesson become tasks. The rest are evidence only.
	maxOccurrences = 10
	// maxProposals is how often the author may answer a refusal.
	maxProposals = 3
)

// A proposal is what is to be written for a group.
type proposal struct {
	Route  Route      `json:"route"`
	Reason string     `json:"reason"`
	Skill  arms.Skill `json:"skill"`
	// Before and After are the skill's main file. Append is set if the edit only adds to its end.
	Before []byte `json:"before,omitempty"`
	After  []byte `json:"after,omitempty"`
	Append string `json:"append,omitempty"`
	Diff   string `json:"diff,omitempty"`
	// Withheld means that the edit needs copies of a skill that holds a key, so it has none, and no tasks.
	Withheld bool `json:"withheld,omitempty"`

	Incident string   `json:"incident"`
	Tasks    []string `json:"tasks,omitempty"`
	// Flaws are those of the mined tasks that were dropped.
	Flaws []author.Flaw `json:"flaws,omitempty"`
}

// A refusal is why an answer of the author's cannot be used, worded for the author.
type refusal struct{ error }

// A routing finds the place for one lesson.
type routing struct {
	*job
	group    *group
	incident Finding
	dev      []tasks.Task
	asked    author.Case
}

// propose mines the tasks first, so that their writer cannot have seen the edit, and the edit can be kept from copying them.
func (j *job) propose(ctx context.Context, g *group) (*proposal, error) {
	var occurrences []author.Occurrence
	for _, f := range g.Findings[:min(len(g.Findings), maxOccurrences)] {
		occurrences = append(occurrences, f.occurrence())
	}
	mined, flaws, err := j.writer.Mine(ctx, occurrences, judge.Grader{Judge: j.choice.Judge(), Root: j.book.Project.Root})
	if err != nil && !author.GaveNoReadableReply(err) {
		return nil, err
	}
	r := routing{job: j, group: g, incident: g.Findings[0]}
	incident := r.incident.request()
	if len(mined) > 0 {
		r.incident, r.dev, incident = g.Findings[mined[0].Occurrence], []tasks.Task{mined[0].Task}, mined[0].Task.Prompt
	}
	p, err := r.choose(ctx)
	if err != nil {
		return nil, err
	}
	if p.Incident, p.Flaws = incident, flaws; p.Withheld {
		return p, nil
	}
	for _, task := range mined {
		p.Tasks = append(p.Tasks, task.Entry)
	}
	return p, nil
}

func skip(reason string) *proposal { return &proposal{Route: Skipped, Reason: reason} }

// choose asks until an answer can be used, and tells the author what was wrong with the others.
func (r *routing) choose(ctx context.Context) (*proposal, error) {
	r.asked = author.Case{Lesson: r.group.Lesson, Incident: r.incident.occurrence()}
	var target *skill
	if r.incident.blamesSkill() {
		target = r.skills.at(r.incident.Skill)
	}
	for {
		var p *proposal
		var err error
		if target == nil {
			p, target, err = r.route(ctx)
		}
		if target != nil {
			p, err = r.amend(ctx, *target)
		}
		if !errors.As(err, new(refusal)) {
			return p, err
		}
		if r.asked.Refused = append(r.asked.Refused, err.Error()); len(r.asked.Refused) == maxProposals {
			return skip(fmt.Sprintf("The author's %d proposals were refused. The last: %v.", maxProposals, err)), nil
		}
	}
}

// route returns a proposal, or else the skill to edit.
func (r *routing) route(ctx context.Context) (*proposal, *skill, error) {
	listed, err := r.skills.listed(ctx, r.group.Lesson, r.group.skill())
	if err != nil {
		return nil, nil, err
	}
	switch route, err := r.writer.Route(ctx, r.asked, listed); {
	case err != nil:
		return nil, nil, err
	case route.Action == author.ToSkip:
		return skip(route.Reason), nil, nil
	case route.Action == author.ToNewSkill:
		p, err := r.create(route)
		return p, nil, err
	case r.skills.named(route.Skill) == nil:
		return nil, nil, refusal{fmt.Errorf("the project has no skill %.80q", route.Skill)}
	default:
		return nil, r.skills.named(route.Skill), nil
	}
}

func (r *routing) amend(ctx context.Context, target skill) (*proposal, error) {
	before, err := target.Present(r.book.Project.Root, nil)
	if err != nil {
		return skip(fmt.Sprintf("%s cannot be edited: %v.", target.Key(), err)), nil
	}
	rules := shape.Rules{Skill: target.Skill, Dev: r.dev}
	edit, err := r.writer.Amend(ctx, r.asked, rules, before)
	switch {
	case err != nil:
		return nil, err
	case edit == nil:
		return skip("The author found nothing to change in " + target.Key() + "."), nil
	case edit.Patch.Op == arms.Move:
		return nil, refusal{errors.New("moving a section teaches nothing")}
	}
	after, err := rules.Admit(before, edit.Patch)
	if err == nil {
		err = r.checkGeneral(before.Text, edit.Patch.Text)
	}
	if err != nil {
		return nil, refusal{fmt.Errorf("%s: %w", edit.Patch, err)}
	}
	p := &proposal{Route: Edited, Reason: edit.Why, Skill: target.Skill, Diff: target.MaskedDiff(before.Files, after.Files)}
	switch {
	case edit.Patch.Op == arms.Append && before.Files[target.Main].IsText():
		p.Append = edit.Patch.Text
	case holdsKey(before.Files[target.Main].Data) || before.Files[target.Main].Filtered:
		p.Withheld = true
	default:
		p.Before, p.After = before.Files[target.Main].Data, after.Files[target.Main].Data
	}
	return p, nil
}

// checkGeneral refuses a new text that has a key, or one of the incident's own values. An example that is made up may stay.
func (r *routing) checkGeneral(before, added string) error {
	if holdsKey([]byte(added)) {
		return errors.New("it has what looks like a key or a password; write a placeholder such as $API_KEY")
	}
	for line := range strings.Lines(added) {
		value := lessons.InstanceIn(line)
		inIncident := slices.ContainsFunc(r.incident.Turns, func(turn author.Turn) bool { return strings.Contains(turn.Text, value) })
		if value != "" && inIncident && !strings.Contains(before, value) {
			return fmt.Errorf("%q belongs to this one case; state the rule without it", value)
		}
	}
	return nil
}

var skillName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// create builds a new skill as an edit to an empty one, so that it is admitted as any edit is.
func (r *routing) create(route author.Route) (*proposal, error) {
	if !skillName.MatchString(route.Skill) {
		return nil, refusal{fmt.Errorf("%.80q is no name for a skill; use lower-case letters, digits and single hyphens", route.Skill)}
	}
	created := arms.Skill{Dir: path.Join(r.skills.home(r.incident.Evidence.Agent), route.Skill), Main: arms.SkillFile, Folder: true}
	if err := r.checkFree(created); err != nil {
		return nil, err
	}
	description := input.OneLine(route.Description)
	header := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n", setup.Scalar(route.Skill), setup.Scalar(description))
	after, err := arms.NewVersion("new", arms.Snapshot{created.Main: {Data: []byte(header)}}, created.Main)
	if err == nil {
		after, err = shape.Rules{Skill: created, Dev: r.dev}.Admit(after, arms.Patch{Op: arms.Append, Text: route.Instructions})
	}
	if err == nil {
		err = r.checkGeneral("", after.Text)
	}
	if found := lint.Check(route.Skill, created.Main, after.Files); err == nil && len(found) > 0 {
		err = errors.New(found[0].Message)
	}
	if err != nil {
		return nil, refusal{fmt.Errorf("the new skill %s: %w", route.Skill, err)}
	}
	return &proposal{Route: Created, Reason: route.Reason, Skill: created, After: after.Files[created.Main].Data, Diff: created.Diff(nil, after.Files)}, nil
}

// checkFree refuses the name of a skill, be it the user's own, of a file, or of another lesson's new skill.
func (r *routing) checkFree(created arms.Skill) error {
	known, err := r.book.All()
	if err != nil {
		return err
	}
	name := path.Base(created.Dir)
	_, missing := os.Lstat(filepath.Join(r.book.Project.Root, created.Dir))
	claimed := slices.ContainsFunc(known, func(l *lessons.Lesson) bool {
		return l.Status != lessons.Discarded && path.Base(path.Dir(l.Skill)) == name
	})
	loaded := slices.ContainsFunc(r.incident.Turns, func(turn author.Turn) bool { return strings.EqualFold(turn.Loads, name) })
	if r.skills.named(name) != nil || loaded || !os.IsNotExist(missing) || claimed {
		return refusal{fmt.Errorf("the name %s is taken; edit that skill if it is listed, or choose another name", name)}
	}
	return nil
}

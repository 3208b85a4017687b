package agent

import (
	"regexp"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/models"
)

// shellTool is the name under which every agent's commands are recorded.
const shellTool = "Bash"

// What is kept of a transcript. Past maxTranscript, steps are still listed, but briefly.
const (
	maxStepText   = 16 << 10
	maxStepOutput = 4 << 10
	maxBriefStep  = 256
	maxTranscript = 512 << 10
)

// An action is a Step at full length.
type action struct {
	models.Step
	// target is the file or pattern that a tool other than the shell was aimed at.
	target string
	// invokes names the skill under test that the agent's own tool was asked for.
	invokes string
}

// A transcript collects what an agent does, and tells its work from its reading of the skill.
type transcript struct {
	skills  placedSkills
	actions []*action
	// invoked names the skills that the agent's own mechanism put before the model.
	invoked []string
}

func (t *transcript) record(step models.Step) *action {
	a := &action{Step: step}
	t.actions = append(t.actions, a)
	return a
}

// recordIn adds a step at the end of a turn, counted from 1.
func (t *transcript) recordIn(turn int, step models.Step) {
	for i, a := range t.actions {
		if a.FromUser {
			if turn--; turn == 0 {
				t.actions = slices.Insert(t.actions, i, &action{Step: step})
				return
			}
		}
	}
	t.record(step)
}

// loaded names the skills that reached the model. One may have read SKILL.md by itself, which is how Codex loads a skill.
func (t *transcript) loaded() (names []string) {
	for _, skill := range t.skills.each {
		opening, _, _ := strings.Cut(skill.body, "\n")
		opening = strings.TrimSpace(opening)
		read := func(a *action) bool {
			if opening == "" || !strings.Contains(a.Output, opening) {
				return false
			}
			_, reads := placedSkills{each: []placedSkill{skill}}.split(a)
			return reads
		}
		if skill.installed() && (slices.Contains(t.invoked, skill.Name) || slices.ContainsFunc(t.actions, read)) {
			names = append(names, skill.Name)
		}
	}
	return names
}

var (
	commandSeparator = regexp.MustCompile(`&&|\|\||;|\n`)
	readingCommand   = regexp.MustCompile(`(?i)^\(?(cat|sed|head|tail|less|more|nl|bat|awk|e?grep|rg|ls|find|tree|wc|type|get-content)\s`)
)

// split reports whether an action reads a skill, and what else the same command line does.
func (p placedSkills) split(a *action) (rest []string, reads bool) {
	if a.Tool != shellTool {
		return nil, a.invokes != "" && p.called(a.invokes) == a.invokes || p.mentionedIn(a.target)
	}
	inside := false
	for _, part := range commandSeparator.Split(a.Text, -1) {
		part = strings.TrimSpace(part)
		mentions := p.mentionedIn(part)
		switch {
		case strings.HasPrefix(part, "cd "):
			if inside = mentions; !inside {
				rest = append(rest, part)
			}
		case (mentions || inside) && readingCommand.MatchString(part), p.native() && mentions && strings.Contains(part, arms.SkillFile):
			reads = true
		case part != "":
			rest = append(rest, part)
		}
	}
	return rest, reads
}

func (t *transcript) steps(tidy func(string) string) []models.Step {
	var steps []models.Step
	size := 0
	add := func(step models.Step) {
		textLimit, outputLimit := maxStepText, maxStepOutput
		if size > maxTranscript {
			textLimit, outputLimit = maxBriefStep, maxBriefStep
		}
		step.Text, step.Output = abridgedInput(tidy(step.Text), textLimit), abridged(tidy(step.Output), outputLimit)
		steps, size = append(steps, step), size+len(step.Text)+len(step.Output)
	}
	for _, a := range t.actions {
		step := a.Step
		rest, reads := t.skills.split(a)
		switch {
		case reads:
			step.OfSkill = true
		case t.skills.quotedIn(step.Output): // as by cat *.md
			step.Output = t.skills.without(step.Output)
		case !t.skills.mentionedIn(step.Text): // a search of the whole workspace finds the skill too
			step.Output = t.skills.unlisted(step.Output, false)
		}
		add(step)
		// The judge must not miss the work that shared a command line with the loading.
		if reads && len(rest) > 0 {
			add(models.Step{Tool: shellTool, Text: strings.Join(rest, "; "), Output: t.skills.without(a.Output), Failed: a.Failed})
		}
	}
	return steps
}

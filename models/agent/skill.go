package agent

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"abtest/arms"
	"abtest/internal/base/frontmatter"
	"abtest/models"
	"abtest/workspace"
)

// A placedSkill is a Skill with its paths in a workspace. A path is empty where no such thing is under test.
type placedSkill struct {
	models.Skill
	folder, memoryFile string
	// place matches the folder or its main file, and not those of a skill with a longer name.
	place *regexp.Regexp
	// header is the frontmatter, declared the name in it, and body the text that loading gives the model.
	header, declared, body string
}

func placeSkill(agent *models.Agent, skill models.Skill) placedSkill {
	skills, memory := cmp.Or(agent.SkillsDir, models.DefaultSkillsDir), cmp.Or(agent.MemoryFile, "AGENTS.md")
	if agent.Kind == models.ClaudeCode {
		skills, memory = ".claude/skills", "CLAUDE.md"
	}
	header, body := frontmatter.Split(string(skill.Files[arms.SkillFile].Data))
	placed := placedSkill{Skill: skill, header: header, declared: frontmatter.Name(header), body: strings.TrimSpace(body + skill.Memory)}
	if skill.Memory != "" {
		placed.memoryFile = path.Clean(filepath.ToSlash(memory))
	} else if skill.Name != "" {
		placed.folder = path.Join(filepath.ToSlash(skills), skill.Name)
		placed.place = regexp.MustCompile(literal(placed.folder) + `($|[^\w-])|(^|[^\w-])` + literal(skill.Name+"/"+arms.SkillFile))
	}
	return placed
}

// literal quotes a path for a pattern, which must be valid UTF-8.
func literal(name string) string { return regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")) }

// install hides a task's copy of the skill, from the baseline too. A task's own memory file keeps its text.
func (s placedSkill) install(space *workspace.Workspace) error {
	files := arms.Snapshot{}
	switch {
	case s.folder != "":
		for name, file := range s.Files {
			files[path.Join(s.folder, name)] = file
		}
		return space.Replace(s.folder, files)
	case s.memoryFile != "":
		text := s.Memory
		if own, found := space.Initial(s.memoryFile)[s.memoryFile]; found {
			text = string(own.Data) + "\n\n" + text
		}
		files[s.memoryFile] = arms.File{Data: []byte(text)}
	}
	return space.Write(files)
}

// remove leaves no sign of which arm worked here.
func (s placedSkill) remove(space *workspace.Workspace) error {
	place := cmp.Or(s.folder, s.memoryFile)
	if place == "" {
		return nil
	}
	return space.Replace(place, space.Initial(place))
}

func (s placedSkill) installed() bool { return s.folder != "" && len(s.Files) > 0 }

// isCalled also knows the name in the frontmatter, which may differ from the folder's.
func (s placedSkill) isCalled(name string) bool {
	return s.folder != "" && name != "" && (name == s.Name || name == s.declared)
}

var withSlashes = strings.NewReplacer(`\\`, "/", `\`, "/")

// mentionedIn reports whether a text names the skill's place.
func (s placedSkill) mentionedIn(text string) bool {
	if s.folder == "" {
		return s.memoryFile != "" && strings.Contains(text, s.memoryFile)
	}
	text = withSlashes.Replace(text)
	return strings.Contains(text, path.Dir(s.folder)+"/*") || strings.Contains(text, s.Name) && s.place.MatchString(text)
}

package learn

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abtest/models"

	"abtest/arms"
	"abtest/internal/base/frontmatter"
	"abtest/internal/base/likeness"
	"abtest/internal/base/redact"
	"abtest/internal/feature/author"
	"abtest/internal/feature/learn/harvest"
	"abtest/internal/feature/library"
	"abtest/project"
)

// maxListed is how many skills the author chooses among. Beyond that, a search chooses first.
const maxListed = 60

// A skill is one of the project's. Its text is as the author sees it, with keys masked.
type skill struct {
	arms.Skill
	name, text string
}

// A catalogue is the project's skills, and the searches that have recommended some.
type catalogue struct {
	project         project.Project
	skills          []skill
	recommendations []library.Recommendation
}

func readCatalogue(p project.Project) (*catalogue, error) {
	folders, err := arms.FindSkills(p.Root)
	if err != nil {
		return nil, err
	}
	c := &catalogue{project: p}
	for _, folder := range folders {
		located, err := arms.Locate(p.Root, folder)
		if err != nil || !filepath.IsLocal(located.Key()) {
			continue
		}
		files, _ := located.Read(p.Root, located.Main) // a skill that cannot be read cannot be edited
		if main, err := arms.NewVersion("", files, located.Main); err == nil && main.Text != "" {
			name := cmp.Or(frontmatter.Name(main.Text), filepath.Base(folder))
			c.skills = append(c.skills, skill{located, name, redact.Text(main.Text)})
		}
	}
	c.recommendations, err = library.Recommendations(p)
	return c, err
}

// named finds a skill by its name or its folder's, as agents use both.
func (c *catalogue) named(name string) *skill {
	return c.find(func(s skill) bool {
		return strings.EqualFold(s.name, name) || strings.EqualFold(path.Base(s.Dir), name)
	})
}

func (c *catalogue) at(key string) *skill {
	return c.find(func(s skill) bool { return s.Key() == key })
}

func (c *catalogue) find(matches func(skill) bool) *skill {
	if i := slices.IndexFunc(c.skills, matches); i >= 0 {
		return &c.skills[i]
	}
	return nil
}

// home returns the folder that holds most of the skills or, with none, the one in which an agent looks.
func (c *catalogue) home(agent string) string {
	counts := map[string]int{}
	for _, s := range c.skills {
		if s.Folder && s.Dir != "." {
			counts[path.Dir(s.Dir)]++
		}
	}
	switch {
	case len(counts) > 0:
		return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	case agent == harvest.ClaudeCode:
		return ".claude/skills"
	}
	return models.DefaultSkillsDir
}

// listed returns the skills that a lesson may go to, given the key of the one that was in use.
func (c *catalogue) listed(ctx context.Context, lesson, used string) (listed []author.ListedSkill, err error) {
	var matches library.Matches
	if len(c.skills) > maxListed {
		err = library.Use(c.project, c.project.Root, func(l *library.Library) (err error) {
			if err = l.Refresh(ctx); err == nil {
				matches, err = l.Search(ctx, lesson)
			}
			return err
		})
	}
	found := slices.Concat(matches.Skills, matches.LeftOut)
	for _, s := range c.skills {
		if len(c.skills) <= maxListed || s.Key() == used || slices.ContainsFunc(found, func(m library.Match) bool { return m.Path == s.Dir }) {
			header := strings.TrimSuffix(s.text, arms.Version{Text: s.text}.Body())
			listed = append(listed, author.ListedSkill{Name: s.name, Header: strings.Trim(header, "-\n"), Used: s.Key() == used})
		}
	}
	return listed, err
}

// seenIn returns the skills that a session loaded, and those that were recommended for a task which stands in it.
func (c *catalogue) seenIn(session harvest.Session) (seen []author.SeenSkill) {
	for _, name := range session.Skills {
		loaded := author.SeenSkill{Name: name, Loaded: true}
		if own := c.named(name); own != nil {
			loaded.Text = own.text
		}
		seen = append(seen, loaded)
	}
	for _, match := range c.recommendedFor(session) {
		if i := slices.IndexFunc(seen, func(s author.SeenSkill) bool { return strings.EqualFold(s.Name, match.Name) }); i >= 0 {
			seen[i].Recommended = true
		} else {
			seen = append(seen, author.SeenSkill{Name: match.Name, Recommended: true})
		}
	}
	return seen
}

func (c *catalogue) recommendedFor(session harvest.Session) (matches []library.Match) {
	var said strings.Builder
	for _, turn := range session.Turns {
		if turn.Role != harvest.Assistant {
			said.WriteString(turn.Text + "\n")
		}
	}
	folded := likeness.Fold(said.String())
	for _, r := range c.recommendations {
		if strings.Contains(folded, likeness.Fold(r.Task)) {
			matches = append(matches, r.Skills...)
		}
	}
	return matches
}

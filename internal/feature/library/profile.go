package library

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abtest/arms/lint"
)

const notShown = "nothing in its files shows it"

// profileOf says all that can be said of a skill without a model.
func profileOf(folderName string, c *contents) Profile {
	h, body := splitHeader(c.texts[c.main])
	name, _ := h.text("name")
	description, _ := h.text("description")
	s := signsOf(c, h, body)
	p := Profile{
		Name: fmt.Sprintf("%.*s", maxName, cmp.Or(name, folderName)), Description: fmt.Sprintf("%.*s", maxDescription, description),
		HasTasks: c.hasTasks, Needs: s.settledNeeds(c.texts[c.main]),
	}
	if !slices.ContainsFunc(body, func(line string) bool { return strings.TrimSpace(line) != "" }) {
		s.steps = Judgement{Is: False, Reason: "it has no instructions"}
	}
	p.Quality = Quality{OnePurpose: Judgement{}.or(Unknown, notShown), Actionable: s.steps.or(Unknown, notShown)}
	p.takeFindings(lint.Check(folderName, c.main, c.files))
	p.Checking = s.checking(p)
	return p
}

// settledNeeds says false only where there is nothing that could make it true. Prose, too, can tell an agent to do things.
func (s *signs) settledNeeds(text string) Needs {
	n, shown := s.needs, s.acts || len(s.needs.Servers)+len(s.needs.Programs) > 0
	if !shown {
		text = lower(text)
	}
	absent := func(j Judgement, cues ...string) Judgement {
		if shown || hasAny(text, cues) {
			return j.or(Unknown, notShown)
		}
		return j.or(False, "it has no commands, scripts or mention of it")
	}
	n.WritesWorkspace = n.WritesWorkspace.or(Unknown, notShown)
	n.WritesSystem = absent(n.WritesSystem, "install", "~/", "/etc/", "/usr/")
	n.Privilege = absent(n.Privilege, "sudo", "as root", "admin")
	n.Network = absent(n.Network, "://", "web", "internet", "network", "online", "download", "api")
	return n
}

func (p *Profile) takeFindings(findings []lint.Finding) {
	var missing Judgement
	for _, f := range findings {
		if f.Severity == lint.Error {
			p.LintErrors++
		}
		if f.Unloadable && p.Unloadable == "" {
			p.Unloadable = f.Message
		}
		if f.Rule == "dead-link" || f.Rule == "dead-path" {
			missing = cmp.Or(missing, Judgement{Is: False, Reason: f.Message, At: place(f.File, f.Line)})
		}
	}
	p.Quality.ReferencesPresent = missing.or(True, "lint finds no dead reference")
}

func (s *signs) checking(p Profile) Checking {
	c := Checking{Checkable: s.checker.or(Unknown, notShown)}
	isSecret := func(n Need) bool { return n.Required && secretName.MatchString(n.Name) }
	if i := slices.IndexFunc(p.Needs.Variables, isSecret); i >= 0 {
		c.Reproducible = Judgement{Is: False, Reason: "needs the secret " + p.Needs.Variables[i].Name, At: p.Needs.Variables[i].At}
	} else if p.Needs.Network.Is == False && len(p.Needs.Variables)+len(p.Needs.Systems) == 0 {
		c.Reproducible = Judgement{Is: True, Reason: "it needs nothing but a model"}
	}
	if p.HasTasks {
		c.CheapTasks = Judgement{Is: True, Reason: "it has tasks to draft more from"}
	}
	c.Reproducible, c.CheapTasks = c.Reproducible.or(Unknown, notShown), c.CheapTasks.or(Unknown, notShown)
	return c
}

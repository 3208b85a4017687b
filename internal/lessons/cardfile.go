package lessons

import (
	"fmt"
	"regexp"
	"strings"

	"abtest/arms"
	"abtest/internal/input"
	"abtest/internal/ledger"
)

// CardFile is where a skill's cards are written.
const CardFile = "references/cards.md"

const cardHeading = "# Rules from past incidents\n\nFollow these. When one of them decides what you do, run `abtest ledger use ID` if you can.\n"

// writeCard makes the skill's card file show a lesson's card, or lose it. The rest of the file stays as it is.
func (b Book) writeCard(l *Lesson) (*ledger.Change, error) {
	skill, err := b.SkillOf(l)
	if err != nil {
		return nil, err
	}
	present, err := skill.Read(b.Project.Root, skill.Main, CardFile)
	if err != nil {
		return nil, err
	}
	if _, exists := present[skill.Main]; !exists && l.Card.Exists() {
		return nil, fmt.Errorf("there is no %s to give a card to; if the skill is gone, discard the lesson as obsolete", l.Skill)
	}
	present = present.Only(CardFile)
	old, err := input.Text(present[CardFile].Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", skill.Path(CardFile), err)
	}
	id := regexp.QuoteMeta(l.ID)
	text := regexp.MustCompile(`(?ms)\n?^<!-- card `+id+` -->$.*?^<!-- end `+id+` -->$\n?`).ReplaceAllString(old, "")
	if strings.Contains(text, "\n<!-- card "+l.ID+" -->") || strings.Contains(text, "\n<!-- end "+l.ID+" -->") {
		return nil, fmt.Errorf("%s has lost one of the two comments around card %s; delete the rest of that card by hand, and try again", skill.Path(CardFile), l.ID)
	}
	if l.Card.Exists() {
		if text == "" {
			text = cardHeading
		}
		text = strings.TrimSuffix(text, "\n") + "\n" + l.cardText()
	}
	written := arms.Snapshot{}
	if strings.Contains(string(present[CardFile].Data), "\r\n") && text != cardHeading {
		written[CardFile] = arms.File{Data: []byte(strings.ReplaceAll(text, "\n", "\r\n"))}
	} else if text != cardHeading && text != "" {
		written[CardFile] = arms.File{Data: []byte(text)}
	}
	return b.change(skill, present, written), skill.Write(b.Project.Root, present, written)
}

// cardText puts each of a user's texts on one line after a label, where it cannot pass for a marker or a heading.
func (l *Lesson) cardText() string {
	line := input.OneLine
	return fmt.Sprintf("\n<!-- card %[1]s -->\n## %[1]s (%[2]s)\n\n- Rule: %s\n- Incident: %s\n- Untested because: %s\n<!-- end %[1]s -->\n",
		l.ID, l.Card.Kind, line(l.Text), line(IncidentPrompt(l.Card.Incident)), line(l.Card.Why))
}

// IncidentPrompt returns what was asked in an incident, without the checks of one that is written as a task.
func IncidentPrompt(incident string) string {
	if node, err := input.ParseYAML("incident", incident); err == nil && strings.HasPrefix(incident, "{") && node.IsObject() && node.Fields().Has("prompt") {
		return node.Fields().Get("prompt").Text()
	}
	return incident
}

// CardIsMissing reports whether a card has gone from a skill that is still there, as it may in a merge.
func (b Book) CardIsMissing(l *Lesson) bool {
	skill, err := b.SkillOf(l)
	if err != nil {
		return false
	}
	files, err := skill.Read(b.Project.Root, skill.Main, CardFile)
	_, exists := files[skill.Main]
	return err == nil && exists && !strings.Contains(string(files[CardFile].Data), "<!-- card "+l.ID+" -->")
}

// pointsAtCards reports whether the skill's main file leads a model to its cards.
func (b Book) pointsAtCards(l *Lesson) bool {
	skill, err := b.SkillOf(l)
	if err != nil {
		return false
	}
	files, err := skill.Read(b.Project.Root, skill.Main)
	return err == nil && strings.Contains(string(files[skill.Main].Data), CardFile)
}

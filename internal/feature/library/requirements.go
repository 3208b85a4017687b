package library

import (
	"regexp"
	"slices"
	"strings"

	"abtest/internal/base/input"
)

// A false requirement hides a skill. So only a declaration makes one, or a plain statement about the whole skill.

// readHeader reads `compatibility`, and the requirements that some hosts take from `metadata` or one of its keys.
func (s *signs) readHeader(file string, h header) {
	if h.mentions("metadata") && h.mentions("requires", "os:", "os :", `os"`, "os'") && h.root().At("metadata").IsObject() {
		metadata := h.root().At("metadata")
		s.readDeclared(file, metadata)
		for _, e := range metadata.Entries() {
			s.readDeclared(file, e.Value)
		}
	}
	compatibility, line := h.text("compatibility")
	s.readStatement(statement{compatibility, place(file, line), false})
}

func (s *signs) readDeclared(file string, n *input.Node) {
	requires := n.At("requires")
	declare := func(needs *[]Need, names []string, from *input.Node) {
		if len(names) > 0 {
			*needs = with(*needs, Need{Name: names[0], Or: names[1:], Required: true, At: place(file, from.Line)})
		}
	}
	bins, anyBins, env, os := requires.At("bins"), requires.At("anyBins"), requires.At("env"), n.At("os")
	for _, name := range textsOf(bins) {
		// A path lies in the skill or the user's project, and is not looked for.
		if name != "" && !strings.ContainsAny(name, `/\ `) {
			declare(&s.needs.Programs, []string{name}, bins)
		}
	}
	for _, name := range textsOf(env) {
		if variableName.MatchString(name) {
			declare(&s.needs.Variables, []string{name}, env)
		}
	}
	declare(&s.needs.Programs, textsOf(anyBins), anyBins)
	if systems, others := systemsIn(strings.Join(textsOf(os), " ")); len(others) == 0 {
		declare(&s.needs.Systems, systems, os)
	}
}

type section int

const (
	// opening is what comes before the first subheading.
	opening section = iota
	prerequisites
	elsewhere
)

func sectionUnder(heading string, before section) section {
	title := strings.ToLower(strings.Trim(heading, "#*: "))
	switch isMain := !strings.HasPrefix(heading, "###"); {
	case isMain && slices.Contains([]string{"prerequisites", "requirements", "system requirements", "dependencies"}, title):
		return prerequisites
	case before == opening && strings.HasPrefix(heading, "# "):
		return opening
	}
	return elsewhere
}

// A statement is a line of prose.
type statement struct {
	text, at string
	// listed means that it stands under a heading such as Prerequisites, where a bare name is a requirement.
	listed bool
}

// maxStatementBytes is above the specification's limit for `compatibility`.
const maxStatementBytes = 1000

var (
	markup      = strings.NewReplacer("`", "", "*", "")
	sentenceEnd = regexp.MustCompile(`\.(\s+|$)`)
	bullet      = regexp.MustCompile(`^([-+>]|\d+[.)])?\s*`)
	hedge       = regexp.MustCompile(`(?i)\b(optional(ly)?|or|if|when|for|unless|either|one of|only|not?|without|recommended|prefer\w*|otherwise|falls? back|fallback|alternative\w*|default\w*)\b|\.env\b|\be\.g\.`)
	requiring   = regexp.MustCompile(`(?i)^(this skill )?(requires|needs):? `)
	itemBreak   = regexp.MustCompile(`,? and |, `)
	// namedItem matches a name with no more than a version and words that add nothing, as in "the gh CLI 2.0+ installed".
	namedItem  = regexp.MustCompile(`(?i)^(?:the )?([a-z][\w.+-]*)(?: (?:[>=v ]*\d[\w.]*\+?|cli|is|must be|installed|available|set|on path|in path|environment variable|env var|\(required\)))*$`)
	onlySystem = regexp.MustCompile(`(?i)^(?:this skill )?(?:requires|(?:only )?(?:works|runs) (?:only )?on) (.+)$|^(?:this skill is )?(.+)[ -]only$`)
	needsNet   = regexp.MustCompile(`(?i)\b(internet|network) (access|connection)|access to the internet`)

	// knownPrograms may be required by a skill that shows no command of theirs.
	knownPrograms = setOf(`aws az bun cargo curl deno docker dotnet ffmpeg gcloud gh git go helm java jq kubectl make node npm npx pandoc perl php
		pnpm psql pwsh python python3 ruby sqlite3 terraform uv wget yarn`)
)

func (s *signs) readStatement(st statement) {
	if len(st.text) > maxStatementBytes || !st.listed && !hasAny(lower(st.text), []string{"requires", "needs", "only"}) {
		return
	}
	text := bullet.ReplaceAllString(markup.Replace(st.text), "")
	// A way round may follow in the next sentence, so a hedge anywhere counts.
	required := !hedge.MatchString(text)
	for _, sentence := range sentenceEnd.Split(text, -1) {
		s.readSystems(sentence, text, st.at)
		lead := requiring.FindString(sentence)
		if lead == "" && !st.listed {
			continue
		}
		if needsNet.MatchString(sentence) && required {
			note(&s.needs.Network, sentence, st.at)
		}
		for _, item := range itemBreak.Split(sentence[len(lead):], -1) {
			if match := namedItem.FindStringSubmatch(item); match != nil {
				s.readItem(match[1], Need{Required: required, At: st.at})
			}
		}
	}
}

func (s *signs) readItem(name string, need Need) {
	program := strings.TrimSuffix(strings.ToLower(name), ".js")
	switch isRun := slices.ContainsFunc(s.needs.Programs, func(n Need) bool { return n.Name == program }); {
	case variableName.MatchString(name) && strings.Contains(name, "_"):
		need.Name, need.Required = name, need.Required && !s.defined[name]
		s.needs.Variables = with(s.needs.Variables, need)
	case isRun || knownPrograms[program]:
		need.Name, need.Required = program, need.Required && !s.installed[program]
		s.needs.Programs = with(s.needs.Programs, need)
	}
}

// readSystems takes a sentence that names systems and nothing else, unless the rest of its line names more.
func (s *signs) readSystems(sentence, line, at string) {
	match := onlySystem.FindStringSubmatch(sentence)
	if match == nil || !hasAny(strings.ToLower(sentence), []string{"requires", "only"}) {
		return
	}
	systems, others := systemsIn(match[1] + match[2])
	if inLine, _ := systemsIn(line); len(systems) > 0 && len(others) == 0 && len(inLine) == len(systems) {
		s.needs.Systems = with(s.needs.Systems, Need{Name: systems[0], Or: systems[1:], Required: true, At: at})
	}
}

var (
	systemWord = regexp.MustCompile(`\pL[\pL\pN]*`)
	joiners    = setOf("and or later newer os x")
)

// systemsIn returns the systems that a text names, and its other words.
func systemsIn(text string) (systems, others []string) {
	for _, word := range systemWord.FindAllString(strings.ToLower(text), -1) {
		switch system := systemNames[word]; {
		case system == "" && !joiners[word]:
			others = append(others, word)
		case system != "" && !slices.Contains(systems, system):
			systems = append(systems, system)
		}
	}
	return systems, others
}

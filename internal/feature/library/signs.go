package library

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"abtest/internal/base/markdown"
)

// What a profile keeps of one skill.
const (
	maxNeeds       = 40
	maxReasonChars = 200
)

// signs gathers what a skill's files show. Commands and scripts show only use: a skill may be of value without any one of them.
type signs struct {
	needs Needs
	// checker is a command or script that checks a result, and steps is the first thing that the skill says to do.
	checker, steps Judgement
	// acts means that there are commands or scripts.
	acts bool
	// defined holds the variables and functions that the skill sets, and installed the programs that it installs.
	defined, installed map[string]bool
	shell              *syntax.Parser
}

func signsOf(c *contents, h header, body []string) *signs {
	s := &signs{defined: map[string]bool{}, installed: map[string]bool{}, shell: shellParsers.Get().(*syntax.Parser)}
	defer shellParsers.Put(s.shell)
	statements := s.readInstructions(c.main, body, len(h.lines))
	for _, name := range c.others() {
		s.readScript(name, c.texts[name])
	}
	s.needs.Programs = slices.DeleteFunc(s.needs.Programs, func(n Need) bool { return s.defined[n.Name] })
	s.needs.Variables = slices.DeleteFunc(s.needs.Variables, func(n Need) bool { return s.defined[n.Name] })
	s.readServers(c.main, c.texts[c.main])
	s.readHeader(c.main, h)
	for _, one := range statements {
		s.readStatement(one)
	}
	return s
}

// note makes a judgement true, and keeps its first sign.
func note(j *Judgement, reason, at string) {
	if j.Is == "" {
		*j = Judgement{Is: True, Reason: fmt.Sprintf("%.*s", maxReasonChars, reason), At: at}
	}
}

// with adds a need. A requirement replaces a mere use of the same thing.
func with(needs []Need, need Need) []Need {
	switch i := slices.IndexFunc(needs, func(n Need) bool { return n.Name == need.Name }); {
	case i < 0 && len(needs) < maxNeeds:
		return append(needs, need)
	case i >= 0 && need.Required && !needs[i].Required:
		needs[i] = need
	}
	return needs
}

func (s *signs) variable(name, at string) {
	if variableName.MatchString(name) && !standardVariables[name] && !strings.HasPrefix(name, "CLAUDE_") && !strings.HasPrefix(name, "BASH") {
		s.needs.Variables = with(s.needs.Variables, Need{Name: name, At: at})
	}
}

var (
	shellBlocks  = setOf("bash sh shell zsh console")
	numberedStep = regexp.MustCompile(`^(?i:#+ +step +)?\d+[.):] `)
)

func isNumberedStep(line string) bool {
	return (line[0] == '#' || '0' <= line[0] && line[0] <= '9') && numberedStep.MatchString(line)
}

// readInstructions reads the fenced commands, and returns the prose that may state a requirement of the whole skill.
func (s *signs) readInstructions(file string, lines []string, before int) (statements []statement) {
	section := opening
	for i := 0; i < len(lines); i++ {
		line, number := strings.TrimSpace(lines[i]), before+i+1
		switch info, length, opens := markdown.Fence(lines[i:]); {
		case line == "":
		case opens:
			if commands := commandsIn(strings.ToLower(info), lines[i+1:i+length]); commands != "" {
				note(&s.steps, "gives commands", place(file, number))
				s.readShell(shellText{file, commands, number})
			}
			i += length
		case section != prerequisites && (s.steps.Is == "" || section == opening) && isNumberedStep(line):
			note(&s.steps, "gives numbered steps", place(file, number))
			section = elsewhere
		case line[0] == '#':
			section = sectionUnder(line, section)
		case section == prerequisites && strings.HasSuffix(strings.TrimRight(line, "*_"), ":") && hedge.MatchString(line):
			section = elsewhere // as in "For the web UI:"
		case section != elsewhere || strings.HasPrefix(line, "This skill "):
			statements = append(statements, statement{line, place(file, number), section == prerequisites})
		}
	}
	return statements
}

// commandsIn returns a block's commands, each on its own line still. Where some lines have a prompt, the others are output.
func commandsIn(language string, lines []string) string {
	if language != "" && !shellBlocks[language] {
		return ""
	}
	prompted, hasPrompt := make([]string, len(lines)), false
	for i, line := range lines {
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), "$ "); ok {
			prompted[i], hasPrompt = command, true
		}
	}
	switch {
	case hasPrompt:
		return strings.Join(prompted, "\n")
	case shellBlocks[language]:
		return strings.Join(lines, "\n")
	}
	return ""
}

var (
	interpreters = map[string]string{".py": "python3", ".js": "node", ".mjs": "node", ".rb": "ruby", ".pl": "perl", ".ps1": "pwsh", ".sh": "sh", ".bash": "bash"}
	shebang      = regexp.MustCompile(`^#! ?\S*/(?:env +(?:-S +)?)?([a-z][a-z0-9]*)`)
	checkerName  = regexp.MustCompile(`^(check|lint|test|validate|verify)`)

	// The patterns of scripts are tried only on lines that have one of their cues, which is far quicker.
	readsVariable = regexp.MustCompile(`(?:environ\[|environ\.get\(|getenv\(|process\.env[.\[]|\$env:|ENV\[)["']?([A-Z][A-Z0-9_]+)["']?(,| \|\|| \?\?)?`)
	variableCues  = []string{"env", "ENV"}
	networkCues   = []string{"import requests", "import httpx", "import aiohttp", "urllib.request", "await fetch(", "axios", "Invoke-WebRequest", "Invoke-RestMethod"}
	writingCues   = []string{".write_text(", ".write_bytes(", "writeFile", `, "w")`, `, 'w')`, `, "wb")`, `, 'wb')`, `, "w",`, `, 'w',`}
)

func hasAny(text string, cues []string) bool {
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) })
}

// readScript reads a file that has a shebang, or lies in scripts/ or beside the main file. Code elsewhere is a template or an example.
func (s *signs) readScript(name, text string) {
	interpreter := ""
	if match := shebang.FindStringSubmatch(text[:min(len(text), 100)]); match != nil {
		interpreter = match[1]
	} else if path.Dir(name) == "." || strings.HasPrefix(name, "scripts/") {
		interpreter = interpreters[path.Ext(name)]
	}
	if interpreter == "" {
		return
	}
	if s.acts = true; checkerName.MatchString(path.Base(name)) {
		note(&s.checker, "has the script "+name, place(name, 1))
	}
	if !everywhere[interpreter] {
		s.needs.Programs = with(s.needs.Programs, Need{Name: interpreter, At: place(name, 1)})
	}
	if shellBlocks[interpreter] {
		s.readShell(shellText{name, text, 0})
		return
	}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		if hasAny(line, variableCues) {
			for _, match := range readsVariable.FindAllStringSubmatch(line, maxNeeds) {
				if hasDefault := match[2] != ""; !hasDefault {
					s.variable(match[1], place(name, i+1))
				}
			}
		}
		if hasAny(line, networkCues) {
			note(&s.needs.Network, "has `"+line+"`", place(name, i+1))
		}
		if hasAny(line, writingCues) {
			note(&s.needs.WritesWorkspace, "has `"+line+"`", place(name, i+1))
		}
	}
}

var serverTool = regexp.MustCompile(`mcp__([\w-]{1,80}?)__`)

func (s *signs) readServers(file, text string) {
	for _, match := range serverTool.FindAllStringSubmatchIndex(text, maxNeeds) {
		s.needs.Servers = with(s.needs.Servers, Need{Name: text[match[2]:match[3]], At: place(file, 1+strings.Count(text[:match[0]], "\n"))})
	}
}

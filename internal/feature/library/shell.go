package library

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"abtest/internal/base/input"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxShellBytes bounds what is parsed of one script or block, and so how deep it can nest.
	maxShellBytes = 64 << 10
	// maxCommandWords is how much of a command is looked at.
	maxCommandWords = 12
	// unwritten stands for a placeholder or an expansion.
	unwritten = "…"
)

var (
	// everywhere are the shell's own commands, and the programs that come with any shell.
	everywhere = setOf(`. : [ alias awk basename bash break cat cd chmod chown cmp command continue cp cut date df diff dirname du echo env eval
		exec exit export false find getopts grep gzip hash head id kill ln ls mkdir mktemp mv nohup popd printf ps pushd pwd read realpath
		return rm rmdir sed seq set sh shift shopt sleep sort source stat sudo doas tail tar tee test touch tr trap true type ulimit umask uname
		uniq unset wait wc which whoami xargs`)
	standardVariables = setOf(`ARGUMENTS EDITOR EUID HOME HOSTNAME IFS LANG LINENO OLDPWD OPTARG OPTIND OSTYPE PATH PIPESTATUS PPID PWD
		RANDOM REPLY SECONDS SHELL SKILL_DIR TERM TMPDIR UID USER`)
	systemInstallers = setOf("apt apt-get apk brew choco dnf pacman winget yum")
	fileWriters      = setOf("cp mkdir mv rm tee touch")
	networkPrograms  = setOf("aws az gcloud gh scp ssh")
	// These are what follows a program, as in "git push" and "go test".
	networkVerbs  = setOf("clone dlx fetch install login publish pull push")
	checkingWords = setOf("check lint pytest jest shellcheck test tsc unittest validate verify vet vitest")

	programName  = regexp.MustCompile(`^[a-z][a-z0-9_+-]{1,39}$`)
	variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{2,79}$`)
	secretName   = regexp.MustCompile(`(KEY|TOKEN|SECRET|PASSWORD)$`)
	placeholder  = regexp.MustCompile(`<[\pL][\pL\pN _./|-]*>`)
)

// shellParsers are kept, since making one takes as long as parsing a block of commands.
var shellParsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// A shellText is commands, and where they lie.
type shellText struct {
	file, text string
	// before counts the lines of the file above the text.
	before int
}

// readShell notes what the commands do, up to the first that cannot be parsed.
func (s *signs) readShell(t shellText) {
	text := t.text[:min(len(t.text), maxShellBytes)]
	if strings.Contains(text, "<") {
		text = placeholder.ReplaceAllString(text, unwritten)
	}
	visit := func(node syntax.Node) bool {
		at := func() string { return place(t.file, t.before+int(node.Pos().Line())) }
		switch node := node.(type) {
		case *syntax.CallExpr:
			s.readCommand(literals(node.Args), at())
		case *syntax.Redirect:
			if node.Op == syntax.RdrOut || node.Op == syntax.AppOut {
				s.writesTo(literal(node.Word.Parts), at())
			}
		case *syntax.ParamExp:
			if node.Param != nil && (node.Exp == nil || node.Exp.Op == syntax.ErrorUnsetOrNull) {
				s.variable(node.Param.Value, at())
			}
		case *syntax.Assign:
			// A key that a skill sets is a placeholder for the user's own.
			if node.Name != nil && !secretName.MatchString(node.Name.Value) {
				s.defined[node.Name.Value] = true
			}
		case *syntax.WordIter:
			s.defined[node.Name.Value] = true
		case *syntax.FuncDecl:
			if node.Name != nil {
				s.defined[node.Name.Value] = true
			}
		}
		return true
	}
	for statement, err := range s.shell.StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			break
		}
		syntax.Walk(statement, visit)
	}
}

// literal returns a word without its quotes, and with … for each expansion.
func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word += part.Value
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += literal(part.Parts)
		default:
			word += unwritten
		}
	}
	return word
}

func literals(args []*syntax.Word) []string {
	words := make([]string, 0, min(len(args), maxCommandWords))
	for _, arg := range args[:min(len(args), maxCommandWords)] {
		words = append(words, literal(arg.Parts))
	}
	return words
}

func (s *signs) readCommand(words []string, at string) {
	if len(words) == 0 {
		return
	}
	program, args := words[0], words[1:]
	shows := func(j *Judgement) {
		if j.Is == "" {
			note(j, "runs `"+input.OneLine(strings.Join(words, " "))+"`", at)
		}
	}
	s.acts = true
	if program == "sudo" || program == "doas" {
		shows(&s.needs.Privilege)
		s.readCommand(args, at)
		return
	}
	if !everywhere[program] && programName.MatchString(program) {
		s.needs.Programs = with(s.needs.Programs, Need{Name: program, At: at})
	}
	verb := ""
	if len(args) > 0 {
		verb = args[0]
	}
	installs := slices.Contains(args, "install")
	if installs {
		for _, name := range args {
			name, _, _ = strings.Cut(path.Base(name), "@")
			s.installed[name] = true
		}
	}
	if systemInstallers[program] && installs || installs && slices.Contains(args, "-g") {
		shows(&s.needs.WritesSystem)
	}
	if networkPrograms[program] || (program == "curl" || program == "wget") && slices.ContainsFunc(args, isRemote) || networkVerbs[verb] && !everywhere[program] {
		shows(&s.needs.Network)
	}
	if fileWriters[program] && len(args) > 0 {
		s.writesTo(args[len(args)-1], at)
	}
	if (verb == "-m" || verb == "run") && len(args) > 1 {
		verb = args[1] // as in "python3 -m pytest" and "npm run test"
	}
	if program != "test" && checkingWords[program] || checkingWords[verb] && !everywhere[program] {
		shows(&s.checker)
	}
}

func isRemote(word string) bool {
	return strings.Contains(word, "://") && !hasAny(word, []string{"://localhost", "://127.0.0.1", "://" + unwritten})
}

// writesTo notes the scope of a write. A path that is not written out, or is temporary, shows none.
func (s *signs) writesTo(target, at string) {
	switch {
	case target == "" || strings.HasPrefix(target, unwritten) || strings.HasPrefix(target, "/dev/") || strings.HasPrefix(target, "/tmp"):
	case target[0] == '/' || target[0] == '~':
		note(&s.needs.WritesSystem, "writes to "+target, at)
	default:
		note(&s.needs.WritesWorkspace, "writes to "+target, at)
	}
}

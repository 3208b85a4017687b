package reader

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"abtest/internal/base/cmdline"
	"abtest/internal/base/digest"
	"abtest/internal/base/input"
	"abtest/tasks"
)

var (
	// plainWord matches what a shell would take literally, as one word.
	plainWord        = regexp.MustCompile(`^[\pL\pN_./+-]+$`)
	interpreter      = regexp.MustCompile(`^(python[\d.]*|node|ruby|perl|php|bash|sh|zsh|Rscript)$`)
	underDirVariable = regexp.MustCompile(`^\$\{?` + tasks.DirVariable + `\}?/`)
)

// Program reads a command line, or a program and its arguments.
func (l *Loader) Program(n *input.Node) *tasks.Program {
	written := n.Texts()
	if len(written) == 0 || strings.TrimSpace(written[0]) == "" {
		n.Fail("script is empty; give it a program or a command line")
		return nil
	}
	var awaiting *tasks.Program
	var firstErr error
	for _, dir := range l.bases {
		program, err := l.programIn(dir, written, !n.IsList())
		if err == nil && program.Awaits == "" {
			return program
		}
		awaiting, firstErr = cmp.Or(awaiting, program), cmp.Or(firstErr, err)
	}
	if awaiting == nil {
		n.Fail("script: %w", firstErr)
	}
	return awaiting
}

// ProgramAt returns a program with its arguments, whose paths start at a folder given from the task file's.
func (l *Loader) ProgramAt(at *input.Node, folder string, words ...string) *tasks.Program {
	program, err := l.programIn(filepath.Join(l.bases[0], folder), words, false)
	if err != nil {
		at.Fail("%w", err)
	}
	return program
}

func (l *Loader) programIn(dir string, written []string, isLine bool) (*tasks.Program, error) {
	var command, words []string
	first := strings.TrimSpace(written[0])
	inShell := isLine && !plainWord.MatchString(first) && !input.IsFile(inFolder(dir, first))
	if inShell {
		command, words = []string{"sh", "-c", first}, cmdline.Words(first)
	} else {
		if filepath.Base(first) == first && input.IsFile(inFolder(dir, first)) {
			first = "./" + first // a bare name would be looked up in PATH
		}
		command = append([]string{first}, written[1:]...)
		words = command
	}
	// A bare word in a command line may be one of the shell's own, so only a path can be checked.
	if len(words) > 0 && (!inShell || plainWord.MatchString(words[0]) && strings.Contains(words[0], "/")) {
		if err := checkRunnable(dir, words[0]); err != nil {
			return nil, err
		}
	}
	relative, err := filepath.Rel(l.root, dir)
	if err != nil {
		return nil, err
	}
	sum, err := l.digestFiles(dir, words)
	if err != nil {
		return nil, err
	}
	program := &tasks.Program{Command: command, Dir: filepath.ToSlash(relative), Digest: sum, Local: localFiles(dir, command)}
	// Some interpreters exit with 1 when their script is missing, which would read as a wrong answer.
	if len(words) > 1 && interpreter.MatchString(filepath.Base(words[0])) && plainWord.MatchString(words[1]) &&
		filepath.Ext(words[1]) != "" && !input.IsFile(inFolder(dir, words[1])) {
		if !filepath.IsLocal(words[1]) {
			return nil, fmt.Errorf("%s is not in %s; check the path", words[1], dir)
		}
		program.Awaits = words[1]
	}
	return program, nil
}

// ReadNeeds adds the files that a script uses without naming them in its command.
func (l *Loader) ReadNeeds(program *tasks.Program, needs *input.Node) {
	if program == nil {
		needs.Fail("needs applies to script; remove it, or use the task's `files` for what the model should get")
		return
	}
	for _, item := range needs.List() {
		name := WithSlashes(item.Text())
		path := filepath.Join(l.root, program.Dir, name)
		if _, err := os.Stat(path); err != nil || name == "" {
			item.Fail("needs: there is no file or folder %q; write its path from the task file's folder", name)
			continue
		}
		sum, err := l.neededDigests.get(path, func() (string, error) { return l.digestNeeded(path) })
		if err != nil {
			item.Fail("needs: %w", err)
		}
		program.Needs, program.Digest = append(program.Needs, name), digest.Of(program.Digest, sum)
	}
}

// digestNeeded covers a file or a folder, less what running a script leaves there.
func (l *Loader) digestNeeded(top string) (string, error) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return "", err
	}
	sums := map[string]string{}
	err = filepath.WalkDir(top, func(found string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		leftOut := found != top && (entry.Name() == "__pycache__" || filepath.Ext(found) == ".log" || l.LeavesOut(found))
		if leftOut && entry.IsDir() {
			return fs.SkipDir
		}
		if leftOut || !input.IsFile(found) {
			return nil
		}
		data, err := input.ReadBytes(found)
		sums[filepath.ToSlash(found[len(top):])] = digest.Of(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
		return err
	})
	return digest.Of(sums), err
}

func localFiles(dir string, command []string) (names []string) {
	words := command
	if cmdline.HasShellLine(command) {
		words = append(cmdline.Words(command[2]), command[3:]...)
	}
	for _, word := range words {
		if _, name := cmdline.SplitOption(word); !filepath.IsAbs(name) && input.IsFile(filepath.Join(dir, name)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func inFolder(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func checkRunnable(dir, program string) error {
	if filepath.Base(program) == program {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not in %s or on the PATH; check the name, or install it", program, dir)
		}
		return nil
	}
	path := inFolder(dir, program)
	if !input.IsFile(path) {
		return fmt.Errorf("%s is not in %s; check the path", program, dir)
	}
	if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("%s is not executable; run chmod +x %s, or put its interpreter first", program, path)
	}
	return nil
}

// digestFiles returns "" if none of the words names a file of the project.
func (l *Loader) digestFiles(dir string, words []string) (string, error) {
	var sums []string
	for _, word := range words {
		_, name := cmdline.SplitOption(word)
		path := inFolder(dir, underDirVariable.ReplaceAllString(name, ""))
		if !l.owns(path) || !input.IsFile(path) {
			continue
		}
		sum, err := l.fileDigests.get(path, func() (string, error) { return l.digestWithImports(path) })
		if err != nil {
			return "", err
		}
		sums = append(sums, sum)
	}
	if len(sums) == 0 {
		return "", nil
	}
	return digest.Of(sums), nil
}

var sourceCode = regexp.MustCompile(`\.(py|sh|bash|[cm]?js|ts|rb|pl|php|R)$`)

// digestWithImports covers a file and, if it is a script, those of its kind beside it that it names, as by an import.
// Other files are left out, since a script may write to them.
func (l *Loader) digestWithImports(path string) (string, error) {
	if !sourceCode.MatchString(path) {
		l.Sources[path] = true
		return digestOfData(path)
	}
	siblings, _ := os.ReadDir(filepath.Dir(path)) // the script itself may still be readable
	var contents []any
	for found := []string{path}; len(contents) < len(found); {
		next := found[len(contents)]
		data, err := input.ReadBytes(next)
		if err != nil {
			return "", err
		}
		l.Sources[next], contents = true, append(contents, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
		words := strings.FieldsFunc(string(data), func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for _, sibling := range siblings {
			stem, sameKind := strings.CutSuffix(sibling.Name(), filepath.Ext(path))
			if full := filepath.Join(filepath.Dir(path), sibling.Name()); sameKind && slices.Contains(words, stem) && input.IsFile(full) && !slices.Contains(found, full) {
				found = append(found, full)
			}
		}
	}
	return digest.Of(contents...), nil
}

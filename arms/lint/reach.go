package lint

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/internal/base/input"
)

// An index finds a skill's files by the ways in which a text may name them.
type index struct {
	// folded maps the path of each file and folder, in lower case, to the real one.
	folded map[string]string
	// below lists the files at or below each path.
	below map[string][]string
	// byEnding lists files under each ending of their path, and of their folders' paths with a closing slash, in lower case.
	byEnding map[string][]string
	// byStem lists files under their name without its extension, which is how programs import each other.
	byStem map[string][]string
	// unusual lists the files whose names are more than one word of ASCII.
	unusual []string
	// hasBareName means that some file has no extension, so that any word may name it.
	hasBareName bool
}

func newIndex(files arms.Snapshot) index {
	x := index{folded: map[string]string{}, below: map[string][]string{}, byEnding: map[string][]string{}, byStem: map[string][]string{}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for name, slash := file, ""; name != "."; name, slash = path.Dir(name), "/" {
			x.below[name], x.folded[strings.ToLower(name)] = append(x.below[name], file), name
			for ending, more := strings.ToLower(name), true; more; _, ending, more = strings.Cut(ending, "/") {
				x.byEnding[ending+slash] = append(x.byEnding[ending+slash], file)
			}
		}
		base := path.Base(file)
		if stem := strings.ToLower(strings.TrimSuffix(base, path.Ext(base))); !input.IsMarkdown(file) {
			x.byStem[stem] = append(x.byStem[stem], file)
		}
		x.hasBareName = x.hasBareName || !strings.Contains(base, ".")
		if strings.ContainsFunc(base, endsWord) {
			x.unusual = append(x.unusual, file)
		}
	}
	return x
}

func (x index) has(name string) bool { return name == "." || x.below[name] != nil }

func endsWord(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '.' && r != '/' && r != '-'
}

// A mention is a place where a text names a file or a folder.
type mention struct {
	path string
	line int
}

// mentions returns the files that a text may be naming. It errs towards too many, since each spares a file a warning.
func (x index) mentions(text string, isProgram bool) (found []mention) {
	seen, number := map[string]bool{}, 0
	note := func(key string, files []string) {
		if len(files) > 0 && !seen[key] {
			seen[key] = true
			for _, file := range files {
				found = append(found, mention{file, number})
			}
		}
	}
	for line := range strings.Lines(text) {
		if number++; !isProgram && !x.hasBareName && !mayNameFile(line) {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, endsWord) {
			word = strings.ToLower(word)
			ending := x.longestEnding(strings.TrimRight(word, "."))
			note(ending, x.byEnding[ending])
			// A module, as in "import helpers" or "python -m scripts.report".
			if isProgram || strings.HasPrefix(word, "scripts.") {
				for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '.' || r == '/' }) {
					if files := x.byStem[part]; files != nil {
						note(" "+part, files)
					}
				}
			}
		}
	}
	for _, file := range x.unusual {
		if before, _, named := strings.Cut(text, path.Base(file)); named {
			found = append(found, mention{file, strings.Count(before, "\n") + 1})
		}
	}
	return found
}

// mayNameFile reports whether a line has a slash, or a dot that leads into a word. Most lines of prose have neither.
func mayNameFile(line string) bool {
	for rest, more := line, true; more; {
		if _, rest, more = strings.Cut(rest, "."); rest != "" && !endsWord(rune(rest[0])) {
			return true
		}
	}
	return strings.Contains(line, "/")
}

// longestEnding returns the longest ending of a word that names files, or "".
func (x index) longestEnding(word string) string {
	const longestPath = 1024
	word = word[max(0, len(word)-longestPath):]
	// What is left of a pattern such as references/api-*.md stands for its folder.
	if strings.HasSuffix(word, "-") || strings.HasSuffix(word, "_") {
		word, _ = path.Split(word)
	}
	for more := true; more; _, word, more = strings.Cut(word, "/") {
		if x.byEnding[word] != nil {
			return word
		}
		if strings.Contains(word, "/") && x.byEnding[word+"/"] != nil {
			return word + "/"
		}
	}
	return ""
}

// follow walks outwards from the main file. It checks the references on the way, and reports files that are far off or never met.
func (r referenceChecker) follow(main document) {
	reached, met := map[string]bool{r.main: true}, map[string]bool{}
	for queue := []string{r.main}; len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		for _, m := range r.read(file, main, len(reached) < len(r.files)) {
			if met[m.path] {
				continue
			}
			met[m.path] = true
			for _, next := range r.below[m.path] {
				if reached[next] {
					continue
				}
				reached[next], queue = true, append(queue, next)
				if file != r.main && isInstructions(file) && isInstructions(next) {
					r.findings = append(r.findings, deepReference.at(file, m.line, next,
						fmt.Sprintf("%q is reached only through this file, and an agent may not follow a second link", next), "link to it from "+r.main))
				}
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.files)) {
		if !reached[file] && (isInstructions(file) || bundled.MatchString(file) && !forPeopleOrTools.MatchString(file)) {
			r.findings = append(r.findings, unusedFile.at(file, 1, file, "nothing in the skill points to this file, so an agent will not find it", "say in "+r.main+" when to use it, or remove it"))
		}
	}
}

var (
	bundled          = regexp.MustCompile(`^(references|scripts|assets)/`)
	template         = regexp.MustCompile(`(?i)(^|/)(assets|templates?|examples|fixtures)/|template[^/]*$`)
	forPeopleOrTools = regexp.MustCompile(`(?i)(^|/)(readme|licen[cs]e|notice|changelog|contributing|security|__init__|__pycache__/|requirements|package|tests?[/_])[^/]*$`)
)

// isInstructions reports whether a file is Markdown for the agent to follow. The links in a template belong to what is made from it.
func isInstructions(file string) bool {
	return input.IsMarkdown(file) && !template.MatchString(file) && !forPeopleOrTools.MatchString(file)
}

// read checks the references in a file. While some file is still unreached, it also returns what this one names.
func (r referenceChecker) read(file string, main document, unreached bool) (named []mention) {
	d, checked := main, file == r.main || isInstructions(file)
	if file != r.main {
		data := r.files[file].Data
		if len(data) > arms.MaxTextBytes || !checked && !unreached {
			return nil
		}
		text, _ := input.Text(data) // what is not text names nothing
		d = newDocument(text, 0)
	}
	if checked {
		named = r.checkTargets(file, d)
	}
	if unreached {
		named = append(named, r.mentions(d.text, !input.IsMarkdown(file))...)
	}
	return named
}

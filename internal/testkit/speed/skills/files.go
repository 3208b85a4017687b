package skills

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

type file struct {
	path string
	data []byte
}

// skill returns the name of a skill's folder, and its files. Only the name depends on the number.
func (a *author) skill(number int) (name string, files []file) {
	name = fmt.Sprintf("%s-%s-%d", a.term(), a.term(), number)
	var reference, script string
	if a.oneIn(4) {
		reference = "references/" + a.term() + ".md"
		a.sections(a.size(2200))
		files = append(files, a.finish(reference))
	}
	if a.oneIn(5) {
		script = "scripts/" + a.oneOf("check_", "run_", "make_") + a.term() + ".py"
		a.python(a.size(1200))
		files = append(files, a.finish(script))
	}
	a.frontmatter(name)
	a.instructions(reference, script)
	return name, append(files, a.finish("SKILL.md"))
}

func (a *author) finish(path string) file {
	f := file{path, a.text}
	a.text = nil
	return f
}

// size draws from a log-normal distribution.
func (a *author) size(median float64) int { return int(median * math.Exp(0.7*a.NormFloat64())) }

func (a *author) frontmatter(name string) {
	a.add("---\nname: ", name, "\ndescription: ")
	a.phrase(10, 30)
	a.add(". Use when ")
	a.words(10 + a.IntN(30))
	if a.oneIn(5) {
		a.add(". Do not use for ", a.term())
	}
	a.add(".\n")
	if a.oneIn(2) {
		a.add("license: MIT\n")
	}
	if a.oneIn(5) {
		a.add("compatibility: Requires ", a.oneOf("git", "python3", "docker and jq", "node 20+", "network access"), ".\n")
	}
	if a.oneIn(2) {
		a.add("metadata:\n  author: ", a.term(), "\n  version: \"1.", strconv.Itoa(a.IntN(10)), "\"\n")
	}
	a.add("---\n\n")
}

func (a *author) instructions(reference, script string) {
	a.add("# ")
	a.phrase(2, 4)
	a.add("\n\n")
	a.paragraph()
	if a.oneIn(5) {
		a.add("## Prerequisites\n\n- `", a.oneOf("git", "python3", "gh", "ffmpeg"), "` installed\n- ")
		a.sentence()
		a.add("\n\n")
	}
	a.sections(a.size(3200))
	if reference != "" {
		a.add("See [", a.term(), "](", reference, ") for more.\n\n")
	}
	if script != "" {
		a.add("```bash\npython3 ", script, " --", a.term(), " <file>\n```\n")
	}
}

// sections writes until the file has about so many bytes.
func (a *author) sections(size int) {
	blocks := []func(){a.paragraph, a.paragraph, a.paragraph, a.list, a.list, a.list, a.table, a.commands, a.commands, a.sample}
	for first := true; first || len(a.text) < size; first = false {
		a.add(a.oneOf("## ", "## ", "### "))
		a.phrase(1, 4)
		a.add("\n\n")
		for range 1 + a.IntN(2) {
			blocks[a.IntN(len(blocks))]()
		}
	}
}

func (a *author) sentence() {
	a.phrase(3, 10)
	switch kind := a.IntN(60); {
	case kind < 15:
		a.add(" `", a.term(), "`")
	case kind < 25:
		a.add(" **", a.term(), "**")
	case kind < 29:
		a.add(" —")
	case kind < 30:
		a.add(" [", a.term(), "](https://example.com/", a.term(), ")")
	case kind < 40:
		a.add(",")
	}
	a.add(" ")
	a.words(1 + a.IntN(6))
	a.add(".")
}

func (a *author) paragraph() {
	for range a.IntN(4) {
		a.sentence()
		a.add(" ")
	}
	a.sentence()
	a.add("\n\n")
}

func (a *author) list() {
	numbered := a.oneIn(3)
	for i := range 2 + a.IntN(5) {
		if numbered {
			a.add(strconv.Itoa(i+1), ". ")
		} else {
			a.add("- ")
		}
		a.sentence()
		a.add("\n")
	}
	a.add("\n")
}

func (a *author) table() {
	a.add("| ", a.term(), " | ", a.term(), " |\n|---|---|\n")
	for range 2 + a.IntN(5) {
		a.add("| `", a.term(), "` | ")
		a.phrase(3, 10)
		a.add(" |\n")
	}
	a.add("\n")
}

func (a *author) commands() {
	a.add("```bash\n")
	for range 1 + a.IntN(4) {
		a.add(a.oneOf("git diff", "npm run", "python3 -m", "mkdir -p", "grep -rn", "go test", "curl -s", "cat", "# Then"), " ", a.term(), " --", a.term())
		a.add(a.oneOf("", "", "", " <file>", " | sort", " > out.json", ` "$`+strings.ToUpper(a.term())+`_DIR"`), "\n")
	}
	a.add("```\n\n")
}

func (a *author) sample() {
	a.add("```yaml\n")
	for range 3 + a.IntN(8) {
		a.add(a.term(), ": ", a.term(), "\n")
	}
	a.add("```\n\n")
}

func (a *author) python(size int) {
	a.add("#!/usr/bin/env python3\nimport json\nimport os\n\nROOT = os.environ.get(\"", strings.ToUpper(a.term()), "_DIR\", \".\")\n")
	for len(a.text) < size {
		value := a.term()
		a.add("\n\ndef ", a.term(), "_", a.term(), "(", value, ": str) -> list[str]:\n    \"\"\"")
		a.sentence()
		a.add("\"\"\"\n    with open(os.path.join(ROOT, ", value, ")) as file:\n        return json.load(file)[\"", a.term(), "\"]\n")
	}
}

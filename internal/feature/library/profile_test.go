package library

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abtest/arms"
	"abtest/internal/feature/author"
	"abtest/internal/testkit/property"
)

func contentsOf(main string, others ...string) *contents {
	c := &contents{main: "SKILL.md", files: arms.Snapshot{}, texts: map[string]string{"SKILL.md": main}}
	for pair := range slices.Chunk(others, 2) {
		c.texts[pair[0]] = pair[1]
	}
	for name, text := range c.texts {
		c.files[name] = arms.File{Data: []byte(text)}
	}
	return c
}

func withKeys(keys string) string { return "---\nname: s\ndescription: d\n" + keys + "\n---\nDo it.\n" }
func withBody(body string) string { return skillText("s", "d", body) }
func bash(commands string) string { return "```bash\n" + commands + "\n```\n" }

// listed writes needs as "a|b! c", where ! marks a requirement.
func listed(n Needs) string {
	var all []string
	for _, need := range slices.Concat(n.Systems, n.Programs, n.Variables, n.Servers) {
		all = append(all, strings.Join(append([]string{need.Name}, need.Or...), "|")+only(need.Required, "!"))
	}
	return strings.Join(all, " ")
}

func TestRequirementsAreToldFromMentions(t *testing.T) {
	for _, c := range []struct {
		text, want string
		runs       Answer
	}{
		{withKeys(`metadata: {host: {os: [darwin], requires: {bins: [jq], anyBins: [bun, node], env: [A_KEY]}}}`), "macos! jq! bun|node! A_KEY!", False},
		{withKeys("metadata:\n  os: linux, macos"), "linux|macos!", True},
		{withKeys("metadata:\n  os: any"), "", True},
		{withKeys("metadata: {requires: {bins: [scripts/run.sh]}}"), "", True},
		{withKeys("compatibility: Requires git, docker, jq, and access to the internet"), "git! docker! jq!", False},
		{withKeys("compatibility: Requires Python 3.14+ and uv"), "python! uv!", False},
		{withKeys("compatibility: Requires docker or podman"), "", True},
		{withKeys("compatibility: Requires jq. Falls back to grep."), "jq", Unknown},
		{withKeys("compatibility: macOS only"), "macos!", False},
		{withKeys("compatibility: Works on macOS"), "", True},
		{withKeys("compatibility: Requires macOS or Linux"), "macos|linux!", True},
		{withKeys("compatibility: Designed for projects that use Docker"), "", True},
		{withBody("This skill only works on Windows."), "windows!", False},
		{withBody("## Copying\nmacOS only.\nRequires jq."), "", True},
		{withBody("macOS only: use pbcopy."), "", True},
		{withBody("Requires Docker knowledge."), "", True},
		{withBody("This skill does not need docker."), "", True},
		{withBody("## Prerequisites\n- The `gh` CLI\n- `GH_TOKEN` must be set\n- `jq` (optional)\n- `title` must be short"), "gh! GH_TOKEN!", False},
		{withBody("## Prerequisites\nFor the web UI:\n- Node.js 20+"), "", True},
		{withBody("## Deploying\n### Requirements\n- docker"), "", True},
		{withBody("Requires pandoc.\n" + bash("brew install pandoc")), "brew pandoc", Unknown},
		{withBody(bash("cat <file> | frob --to \"$OUT_DIR\" ${LEVEL:-1}\nNAME=x; echo $NAME $HOME")), "frob OUT_DIR", Unknown},
		{withBody(bash("cat <<END\nnot a command\nEND\n# nor this\ngreet() { echo; }; greet")), "", True},
		{withBody("```console\n$ frob it\ndone with it\n```\n```python\nprint(1)\n```\n```\nsome output\n```"), "frob", Unknown},
		{withBody("````md\n" + bash("frob") + "````"), "", True},
		{withKeys("allowed-tools: mcp__linear__create_issue"), "linear", Unknown},
	} {
		p := profileOf("s", contentsOf(c.text))
		if got, runs := listed(p.Needs), bare.runs(p); got != c.want || runs.Is != c.runs {
			t.Errorf("%s\nneeds %q and runs %+v, want %q and %s", c.text, got, runs, c.want, c.runs)
		}
	}
}

func TestScriptsShowUse(t *testing.T) {
	p := profileOf("s", contentsOf(withBody("Run it."),
		"scripts/verify.py", "import requests\n# os.environ['OLD']\nkey = os.environ[\"A_KEY\"]\nos.getenv(\"LEVEL\", 1)\n",
		"bin/tool", "#!/usr/bin/env ruby\n", "scripts/setup.sh", "sudo apt-get install jq\n", "assets/app.js", "process.env.PORT"))
	if got := listed(p.Needs); got != "ruby apt-get python3 A_KEY" {
		t.Errorf("needs %q", got)
	}
	got := []string{p.Needs.Privilege.At, p.Needs.WritesSystem.At, p.Needs.Network.At, p.Checking.Checkable.At, p.Needs.Variables[0].At}
	if want := []string{"scripts/setup.sh:1", "scripts/setup.sh:1", "scripts/setup.sh:1", "scripts/verify.py:1", "scripts/verify.py:3"}; !slices.Equal(got, want) {
		t.Errorf("shown at %q, want %q", got, want)
	}
}

func TestJudgements(t *testing.T) {
	network := func(p Profile) Judgement { return p.Needs.Network }
	references := func(p Profile) Judgement { return p.Quality.ReferencesPresent }
	actionable := func(p Profile) Judgement { return p.Quality.Actionable }
	for _, c := range []struct {
		body string
		of   func(Profile) Judgement
		is   Answer
		at   string
	}{
		{bash(`curl "https://example.com/$ID"`), network, True, "SKILL.md:6"},
		{bash(`curl "http://localhost:8000"`), network, Unknown, ""},
		{"Search the web.", network, Unknown, ""},
		{"Be brief.", network, False, ""},
		{bash("echo a > notes.md"), func(p Profile) Judgement { return p.Needs.WritesWorkspace }, True, "SKILL.md:6"},
		{bash("echo a > /dev/null"), func(p Profile) Judgement { return p.Needs.WritesSystem }, Unknown, ""},
		{bash("test -f a"), func(p Profile) Judgement { return p.Checking.Checkable }, Unknown, ""},
		{bash("go test ./..."), func(p Profile) Judgement { return p.Checking.Checkable }, True, "SKILL.md:6"},
		{bash("python3 -m pytest"), func(p Profile) Judgement { return p.Checking.Checkable }, True, "SKILL.md:6"},
		{"Requires A_KEY.", func(p Profile) Judgement { return p.Checking.Reproducible }, False, "SKILL.md:5"},
		{"See [more](more.md).", references, False, "SKILL.md:5"},
		{"Be brief.", references, True, ""},
		{"", actionable, False, ""},
		{"Intro\n1. Open it.", actionable, True, "SKILL.md:6"},
	} {
		if got := c.of(profileOf("s", contentsOf(withBody(c.body)))); got.Is != c.is || got.At != c.at || got.Reason == "" {
			t.Errorf("%q: %+v, want %s at %q", c.body, got, c.is, c.at)
		}
	}
}

func TestAnAuthorCannotDenyWhatALineShows(t *testing.T) {
	p := profileOf("s", contentsOf(withBody(bash("sudo make test"))))
	p.take(judged{"a", []author.SkillJudgement{
		{Question: author.Privilege, Answer: "false"}, {Question: author.Network, Answer: "false"},
		{Question: author.Checkable, Answer: "false"}, {Question: author.Actionable, Answer: "unknown"},
	}})
	got := []Answer{p.Needs.Privilege.Is, p.Needs.Network.Is, p.Checking.Checkable.Is, p.Quality.Actionable.Is}
	if want := []Answer{True, False, False, True}; !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}

func TestAnyTextHasAProfile(t *testing.T) {
	pieces := []string{
		"---\n", "---\nname: s\ndescription: a: b\n---\n", "metadata: [\n", "metadata: {requires: 3, os: {a: b}}\n", "```bash\n", "```", "\n", "$(", "<<E\n", "sudo ",
		"> ", "Requires ", "macOS", " only", "## Prerequisites\n", "[a](b.md)", "[a]: b.md\n", "[a]", "references/a.md", "'", "${", "x=", "文",
	}
	property.Check(t, func(t *rapid.T) {
		c := contentsOf(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), ""))
		if got := profileOf("s", c); got.Name == "" || got.Quality.ReferencesPresent.Is == "" {
			t.Fatalf("%+v", got)
		}
	})
}

func TestAMatchSaysIfAHostWouldNotLoadIt(t *testing.T) {
	for text, unloadable := range map[string]bool{
		withBody("Do it."): false, withKeys("disable-model-invocation: true"): true, "---\nname: s\n---\nDo it.\n": true,
	} {
		if why := (Skill{Profile: profileOf("s", contentsOf(text))}).match(1).Unloadable; (why != "") != unloadable {
			t.Errorf("%q gave %q", text, why)
		}
	}
}

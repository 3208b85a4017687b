//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

const repeats = 5

// freeCommands call no model. Each pass through them leaves the project much as it found it.
// $NEW is the lesson that was noted last, and the other names are those of an example.
var freeCommands = []string{
	"--help",
	"completion bash",
	"schema candidate",
	"init skills/skill-0 --model sim/a --judge sim/b --force",
	"init --ci --action owner/abtest@v1 --force",
	"lint",
	"lint skills/skill-0",
	"tasks list skills/skill-0",
	"tasks review tests/skill-0.yaml",
	"list",
	"list --all",
	"run tests/skill-0-waiting.yaml",
	"report $WAITING",
	"report $WAITING --format md -o -",
	"report $WAITING --format csv -o -",
	"report $EVAL",
	"label $WAITING",
	"label --export labels-out.csv",
	"regress",
	"regress --base HEAD",
	"run --changed --base HEAD",
	"apply $WAITING --yes",
	"revert $WAITING",
	"compare results.csv --before old --after new",
	"calibrate labels.csv",
	"comment --exit 0 --print result.json",
	"simulate tests/skill-0-useless.yaml",
	"optimize tests/skill-0.yaml --tasks more-tasks.json --author sim/author --plan",
	"learn --from transcript.jsonl --author sim/author --plan",
	"ledger note skill-0 Keep-it-short --kind wording --incident A-long-answer",
	"ledger rejudge $NEW --kind bug",
	"ledger rejudge $NEW --kind wording",
	"ledger test $NEW --held-out Another-request --contains short --model sim/a",
	"ledger rerun $NEW --held-out Request-$WORDS --contains short",
	"ledger close $NEW --exit hold --until 14d",
	"ledger restore $NEW",
	"ledger close $NEW --exit card --why It-is-rare",
	"ledger incident $NEW It-happened-again",
	"ledger close $NEW --exit discard --reason obsolete --grounds A-script-does-it",
	"ledger use $CARD",
	"ledger archive $CARD",
	"ledger restore $CARD",
	"ledger list",
	"ledger list --todo",
	"ledger show $LESSON",
	"ledger stats",
	"ledger rules",
	"ledger sweep",
	"ledger review",
	"library profile skills",
	"library recommend skills $WORDS",
	"library history",
}

// timings holds the times of each command or page, in the order of their first.
type timings struct {
	names []string
	times map[string][]time.Duration
}

func (t *timings) add(name string, took time.Duration) {
	if t.times == nil {
		t.times = map[string][]time.Duration{}
	}
	if t.times[name] == nil {
		t.names = append(t.names, name)
	}
	t.times[name] = append(t.times[name], took)
}

func (t *timings) of(name string) time.Duration { return median(t.times[name], itself) }

// print gives the median of them all, each that is over the limit, and the slowest of the rest.
func (t *timings) print(title, kind string, limit time.Duration, each bool) {
	printTime(fmt.Sprintf("%s: the median of %d %s", title, len(t.names), kind), t.of(median(t.names, t.of)), limit)
	slowest := "the slowest"
	for _, name := range slices.SortedFunc(slices.Values(t.names), func(a, b string) int { return cmp.Compare(t.of(b), t.of(a)) }) {
		switch took := t.of(name); {
		case each:
			printTime(fmt.Sprintf("%s: `%s`", title, name), took, limit)
		case limit > 0 && took > limit:
			printTime(fmt.Sprintf("%s: `%s`", title, withoutArguments(name)), took, limit)
			slowest = "the next slowest"
		default:
			printTime(fmt.Sprintf("%s: %s, `%s`", title, slowest, withoutArguments(name)), took, limit)
			return
		}
	}
}

// withoutArguments shortens a command line for the table.
func withoutArguments(line string) string {
	return strings.Join(regexp.MustCompile(`^/.*|^[a-z]+( [a-z]+( |$))?|--plan$`).FindAllString(line, -1), " ")
}

// commands times every command and page on a project of scale times the usual size.
func (b bench) commands(scale int) error {
	dir, e, err := b.project(scale)
	if err != nil {
		return err
	}
	result, err := b.abtest(dir, exits(0), "report", e.Waiting, "--format", "json", "-o", "-")
	if err := cmp.Or(err, writeFiles(dir, otherInputs(scale)), writeFiles(dir, map[string]string{"result.json": string(result.stdout)})); err != nil {
		return err
	}
	title, limit, firstLimit := "Usual project", 150*time.Millisecond, 300*time.Millisecond
	if scale > 1 {
		title, limit, firstLimit = fmt.Sprintf("× %d", scale), map[int]time.Duration{10: time.Second}[scale], 0
	}
	b.mock.take()
	pages, err := b.timePages(dir, e)
	if err != nil {
		return err
	}
	commands, err := b.timeCommands(dir, e)
	if err != nil {
		return err
	}
	if calls := b.mock.take(); calls.count > 0 {
		return fmt.Errorf("commands and pages that are free made %d calls", calls.count)
	}
	commands.print(title, "commands", limit, b.each)
	pages.print(title, "pages", limit, b.each)
	first, err := b.timeFirstCalls(dir)
	for _, name := range first.names {
		printTime(title+": "+name, first.of(name), firstLimit)
	}
	return err
}

func (e example) names() map[string]string {
	return map[string]string{"EVAL": e.Eval, "USELESS": e.Useless, "LANDED": e.Landed, "WAITING": e.Waiting, "LESSON": e.Lesson, "CARD": e.Card}
}

func (b bench) timeCommands(dir string, e example) (t timings, err error) {
	names := e.names()
	for pass := range repeats {
		names["WORDS"] = words(rand.New(rand.NewPCG(uint64(pass), 4)), 12)
		for _, line := range freeCommands {
			args := strings.Fields(line)
			for i := range args {
				args[i] = os.Expand(args[i], func(name string) string { return names[name] })
			}
			cmd := b.command(dir, b.program("abtest"), args...)
			cmd.Stdin = strings.NewReader("pass\nquit\n") // for label
			u, err := measure(cmd, exits(0))
			if err != nil {
				return t, err
			}
			if strings.HasPrefix(line, "ledger note") {
				names["NEW"] = strings.TrimSpace(string(u.stdout))
			}
			t.add(line, u.wall)
		}
	}
	return t, nil
}

// timeFirstCalls measures the wait before a new edit's first answer is asked for.
func (b bench) timeFirstCalls(dir string) (t timings, err error) {
	const path = "skills/skill-0/SKILL.md"
	skill, err := os.ReadFile(dir + "/" + path)
	for pass := 0; pass < repeats && err == nil; pass++ {
		err = writeFiles(dir, map[string]string{path: fmt.Sprintf("%s\nBe brief, take %d.\n", skill, pass)})
		for _, args := range [][]string{{"run", "--plan"}, {"eval"}, {"run", "--fresh"}} {
			_, u, runErr := b.experiment(dir, append(args, "tests/live.yaml")...)
			name, calls := "`"+strings.Join(args, " ")+"`", b.mock.take()
			if err = cmp.Or(err, runErr); calls.count > 0 {
				name, u.wall = "`"+args[0]+"`, until its first call", calls.first.Sub(u.start)
			}
			t.add(name, u.wall)
		}
	}
	return t, err
}

// otherInputs returns the files that some commands read, which grow with the project.
func otherInputs(scale int) map[string]string {
	rng := rand.New(rand.NewPCG(1, 5))
	var results, labels, transcript strings.Builder
	results.WriteString("task,arm,score\n")
	labels.WriteString("human,judge\n")
	for i := range 100 * scale {
		for range 3 {
			fmt.Fprintf(&results, "%d,old,%d\n%[1]d,new,%[3]d\n", i, rng.IntN(2), min(rng.IntN(5), 1))
		}
		mark := []string{"pass", "fail"}[i%2]
		fmt.Fprintf(&labels, "%s,%[1]s\n", mark)
		fmt.Fprintf(&transcript, `{"session": "s%d", "role": "user", "text": %q, "skill": "skill-0"}`+"\n"+`{"role": "assistant", "text": %q}`+"\n", i/10, words(rng, 30), prose(rng, 2000))
	}
	return map[string]string{"results.csv": results.String(), "labels.csv": labels.String(), "transcript.jsonl": transcript.String(), "more-tasks.json": evals(rng, 20)}
}

package fleet

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"abtest/harness"
	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/runner"
	"abtest/internal/testkit/testserver"
)

func TestWorkersAskForEmbeddings(t *testing.T) {
	f := newFixture(t)
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		answer := "[1,0]"
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), testserver.WrongAnswer) {
			answer = "[0,1]"
		}
		fmt.Fprintf(w, `{"data":[{"embedding":[1,0]},{"embedding":%s}],"usage":{"prompt_tokens":100}}`, answer)
	}))
	defer server.Close()
	f.checkWith("{similar: the word}")
	res := f.run(fmt.Sprintf("embeddings: {model: e, family: e, base_url: %q, price: {input: 10, output: 0}}", server.URL))
	billed := callUSD*float64(len(f.Calls())) + 0.001*float64(asked.Load())
	if res.Verdict != gate.Improved || math.Abs(res.Spent.USD-billed) > 1e-9 {
		t.Errorf("%s: $%g for a bill of $%g", res.Verdict, res.Spent.USD, billed)
	}
}

func TestWorkersRunSetupCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the setup and the agent are shell commands")
	}
	f := newFixture(t)
	f.write("eval.yaml", `scenarios:
  - name: reads
    prompt: Print the note.
    setup: {commands: ["echo ready > note.txt"]}
    assertions: [{type: output_contains, value: ready}]
`)
	f.write("candidate.yaml", `skill: old.md
before: old.md
after: new.md
tasks: eval.yaml
gate: {families: 1}
models: [{agent: command, family: own, command: [sh, -c, "grep -q 0.9 AGENTS.md && cat note.txt || echo no"]}]
`)
	c, err := config.Load(filepath.Join(f.dir, "candidate.yaml"), "")
	if err != nil {
		t.Fatal(err)
	}
	experiment, err := harness.New(c, harness.Options{Fleet: OnQueue(&f.queue)})
	if err != nil {
		t.Fatal(err)
	}
	res, err := experiment.Run(t.Context(), func(runner.Progress) {})
	if err != nil || !res.Verdict.Promotes() || len(f.queue.jobs) == 0 {
		t.Fatalf("%+v, %v", res, err)
	}
	if _, err := os.Stat(filepath.Join(f.dir, "note.txt")); err == nil {
		t.Error("the setup ran in the project")
	}
}

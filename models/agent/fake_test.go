package agent

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"abtest/arms"
	"abtest/internal/testkit/testmodel"
	"abtest/models"
	"abtest/workspace"
)

// The test binary doubles as an agent, which acts out the script that it is given as an argument.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "act" {
		syscall.Exit(act(os.Args[2])) // os.Exit would pause for a second under -race
	}
	os.Exit(m.Run())
}

// act prints each line that is no instruction.
func act(script string) int {
	prompt, _ := io.ReadAll(os.Stdin)
	for line := range strings.Lines(script) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "crash":
			if strings.Contains(string(prompt), rest) {
				fmt.Fprintln(os.Stderr, "it broke", os.Getenv("MY_TOKEN"))
				return 3
			}
		case "if":
			if word, last, _ := strings.Cut(rest, " "); strings.Contains(string(prompt), word) {
				fmt.Println(last)
				return 1
			}
		case "hang":
			time.Sleep(time.Hour)
		case "flood":
			for {
				fmt.Print(strings.Repeat("x", 1<<20))
			}
		case "prompt":
			fmt.Println(string(prompt))
		case "args":
			fmt.Println(os.Args[3:])
		case "say":
			fmt.Println(os.ExpandEnv(rest))
		case "cat":
			data, _ := os.ReadFile(rest)
			fmt.Println(string(data))
		case "write":
			name, text, _ := strings.Cut(os.ExpandEnv(rest), " ")
			_ = os.Remove(name)
			_ = os.MkdirAll(filepath.Dir(name), 0o755)
			_ = os.WriteFile(name, []byte(text), 0o644)
		default:
			fmt.Print(line)
		}
	}
	return 0
}

func fakeAgent(t *testing.T, kind string, script ...string) models.Spec {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	spec := models.Spec{Family: "llama", Agent: &models.Agent{Kind: kind, Command: []string{self, "act", strings.Join(script, "\n")}}}
	if kind != models.Command {
		spec.Model, spec.BaseURL = realModels[kind], "http://127.0.0.1/v1" // never called, but keeps the user's login out
	}
	return spec
}

func mustWork(t *testing.T, spec models.Spec, request models.Request) models.Reply {
	t.Helper()
	reply, err := newPool(0).Call(t.Context(), testmodel.Resolve(t, spec), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func snapshotOf(namesAndTexts ...string) arms.Snapshot {
	files := arms.Snapshot{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = arms.File{Data: []byte(namesAndTexts[i+1])}
	}
	return files
}

func writeFiles(t *testing.T, folder string, namesAndTexts ...string) {
	t.Helper()
	if err := (&workspace.Workspace{Dir: folder}).Write(snapshotOf(namesAndTexts...)); err != nil {
		t.Fatal(err)
	}
}

func newWorkspace(t *testing.T, namesAndTexts ...string) *workspace.Workspace {
	t.Helper()
	space, err := workspace.New(snapshotOf(namesAndTexts...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := space.Remove(); err != nil {
			t.Error(err)
		}
	})
	return space
}

func datesSkill(body string) models.Skill {
	return models.Skill{Name: "dates", Files: snapshotOf("SKILL.md", "---\nname: dates\ndescription: Formats dates\n---\n"+body+"\n")}
}

func newPool(concurrency int) *models.Pool {
	return models.NewPool(concurrency, map[models.Protocol]models.Transport{models.AgentProtocol: New()})
}

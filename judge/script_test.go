package judge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"abtest/tasks"
)

// The test binary doubles as the script, so the tests need no shell.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "script" {
		syscall.Exit(actAsScript(os.Args[2])) // os.Exit would pause for a second under -race
	}
	os.Exit(m.Run())
}

func actAsScript(role string) int {
	if role == "flood" {
		fmt.Fprint(os.Stderr, strings.Repeat("x", 1<<20))
		return 2
	}
	answer, _ := io.ReadAll(os.Stdin)
	switch role {
	case "echo":
		fmt.Print(string(answer))
	case "complain":
		fmt.Fprint(os.Stderr, string(answer))
		return 1
	case "reject":
		return 1
	case "crash":
		fmt.Fprint(os.Stderr, string(answer))
		return 3
	case "die":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Minute)
	case "surroundings":
		dir, _ := os.Getwd()
		fmt.Printf("%s key=%s path=%t", filepath.Base(dir), os.Getenv("OPENAI_API_KEY"), os.Getenv("PATH") != "")
	case "parent":
		child := exec.Command(os.Args[0], "script", "child")
		child.Stdin = strings.NewReader(string(answer))
		_ = child.Run()
	case "child":
		if connection, err := net.Dial("tcp", string(answer)); err == nil {
			_, _ = io.ReadAll(connection)
		}
	case "hang":
		time.Sleep(time.Minute)
	}
	return 0
}

func script(t *testing.T, role string) *tasks.Program {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return &tasks.Program{Command: []string{self, "script", role}, Dir: "."}
}

func runAlone(ctx context.Context, root string, program tasks.Program, text string, timeout time.Duration) (CheckResult, error) {
	return scriptRunner{root: root, answer: Answer{Text: text}, timeout: timeout}.run(ctx, program)
}

func TestScriptVerdicts(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made-up")
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "suite", "checks"), 0o755); err != nil {
		t.Fatal(err)
	}
	for role, want := range map[string]CheckResult{
		"echo":         {Passed: true, Reason: "$(x) é"},
		"reject":       {Reason: "the script exited with 1"},
		"surroundings": {Passed: true, Reason: "checks key= path=true"},
	} {
		program := *script(t, role)
		program.Dir = "suite/checks"
		if got, err := runAlone(t.Context(), root, program, "$(x) é\r\nsecond line", scriptTimeout); err != nil || got != want {
			t.Errorf("%s = %+v, %v; want %+v", role, got, err, want)
		}
	}
}

func TestBrokenScripts(t *testing.T) {
	for _, c := range []struct {
		program        *tasks.Program
		timeout        time.Duration
		status, stderr string
	}{
		{script(t, "crash"), scriptTimeout, "exit status 3", "secret answer"},
		{script(t, "flood"), scriptTimeout, "exit status 2", strings.Repeat("x", maxScriptOutput)},
		{script(t, "hang"), 50 * time.Millisecond, "still running", ""},
		{&tasks.Program{Command: []string{"./missing"}}, scriptTimeout, "missing", ""},
	} {
		_, err := runAlone(t.Context(), t.TempDir(), *c.program, "secret answer", c.timeout)
		broken, ok := errors.AsType[*ScriptError](err)
		if !ok || !strings.Contains(broken.Status, c.status) || broken.Stderr != c.stderr {
			t.Fatalf("%v: got %v, want a ScriptError with %q", c.program.Command, err, c.status)
		}
		if text := err.Error(); strings.Contains(text, "secret") || !strings.Contains(text, c.program.Command[0]) {
			t.Errorf("%q must name the command and not the answer", text)
		}
	}
}

func TestCancellingAScriptEndsItsChildren(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	root, program := t.TempDir(), *script(t, "parent")
	done := make(chan error, 1)
	go func() {
		_, err := runAlone(ctx, root, program, listener.Addr().String(), scriptTimeout)
		listener.Close()
		done <- err
	}()

	// The script's child holds this connection for as long as it lives.
	child, err := listener.Accept()
	if err != nil {
		t.Fatal(<-done)
	}
	defer child.Close()
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
	_ = child.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(child); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the child outlived the script")
	}
}

func TestACutLeavesNoPartOfAKey(t *testing.T) {
	const key = "made-up-0123456789"
	t.Setenv("SHOP_TOKEN", key)
	long := func(cut int) string { return strings.Repeat("\n", cut-12) + key + " was refused" }
	got, err := runAlone(t.Context(), t.TempDir(), *script(t, "complain"), long(maxScriptOutput), scriptTimeout)
	if err != nil || got.Reason != "[key]" || got.Stderr != "[key]" {
		t.Errorf("a script's output: %+v, %v", got, err)
	}
	if shown, _ := new(byteBudget(shownCalls)).take(long(shownCall), shownCall); strings.TrimSpace(shown) != "[key]" {
		t.Errorf("what the judge reads ends in %q", strings.TrimSpace(shown))
	}
}

func TestPrintsSeesAllOutputOrNone(t *testing.T) {
	program := *script(t, "echo")
	program.Expect = &tasks.Expectation{Prints: []tasks.Check{{Kind: tasks.NotContains, Value: "FAILED"}}}
	got, err := runAlone(t.Context(), t.TempDir(), program, strings.Repeat(" ", 2<<20)+"FAILED", scriptTimeout)
	if err != nil || got.Passed {
		t.Errorf("a late failure: %+v, %v", got, err)
	}
	_, err = runAlone(t.Context(), t.TempDir(), program, strings.Repeat(" ", maxCheckedOutput)+"FAILED", scriptTimeout)
	if err == nil || !strings.Contains(err.Error(), "more than 16 MB") {
		t.Errorf("past the limit: %v", err)
	}
}

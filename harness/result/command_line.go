package result

import (
	"fmt"
	"slices"
	"strings"

	"abtest/internal/base/wording"
)

// A CommandLine is how the user called abtest.
type CommandLine struct {
	// Words repeats the run without its budget flags. They are not quoted.
	Words []string
	// Budget holds those flags, each after a space.
	Budget string
	// State is the flag that leads other commands to the same state folder, if they need one.
	State string
	// Ledger is the ledger's path.
	Ledger string
}

// Run returns the command that repeats the run, without its budget flags.
func (i CommandLine) Run() string { return wording.ShellWords(i.Words...) }

// Again returns the command that repeats the run as it was.
func (i CommandLine) Again() string { return i.Run() + i.Budget }

// trialsFlag returns the flag that takes the cap on trials from its present value to another, if one is needed.
func (i CommandLine) trialsFlag(present, wanted int) string {
	if wanted <= present && !strings.Contains(i.Budget, "--trials") {
		return ""
	}
	return fmt.Sprintf(" --trials %d", max(present, wanted))
}

// Without takes a flag, and so many values after it, out of the run.
func (i CommandLine) Without(flag string, values int) CommandLine {
	if at := slices.Index(i.Words, flag); at >= 0 {
		i.Words = slices.Concat(i.Words[:at], i.Words[min(at+1+values, len(i.Words)):])
	}
	return i
}

// Command returns an abtest command that finds the same state folder.
func (i CommandLine) Command(words ...string) string {
	return strings.TrimSpace("abtest " + strings.Join(words, " ") + " " + i.State)
}

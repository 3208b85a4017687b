package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"abtest/internal/base/wording"
	"abtest/internal/feature/setup"
	"abtest/internal/feature/workflow"
	"abtest/reports"
)

func (a *app) initCommand() *cobra.Command {
	var request setup.Request
	var example, ci bool
	var action string
	cmd := &cobra.Command{
		Use:   "init [SKILL | --ci | --example [DIR]]",
		Short: "Set up a test of your edit",
		Long: `Set up a test of your edit. This finds the skill, its tasks, and your keys or agents, and writes
them into a candidate file for "abtest eval" and "abtest run". It calls no model and stores no key.

SKILL is a skill's folder or a prompt file. With --example, it writes a small example into DIR
(default: quickstart) instead. With --ci, it writes a GitHub workflow that checks pull requests.`,
		Example: "  abtest init skills/dates",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if ci && len(args) > 0 || !ci && action != "" {
				return usageError(cmd)
			}
			if ci {
				named := setup.Named{Models: request.Models, Judge: request.Judge}
				result, err := workflow.Write(workflow.Request{Named: named, Action: action, State: a.stateDir, Force: request.Force})
				if err != nil {
					return err
				}
				return show(a, result, workflow.Show)
			}
			if example {
				return a.writeExample(argumentOr(args, "quickstart"))
			}
			request.Skill, request.State = argumentOr(args, ""), a.stateDir
			request.Eval, request.Run = a.commandOn("eval", request.Output), a.commandOn("run", request.Output)
			result, err := setup.Write(request)
			if err != nil {
				return err
			}
			return show(a, result, showSetup)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&request.Output, "output", "o", defaultCandidate, "the `file` to write")
	flags.BoolVar(&request.Force, "force", false, "replace the file if it exists")
	flags.StringVar(&request.Tasks, "tasks", "", "the task `file`, in place of the one found")
	flags.BoolVar(&request.SkipUnsupported, "skip-unsupported", false, skipUsage)
	flags.StringArrayVar(&request.Models, "model", nil, "a `model` to test, written as in a candidate file (repeatable)")
	flags.StringVar(&request.Judge, "judge", "", "the `model` that judges, written as in a candidate file")
	flags.BoolVar(&example, "example", false, "write an example that needs no key instead, and overwrite nothing")
	flags.BoolVar(&ci, "ci", false, "write .github/workflows/abtest.yml instead")
	flags.StringVar(&action, "action", "", "with --ci, where abtest is on GitHub, as `OWNER/REPO@REF`")
	for _, name := range []string{"example", "output", "tasks"} {
		cmd.MarkFlagsMutuallyExclusive("ci", name)
	}
	for _, name := range []string{"output", "force", "tasks", "model", "judge"} {
		cmd.MarkFlagsMutuallyExclusive("example", name)
	}
	return cmd
}

// commandOn words a command that takes a candidate file.
func (a *app) commandOn(command, file string) string {
	if a.stateDir == "" {
		return wording.ShellWords("abtest", command, file)
	}
	return wording.ShellWords("abtest", command, file, "--dir", a.stateDir)
}

func showSetup(t reports.Terminal, r *setup.Result) {
	orNone := func(names ...string) string { return cmp.Or(strings.Join(names, ", "), "none found") }
	t.Say("Skill: %s", r.Skill)
	if r.Tasks == "" {
		t.Say("Tasks: %s", orNone())
	} else {
		t.Say("Tasks: %s in %s", wording.Plural(r.TaskCount, "task"), r.Tasks)
	}
	t.Say("Keys: %s", orNone(r.Keys...))
	t.Say("Agents: %s", orNone(r.Agents...))
	for _, model := range r.Models {
		t.Say("Tested: %s", priced(model))
	}
	if r.Judge != nil {
		t.Say("Judge: %s", priced(*r.Judge))
	}
	t.Say("")
	for _, note := range r.Notes {
		t.Say("Note: %s", note)
	}
	t.Say("Wrote %s. Nothing has been spent.", r.File)
	for _, problem := range r.Problems {
		t.Say("It cannot run yet: %s.", strings.TrimSuffix(problem, "."))
	}
	t.Next(r.Next)
}

func priced(model setup.Choice) string {
	if model.Price == nil {
		return model.Name + ", with no known price"
	}
	return fmt.Sprintf("%s, at %s for a million tokens in and %s out", model.Name, wording.Dollars(model.Price.Input), wording.Dollars(model.Price.Output))
}

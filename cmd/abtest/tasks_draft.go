package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"abtest/arms"
	"abtest/harness"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/internal/feature/authoring"
	"abtest/project"
)

func (a *app) tasksDraftCommand() *cobra.Command {
	var flags authorFlags
	var order author.Order
	var output string
	cmd := &cobra.Command{
		Use:   "draft [CANDIDATE.yaml | SKILL]",
		Short: "Have a model write more tasks",
		Long: `Have a model, the author, write tasks that test the same behaviour in other situations. They are
held out for the final test, so the author never sees your edit. Read the file that it writes, and
then add that to your tasks.

A skill with no tasks needs --incident, unless "abtest library profile" finds it checkable.

Exit codes: 0 done; 2 bad input; 3 too few drafts were usable; 4 the author broke; 130 interrupted.`,
		Example: "  abtest tasks draft skills/dates -n 20 --author openai/gpt-6.1-terra",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if order.Incident, order.Tags = flags.incident, flags.options.Tags; order.Count < 1 || order.Count > author.MaxDrafts {
				return fmt.Errorf("-n must be from 1 to %d", author.MaxDrafts)
			}
			flags.build = harness.InspectForDrafting
			e, err := a.experiment(cmd, argumentOr(args, defaultCandidate), &flags.experimentFlags)
			if err != nil {
				return err
			}
			if err := authoring.CheckStartingPoint(e, order); err != nil {
				return err
			}
			if e.Author == nil {
				return errors.New("there is no author to write the tasks; " + setAnAuthor)
			}
			file, err := authoring.DraftFile(e, output)
			if err != nil {
				return err
			}
			drafts, err := authoring.Draft(cmd.Context(), e, order, file)
			if drafts == nil {
				return err
			}
			if drafts.Next = flags.afterDrafting(e, drafts, file); len(drafts.Kept) < order.Count {
				a.exitCode = gate.Inconclusive.ExitCode()
			}
			return cmp.Or(show(a, drafts, author.PrintDrafts), err)
		},
	}
	flags.register(cmd)
	cmd.Flags().IntVarP(&order.Count, "count", "n", 20, "how many tasks to keep")
	cmd.Flags().StringVarP(&output, "output", "o", "", "add the drafts to this YAML `file` (default: NAME.drafted.yaml beside the task file)")
	return cmd
}

func (f *authorFlags) afterDrafting(e *harness.Experiment, drafts *author.Drafts, file author.DraftFile) result.NextStep {
	read, run := "Read "+drafts.File+", mend or delete what is wrong", f.runLine(e, f.options.CommandLine)
	then := "test the edit"
	if f.comparesSkillWithItself(e) {
		line := f.options.CommandLine.Without("--before", 1)
		line.Words = slices.Concat(line.Words, []string{"--before", "none"})
		run = f.runLine(e, line)
		then = "test the skill against having none"
	}
	isDraftFile := func(path string) bool {
		resolved, _ := project.Resolve(path) // it has been read, so it resolves
		return resolved == file.Path
	}
	switch {
	case len(drafts.Kept) == 0 && drafts.OutOfMoney:
		return result.NextStep{Say: "Repeat this command with a higher --usd"}
	case len(drafts.Kept) == 0:
		return result.NextStep{Say: "Say what went wrong with --incident, or choose a stronger author"}
	case len(e.TaskFiles) == 0 && len(e.Tasks) > 0:
		return result.NextStep{Say: fmt.Sprintf("%s, copy the rest under `tasks:` in %s, then %s", read, e.Path, then), Command: run}
	case slices.ContainsFunc(e.TaskFiles, isDraftFile):
		return result.NextStep{Say: read + ", then " + then, Command: run}
	}
	// The flag replaces the candidate file's list, so it must name every file.
	if len(f.overrides.Tasks) == 0 {
		for _, path := range e.TaskFiles {
			run += " " + wording.ShellWords("--tasks", path)
		}
	}
	return result.NextStep{Say: read + ", then add it to `tasks:` in your candidate file, or name it like this", Command: run + " " + wording.ShellWords("--tasks", drafts.File)}
}

// comparesSkillWithItself reports whether --before names the skill on disk, and nothing else gives an edit.
func (f *authorFlags) comparesSkillWithItself(e *harness.Experiment) bool {
	if f.overrides.Before == "" || len(e.Arms.After) > 0 || e.Arms.Append != "" {
		return false
	}
	before, beforeErr := arms.Locate(e.Project.Root, f.overrides.Before)
	skill, skillErr := arms.Locate(e.Project.Root, e.Arms.Skill.Path())
	return beforeErr == nil && skillErr == nil && before.Key() == skill.Key()
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"abtest/harness/config"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/redact"
	"abtest/internal/base/wording"
	"abtest/internal/feature/author"
	"abtest/internal/feature/authoring"
	"abtest/internal/feature/library"
	"abtest/project"
)

func (a *app) libraryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "library", Short: "Search and inspect a folder of skills",
		Example: "  abtest library recommend skills 'Merge these two PDF files'",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.libraryProfileCommand(), a.libraryRecommendCommand(), a.libraryHistoryCommand())
	return cmd
}

// libraryMemory is a soft limit on Go's heap. It leaves room below 1 GB for SQLite's caches.
const libraryMemory = 700 << 20

type libraryFlags struct {
	author string
	limits limitFlags
}

func (f *libraryFlags) register(cmd *cobra.Command, authorsJob string) {
	cmd.Flags().StringVar(&f.author, "author", "", "have this `model` "+authorsJob)
	cmd.Flags().Float64Var(&f.limits.budget.USD, "usd", 0, "the most dollars for this command (default 5)")
}

// withLibrary lends out a library of the working directory's project, and the author that was asked for, if any.
// The state never goes by the library's folder, which is often someone else's repository.
func (a *app) withLibrary(cmd *cobra.Command, dir string, f *libraryFlags, use func(*library.Library, *config.Config) error) (err error) {
	c := new(config.Config)
	if c.Author, err = parseAuthor(f.author); err != nil {
		return err
	}
	if c.Project, err = project.Here(a.stateDir); err != nil {
		return err
	}
	if err := f.limits.apply(cmd, &c.Budget, &c.Concurrency); err != nil {
		return err
	}
	// Profiling makes much garbage and keeps little, so it is collected seldom for as long as memory is small.
	debug.SetMemoryLimit(libraryMemory)
	debug.SetGCPercent(400)
	return library.Use(c.Project, dir, func(l *library.Library) error {
		l.Progress = func(done, all int) { fmt.Fprintf(os.Stderr, "library: %d of %d skills\n", done, all) }
		return use(l, c)
	})
}

func (a *app) libraryProfileCommand() *cobra.Command {
	var flags libraryFlags
	cmd := &cobra.Command{
		Use:   "profile DIR",
		Short: "Find the skills in a folder that need attention",
		Long: `Find the skills in DIR that need attention, such as near-copies and those that cannot run on this
machine. None of their code is run. --json prints what each skill needs.

With --author, a model judges what the files do not settle. You pay once for each version of a
skill.

Exit codes: 0 done; 2 bad input; 3 the author left some out; 4 the author broke; 130 interrupted.`,
		Example: "  abtest library profile skills",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withLibrary(cmd, args[0], &flags, func(l *library.Library, asking *config.Config) error {
				summary, err := profileLibrary(cmd, l, asking)
				if err != nil {
					return err
				}
				if j := summary.Judging; j != nil && j.Waiting+j.Unanswered+j.Failed > 0 {
					a.exitCode = gate.Inconclusive.ExitCode()
				}
				if summary.Next = flags.afterProfiling(summary, a.invocation(cmd, asking.Project).State); a.json {
					return library.WriteJSON(cmd.Context(), os.Stdout, l, summary)
				}
				library.PrintProfile(terminalOn(os.Stdout), redact.Value(summary))
				return nil
			})
		},
	}
	flags.register(cmd, "judge each skill")
	cmd.Flags().IntVar(&flags.limits.concurrency, "concurrency", 0, "the most calls at once (default 16; 4 for an agent)")
	return cmd
}

func profileLibrary(cmd *cobra.Command, l *library.Library, asking *config.Config) (*library.Summary, error) {
	changes, err := l.Update(cmd.Context())
	var judging *library.Judging
	if err == nil && asking.Author != nil {
		err = authoring.Use(asking, func(judge *author.Author) error {
			done, err := l.Judge(cmd.Context(), judge, questionsAtOnce(asking))
			judging = &done
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	summary, err := l.Summarize(cmd.Context(), changes)
	summary.Judging = judging
	return summary, err
}

func (f *libraryFlags) afterProfiling(s *library.Summary, stateFlag string) result.NextStep {
	command := func(words ...string) string { return strings.TrimSpace(wording.ShellWords(words...) + " " + stateFlag) }
	switch skill := wording.Relative(s.Draftable); {
	case s.Judging != nil && s.Judging.Waiting > 0 && s.Judging.Judged == 0:
		return result.NextStep{Say: "The budget was too small to judge a skill. Repeat this command with a higher --usd"}
	case s.Judging != nil && s.Judging.Waiting > 0:
		return result.NextStep{Say: fmt.Sprintf("The budget did not reach %s. Repeat this command to go on", wording.Plural(s.Judging.Waiting, "skill"))}
	case s.Draftable != "":
		return result.NextStep{
			Say:     "Draft tasks for a checkable skill that has none",
			Command: command("abtest", "tasks", "draft", skill, "--before", skill, "--author", cmp.Or(f.author, "MODEL")),
		}
	}
	return result.NextStep{Say: "Find the skills for a task", Command: command("abtest", "library", "recommend", wording.Relative(s.Library), "TASK")}
}

func (a *app) libraryRecommendCommand() *cobra.Command {
	var flags libraryFlags
	cmd := &cobra.Command{
		Use:   "recommend DIR TASK",
		Short: "Find up to five skills that fit a task and can run here",
		Long: fmt.Sprintf(`Find up to five skills in DIR that fit a task, by searching their text.

With --author, a model searches and chooses instead, and adds a short guide. That costs money.
In a library of over %d skills, only "abtest library profile" notices new ones.

Exit codes: 0 done, even if none fits; 2 bad input; 3 the author made no choice;
4 the author broke; 130 interrupted.`, library.RescanUpTo),
		Example: "  abtest library recommend skills 'Merge these two PDF files'",
		Args:    takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			task := args[1]
			if strings.TrimSpace(task) == "" {
				return errors.New("the task is empty; say in a sentence what is to be done")
			}
			return a.withLibrary(cmd, args[0], &flags, func(l *library.Library, asking *config.Config) (err error) {
				var r *library.Recommendation
				if asking.Author == nil {
					r, err = l.Recommend(cmd.Context(), task)
				} else if err = l.Refresh(cmd.Context()); err == nil { // a bad folder is not the author's failure
					err = authoring.Use(asking, func(chooser *author.Author) error {
						r, err = l.RecommendWith(cmd.Context(), chooser, task)
						return err
					})
				}
				if err != nil {
					return err
				}
				if r.Unguided != "" {
					a.exitCode = gate.Inconclusive.ExitCode()
				}
				return show(a, r, library.PrintRecommendation)
			})
		},
	}
	flags.register(cmd, "search, read and choose")
	return cmd
}

func (a *app) libraryHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "history",
		Short:   "List the skills that were recommended in this project",
		Example: "  abtest library history",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			p, err := project.Here(a.stateDir)
			if err != nil {
				return err
			}
			recorded, err := library.Recommendations(p)
			if err != nil {
				return err
			}
			return show(a, append([]library.Recommendation{}, recorded...), library.PrintRecommendations)
		},
	}
}

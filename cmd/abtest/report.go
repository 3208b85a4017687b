package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"abtest/harness/result"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/internal/feature/reportfile"
	"abtest/project"
	"abtest/reports"
	"abtest/reports/html"
)

var renderers = map[string]reportfile.Renderer{
	"html": html.Write, "md": reports.Markdown, "junit": reports.JUnit, "csv": reports.CSV,
	"json": func(w io.Writer, d *result.Details) error { return reports.JSON(w, d.Result) },
}

func (a *app) reportCommand() *cobra.Command {
	var format, output, trial string
	var reveal bool
	cmd := &cobra.Command{
		Use:   "report [ID]",
		Short: "Write a report with the answers behind a verdict",
		Long: `Write a report with the answers behind a verdict, by default the latest. It calls no model.

HTML goes to a file, whose path is printed. The other formats go to standard output.`,
		Example: "  abtest report 425016e4 --format md",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format = strings.ToLower(format); a.json && !cmd.Flags().Changed("format") {
				format = "json"
			}
			if renderers[format] == nil {
				return fmt.Errorf("--format cannot be %q; choose html, md, json, junit or csv", format)
			}
			stored, err := a.find(argumentOr(args, ""))
			if err != nil {
				return err
			}
			if reveal {
				retired, err := stored.Reveal(trial)
				if err != nil {
					return err
				}
				terminalOn(os.Stderr).Say("Retired %s: once shown, a task can confirm no later edit.", wording.Plural(retired, "held-out task"))
			}
			details, err := stored.Skim()
			if err != nil {
				return err
			}
			if trial != "" {
				return a.showTrial(details, trial)
			}
			switch page := reportfile.Path(stored.Project, stored.ID); {
			case format == "html" && output == "":
				output = page
			case format == "json":
				details.Result.Report = page
			}
			if output == "" || output == "-" {
				return renderers[format](os.Stdout, details)
			}
			if err := reportfile.Write(output, renderers[format], details); err != nil {
				return err
			}
			fmt.Println(reports.Plain(wording.Relative(output)))
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "html", "html, md, json, junit or csv")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file`, or - for standard output")
	cmd.Flags().StringVar(&trial, "trial", "", "print the one trial with this `id`, whole")
	cmd.Flags().BoolVar(&reveal, "reveal", false, "show the held-out tasks and their answers; they are then no longer held out")
	return cmd
}

// find reads a finished experiment from the state folder of the working directory.
func (a *app) find(id string) (*record.StoredExperiment, error) {
	p, err := project.Here(a.stateDir)
	if err != nil {
		return nil, err
	}
	return record.Find(p, id)
}

func (a *app) showTrial(d *result.Details, id string) error {
	i := slices.IndexFunc(d.Trials, func(t result.TrialView) bool { return t.ID == id })
	if i < 0 {
		return fmt.Errorf("experiment %s has no trial %q; its report lists the ids", d.Result.Experiment, id)
	}
	if err := d.Whole(d.Trials[i : i+1]); err != nil {
		return err
	}
	trial := d.Trials[i]
	if d.Tasks[trial.Task].Hidden {
		return fmt.Errorf("trial %s is of a held-out task; add --reveal to show it, which retires the task", id)
	}
	return show(a, reports.TrialOf(d, trial), reports.Terminal.Trial)
}

// conclude writes a stored result's report, prints the result, and sets the exit code by its verdict.
// A report that cannot be written costs no verdict, since `abtest report` can rebuild it.
func (a *app) conclude(p project.Project, res *result.Result) error {
	var err error
	if res.Report, err = reportfile.Update(p, res.Experiment); err != nil {
		res.Notes = append(res.Notes, fmt.Sprintf("The report could not be written: %v.", err))
	}
	a.exitCode = res.ExitCode()
	return show(a, res, reports.Terminal.Result)
}

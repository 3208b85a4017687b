package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abtest/arms"
	"abtest/harness/runner"
	"abtest/harness/stage"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/models"
	"abtest/tasks"
)

// blindSpots says which parts of the skill or the edit some subjects never meet.
func (e *Experiment) blindSpots() (notes []string) {
	if e.library != nil || e.purpose == forEval {
		return nil
	}
	skill := e.edit.Skill
	if e.edit.Before.Text == "" && e.purpose != forNoise {
		notes = append(notes, "There is no old version, so the whole skill is compared with no skill at all. To test an edit, name the old version with --before.")
	}
	if files := len(e.edit.After[0].Files); skill.Dir == "." && files > 1 {
		notes = append(notes, fmt.Sprintf("The skill's folder is the whole project, so the models can read all its %d files. To test %s alone, name that file.", files, skill.Main))
	}
	for _, folder := range arms.ResourceFolders {
		if _, err := os.Stat(filepath.Join(e.Project.Root, skill.Path(folder))); err == nil && skill.Native() && !skill.Folder {
			return append(notes, fmt.Sprintf("Only %s is tested, without the %s folder beside it. To test the whole skill, name its folder.", skill.Key(), folder))
		}
	}
	if e.Models.AllAgents() || e.purpose == forNoise || e.Arms.BeforeOnly || e.swap().KeepsText() {
		return notes
	}
	for _, after := range e.edit.After {
		scripts := slices.DeleteFunc(arms.Changed(e.edit.Before.Files, after.Files), func(name string) bool {
			file, kept := after.Files[name]
			return !kept || name == skill.Main || file.IsText() && !file.Executable && !strings.HasPrefix(name, "scripts/")
		})
		switch {
		case !skill.ChatSees(e.edit.Before, after):
			notes = append(notes, fmt.Sprintf("Only agents can see the edit (%s). The chat models add cost and noise, and cannot show its gain.", after.Name))
		case len(scripts) > 0:
			notes = append(notes, fmt.Sprintf("Chat models can read a skill's text files but run nothing, so what %s would do is not tested; an agent can test it.", wording.List(scripts)))
		}
	}
	return notes
}

// sandboxNotes keeps a sandbox from promising more than it does.
func (e *Experiment) sandboxNotes() []string {
	confined := slices.ContainsFunc(e.Models.Answering(), func(m models.Model) bool { return m.IsAgent() && len(m.Spec.Agent.Sandbox) > 0 })
	if !confined || !slices.ContainsFunc(e.suite, func(task tasks.Task) bool { return len(runner.Programs(task)) > 0 }) {
		return nil
	}
	return []string{"Script checks run outside the `sandbox`. If one runs code that the agent wrote, give its command a wrapper of its own."}
}

// cautions lists all that is known against an experiment before it starts.
func (e *Experiment) cautions(s split) []string {
	return slices.Concat(e.splitNotes(s), e.spelledOut(s), e.sandboxNotes(), e.notes)
}

// showWarnings shows the cautions, and has the author read new tasks, before the first trial is paid for.
func (r *run) showWarnings(ctx context.Context) error {
	if !r.journal.IsEmpty() {
		return nil
	}
	r.runner.Announce(r.cautions(r.split))
	if r.Author == nil || r.reviewer == nil || r.library != nil {
		return nil
	}
	if err := r.ready(); err != nil {
		return err
	}
	notes, err := r.reviewer(ctx, r.runner, r.authorInput(r.split))
	r.record.Review, r.record.ReviewUSD = notes, r.journal.Spent().USD
	r.runner.Announce(notes)
	if saveErr := r.save(); saveErr != nil {
		return saveErr
	}
	return err
}

// checkJudge refuses to seek a verdict from a judge that is shown to do no better than chance.
func (e *Experiment) checkJudge(guard stage.Cases) error {
	if e.purpose != forVerdict || e.Models.Judge == nil {
		return nil
	}
	suite := slices.Clone(e.suite)
	for _, c := range guard {
		suite = append(suite, c.Tasks...)
	}
	log, err := ledger.Read(e.Project)
	return cmp.Or(err, record.CheckJudge(log, e.Models.Judge.Identity(), record.Criteria(suite...)))
}

// checkRunnable refuses a run whose trials could not be made: here for want of a key, or on a fleet for want of a file.
func (e *Experiment) checkRunnable() error {
	if e.options.Fleet == nil {
		return e.Models.CheckKeys()
	}
	work, err := e.workload()
	if err != nil {
		return err
	}
	// Pairs are compared on this machine.
	if slices.ContainsFunc(work.Tasks, tasks.Task.Compares) {
		if err := e.Models.Judge.CheckKey(); err != nil {
			return err
		}
	}
	return e.options.Fleet.Check(work)
}

func (e *Experiment) workload() (runner.Workload, error) {
	guard, _, err := e.guardCases(e.edit.After[0])
	work := runner.Workload{Root: e.Project.Root, Models: e.Models.All(), Tasks: slices.Clone(e.suite)}
	for _, c := range guard {
		work.Tasks = append(work.Tasks, c.Tasks...)
	}
	return work, err
}

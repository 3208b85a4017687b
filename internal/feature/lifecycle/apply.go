package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"abtest/arms"
	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/internal/base/digest"
	"abtest/internal/base/git"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/wording"
	"abtest/internal/feature/lessons"
	"abtest/project"
)

// A Landing is a confirmed edit that is ready to be written.
type Landing struct {
	ApplyResult
	// Recorded means that the edit has landed already, and there is nothing to ask or do.
	Recorded bool
	Result   *result.Result

	project    project.Project
	edit       arms.Edit
	after      arms.Version
	present    arms.Snapshot
	doubts     []string
	file       *newCase
	checkJudge func(ledger.Log) error
}

// PrepareLanding checks that an experiment's edit may land. It writes nothing.
func PrepareLanding(stored *record.StoredExperiment) (*Landing, error) {
	c, res := stored.Conclusion, stored.Conclusion.Result
	if res.Library != nil {
		return nil, fmt.Errorf("experiment %s tested a library and changed no text, so there is nothing to apply; `abtest library recommend` picks the skills for a task", stored.ID)
	}
	if res.Kind != result.KindRun {
		return nil, fmt.Errorf("%s is the result of %s, which confirms no edit; apply takes the id that `abtest run` prints", stored.ID, res.Kind)
	}
	if res.Swap.KeepsText() {
		advice := "It ended " + string(res.Verdict) + ", so keep " + res.Swap.Names(result.Before)
		if res.Verdict.Promotes() {
			advice = res.Swap.Switch()
		}
		return nil, fmt.Errorf("experiment %s changed no text, so there is nothing to apply. %s", stored.ID, advice)
	}
	if stored.Edit.Skill.Excerpt {
		return nil, fmt.Errorf("experiment %s compared two prompts that %s lists, so there is no file to write; use the better one yourself", stored.ID, stored.Edit.Skill.Key())
	}
	if !res.Verdict.Promotes() {
		return nil, &RefusedError{fmt.Sprintf("experiment %s ended %s, and only improved, fixed or no-worse can be applied. %s", stored.ID, res.Verdict, res.Reason)}
	}
	chosen, err := mostHelped(stored)
	if err != nil {
		return nil, err
	}
	l := &Landing{Result: res, project: stored.Project, edit: stored.Edit, after: stored.Edit.After[c.Tested], checkJudge: c.CheckJudge}
	// A filter may have been set up since the experiment.
	for _, version := range []*arms.Version{&l.edit.Before, &l.after} {
		if version.Files, err = l.edit.Skill.MarkFiltered(l.project.Root, version.Files); err != nil {
			return nil, err
		}
	}
	l.file = packCase(stored, l.edit.Before, l.after, chosen)
	if l.file.taskFilter, err = c.TaskFilter(l.project.Root); err != nil {
		return nil, err
	}
	l.ApplyResult = l.file.outcome()
	l.Diff, l.Simulated = l.edit.Skill.MaskedPlainDiff(l.edit.Before.Files, l.after.Files), res.Simulated

	log, err := ledger.Read(l.project)
	if err != nil {
		return nil, err
	}
	return l, l.look(log)
}

// look reads the skill and the ledger, and works out what is left to do.
func (l *Landing) look(log ledger.Log) (err error) {
	var foreign []string
	if l.present, foreign, err = l.edit.Against(l.project.Root, l.after); err != nil {
		return err
	}
	if len(foreign) > 0 {
		return &RefusedError{fmt.Sprintf("%s has changed since experiment %s: it is neither the old text nor the tested one, and applying would overwrite that work. "+
			"Run the experiment again on the skill as it is now: `%s`", strings.Join(foreign, ", "), l.Experiment, l.Result.Setup.Command)}
	}
	if err := l.edit.Skill.CheckLinks(l.project.Root, l.present, l.after.Files); err != nil {
		return &RefusedError{fmt.Sprintf("%v, so nothing was written. Do that yourself, and apply %s again", err, l.Experiment)}
	}
	if later := record.Overturned(log, l.Experiment); later != nil {
		return &RefusedError{fmt.Sprintf("the edit of experiment %s was tested again in %s, and that ended %s. %s Only a newer confirmation can land it",
			l.Experiment, later.Experiment, later.Verdict.Verdict, later.Verdict.Reason)}
	}
	if err := l.checkJudge(log); err != nil && log.LastChange(l.Experiment) != ledger.Landing {
		return &RefusedError{fmt.Sprintf("the verdict of experiment %s rests on its judge, but %v", l.Experiment, err)}
	}
	if lesson, how := lessons.Veto(log, l.Experiment); lesson != nil {
		return &RefusedError{fmt.Sprintf("the edit of experiment %s was %s lesson %s; to land it after all, run `abtest ledger restore %[3]s` first", l.Experiment, how, lesson.ID)}
	}
	l.doubts = nil
	for _, e := range log.OnSameEdit(l.Experiment) {
		if verdict := gate.Verdict(e.Verdict.Verdict); verdict.ExitCode() == 1 {
			l.doubts = append(l.doubts, fmt.Sprintf("The same edit ended %s in experiment %s. %s", verdict, e.Experiment, e.Verdict.Reason))
		}
	}
	if added := l.edit.Untested(l.project.Root, l.after); len(added) > 0 {
		l.doubts = append(l.doubts, fmt.Sprintf("The edit was tested without %s, which the skill now has. `abtest regress` will check them together.", strings.Join(added, ", ")))
	}
	for _, name := range arms.Changed(l.present, l.after.Files) {
		if _, kept := l.after.Files[name]; kept && l.present[name].Link != "" {
			l.doubts = append(l.doubts, fmt.Sprintf("%s leads to %s, so the edit is written there. Whatever else uses that file was not tested.",
				l.edit.Skill.Path(name), l.edit.Skill.Path(l.present[name].Link)))
		}
	}
	l.Written = len(arms.Changed(l.present, l.after.Files)) > 0
	l.Recorded = !l.Written && log.LastChange(l.Experiment) == ledger.Landing
	return nil
}

// Notices returns what a person must be told, beside the diff, before agreeing.
func (l *Landing) Notices() (notices []string) {
	notices = slices.Clone(l.doubts)
	if swap := l.Result.Swap; swap != nil {
		notices = append(notices, "The edit was tested only together with another model or setting, which abtest cannot change for you. "+swap.Switch()+".")
	}
	if l.Simulated {
		notices = append(notices, "This verdict comes from simulated models, and says nothing about real ones.")
	}
	notices = append(notices, fmt.Sprintf("The case will put the text, files and checks of %s, and a copy of the skill (%s) in %s, which is meant for git. Keys and filtered files are left out.",
		wording.Plural(l.file.countTasks(), "task"), wording.Plural(len(l.after.Files), "file"), wording.Relative(l.Case)))
	if l.file.taskFilter != "" {
		notices = append(notices, "The tasks go there through the git filter "+l.file.taskFilter+", as their own files do. Only their ids stay readable.")
	}
	return notices
}

// Fingerprint changes with the skill, the verdict, and anything that landing would write.
func (l *Landing) Fingerprint() string {
	file := l.file.caseFile
	file.Landed = time.Time{}
	return digest.Of(file, l.present, l.Result.Reason, l.Diff, l.Recorded, l.doubts)
}

// Land writes exactly the bytes that were tested, keeps the case, and appends to the ledger.
func (l *Landing) Land() (ApplyResult, error) {
	reason := "Experiment %s is applied already."
	if !l.Recorded {
		if err := ledger.Update(l.project, l.write); err != nil {
			return ApplyResult{}, err
		}
		reason = "Applied %s: the skill now holds the tested text, and a regression case guards it."
		if !l.Written {
			reason = "Recorded %s: the skill already held the tested text, and a regression case now guards it."
		}
	}
	return l.concluded(l.project, reason), nil
}

func (l *Landing) write(log ledger.Log) ([]ledger.Event, error) {
	// The skill may have been edited while the user was being asked.
	shown := l.Fingerprint()
	if err := l.look(log); err != nil {
		return nil, err
	}
	if l.Fingerprint() != shown {
		return nil, ErrChanged
	}
	if l.Written {
		if err := l.file.Skill.Write(l.project.Root, l.present, l.after.Files); err != nil {
			return nil, err
		}
	}
	return l.file.events(l.project, log, ledger.Landing, l.edit.Before.Files, l.after.Files), l.file.write()
}

// events records a landing or a revert, and what it means for the lessons that the experiment tested.
func (c caseFile) events(p project.Project, log ledger.Log, kind ledger.Type, from, to arms.Snapshot) []ledger.Event {
	commit, _ := git.Repo(p.Root).Commit("HEAD") // outside git there is none
	// On a clock that is behind, a revert would otherwise sort before its landing, and not count.
	own := slices.DeleteFunc(slices.Clone(log), func(e ledger.Event) bool { return e.Experiment != c.Experiment })
	change := own.StampLast(ledger.Event{
		Type: kind, Skill: c.Skill.Key(), Before: cmp.Or(c.Replaced.TextKey, arms.Version{Text: c.Replaced.Text}.TextKey()), Experiment: c.Experiment,
		Change: &ledger.Change{Files: c.outcome().Files, Commit: commit, Diff: c.Skill.MaskedDiff(from, to)},
	})
	return append([]ledger.Event{change}, lessons.Follow(log, change)...)
}

package record

import (
	"cmp"
	"fmt"
	"math"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/internal/base/digest"
	"abtest/internal/base/ledger"
	"abtest/internal/base/redact"
	"abtest/internal/base/version"
	"abtest/internal/base/wording"
	"abtest/judge"
	"abtest/models"
	"abtest/project"
	"abtest/tasks"
)

// hidden returns the prompts that confirmed this experiment and may confirm another.
func (s *StoredExperiment) hidden(log ledger.Log) map[string]bool {
	rotation, hidden := RotationOf(HistoryOf(log, s.Edit)), map[string]bool{}
	for _, attempt := range s.Attempts {
		for _, prompt := range attempt.Attempt.Prompts {
			// The store's word that it was held out stands even if the ledger has lost it.
			standing := rotation[prompt]
			standing.HeldOut = attempt.Attempt.HeldOut
			hidden[prompt] = hidden[prompt] || standing.Live()
		}
	}
	return hidden
}

// skimBytes is how much a skim keeps whole. It covers most experiments, which are then read only once.
const skimBytes = 4 << 20

// Details gathers the trials behind the verdict, as the ledger now allows them to be shown.
func (s *StoredExperiment) Details() (*result.Details, error) { return s.details(math.MaxInt) }

// Skim is Details, but of a large experiment's later trials it has only the scores. Whole reads the rest.
func (s *StoredExperiment) Skim() (*result.Details, error) { return s.details(skimBytes) }

// Stamp returns the stamp that the details would have, without reading a trial.
func (s *StoredExperiment) Stamp() (string, error) {
	log, err := ledger.Read(s.Project)
	return s.stamp(log), err
}

func (s *StoredExperiment) stamp(log ledger.Log) string {
	return digest.Of(version.String(), s.Conclusion.Result, s.Conclusion.Grading, s.Attempts, log.Digest(), StateFlag(s.Project))
}

// StateFlag returns the flag that leads a command in the working directory to a project's state, if it needs one.
func StateFlag(p project.Project) string {
	if here, err := project.Here(""); err == nil && here.State == p.State {
		return ""
	}
	return wording.ShellWords("--dir", wording.Relative(p.State))
}

func (s *StoredExperiment) details(room int) (*result.Details, error) {
	log, err := ledger.Read(s.Project)
	if err != nil {
		return nil, err
	}
	c := s.Conclusion
	trials, err := s.counted()
	if err != nil {
		return nil, err
	}
	res := *c.Result
	c.addCalibration(&res, log)
	d := &result.Details{Result: redact.Value(&res), Trials: make([]result.TrialView, 0, len(trials)), Stamp: s.stamp(log)}
	d.CommandLine.State, d.Applied = StateFlag(s.Project), log.LastChange(s.ID) == ledger.Landing
	var items []*runner.KeyedTask
	d.Load = func(trials []result.TrialView) error { return s.read(d, items, trials, math.MaxInt) }
	hidden, places, standIns := s.hidden(log), map[int]int{}, 0
	for _, counted := range trials {
		item := c.Items[counted.Item]
		if _, known := places[counted.Item]; !known {
			view := result.TaskView{Task: item.Task}
			if hidden[item.Prompt] {
				standIns++
				view = result.TaskView{Task: tasks.Task{ID: fmt.Sprintf("held-out %d", standIns), Tags: item.Task.Tags}, Hidden: true}
			}
			places[counted.Item], d.Tasks, items = len(d.Tasks), append(d.Tasks, view), append(items, &item)
		}
		d.Trials = append(d.Trials, result.TrialView{ID: counted.ID, Task: places[counted.Item], Model: counted.Model, Stage: counted.Stage, Arm: counted.Arm, Rival: counted.Rival})
	}
	d.Tasks = redact.Value(d.Tasks)
	if res.Kind == result.KindRun || res.Kind == result.KindLibrary {
		addHistory(d, HistoryOf(log, s.Edit).For(c.Swap), c.Items)
	}
	return d, s.read(d, items, d.Trials, room)
}

// read fills in trials from the store. It is the one way in for their texts, and lets in no key and none of a hidden task.
// Those past so many bytes are skimmed.
func (s *StoredExperiment) read(d *result.Details, items []*runner.KeyedTask, trials []result.TrialView, room int) error {
	keys := make([]runner.PairKey, len(trials))
	for i, t := range trials {
		keys[i] = runner.PairKey{Item: items[t.Task], Trial: t.ID, Rival: t.Rival}
	}
	return runner.ReadTrials(s.trials, s.ID, keys, func(place int, stored runner.StoredTrial) {
		t, o := &trials[place], stored.Outcome
		if d.Tasks[t.Task].Hidden {
			o = withoutTexts(o)
		}
		if room -= stored.Bytes; room >= 0 {
			o = redact.Value(o)
		} else if o.Grade, o.Error = o.Grade.Figures(), redact.Text(o.Error); o.Reply != nil {
			o.Reply = o.Reply.Figures()
		}
		t.Stage, t.Part, t.Round, t.Arm, t.Seed, t.Outcome, t.Skimmed = cmp.Or(t.Stage, stored.Stage), stored.Part, stored.Round, cmp.Or(t.Arm, stored.Arm), stored.Seed, o, room < 0
	})
}

func withoutTexts(o result.Outcome) result.Outcome {
	figures := result.Outcome{FailedTries: o.FailedTries}
	if r := o.Reply; r != nil {
		figures.Reply = &models.Reply{CutOff: r.CutOff, InputTokens: r.InputTokens, OutputTokens: r.OutputTokens, USD: r.USD, CacheSavedUSD: r.CacheSavedUSD, Latency: r.Latency}
	}
	if g := o.Grade; g != nil {
		figures.Grade = &judge.Grade{Score: g.Score, Passed: g.Passed, USD: g.USD}
	}
	if o.Error != "" {
		figures.Error = "an error on a held-out task; its text may quote the task"
	}
	return figures
}

func addHistory(d *result.Details, history ledger.History, items []runner.KeyedTask) {
	verdicts := map[string]gate.Verdict{}
	for _, e := range history.Log {
		if e.Type == ledger.Verdict {
			verdicts[e.Verdict.Attempt] = gate.Verdict(e.Verdict.Verdict)
		}
	}
	ranks := history.Ranks()
	for _, e := range history.Attempts() {
		rank := ranks[e.ID]
		view := result.AttemptView{Number: rank, Bar: gate.Threshold(rank), Time: e.Time, Experiment: e.Experiment, Verdict: verdicts[e.ID], Tasks: len(e.Attempt.Prompts)}
		if claim := e.Attempt.Claim; claim != nil {
			view.Claim = gate.Verdict(claim.Verdict)
		}
		d.Attempts = append(d.Attempts, view)
	}
	rotation := RotationOf(history)
	for _, item := range items {
		if standing := rotation[item.Prompt]; standing.HeldOut {
			d.UsesLeft[standing.UsesLeft()]++
		}
	}
}

// Reveal retires the held-out tasks behind the verdict, so that their answers may be shown. It returns how many.
// With a trial's id, it retires that trial's task alone.
func (s *StoredExperiment) Reveal(trial string) (retired int, err error) {
	trials, err := s.counted()
	if err != nil {
		return 0, err
	}
	err = ledger.Update(s.Project, func(log ledger.Log) ([]ledger.Event, error) {
		hidden := s.hidden(log)
		placement := ledger.Placement{Reason: "report --reveal"}
		for _, counted := range trials {
			if prompt := s.Conclusion.Items[counted.Item].Prompt; hidden[prompt] && (trial == "" || trial == counted.ID) {
				hidden[prompt], placement.Dev = false, append(placement.Dev, prompt)
			}
		}
		if retired = len(placement.Dev); retired == 0 {
			return nil, nil
		}
		event := EventOf(ledger.Sides, s.ID, s.Edit)
		event.Sides = &placement
		return []ledger.Event{event}, nil
	})
	return retired, err
}

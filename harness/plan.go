package harness

import (
	"fmt"
	"slices"
	"strings"

	"abtest/harness/gate"
	"abtest/harness/result"
	"abtest/harness/runner"
	"abtest/harness/simulate"
	"abtest/internal/base/ledger"
	"abtest/internal/base/record"
	"abtest/internal/base/store"
)

// Plan simulates the experiment the given number of times for each true gain.
func (e *Experiment) Plan(runs int) (*result.Plan, error) {
	log, err := ledger.Read(e.Project)
	if err != nil {
		return nil, err
	}
	var saved record.Record
	journal, err := runner.Peek(e.Project, e.ID, &saved)
	if err != nil {
		return nil, err
	}
	s, err := e.splitTasks(log)
	if err != nil {
		return nil, err
	}
	p := &result.Plan{
		Experiment: e.ID, Simulated: e.Models.Simulated(), HeldOut: len(e.suite) - len(s.Dev), Gate: e.Gate, Budget: e.Budget, Spent: saved.Spent(journal),
		Notes: e.cautions(s), Skipped: e.Skipped, Next: result.NextStep{Say: "Start it", Command: e.options.CommandLine.Again()},
	}
	e.describe(p, s)
	if e.isDecided(saved.Conclusion) {
		p.Decided, p.Next.Say = saved.Conclusion.Result.Verdict, "It is decided, so this costs nothing and prints the verdict"
		if p.Decided == gate.Inconclusive {
			p.Next.Say = "It ended inconclusive. This costs nothing, and prints what it would take to go on"
		}
	}
	if err := e.checkRunnable(); err != nil {
		p.Notes = append(p.Notes, strings.Split(err.Error(), "\n")...)
	}
	p.USDPerTrial, p.Pace = e.costPerTrial(saved.TrialsSpent(journal)), e.Pace()
	dev := e.placesOf(promptsOf(s.Dev))
	protocol := e.protocol(s, dev)
	if e.purpose == forNoise {
		pairs := e.noiseDesign(dev).FixedPairs
		p.Reach = fmt.Sprintf("This A/A run takes %d trials (about %s), and spends no attempt.", 2*pairs, p.Price(2*pairs, float64(2*pairs)*p.USDPerTrial))
		return p, nil
	}
	if len(e.edit.After) > 1 {
		p.Notes = append(p.Notes, "The trials include picking one candidate. The chances are those of the winner, if its true gain is as shown.")
	}
	attempt, resuming := e.resumable(saved, journal, log, s.heldOut(), e.edit.After...)
	draw := attempt.Attempt
	switch {
	case resuming:
		p.Attempt = e.history(log).Ranks()[attempt.ID]
	case s.Exhausted:
		return nil, e.errExhausted()
	default:
		fresh, err := e.draw(log, protocol.Claim(nil))
		if err != nil {
			return nil, err
		}
		draw, p.Attempt = &fresh, fresh.Number
	}
	if p.Bar = gate.Threshold(p.Attempt); draw.HeldOut {
		protocol.HeldOut = e.claimOf(draw).Tasks
		p.Drawn = len(protocol.HeldOut)
	}
	return p, e.forecast(p, protocol, runs)
}

// Spent returns what every run of the experiment has cost so far.
func (e *Experiment) Spent() (result.Spent, error) {
	var saved record.Record
	journal, err := runner.Peek(e.Project, e.ID, &saved)
	if err != nil {
		return result.Spent{}, err
	}
	return saved.Spent(journal), nil
}

// Check returns what would stop a run before its first call. An experiment that has reached a verdict may need no call, and passes.
func (e *Experiment) Check() (err error) {
	r := &run{Experiment: e}
	if r.journal, err = runner.Peek(e.Project, e.ID, &r.record); err != nil {
		return err
	}
	if c := r.record.Conclusion; c != nil && c.Grading == e.grading() && c.Result.Verdict != gate.Inconclusive {
		return nil
	}
	if r.log, err = ledger.Read(e.Project); err != nil {
		return err
	}
	if r.split, err = e.splitTasks(r.log); err != nil {
		return err
	}
	return r.checkReady()
}

func (e *Experiment) describe(p *result.Plan, s split) {
	for _, after := range e.edit.After {
		p.Edits = append(p.Edits, result.SummarizeEdit(e.edit.Skill, e.edit.Before, after))
	}
	if e.library != nil {
		p.Library = e.library.summarize(p.Edits[0], e.edit.Skill.Dir, s.Dev)
		p.Notes = append(p.Library.UseNotes(), p.Notes...)
	}
	p.Swap = e.swap()
	for _, model := range e.Models.Answering() {
		p.Models = append(p.Models, result.SummarizeModel(model))
	}
	if e.Models.Judge != nil {
		p.Judge = e.Models.Judge.Name
	}
	for _, task := range s.Dev {
		p.Dev = append(p.Dev, task.ID)
	}
}

func (e *Experiment) forecast(p *result.Plan, protocol gate.Protocol, runs int) (err error) {
	dev, familyOf := e.itemsAt(protocol.Dev), protocol.FamilyOf
	study := simulate.Study{Settings: protocol.Settings, FamilyOf: familyOf, Attempt: p.Attempt, Dev: len(dev), Confirm: len(protocol.HeldOut), Trials: e.Budget.Trials}
	// The study numbers the dev tasks first.
	places := map[int]int{}
	for _, task := range slices.Concat(protocol.Dev, protocol.HeldOut) {
		places[task], study.Tasks = len(study.Tasks), append(study.Tasks, protocol.Suite[task])
	}
	for _, id := range protocol.Named {
		if place, drawn := places[id.Task]; drawn {
			study.Named = append(study.Named, gate.CheckID{Task: place, Check: id.Check})
		}
	}
	if study.Known, p.StoredTrials, err = e.storedRates(dev); err != nil {
		return err
	}
	if p.USDPerTrial > 0 {
		study.Trials = int(min(float64(study.Trials), e.Budget.USD/p.USDPerTrial))
	}
	study.Overhead = gate.NewHalving(len(e.edit.After), len(familyOf)).TrialsLeft()
	if study.ThreeArms = e.library != nil; !study.ThreeArms && e.hasBaseline() {
		study.Baseline = min(gate.BaselineCells, len(dev)*len(familyOf))
	}
	if err := e.findReusable(&study, dev); err != nil {
		return err
	}
	p.Study = study
	p.SetForecast(simulate.Forecast(study, runs, e.Seed))
	if p.Reach = p.ReachWith("budget"); p.Decided == "" && study.Trials < runner.DefaultTrials && !slices.ContainsFunc(p.Forecast, result.IsReliable) {
		study.Trials = runner.DefaultTrials
		p.SuggestBudget(e.options.CommandLine, simulate.Forecast(study, runs, e.Seed))
	}
	return nil
}

// findReusable tells a study which dev answers other experiments have paid for.
func (e *Experiment) findReusable(study *simulate.Study, dev []runner.KeyedTask) (err error) {
	free := func(role result.Role, arm runner.Arm) (cells map[gate.Cell]bool) {
		if err == nil {
			cells, err = runner.Reusable(e.Project, e.ID, e.devFactory(gate.Measure).OnModels(role, arm), dev)
		}
		return cells
	}
	if study.Free.Before = free(result.Before, e.arm(e.edit.Before)); len(e.edit.After) == 1 {
		study.Free.After = free(result.After, e.afterArm(e.edit.After[0]))
	}
	study.Baseline -= min(study.Baseline, len(free(result.Baseline, runner.NoSkill(e.edit.Skill, e.edit.Before))))
	return err
}

// storedRates returns before's mean score on each dev task that some experiment has tried on every model.
func (e *Experiment) storedRates(dev []runner.KeyedTask) (rates simulate.Rates, trials int, err error) {
	scores := map[[3]string]store.Score{}
	err = store.UseIfThere(e.Project.Trials(), func(db *store.Store) error {
		list, err := db.Scores(runner.SkillArm(e.edit.Skill, e.edit.Before).Digest())
		for _, score := range list {
			scores[[3]string{score.Task, score.Model, score.Grader}] = score
		}
		return err
	})
	for _, item := range dev {
		var row []float64
		count := 0
		for _, model := range e.Models.Subjects {
			if cell := scores[[3]string{item.Key, model.Identity(), item.Grader}]; cell.Trials > 0 {
				// Half a trial of doubt keeps a few lucky answers from passing for certainty.
				row, count = append(row, (cell.Sum+0.25)/(float64(cell.Trials)+0.5)), count+cell.Trials
			}
		}
		// A score without a pair says nothing of the room that a prefer check leaves.
		if len(row) == len(e.Models.Subjects) && !item.Task.Compares() {
			rates, trials = append(rates, row), trials+count
		}
	}
	return rates, trials, err
}

package simulate

import (
	"encoding/csv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"abtest/harness/gate"
)

// A recordedTask holds the scores of each arm on each model.
type recordedTask struct{ before, after [][]float64 }

// readRecorded returns each suite's tasks that have scores under both arms on all the models.
func readRecorded(t *testing.T, file, before, after string, models ...string) (suites [][]recordedTask) {
	dir := os.Getenv("ABTEST_RECORDED_DATA")
	if dir == "" {
		t.Skip("set ABTEST_RECORDED_DATA to a folder of recorded scores; docs/design/statistics.md names them")
	}
	f, err := os.Open(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	rows, err := csv.NewReader(f).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	bySuite := map[string]map[string]recordedTask{}
	for _, row := range rows[1:] {
		field := func(name string) string {
			if i := slices.Index(rows[0], name); i >= 0 {
				return row[i]
			}
			return ""
		}
		model := slices.Index(models, field("model"))
		score, err := strconv.ParseFloat(field("score"), 64)
		if model < 0 || err != nil {
			continue
		}
		if bySuite[field("suite")] == nil {
			bySuite[field("suite")] = map[string]recordedTask{}
		}
		tasks := bySuite[field("suite")]
		if _, known := tasks[field("task")]; !known {
			tasks[field("task")] = recordedTask{make([][]float64, len(models)), make([][]float64, len(models))}
		}
		switch task := tasks[field("task")]; field("arm") {
		case before:
			task.before[model] = append(task.before[model], score)
		case after:
			task.after[model] = append(task.after[model], score)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bySuite)) {
		var suite []recordedTask
		for _, id := range slices.Sorted(maps.Keys(bySuite[name])) {
			task := bySuite[name][id]
			if !slices.ContainsFunc(slices.Concat(task.before, task.after), func(scores []float64) bool { return scores == nil }) {
				suite = append(suite, task)
			}
		}
		suites = append(suites, suite)
	}
	return suites
}

// replayed draws one of the suites, holds out a random half if it has 10 tasks, and draws each answer from its scores.
func replayed(suites [][]recordedTask) func(*rand.Rand) experiment {
	return func(rng *rand.Rand) experiment {
		tasks := slices.Clone(suites[rng.IntN(len(suites))])
		rng.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
		pick := func(rng *rand.Rand, scores []float64) (float64, []bool) { return scores[rng.IntN(len(scores))], nil }
		w := world{
			tasks: make([]gate.Task, len(tasks)), dev: len(tasks), models: len(tasks[0].before),
			before: func(rng *rand.Rand, task, model int) (float64, []bool) { return pick(rng, tasks[task].before[model]) },
			after:  func(rng *rand.Rand, task, model int) (float64, []bool) { return pick(rng, tasks[task].after[model]) },
		}
		if len(tasks) >= 10 {
			w.dev = (len(tasks) + 1) / 2
		}
		return standard(w)
	}
}

func TestRecordedScoresAgreeWithTheMethod(t *testing.T) {
	const gke, sonnet = "gke_versions.csv", "claude-sonnet-4"
	useless := slices.DeleteFunc(readRecorded(t, "dotnet_skills_ci.csv", "without", "with", "claude-opus-4.6"), func(suite []recordedTask) bool {
		gain := 0.0
		for _, task := range suite {
			gain += stat.Mean(task.after[0], nil) - stat.Mean(task.before[0], nil)
		}
		return gain > 0
	})
	const runs = 2000
	compareRows(t, runs, rowsOf([]scenario{
		{"GKE, no skill to v25", replayed(readRecorded(t, gke, "without", "v25", sonnet))},
		{"GKE, v12 to v19", replayed(readRecorded(t, gke, "v12", "v19", sonnet))},
		{"GKE, v19 to v25", replayed(readRecorded(t, gke, "v19", "v25", sonnet))},
		{"dotnet, skills that gain nothing", replayed(useless)},
		{"SkillsBench", replayed(readRecorded(t, "skillsbench_trials.csv", "without", "with", "claude-code/haiku-4.5", "codex/gpt-5.2"))},
	}, runs, 1), []expected{{1, 60, 40}, {0.92, 172, 144}, {0, 52, 20}, {0, 27, 12}, {0.99, 228, 200}})
}

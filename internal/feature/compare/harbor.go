package compare

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abtest/internal/base/input"
)

const (
	harborResult = "result.json"
	harborConfig = "config.json"
)

// agentFaults are exceptions after which Harbor still counts the reward, for results that do not say so themselves.
var agentFaults = []string{"AgentTimeoutError", "NonZeroAgentExitCodeError", "ContextWindowExceededError"}

// harborFiles returns the result of each trial in a job's folder, or its configuration if it never finished.
func harborFiles(job string) (files []string) {
	trials, _ := subfolders(job) // the reader of grading folders reports this error
	for _, trial := range trials {
		for _, name := range []string{harborResult, harborConfig} {
			if file := filepath.Join(job, trial, name); input.IsFile(file) {
				files = append(files, file)
				break
			}
		}
	}
	return files
}

func isHarborJob(s source) bool {
	return slices.ContainsFunc(harborFiles(s.path), func(file string) bool {
		root, _ := readJSON(file)
		return root.At("trial_name") != nil
	})
}

func (l *loader) readHarborJob(ctx context.Context, s source) error {
	var (
		trials []measuredTrial
		// sources holds where each trial's task came from. Only a finished trial knows the task's own name.
		sources   []string
		taskNames = map[string]string{}
		agents    names
	)
	for _, file := range harborFiles(s.path) {
		root, err := readJSON(file)
		if err != nil {
			return err
		}
		config := cmp.Or(root.At("config"), root)
		from := cmp.Or(nameAt(config, "task", "name"), nameAt(config, "task", "path"))
		t := measuredTrial{record: record{file: file, line: 1, task: nameAt(root, "task_name"), repeat: unnumbered}}
		t.model, t.arm = harborAgent(config.At("agent"))
		if harborRewardCounts(root) {
			t.metrics = root.At("verifier_result", "rewards").Entries()
		}
		if t.task == "" && from == "" {
			root.Fail("this is not a trial of Harbor's; move its folder out of the job")
		}
		if err := cmp.Or(root.Err(), ctx.Err()); err != nil {
			return err
		}
		agents.number(t.model)
		trials, sources, taskNames[from] = append(trials, t), append(sources, from), cmp.Or(t.task, taskNames[from])
	}
	for i := range trials {
		t := &trials[i]
		t.task = cmp.Or(t.task, taskNames[sources[i]], path.Base(sources[i]))
		// Several agents in a job are its models if the job is an arm, and otherwise its arms.
		if !l.fileForEachArm() || len(agents.list) == 1 {
			t.model, t.arm = "", t.model+t.arm
		}
		t.arm = cmp.Or(t.arm, "no skills")
	}
	// A job has no result of its own until its first trial ends.
	if job, err := readJSON(filepath.Join(s.path, harborResult)); err == nil && job.At("n_total_trials").Int() > len(trials) {
		l.warn("%s has %d of the %d trials that Harbor planned.", s.path, len(trials), job.At("n_total_trials").Int())
	}
	return l.addMeasured(ctx, s.path, trials, plainNumber)
}

// harborAgent returns AGENT/MODEL, and +SKILL for each skill that the agent was given.
func harborAgent(agent *input.Node) (name, skills string) {
	name = cmp.Or(nameAt(agent, "name"), nameAt(agent, "import_path"), "oracle") + "/" + nameAt(agent, "model_name")
	for _, skill := range agent.At("skills").Texts() {
		skills += "+" + skill
	}
	return strings.TrimSuffix(name, "/"), skills
}

func harborRewardCounts(result *input.Node) bool {
	if valid := result.At("reward_valid"); valid != nil {
		return valid.Bool()
	}
	return !slices.ContainsFunc(slices.Concat([]*input.Node{result}, result.At("step_results").List()), func(step *input.Node) bool {
		exception := step.At("exception_info")
		return exception != nil && !slices.Contains(agentFaults, nameAt(exception, "exception_type"))
	})
}

package compare

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"abtest/internal/base/input"
)

// A container is how results are stored.
type container int

const (
	inFolder container = iota
	inArchive
	inJSON
	inJSONLines
	inDelimited
)

// A source is one file or folder of results.
type source struct {
	path string
	// root is the value of a JSON file, or of the first line of a JSONL file.
	root *input.Node
}

// formats are tried in order. One without recognizes takes all that is left of its container.
var formats = []struct {
	container  container
	recognizes func(source) bool
	read       func(*loader, context.Context, source) error
}{
	{inFolder, isHarborJob, (*loader).readHarborJob},
	{inFolder, nil, (*loader).readGradingFolder},
	{inArchive, nil, (*loader).readInspectArchive},
	{inJSON, isInspectLog, (*loader).readInspectJSON},
	{inJSON, isPluginEval, (*loader).readPluginEval},
	{inJSON, isBenchmark, (*loader).readBenchmark},
	{inJSON, isPromptfoo, (*loader).readPromptfoo},
	{inJSONLines, isLMEval, (*loader).readLMEval},
	{inJSONLines, isPromptfooLines, (*loader).readPromptfooLines},
	{inJSONLines, nil, (*loader).readTable},
	{inDelimited, nil, (*loader).readTable},
}

func containerOf(path string) container {
	if input.IsFolder(path) {
		return inFolder
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".eval":
		return inArchive
	case ".json":
		return inJSON
	case ".jsonl", ".ndjson":
		return inJSONLines
	}
	return inDelimited
}

func (l *loader) read(ctx context.Context, path string) (err error) {
	s, stored := source{path: path}, containerOf(path)
	if stored == inJSON {
		if s.root, err = readJSON(path); err != nil {
			return err
		}
	}
	if stored == inJSONLines {
		// The table's reader reports a first line that cannot be read.
		_ = eachJSONLine(path, func(line *input.Node) bool { s.root = line; return false })
	}
	for _, format := range formats {
		if format.container == stored && (format.recognizes == nil || format.recognizes(s)) {
			return format.read(l, ctx, s)
		}
	}
	return fmt.Errorf("%s: %s", path, adviceOnJSON(s.root))
}

// adviceOnJSON says what to give in place of a JSON file that holds no trials.
func adviceOnJSON(root *input.Node) string {
	switch {
	case root.At("n_total_trials") != nil || root.At("trial_name") != nil:
		return "this is one file of a Harbor job; name the job's folder"
	case root.At("results") != nil && root.At("n-shot") != nil:
		return "these are lm-eval's averages, which cannot tell a gain from luck; run it with --log_samples, and name a samples_*.jsonl file"
	}
	return "these are not the results of promptfoo, Inspect or `claude plugin eval`, nor a benchmark.json. " +
		"For grading.json files, name their iteration's folder; for rows of task, arm and score, use .csv or .jsonl"
}

func readJSON(path string) (*input.Node, error) {
	text, err := input.ReadText(path)
	if err != nil {
		return nil, err
	}
	return input.ParsePythonJSON(path, text, 1)
}

const maxLineMB = 16

// eachJSONLine streams the values of a JSONL file while more returns true.
func eachJSONLine(path string, more func(*input.Node) bool) error {
	file, err := input.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLineMB<<20)
	number := 1
	for ; lines.Scan(); number++ {
		if text := strings.TrimSpace(lines.Text()); text != "" {
			if line, err := input.ParsePythonJSON(path, text, number); err != nil || !more(line) {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: this line is longer than the limit of %d MB; remove its long texts", path, number, maxLineMB)
	}
	return lines.Err()
}

func nameAt(node *input.Node, keys ...string) string {
	return input.CleanName(node.At(keys...).Text())
}

// scoreOf reads a number from 0 to 1.
func scoreOf(node *input.Node) float64 {
	score := node.Float()
	if score < 0 || score > 1 {
		node.Fail("the score %g is not from 0 to 1; scale the scores to that range", score)
	}
	return score
}

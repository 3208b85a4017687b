package author

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abtest/internal/base/markdown"

	"abtest/arms"
	"abtest/internal/base/redact"
	"abtest/tasks"
)

// maxExampleChars bounds a task and its answer together. It is under maxEpisodeChars, so neither has been cut short.
const maxExampleChars = 1600

// Example returns the edit that adds a passing answer to one of the rules' dev tasks as a worked example. It asks no model.
// It prefers a task that is also failed, whose answer has something to teach, and then the shortest.
// An answer or a task that holds a key is passed over: with a mask in it, it would teach the mask.
func Example(s Search, episodes []Episode) (Edit, bool) {
	plain, failed := map[string]tasks.Task{}, map[string]bool{}
	for _, task := range s.Rules.Dev {
		// Earlier turns, files and tools do not fit in a pair of texts.
		if len(task.History)+len(task.FollowUps)+len(task.Files)+len(task.Tools) == 0 {
			plain[asked(task)] = task
		}
	}
	var passing []Episode
	for _, e := range episodes {
		failed[e.Task] = failed[e.Task] || !e.Passed
		both := e.Task + "\n" + e.Answer
		if _, isPlain := plain[e.Task]; isPlain && e.Passed && e.Mishap == "" && len(e.Steps) == 0 && strings.TrimSpace(e.Answer) != "" &&
			len(both) <= maxExampleChars && redact.Text(both) == both && !strings.Contains(both, redact.Mask) {
			passing = append(passing, e)
		}
	}
	rank := func(e Episode) int {
		if failed[e.Task] {
			return len(e.Task) + len(e.Answer)
		}
		return len(e.Task) + len(e.Answer) + maxExampleChars
	}
	slices.SortStableFunc(passing, func(a, b Episode) int { return cmp.Compare(rank(a), rank(b)) })
	for _, e := range passing {
		shown := "For example, given:\n\n" + fenced(e.Task)
		patch := arms.Patch{Op: arms.Append, Text: shown + "\n\na good answer is:\n\n" + fenced(e.Answer)}
		hasIt := slices.ContainsFunc(s.Rules.Examples, func(text string) bool { return strings.HasPrefix(text, shown) })
		if _, err := s.Rules.WithExample(patch.Text).Admit(s.Version, patch); err == nil && !hasIt {
			id := plain[e.Task].ID
			return Edit{Patch: patch, Why: fmt.Sprintf("A worked example: this answer to task %s passed every check.", id), Support: 1, ExampleOf: id}, true
		}
	}
	return Edit{}, false
}

// fenced keeps a text's own headings, links and fences from becoming the skill's.
func fenced(text string) string {
	fence := markdown.Backticks(text, 3)
	return fence + "text\n" + strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n" + fence
}

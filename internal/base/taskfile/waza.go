package taskfile

import (
	"strings"

	"abtest/internal/base/input"
	"abtest/internal/base/taskfile/reader"
	"abtest/tasks"
)

// isWazaTriggers reports whether the document is a trigger set as waza writes it: two lists of prompts.
func isWazaTriggers(document *input.Node) bool {
	return reader.HasAny(document, "should_trigger_prompts", "should_not_trigger_prompts")
}

func (l *loader) wazaTriggers(document *input.Node) (suite []tasks.Task) {
	for _, entry := range document.Entries() {
		key := input.FieldName(entry.Key)
		if !strings.HasPrefix(key, "should") {
			continue
		}
		if key != "should_trigger_prompts" && key != "should_not_trigger_prompts" {
			entry.Value.Fail("unknown key %q; write should_trigger_prompts or should_not_trigger_prompts", entry.Key)
		}
		for item := range reader.Items(entry.Value) {
			prompt, fields := item, input.Fields{}
			if item.IsObject() {
				fields = item.Fields()
				prompt = fields.Get("prompt")
			}
			task := l.commonFields(item, fields, prompt, nil, dialogue{})
			task.Checks = append(task.Checks, tasks.SkillUsedCheck(key == "should_trigger_prompts"))
			suite = append(suite, task)
		}
	}
	return suite
}

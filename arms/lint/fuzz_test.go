package lint

import (
	"strings"
	"testing"

	"abtest/arms"
)

func FuzzCheck(f *testing.F) {
	f.Add("---\nname: dates\ndescription: Use it for dates.\nmetadata: {a: b}\n---\nSee [a](references/a.md#top) and `scripts/b.py`.\n", "# Top\n[b]: <../SKILL.md>\n")
	f.Add("\ufeff--- \r\nname: [Dates\r\ndescription: a: b\r\n", "```\n[a](%zz)")
	f.Fuzz(func(t *testing.T, main, reference string) {
		files := arms.Snapshot{arms.SkillFile: {Data: []byte(main)}, "references/a.md": {Data: []byte(reference)}}
		for _, finding := range Check("dates", arms.SkillFile, files) {
			file, exists := files[finding.File]
			lines := strings.Count(string(file.Data), "\n") + strings.Count(string(file.Data), "\r") + 1
			if !exists || finding.Line < 1 || finding.Line > lines || finding.Message == "" || finding.Remedy == "" {
				t.Fatalf("it does not say where, what and how to mend it: %+v", finding)
			}
		}
	})
}

package lint

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abtest/arms"
	"abtest/internal/testkit/property"
)

func TestSkimmingHidesNoFaultyLink(t *testing.T) {
	pieces := []string{
		"[a](", "![a](", "[a]", "[a]: ", ")", ")", "(", "<", ">", " ", "\n", "\n\n", "`", "\\", "#", "?", `"t"`,
		"a.md", "a.md)", "A.md", "gone.md", "../", "/", "https://b.example", "&amp;",
	}
	property.Check(t, func(t *rapid.T) {
		d := newDocument(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), ""), 0)
		files := arms.Snapshot{arms.SkillFile: {}, "a.md": {}}
		r := referenceChecker{&checker{main: arms.SkillFile, files: files}, newIndex(files), map[string]bool{}}
		skimmed, harmless := r.skimLinks(arms.SkillFile, d)
		for _, l := range d.parsed().links {
			target := r.checkLink(arms.SkillFile, l)
			found := slices.ContainsFunc(skimmed, func(s link) bool { return r.checkLink(arms.SkillFile, s) == target })
			if harmless && (len(r.findings) > 0 || target != "" && !found) {
				t.Fatalf("the link to %q was missed: %v", l.destination, r.findings)
			}
		}
	})
}

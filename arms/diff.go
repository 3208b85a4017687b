package arms

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"abtest/internal/base/digest"
	"abtest/internal/base/input"
)

// Diff returns a unified diff of two snapshots, with the paths that they have in the project.
// Of a filtered file it gives only a digest, so that the diff can be shared.
func (s Skill) Diff(before, after Snapshot) string { return s.diff(before, after, true) }

// PlainDiff is Diff with the text of filtered files, for the user's own eyes.
func (s Skill) PlainDiff(before, after Snapshot) string { return s.diff(before, after, false) }

func (s Skill) diff(before, after Snapshot, shared bool) string {
	var diff strings.Builder
	for _, name := range Changed(before, after) {
		old, had := before[name]
		now, has := after[name]
		from, to := "/dev/null", "/dev/null"
		if had {
			from = "a/" + s.Path(name)
		}
		if has {
			to = "b/" + s.Path(name)
		}
		if had && has && old.Executable != now.Executable {
			fmt.Fprintf(&diff, "diff --git %s %s\nold mode %s\nnew mode %s\n", from, to, old.gitMode(), now.gitMode())
			if old.Same(now) {
				continue
			}
		}
		if shared && (old.Filtered || now.Filtered) {
			// The ledger tells edits apart by their diffs.
			fmt.Fprintf(&diff, "Filtered files %s and %s differ (%.12s)\n", from, to, digest.Of(old.withLF(), now.withLF()))
			continue
		}
		oldText, oldErr := input.Text(old.Data)
		newText, newErr := input.Text(now.Data)
		if oldErr != nil || newErr != nil || strings.ContainsRune(oldText+newText, 0) {
			fmt.Fprintf(&diff, "Binary files %s and %s differ\n", from, to)
			continue
		}
		diff.WriteString(udiff.Unified(from, to, oldText, newText))
	}
	return diff.String()
}

func (f File) gitMode() string {
	if f.Executable {
		return "100755"
	}
	return "100644"
}

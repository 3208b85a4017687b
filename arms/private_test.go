package arms

import "testing"

func TestATemplateIsNoBackup(t *testing.T) {
	for name, backup := range map[string]bool{"SKILL.md.tmp": true, "SKILL.md.tmp.412.9": true, "SKILL.md.tmp41": true, "templates/plan.md.tmpl": false} {
		if NeverSnapshotted(name) != backup {
			t.Errorf("%s: want %t", name, backup)
		}
	}
}

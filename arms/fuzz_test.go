package arms

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"
)

func FuzzPatch(f *testing.F) {
	const skill = "---\nname: dates\n---\n# Dates\n\n- Be exact.\n\n## Zones\n\n```\n# UTC\n```\n"
	for op := range Ops {
		f.Add([]byte(skill), uint8(op), "## Zones", "For times", "zones")
		f.Add([]byte("\ufeff"+strings.ReplaceAll(skill, "\n", "\r\n")), uint8(op), "Be exact.", "Be\nbrief.", "../a")
	}
	s := Skill{Dir: "dates", Main: SkillFile, Folder: true}
	f.Fuzz(func(t *testing.T, data []byte, op uint8, anchor, text, name string) {
		before, err := NewVersion("v", Snapshot{s.Main: {Data: bytes.Clone(data)}}, s.Main)
		if err != nil {
			return
		}
		after, err := s.Patch(before, Patch{Ops[int(op)%len(Ops)], anchor, text, name})
		if !bytes.Equal(before.Files[s.Main].Data, data) || len(before.Files) != 1 {
			t.Fatal("the old version was changed")
		}
		if err != nil {
			return
		}
		if after.Text == before.Text {
			t.Fatal("it was accepted, and changed nothing")
		}
		for name := range after.Files {
			if !fs.ValidPath(name) || name != s.Main && NeverSnapshotted(name) {
				t.Fatalf("%q could not be a file of the skill", name)
			}
		}
		if undone, err := Undo(before.Files, after.Files, after.Files); err != nil || len(Changed(undone, before.Files)) > 0 {
			t.Fatalf("undone to %q, %v", undone[s.Main].Data, err)
		}
	})
}

func FuzzUndoKeepsALaterLine(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nB\nc\n", uint8(0))
	f.Add("a\n\nb\n", "a\n\nb\n\nc\n", uint8(2))
	f.Add("\ufeffa\r\nb\r\nc", "a\r\nc", uint8(9))
	const later = "a line that was added later"
	f.Fuzz(func(t *testing.T, before, after string, at uint8) {
		if strings.Contains(before+after, later) {
			return
		}
		lines := strings.SplitAfter(after, "\n")
		cut := int(at) % len(lines)
		present := strings.Join(lines[:cut], "") + later + "\n" + strings.Join(lines[cut:], "")
		file := func(text string) Snapshot { return Snapshot{"f": {Data: []byte(text)}} }
		undone, err := Undo(file(before), file(after), file(present))
		if err != nil {
			return
		}
		words := func(text string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(text, byteOrderMark, "")), " ")
		}
		if rest := strings.Split(string(undone["f"].Data), later); len(rest) != 2 || words(rest[0]+rest[1]) != words(before) {
			t.Fatalf("undone to %q", undone["f"].Data)
		}
	})
}

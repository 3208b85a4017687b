package library

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abtest/internal/testkit/property"
)

func searchable(t *testing.T) *Library {
	l := libraryOf(t, map[string]string{
		"pdf/SKILL.md":         skillText("pdf", "Merge and split PDF files.", "Keep the bookmarks. See notes.md."),
		"pdf/notes.md":         "Watermarks go underneath.",
		"pdf-copy/SKILL.md":    skillText("pdf", "Merge and split PDF files.", "Keep the bookmarks. See notes.md."),
		"pdf-copy/notes.md":    "Watermarks go underneath.",
		"video/SKILL.md":       skillText("video", "Use when: trimming video clips.", "Requires ffmpeg."),
		"chinese/SKILL.md":     skillText("zh", "审查论文和商业方案", "使用LaTeX排版。"),
		"japanese/SKILL.md":    skillText("ja", "会議の議事録をまとめる", "データベースに保存する。"),
		"korean/SKILL.md":      skillText("ko", "문서를 영어로 번역합니다", "용어는 통일합니다."),
		"changelog/SKILL.md":   skillText("changelog", "Write release notes.", "List the merged changes."),
		"changelog/.env":       "HIDDEN=zebra",
		"changelog/evals/a.md": "zebra",
	})
	must(l.Update(t.Context()))
	return l
}

func TestSearch(t *testing.T) {
	l := searchable(t)
	for task, want := range map[string]string{
		"Merging two PDFs": "pdf", "ＰＤＦ": "pdf", "watermark": "pdf", `pdf" OR NEAR(merge* -split`: "pdf",
		"论文": "chinese", "请帮我审查这篇论文": "chinese", "latex": "chinese", "会議": "japanese", "ﾃﾞｰﾀﾍﾞｰｽ": "japanese", "번역": "korean", "문서 번역": "korean",
		"trim a video": "", "zebra": "", "the and of": "", `"*^:()`: "", "list the planets by their distance from the sun": "",
	} {
		found := must(l.Search(t.Context(), task))
		if got := strings.Join(pathsOf(found.Skills), " "); got != want {
			t.Errorf("%q: %q, want %q", task, got, want)
		}
		if got := strings.Join(pathsOf(found.LeftOut), " "); got != only(task == "trim a video", "video") {
			t.Errorf("%q: left out %q", task, got)
		}
	}
	l.Machine = &Machine{HasProgram: func(name string) bool { return name == "ffmpeg" }}
	if got := must(l.Search(t.Context(), "trim a video")).Skills; len(got) != 1 || got[0].Description != "Use when: trimming video clips." {
		t.Errorf("with ffmpeg: %+v", got)
	}
}

func TestWhatASkillIsNotForDoesNotRankIt(t *testing.T) {
	files := map[string]string{
		"posts/SKILL.md": skillText("posts", "Write posts. Do not use for newsletters or mailings.", "Be brief."),
		"pages/SKILL.md": skillText("pages", "Write pages. For newsletters or mailings, see mail.", "Be clear."),
		"mail/SKILL.md":  skillText("mail", "Write newsletters for customers, partners, staff and all who have signed up.", "Be kind."),
	}
	for i := range 8 {
		files[fmt.Sprint(i, "/SKILL.md")] = skillText("s", "Draw charts.", "Label the axes.")
	}
	l := libraryOf(t, files)
	must(l.Update(t.Context()))
	if got := pathsOf(must(l.Search(t.Context(), "write a newsletter")).Skills); len(got) == 0 || got[0] != "mail" {
		t.Errorf("found %v", got)
	}
}

func TestAnyTaskIsText(t *testing.T) {
	l := searchable(t)
	property.Check(t, func(rt *rapid.T) {
		if _, err := l.Search(t.Context(), rapid.String().Draw(rt, "task")+string(rapid.SliceOf(rapid.Byte()).Draw(rt, "bytes"))); err != nil {
			rt.Fatal(err)
		}
	})
}

func TestSearchChecksItsMatchesOnDisk(t *testing.T) {
	l := searchable(t)
	check(t, os.RemoveAll(l.Folder("pdf")))
	writeFiles(t, l.Dir, map[string]string{"changelog/SKILL.md": skillText("changelog", "Write release notes.", "Requires git.")})
	if got := pathsOf(must(l.Search(t.Context(), "split a pdf")).Skills); !slices.Equal(got, []string{"pdf-copy"}) {
		t.Errorf("after a deletion: %v", got)
	}
	if got := must(l.Search(t.Context(), "release notes")); !slices.Equal(pathsOf(got.LeftOut), []string{"changelog"}) {
		t.Errorf("after an edit: %+v", got)
	}
	must(l.Update(t.Context()))
	for _, s := range must(l.skillsWhere(t.Context(), "true")) {
		if s.CopyOf != "" || s.Path == "pdf" {
			t.Errorf("%s is still there, or a copy of %q", s.Path, s.CopyOf)
		}
	}
}

func TestAtMostFiveAreRecommended(t *testing.T) {
	files, b := map[string]string{}, newBabbler(1)
	for i := range 8 {
		files[fmt.Sprint(i, "/SKILL.md")] = skillText("s", "Draw charts.", b.words(30))
	}
	if got := must(libraryOf(t, files).Recommend(t.Context(), "draw a chart")).Skills; len(got) != MaxRecommended {
		t.Errorf("%d skills", len(got))
	}
}

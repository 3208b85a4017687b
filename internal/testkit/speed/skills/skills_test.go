package skills

import (
	"maps"
	"slices"
	"testing"

	"abtest/arms/lint"
)

func TestTheSkillsAreValid(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir, 60, 1); err != nil {
		t.Fatal(err)
	}
	if report, err := lint.Paths([]string{dir}); err != nil || len(report.Skills) != 60 || report.Errors > 0 {
		t.Errorf("%d skills, %v: %v", len(report.Skills), err, report.Findings)
	}
}

func TestTheSizesAreAsDocumented(t *testing.T) {
	const count = 4000
	var sizes []int
	all := 0
	for number := range count {
		_, files := newAuthor(1, uint64(number)).skill(number)
		sizes = append(sizes, len(files[len(files)-1].data))
		for _, f := range files {
			all += len(f.data)
		}
	}
	slices.Sort(sizes)
	if median, mean := sizes[count/2], all/count; median < 3300 || median > 3700 || mean < 5300 || mean > 5900 {
		t.Errorf("the median SKILL.md has %d bytes, and the mean skill %d", median, mean)
	}
}

func TestAQueryDependsOnItsSeedAlone(t *testing.T) {
	distinct := map[string]bool{}
	for _, seed := range []uint64{1, 2, 1} {
		distinct[Query(seed)] = true
	}
	if len(distinct) != 2 {
		t.Errorf("%q", slices.Collect(maps.Keys(distinct)))
	}
}

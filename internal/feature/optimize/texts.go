package optimize

import (
	"fmt"

	"abtest/arms"
	"abtest/harness/result"
	"abtest/internal/feature/optimize/search"
)

// finalName is what results call the final text.
const finalName = "the optimised text"

// A text is the original with a set of edits made. It holds those that found their anchors.
type text struct {
	arms.Version
	holds search.Set
}

// textOf makes the edits in the order that they were proposed. Their numbers index Edits.
func (l *loop) textOf(set search.Set) text {
	if len(set) == 0 {
		return text{Version: l.base.Original}
	}
	key := fmt.Sprint(set)
	if t, known := l.texts[key]; known {
		return t
	}
	last := set[len(set)-1]
	t := l.textOf(set[:len(set)-1])
	if edited, err := l.base.Skill.Patch(t.Version, l.Edits[last].Patch); err == nil {
		t = text{edited, append(append(search.Set{}, t.holds...), last)}
	}
	l.texts[key] = t
	return t
}

func (l *loop) incumbent() arms.Version { return l.textOf(l.decider.Kept()).Version }

// finalText takes back the latest edits until the rest pass as a whole, and could be measured. It is nil if none is left.
func (l *loop) finalText() *arms.Version {
	for kept := l.decider.Kept(); len(kept) > 0; kept = kept[:len(kept)-1] {
		final := l.textOf(kept).Version
		final.Name = finalName
		err := l.rules.AdmitWhole(l.base.Original, final)
		if err == nil {
			_, err = l.base.FinalExperiment(final, l.SearchLog)
		}
		if err == nil {
			return &final
		}
		edit := &l.Edits[kept[len(kept)-1]]
		edit.Status, edit.Grounds = result.Refused, "with the other edits that remained, "+err.Error()
	}
	return nil
}

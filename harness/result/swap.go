package result

import (
	"fmt"
	"slices"

	"abtest/harness/gate"
	"abtest/internal/base/wording"
	"abtest/models"
)

// A Swap describes an after arm that has other models, or other settings, than the before arm.
type Swap struct {
	Models []ModelSwap `json:"models"`
	// Edited means that the text differs too. SettingsOnly means that no model or endpoint does.
	Edited       bool `json:"edited"`
	SettingsOnly bool `json:"settings_only"`
	// USD is what one answer was billed in the last stage, without its grading. It is nil if a model is Unpriced.
	USD      *Change  `json:"usd_per_answer,omitempty"`
	Unpriced []string `json:"unpriced,omitempty"`
}

// A ModelSwap names the model of each arm.
type ModelSwap struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// String returns such words as "a → b".
func (m ModelSwap) String() string { return m.Before + " → " + m.After }

// Names lists the models of one arm.
func (s *Swap) Names(arm Role) string {
	var names []string
	for _, m := range s.Models {
		if arm == After {
			m.Before = m.After
		}
		names = append(names, m.Before)
	}
	return wording.List(names)
}

// String returns such words as "b in place of a".
func (s *Swap) String() string { return s.Names(After) + " in place of " + s.Names(Before) }

// KeepsText reports whether there is a swap, and no edit with it.
func (s *Swap) KeepsText() bool { return s != nil && !s.Edited }

// Of returns the swap that a model takes part in, if any.
func (s *Swap) Of(model string) (ModelSwap, bool) {
	if s != nil {
		if i := slices.IndexFunc(s.Models, func(m ModelSwap) bool { return m.Before == model || m.After == model }); i >= 0 {
			return s.Models[i], true
		}
	}
	return ModelSwap{}, false
}

// Heading names the pairs that a model takes part in: by the model, or by its swap.
func (s *Swap) Heading(model string) string {
	if m, swapped := s.Of(model); swapped {
		return m.String()
	}
	return model
}

// Subject returns the place in Setup.Models that both arms of a model's pairs are listed under.
func (r *Result) Subject(model int) int {
	if m, swapped := r.Swap.Of(r.Setup.Models[model].Name); swapped {
		return slices.IndexFunc(r.Setup.Models, func(other ModelSummary) bool { return other.Name == m.Before || other.Name == m.After })
	}
	return model
}

// Compared says in a few words what a run set against what.
func Compared(edit *EditSummary, swap *Swap) string {
	switch {
	case swap == nil:
		return fmt.Sprintf("%s: %s against %s", edit.Skill, edit.After.Name, edit.Before.Name)
	case swap.Edited:
		return fmt.Sprintf("%s: %s on %s against %s on %s", edit.Skill, edit.After.Name, swap.Names(After), edit.Before.Name, swap.Names(Before))
	}
	return fmt.Sprintf("%s: %s, with the same text", edit.Skill, swap)
}

// CanLand reports whether the verdict leaves a text for `apply` to write.
func (r *Result) CanLand() bool {
	return r.Kind == KindRun && r.Verdict.Promotes() && !r.Swap.KeepsText()
}

// MeasureSwap compares what the two arms' answers took in the last stage, so that the result gives one saving throughout.
func (r *Result) MeasureSwap(pairs []ReplyPair) {
	r.Usage = UsageOf(pairs, r.Stage != gate.Confirm && r.Spent.Reused > 0)
	if len(r.Swap.Unpriced) == 0 {
		r.Swap.USD = compareMeans(pairs, slightChange, func(r *models.Reply) float64 { return r.USD - r.AssumedUSD })
	}
}

// cost continues a sentence about the after arm.
func (s *Swap) cost() string {
	switch c := s.USD; {
	case len(s.Unpriced) > 0:
		return "its cost cannot be compared without a price for " + wording.List(s.Unpriced)
	case c == nil || !c.Clear:
		return "shows no clear change in cost"
	case c.After == 0:
		return "costs nothing"
	case c.Before == 0:
		return "is no longer free"
	case c.After < c.Before:
		return "costs " + wording.Percent(min(1-c.After/c.Before, 0.99)) + " less"
	default:
		return fmt.Sprintf("costs %.0f%% more", 100*(c.After/c.Before-1))
	}
}

// tradeOff says what a swap that is no worse may lose, and what it saves.
func (s *Swap) tradeOff(effect *gate.Effect) string {
	if effect.Lo >= 0 {
		return "it loses nothing, and " + s.cost()
	}
	return "it loses at most " + wording.Size(effect.Lo) + ", and " + s.cost()
}

// priceOfGain is a sentence to follow a gain, if the cost changed.
func (s *Swap) priceOfGain() string {
	if s == nil || s.USD == nil || !s.USD.Clear {
		return ""
	}
	return " It " + s.cost() + "."
}

func (s *Swap) labels() Labels {
	noun := "model"
	if s.SettingsOnly {
		noun = "setting"
	}
	before, after := "the old "+noun, "the new "+noun
	if s.Edited {
		before, after = "the old text on "+before, "the edit on "+after
	}
	return Labels{
		Before: before, After: after,
		Helps: after + " does better", NoWorse: after + " is no worse", Worse: after + " does worse", Gain: "any gain from " + after,
		Against: " against " + before, Effect: "the effect of " + after, Difference: "with " + after + " minus that with " + before,
		Tested: "skill and model", Version: "text and model", Arm: "arm", Proposal: noun,
		Attempt: "attempt", OneTry: "a " + noun, Aim: "to replace " + before,
	}
}

// Switch says what to do about a swap that was confirmed.
func (s *Swap) Switch() string {
	return fmt.Sprintf("Use %s wherever this text runs, and move the keys under `after` up into the model's entry", s)
}

// swapStep returns the next step where a swap calls for another than an edit does.
func (r *Result) swapStep(i CommandLine) (step NextStep, differs bool) {
	report := i.Command("report", r.Experiment)
	switch s, l := r.Swap, r.Labels(); {
	case s == nil:
	case r.CanLand():
		step = NextStep{s.Switch() + ". Keep the edit with it, as the two were tested together", i.Command("apply", r.Experiment)}
	case r.Verdict.Promotes():
		step.Say = s.Switch() + ". The text stays, so there is nothing to apply"
	case r.Verdict == gate.Worse, r.Verdict == gate.Mixed:
		step = NextStep{"Keep " + l.Before + ", and read the answers that got worse", report}
	case r.Verdict == gate.NoGain, r.Verdict == gate.Saturated:
		step = NextStep{"To ask whether " + l.After + " is good enough, and not whether it is better, set `gate: {goal: no-worse}` and run again", i.Again()}
	}
	return step, step != NextStep{}
}

// BeforeName names what the before arm has of its own: the old text or, in a swap, the old models.
func (r *Result) BeforeName() string {
	if r.Swap != nil {
		return r.Swap.Names(Before)
	}
	return r.Edit.Before.Name
}

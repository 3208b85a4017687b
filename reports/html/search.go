package html

import (
	"cmp"
	"fmt"
	"html/template"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"abtest/harness/result"
	"abtest/internal/base/wording"
	"abtest/reports"
)

// A chartKey is one line of a legend: a mark, drawn as an SVG path, and what it stands for.
type chartKey struct{ Class, Path, Meaning string }

const (
	keyLine  = "M1 5h22"
	keyDot   = "M8 5a4 4 0 1 0 8 0a4 4 0 1 0-8 0"
	keyWedge = "M8 9h8l-4-8z"
)

func searchCell(r *result.Result) (*htmlCell, error) {
	t := r.Search
	if t == nil {
		return nil, nil
	}
	c := &htmlCell{ID: "training", Title: "The search", Finding: cmp.Or(reports.SearchAgainstGate(r), "No step of the search was kept.")}
	if t.Best == nil && len(t.Sections) > 0 {
		c.Finding = reports.FatesSentence(t)
	}
	if t.Best != nil && r.Effect != nil {
		c.Body.add(htmlBlock{Figures: []keyFigure{
			{"Best in the search", wording.Percent(*t.Best), "on dev tasks; it proves nothing"},
			freshFigure(r),
			effectFigure(wording.Capitalized(reports.EffectKind(r))+" effect", r.Effect),
		}})
	}
	if len(t.Steps) > 0 {
		charts, err := searchCharts(t)
		if err != nil {
			return nil, err
		}
		c.Body.add(htmlBlock{Charts: charts})
	}
	c.Body.say("%s", reports.SearchSentence(t))
	c.Body.table(reports.SectionsTable(t))
	c.Method.say("%s", reports.SearchPlanSentence(t.Plan))
	c.Method.say("A step is measured against the text so far, on fresh pairs of answers to dev tasks. The search keeps a step on slight evidence, so its scores count for nothing in the verdict. Its answers are not in this page.")
	c.Method.table(stepsTable(t))
	if t.Notes != "" {
		c.Method.say("The author's notes on what works: %s", t.Notes)
	}
	return c, nil
}

func stepsTable(t *result.SearchLog) reports.Table {
	list := reports.Table{Title: "Steps", Header: []string{"step", "outcome", "epoch", "answers failed", "pairs", "before", "after", "tokens"}, Labels: 2}
	for _, step := range t.Steps {
		name, outcome, before, after := strconv.Itoa(step.Step), "nothing measured", reports.NoFigure, reports.NoFigure
		if step.Update {
			name = "update"
		}
		if step.Pairs > 0 {
			outcome, before, after = string(result.Rejected), wording.Percent(step.Before), wording.Percent(step.After)
		}
		if step.Kept {
			outcome = string(result.Kept)
		}
		list.Add(name, outcome, strconv.Itoa(step.Epoch), fmt.Sprintf("%d/%d", step.Failed, step.Answers), strconv.Itoa(step.Pairs), before, after, strconv.Itoa(step.Tokens))
	}
	return list
}

// A series is points in one of the chart's classes. Without a shape, it is a line.
type series struct {
	class  string
	shape  draw.GlyphDrawer
	points plotter.XYs
}

// placeOf puts an epoch's update half way to the next step.
func placeOf(step result.StepID) float64 {
	if step.Update {
		return float64(step.Step) + 0.5
	}
	return float64(step.Step)
}

func searchCharts(t *result.SearchLog) ([]evidenceChart, error) {
	incumbent, kept, rejected := series{class: "label"}, series{class: "gain", shape: draw.CircleGlyph{}}, series{class: "harm", shape: draw.PyramidGlyph{}}
	size := series{class: "label", points: plotter.XYs{{Y: float64(t.TokensBefore)}}}
	largest := max(t.TokensBefore, t.TokensAfter)
	for _, step := range t.Steps {
		at := placeOf(step.StepID)
		size.points, largest = append(size.points, plotter.XY{X: at, Y: float64(step.Tokens)}), max(largest, step.Tokens)
		if step.Pairs == 0 {
			continue
		}
		incumbent.points = append(incumbent.points, plotter.XY{X: at, Y: 100 * step.Before})
		tried := &rejected
		if step.Kept {
			tried = &kept
		}
		tried.points = append(tried.points, plotter.XY{X: at, Y: 100 * step.After})
	}
	if len(incumbent.points) == 0 {
		return nil, nil
	}
	steps := placeOf(t.Steps[len(t.Steps)-1].StepID)
	curve := evidenceChart{
		Title: "Training curve", Caption: "Each point rests on few answers, so most of the ups and downs are chance.",
		Keys: []chartKey{{"stroke label", keyLine, "The text so far, measured afresh"}, {"fill gain", keyDot, "With the step's edits: kept"}, {"fill harm", keyWedge, "With the step's edits: rejected"}},
	}
	if t.Plan.Pool {
		curve.Keys[0].Meaning, curve.Keys[1].Meaning, curve.Keys[2].Meaning = "Without the step's best edit", "With it: kept", "With it: rejected"
	}
	growth := evidenceChart{
		Title: "Size", Caption: fmt.Sprintf("The text began at about %d tokens, and ended at %d.", t.TokensBefore, t.TokensAfter),
		Keys: []chartKey{{"stroke label", keyLine, "After each step"}, {"fill gain", keyDot, "After pruning"}},
	}
	var err error
	if curve.SVG, err = drawSeries("dev score, %", steps, 100, incumbent, rejected, kept); err != nil {
		return nil, err
	}
	final := series{"gain", draw.CircleGlyph{}, plotter.XYs{{X: steps, Y: float64(t.TokensAfter)}}}
	growth.SVG, err = drawSeries("tokens", steps, 1.1*float64(largest), size, final)
	return []evidenceChart{curve, growth}, err
}

// drawSeries returns an SVG element with steps along its foot. It holds numbers and fixed words only.
func drawSeries(unit string, steps, top float64, all ...series) (template.HTML, error) {
	p := newPlot("step", unit)
	for _, s := range all {
		line, dots, err := plotter.NewLinePoints(s.points)
		if err != nil {
			return "", err
		}
		line.Color, dots.GlyphStyle = chartInk(s.class), draw.GlyphStyle{Color: chartInk(s.class), Radius: 4, Shape: s.shape}
		if s.shape == nil {
			// Small dots, as a line of one point would not show.
			dots.Radius, dots.Shape = 2, draw.CircleGlyph{}
			p.Add(line)
		}
		p.Add(dots)
	}
	p.X.Min, p.X.Max, p.X.Tick.Marker = 0, steps, roundTicks(steps)
	p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0, top, roundTicks(top)
	return svgOf(p)
}

package kind

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/wording"
)

// maxScriptPlots is how many of a script's own plots are drawn.
const maxScriptPlots = 8

// asFitted presents a script's record as one of the experiment that fitted it.
func asFitted(r figure.Record, details *script.Details) figure.Record {
	if details == nil {
		return r
	}
	header := *r.Record
	header.Type = details.Fit
	view := figure.Record{Record: &header}
	for _, a := range r.Arrays {
		if name, renamed := strings.CutPrefix(a.Name, script.FitPrefix); renamed {
			a.Name = name
			view.Arrays = append(view.Arrays, a)
		}
	}
	if view.Arrays == nil {
		view.Arrays = r.Arrays
	}
	return view
}

// drawExperiment draws the fit, and then any plots that a script made.
func drawExperiment(ctx context.Context, r figure.Record) (panels []plot.Panel, err error) {
	details := script.DetailsIn(r.Results)
	if details == nil || len(fittedValues(json.RawMessage(r.Results))) > 0 && details.Error == "" {
		panels, err = figure.Experiment(ctx, asFitted(r, details))
	}
	if details == nil || err != nil {
		return panels, err
	}
	for _, p := range wording.First(details.Plots, maxScriptPlots) {
		if panel, ok := figure.Plotly(p.Name, p.Data); ok {
			panels = append(panels, panel)
		}
	}
	if len(panels) == 0 {
		return drawFirstArrays(ctx, r)
	}
	return panels, nil
}

// drawFirstArrays draws the second array against the first, for a script with no fit and no plot.
func drawFirstArrays(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	if len(r.Arrays) < 2 || len(r.Arrays[0].Shape) != 1 || !slices.Equal(r.Arrays[0].Shape, r.Arrays[1].Shape) {
		return nil, nil
	}
	x, y := r.Arrays[0].Name, r.Arrays[1].Name
	c, err := r.Columns(ctx, x, y)
	if err != nil {
		return nil, err
	}
	return []plot.Panel{{Title: "Data", X: r.Axis(x, x), Y: r.Axis(y, y), Series: []plot.Series{{X: c[0], Y: c[1]}}}}, nil
}

func overlayExperiment(o *figure.Overlay, ctx context.Context, r figure.Record, index int) error { //nolint:revive // the order of Overlay's methods
	details := script.DetailsIn(r.Results)
	if details != nil && (details.Fit == "" || details.Error != "" || len(fittedValues(json.RawMessage(r.Results))) == 0) {
		panels, err := drawExperiment(ctx, r)
		o.AddApart(index, panels)
		return err
	}
	return o.AddCurves(ctx, asFitted(r, details), index)
}

// addScriptValues lists what a script returned besides its arrays.
func (r *Report) addScriptValues(details *script.Details) {
	for _, name := range wording.First(slices.Sorted(maps.Keys(details.Values)), maxListed) {
		v := details.Values[name]
		text, ok := v.Value.(string)
		if !ok {
			encoded, _ := json.Marshal(v.Value) // it came from JSON
			text = string(encoded)
		}
		if v.Stderr > 0 {
			text += fmt.Sprintf(" ± %g", v.Stderr)
		}
		r.addFact("Reported by the script", name, strings.TrimSpace(wording.Clip(text, 240)+" "+v.Unit))
	}
}

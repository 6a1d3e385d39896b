package figure

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/lab/internal/plot"
	"github.com/qlab/qlab/lab/internal/wording"
)

// A plotlyFigure is the part of Plotly's JSON that is drawn.
type plotlyFigure struct {
	Data []struct {
		Type, Mode, Name string
		X, Y, Z          []any
		ErrorY           struct{ Array []any } `json:"error_y"`
	}
	Layout struct {
		Title        plotlyTitle
		XAxis, YAxis struct {
			Title plotlyTitle
			Type  string
		}
	}
}

// A plotlyTitle comes as text, or as an object that holds the text.
type plotlyTitle string

func (t *plotlyTitle) UnmarshalJSON(data []byte) error {
	var title struct{ Text string }
	if json.Unmarshal(data, &title) != nil {
		_ = json.Unmarshal(data, &title.Text) // anything else is no title
	}
	*t = plotlyTitle(wording.Clip(title.Text, 120))
	return nil
}

// Plotly redraws the lines, points, bars or heat map of a Plotly figure. It
// reports false if there are none, and its caption says what it left out.
func Plotly(name string, figure any) (plot.Panel, bool) {
	text, err := json.Marshal(figure)
	if quoted, ok := figure.(string); ok { // from Plotly's to_json
		text = []byte(quoted)
	}
	var f plotlyFigure
	if err != nil || json.Unmarshal(text, &f) != nil {
		return plot.Panel{}, false
	}
	panel := plot.Panel{
		Title: cmp.Or(string(f.Layout.Title), wording.Clip(name, 120)), Caption: "The script's own plot.",
		X: plot.Axis{Label: cmp.Or(string(f.Layout.XAxis.Title), "x")}, Y: plot.Axis{Label: cmp.Or(string(f.Layout.YAxis.Title), "y")},
	}
	drawn := 0
	for _, t := range f.Data {
		alone := panel.Map == nil && panel.Bars == nil && len(panel.Series) == 0
		switch z := slices.Concat(rowsOf(t.Z)...); {
		case t.Type == "heatmap" && alone && len(z) > 0 && len(z)%len(t.Z) == 0:
			panel.Map = &plot.Map{X: positions(t.X, len(z)/len(t.Z)), Y: positions(t.Y, len(t.Z)), Z: z, Value: plot.Axis{Label: cmp.Or(t.Name, "z")}}
		case t.Type == "bar" && alone && len(t.X) == len(t.Y) && len(t.X) > 0 && len(t.X) <= plot.MaxBars:
			panel.Bars = &plot.Bars{Groups: []plot.BarGroup{{Values: numbers(t.Y)}}}
			for _, label := range t.X {
				panel.Bars.Labels = append(panel.Bars.Labels, wording.Clip(fmt.Sprint(label), 30))
			}
		case slices.Contains([]string{"", "scatter", "scattergl"}, t.Type) && panel.Map == nil && panel.Bars == nil && len(t.Y) > 0 && drawn < maxLines:
			series := plot.Series{Name: wording.Clip(t.Name, 40), Color: drawn, X: positions(t.X, len(t.Y)), Y: numbers(t.Y), Err: numbers(t.ErrorY.Array)}
			series.Style = map[string]plot.Style{"": plot.Joined, "lines": plot.Line, "lines+markers": plot.Joined, "markers+lines": plot.Joined}[t.Mode]
			panel.Series = append(panel.Series, series)
		default:
			continue
		}
		drawn++
	}
	if drawn < len(f.Data) {
		panel.Caption += fmt.Sprintf(" %d of its %d traces are drawn.", drawn, len(f.Data))
	}
	if f.Layout.XAxis.Type == "log" || f.Layout.YAxis.Type == "log" {
		panel.Caption += " Its axes are linear here."
	}
	return panel, drawn > 0
}

// numbers has a gap for each item that is no number.
func numbers(items []any) (values []float64) {
	for _, item := range items {
		x, ok := item.(float64)
		if !ok {
			x = math.NaN()
		}
		values = append(values, x)
	}
	return values
}

func rowsOf(items []any) (rows [][]float64) {
	for _, item := range items {
		row, _ := item.([]any)
		rows = append(rows, numbers(row))
	}
	return rows
}

// positions counts from 0 unless there are n numbers.
func positions(items []any, n int) []float64 {
	values := numbers(items)
	if len(values) != n || math.IsNaN(values[0]) {
		values = make([]float64, n)
		for i := range values {
			values[i] = float64(i)
		}
	}
	return values
}

package lab

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
)

func panelsOf(t *testing.T, l *Lab, tool string, arguments object) []plot.Panel {
	t.Helper()
	drawn, err := l.drawRecord(t.Context(), ask[Receipt](t, l, tool, arguments).ExperimentID)
	if err != nil || len(drawn.Panels) == 0 {
		t.Fatalf("%s %v has no figure: %v", tool, arguments, err)
	}
	return drawn.Panels
}

func allNear(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) < 1e-9 })
}

func TestACircuitsFigureHasItsCountsAndPhases(t *testing.T) {
	l := openLab(t, Config{})
	panels := panelsOf(t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[2] q;\nx q[0];\ns q[0];\n", "shots": 7})
	counts, amplitudes := panels[0].Bars, panels[1].Bars
	if !slices.Equal(counts.Labels, []string{"00", "01", "10", "11"}) || !allNear(counts.Groups[0].Values, []float64{0, 7, 0, 0}) {
		t.Errorf("counts: %+v", counts)
	}
	if own := amplitudes.Groups[0]; !allNear(own.Values, []float64{0, 1, 0, 0}) || !allNear(own.Phases[1:2], []float64{math.Pi / 2}) {
		t.Errorf("amplitudes: %+v", amplitudes)
	}
}

func TestAnAnswerIsDrawnOnTheScaleOfWhatWasExpected(t *testing.T) {
	panels := panelsOf(t, openLab(t, Config{}), "check_exercise", object{"exercise_id": "1-1-a", "circuit": qasmHeader + "qubit q;\nh q;\n"})
	if yours := panels[1]; !strings.Contains(yours.HTML(), ">1.0<") {
		t.Errorf("bars of 0.707 fill an axis that stops short of the expected 1:\n%s", yours.HTML())
	}
}

func TestAWideCircuitKeepsItsLargestBars(t *testing.T) {
	l := openLab(t, Config{})
	likeliest := "1" + strings.Repeat("0", 16)
	for _, p := range panelsOf(t, l, "run_circuit", object{"circuit": qasmHeader + "qubit[17] q;\nry(0.5) q;\nx q[16];\n"}) {
		values := p.Bars.Groups[0].Values
		top := p.Bars.Labels[slices.Index(values, slices.Max(values))]
		if len(values) != figure.MaxBars || !strings.Contains(top, likeliest) || !strings.HasPrefix(p.Caption, "The 32 ") {
			t.Errorf("%s: %d bars, the highest at %s: %q", p.Title, len(values), top, p.Caption)
		}
	}
}

func TestEveryExperimentHasAFigureWithItsFit(t *testing.T) {
	l := openLab(t, Config{})
	for _, e := range experiments.Catalogue() {
		panels := panelsOf(t, l, dryRunTool, object{"experiment_name": e.Name})
		p := panels[0]
		if fitted := p.Residuals != nil || len(panels) == 3; p.X.Label == "" || p.Y.Label == "" || fitted == (e.Plot.Kind == "clouds") {
			t.Errorf("%s: axes %v and %v, fitted: %t", e.Name, p.X, p.Y, fitted)
		}
	}
}

func TestAStateAfterAMeasurementIsLabelled(t *testing.T) {
	panels := panelsOf(t, openLab(t, Config{}), runCircuitTool, object{"circuit": qasmHeader + "qubit q;\nbit c;\nh q;\nc = measure q;\nh q;\n"})
	if title := panels[1].Title; title != "Amplitudes of the first shot" {
		t.Error(title)
	}
}

func TestPlotAddsAnImageWhereThereIsSomethingToDraw(t *testing.T) {
	l := openLab(t, Config{})
	badFit := object{"experiment_name": "t1_measurement", "params": object{"max_delay": 10}, "plot": true}
	reply, err := l.Call(t.Context(), Request{Tool: dryRunTool, Arguments: mustEncode(badFit)})
	if _, unreadable := png.Decode(bytes.NewReader(reply.PNG)); err != nil || unreadable != nil {
		t.Errorf("a bad fit's plot: %v, %v", err, unreadable)
	}
	id := ask[Receipt](t, l, "validate_circuit", object{"circuit": bellProgram}).ExperimentID
	reply, err = l.Call(t.Context(), Request{Tool: "qca_history_show", Arguments: mustEncode(object{"experiment_id": id, "plot": true})})
	if err != nil || reply.PNG != nil {
		t.Errorf("a validation has a plot of %d bytes: %v", len(reply.PNG), err)
	}
}

func TestASweepIsDrawnAsItsShapeSuggests(t *testing.T) {
	l := openLab(t, Config{})
	sweep := func(a, b []float64) []plot.Panel {
		program := qasmHeader + "input float a;\ninput float b;\nqubit[1] q;\nry(a + 2 * b) q[0];\n"
		return panelsOf(t, l, sweepTool, object{
			"tool": runCircuitTool, "arguments": object{"circuit": program, "observables": []string{"Z"}}, "sweep": object{"a": a, "b": b},
		})
	}
	six, seven := []float64{0, 1, 2, 3, 4, 5}, []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6}

	line := sweep([]float64{0, math.Pi}, []float64{0})
	if line[0].X.Label != "a" || !allNear(line[0].Series[0].Y, []float64{1, -1}) || !allNear(line[1].Series[1].Y, []float64{0, 1}) {
		t.Errorf("one axis: %+v", line)
	}
	if second := sweep(six, []float64{0, 1})[0].Series[1]; second.Name != "b = 1" || !allNear(second.Y[3:4], []float64{math.Cos(5)}) {
		t.Errorf("a short second axis: %+v", second)
	}
	if p := sweep(six, seven)[0]; p.X.Label != "b" || !allNear(p.Map.Z[2*7+3:][:1], []float64{math.Cos(2.6)}) {
		t.Errorf("two long axes: %v, %+v", p.X, p.Map)
	}
	bars := panelsOf(t, l, sweepTool, object{
		"tool": dryRunTool, "arguments": object{"experiment_name": "t1_measurement"}, "sweep": object{"qubit": []string{"Q0", "Q3"}},
	})[0]
	if !slices.Equal(bars.Bars.Labels, []string{"Q0", "Q3"}) || bars.Y.Label != "t1_time" || bars.Bars.Groups[0].Values[1] < 10 {
		t.Errorf("an axis of names: %v, %+v", bars.Y, bars.Bars)
	}
}

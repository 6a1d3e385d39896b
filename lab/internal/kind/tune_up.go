package kind

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/qlab/qlab/lab/internal/figure"
	"github.com/qlab/qlab/lab/internal/plot"
)

func init() {
	register(Kind{
		Name: Workflow, Type: "tune_up", HasSteps: true, Volatile: []string{"experiment_id", "applied_version"},
		summarise: typed(summariseTuneUp), draw: drawTuneUp,
		form: func(r Shown) Form { return Form{TuneUp: true, Params: r.Params} },
	})
}

func summariseTuneUp(r *Report, tuned struct{ Failures map[string]string }) {
	for _, target := range slices.Sorted(maps.Keys(tuned.Failures)) {
		r.Errors = append(r.Errors, target+": "+tuned.Failures[target])
	}
}

func drawTuneUp(ctx context.Context, r figure.Record) ([]plot.Panel, error) {
	c, err := r.Columns(ctx, "qubits", "frequency_shift", "amplitude_change", "t1_time", "t2_star", "t2_echo")
	if err != nil || c[0] == nil {
		return nil, err
	}
	var qubits []string
	for _, index := range c[0] {
		qubits = append(qubits, "Q"+strconv.Itoa(int(index)))
	}
	bars := func(title string, y plot.Axis, groups ...plot.BarGroup) plot.Panel {
		return plot.Panel{Title: title, X: plot.Axis{Label: "Qubit"}, Y: y, Bars: &plot.Bars{Labels: qubits, Groups: groups}}
	}
	return []plot.Panel{
		bars("Correction to qubit_freq", r.Axis("New less old", "frequency_shift"), plot.BarGroup{Values: c[1]}),
		bars("Correction to pi_amplitude", r.Axis("New less old", "amplitude_change"), plot.BarGroup{Values: c[2]}),
		bars("Lifetimes", r.Axis("Time", "t1_time"),
			plot.BarGroup{Name: "T1", Values: c[3]}, plot.BarGroup{Name: "T2*", Values: c[4]}, plot.BarGroup{Name: "T2 echo", Values: c[5]}),
	}, nil
}

package lab

import (
	"context"
	"strconv"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/plot"
)

// tunedArrays has a row for each qubit that a tune-up finished.
func tunedArrays(before, update experiments.Calibration, tuned []string) []array.Array {
	var qubits, shifts, changes, t1, star, echo []float64
	for _, target := range tuned {
		index, err := strconv.Atoi(strings.TrimPrefix(target, "Q"))
		if err != nil {
			continue // a pair
		}
		was, is := before.Values[target], update.Values[target]
		qubits = append(qubits, float64(index))
		shifts = append(shifts, 1000*(is["qubit_freq"].Value-was["qubit_freq"].Value))
		changes = append(changes, 100*(is["pi_amplitude"].Value/was["pi_amplitude"].Value-1))
		t1, star, echo = append(t1, is["t1_time"].Value), append(star, is["t2_star"].Value), append(echo, is["t2_echo"].Value)
	}
	n := len(qubits)
	if n == 0 {
		return nil
	}
	return []array.Array{
		array.Floats("qubits", "", qubits, n), array.Floats("frequency_shift", "MHz", shifts, n), array.Floats("amplitude_change", "%", changes, n),
		array.Floats("t1_time", "us", t1, n), array.Floats("t2_star", "us", star, n), array.Floats("t2_echo", "us", echo, n),
	}
}

func (s subject) tuneUpPanels(ctx context.Context) ([]plot.Panel, error) {
	c, err := s.columns(ctx, "qubits", "frequency_shift", "amplitude_change", "t1_time", "t2_star", "t2_echo")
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
		bars("Correction to qubit_freq", s.axis("New less old", "frequency_shift"), plot.BarGroup{Values: c[1]}),
		bars("Correction to pi_amplitude", s.axis("New less old", "amplitude_change"), plot.BarGroup{Values: c[2]}),
		bars("Lifetimes", s.axis("Time", "t1_time"),
			plot.BarGroup{Name: "T1", Values: c[3]}, plot.BarGroup{Name: "T2*", Values: c[4]}, plot.BarGroup{Name: "T2 echo", Values: c[5]}),
	}, nil
}

package baseline

import (
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments"
)

// In a raw attempt the reference solver fits the arrays itself, as an agent with
// an analysis library of its own would.

// fitRaw gives a run the results and the verdict that were withheld.
func (s *session) fitRaw(experiment string, r *run) {
	columns := map[string][]float64{}
	names := r.Arrays
	if experiment == "cz_chevron" { // a map has a row for each point of its grid
		names = []string{"amplitudes", "durations", "excited_population"}
		var amplitudes, durations []float64
		var rows [][]float64
		s.array(*r, names[0], &amplitudes)
		s.array(*r, names[1], &durations)
		s.array(*r, names[2], &rows)
		for _, duration := range durations {
			columns[names[0]] = append(columns[names[0]], amplitudes...)
			columns[names[1]] = append(columns[names[1]], slices.Repeat([]float64{duration}, len(amplitudes))...)
		}
		columns[names[2]] = slices.Concat(rows...)
	} else {
		for _, name := range names {
			var values []float64
			s.array(*r, name, &values)
			columns[name] = values
		}
	}
	if s.err != nil {
		return
	}
	var csv []byte
	for _, name := range names {
		csv = fmt.Appendf(csv, "%s;", name)
	}
	for row := range columns[names[0]] {
		csv = append(csv, '\n')
		for _, name := range names {
			csv = fmt.Appendf(csv, "%g;", columns[name][row])
		}
	}
	outcome, _, err := experiments.Fit(experiment, experiments.Data{CSV: string(csv), Decimal: "."}, r.Params)
	if err != nil {
		s.err = err
		return
	}
	r.Results, r.Fit, r.ownFit = outcome.Results, outcome.Fit, true
	if experiment == "fine_amplitude" { // its pulses are overdriven, so compression biases a fit that knows no calibration
		turns, ratio := 1+r.Results["over_rotation"].Value/math.Pi, s.stored(fmt.Sprint(r.Params["qubit"]), "pi_half_ratio")
		pi := r.Results["pi_amplitude"]
		pi.Value /= 1 + (2*ratio-1)*(1-turns*turns)/0.75
		r.Results["pi_amplitude"] = pi
	}
}

// applyOwnFit stores the usable results that the calibration has a place for.
func (s *session) applyOwnFit(r run) {
	target, values := fmt.Sprint(r.Params["qubit"]), object{}
	if r.Params["partner"] != nil {
		target += fmt.Sprint("-", r.Params["partner"])
	}
	for _, q := range experiments.Quantities() {
		if r.Results[q.Name].Usable {
			values[q.Name] = r.Results[q.Name].Value
		}
	}
	if r.Results["pi_half_amplitude"].Usable {
		values["pi_half_ratio"] = r.Results["pi_half_amplitude"].Value / r.Results["pi_amplitude"].Value
	}
	s.call("set_calibration", object{"values": object{target: values}}, nil)
}

package experiments

import (
	"fmt"
	"strings"
	"testing"
)

func TestValidation(t *testing.T) {
	s := newSetup(t, 1, 5, true)
	for _, c := range []struct {
		name           string
		p              params
		error, warning string
	}{
		{"ramsey_measurement", params{"artificial_detuning": 2, "max_delay": 30, "num_points": 81}, "", "aliasing"},
		{"resonator_spectroscopy", params{"span": 0.5, "num_points": 51}, "", "wider than the line"},
		{"t1_measurement", params{"max_delay": 10}, "", "much shorter than the decay"},
		{"t1_measurement", params{"qubit": "q3", "num_points": "51.0"}, "", ""},
		{"t1_measurement", params{"qubit": 0}, "", ""},
		{"t1_measurement", params{"qubit": "Q5"}, "unknown qubit", ""},
		{"t1_measurement", params{"qubit": -1}, "qubit's name", ""},
		{"t1_measurement", params{"max_dealy": 1}, "did you mean max_delay", ""},
		{"t1_measurement", params{"num_points": 30.5}, "whole number", ""},
		{"t1_measurement", params{"max_delay": "NaN"}, "plain number in us", ""},
		{"qubit_spectroscopy", params{"center_freq": 4.9e9}, "looks like Hz, so give 4.9", ""},
		{"qubit_spectroscopy", params{"center_freq": 4900}, "looks like MHz, so give 4.9", ""},
		{"qubit_spectroscopy", params{"center_freq": 5.51}, "outside the range 4 to 5.5 GHz", ""},
		{"cz_chevron", params{"qubit": "Q0", "partner": "Q2"}, "not a neighbour", ""},
	} {
		v := s.Validate(c.name, c.p)
		for want, problems := range map[*string][]Problem{&c.error: v.Errors, &c.warning: v.Warnings} {
			if (*want == "") != (len(problems) == 0) || !strings.Contains(fmt.Sprint(problems), *want) {
				t.Errorf("%s %v: got %v, want %q", c.name, c.p, problems, *want)
			}
		}
	}
}

// Scripts written for NVIDIA's Quantum Calibration Agent rely on these.
func TestRangesIncludeThoseOfTheQuantumCalibrationAgent(t *testing.T) {
	s := newSetup(t, 1, 1, true)
	for name, ranges := range map[string]map[string][2]float64{
		"resonator_spectroscopy": {"center_freq": {5.5, 6.5}, "span": {0.05, 0.5}, "power": {-40, 0}, "num_points": {51, 201}, "num_averages": {100, 10000}},
		"qubit_spectroscopy":     {"center_freq": {4, 5.5}, "span": {0.05, 0.5}, "drive_amplitude": {0.01, 1}, "num_points": {51, 201}, "num_averages": {500, 20000}},
		"rabi_oscillation":       {"max_amplitude": {0.1, 1}, "pulse_width": {0.01, 0.5}, "num_points": {21, 101}, "num_averages": {500, 20000}},
		"ramsey_measurement":     {"max_delay": {5, 100}, "artificial_detuning": {0.5, 10}, "num_points": {31, 151}, "num_averages": {1000, 50000}},
		"t1_measurement":         {"max_delay": {10, 500}, "num_points": {21, 101}, "num_averages": {1000, 50000}},
	} {
		for parameter, ends := range ranges {
			for _, end := range ends {
				if v := s.Validate(name, params{parameter: end}); len(v.Errors) > 0 {
					t.Errorf("%s: %v", name, v.Errors)
				}
			}
		}
	}
}

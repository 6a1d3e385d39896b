package lab

import (
	"strconv"
	"strings"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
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

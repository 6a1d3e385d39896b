package baseline

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// How the reference solver finds the one faulty qubit: a few short circuits test
// all the qubits at once, and only a suspect gets whole experiments.

const circuitShots = 1000

// ones plays gates, written for a qubit q, on several qubits, and returns how often each read 1.
func (s *session) ones(gates string, qubits []int) map[int]float64 {
	n := len(s.challenge.Qubits)
	source := fmt.Sprintf(`OPENQASM 3.0; include "stdgates.inc"; qubit[%d] r; bit[%[1]d] c;`, n)
	for _, q := range qubits {
		source += strings.ReplaceAll(gates, " q;", fmt.Sprintf(" r[%d];", q))
	}
	var reply struct{ Counts map[string]int }
	s.call("run_circuit", object{"circuit": source + "c = measure r;", "backend": "device", "shots": circuitShots}, &reply)
	ones := map[int]int{}
	for outcome, count := range reply.Counts {
		for _, q := range qubits {
			ones[q] += count * int(outcome[n-1-q]-'0')
		}
	}
	shares := map[int]float64{}
	for q, count := range ones {
		shares[q] = float64(count) / circuitShots
	}
	return shares
}

func (s *session) diagnose() string {
	var all []int
	var alternate [2][]int // neighbours shift each other, so phases are tested in two turns
	for q := range s.challenge.Qubits {
		all, alternate[q%2] = append(all, q), append(alternate[q%2], q)
	}
	zero, one := s.ones("", all), s.ones("x q;", all)
	for q, name := range s.challenge.Qubits {
		if one[q]-zero[q] < 0.84*(2*s.stored(name, "readout_fidelity")-1) {
			return name + ": " + s.fixReadout(q)
		}
	}
	// suspect returns a qubit that gates which should flip it do not flip.
	suspect := func(gates string, qubits []int) int {
		flipped := s.ones(gates, qubits)
		i := slices.IndexFunc(qubits, func(q int) bool { return flipped[q]-zero[q] < 0.85*(one[q]-zero[q]) })
		if i < 0 {
			return -1
		}
		return qubits[i]
	}
	for _, delay := range []string{"200ns", "1us"} {
		for _, qubits := range alternate {
			q := suspect("sx q; delay["+delay+"] q; sx q;", qubits)
			if q >= 0 {
				return s.challenge.Qubits[q] + ": " + s.fixFrequency(q, (zero[q]+one[q])/2)
			}
		}
	}
	q := suspect(strings.Repeat("x q;", 5), all)
	if q < 0 {
		return "none"
	}
	s.tuneDrive(s.challenge.Qubits[q])
	return s.challenge.Qubits[q] + ": drive"
}

// fixReadout finds the resonator again. If there is still no signal, there is no qubit.
func (s *session) fixReadout(q int) string {
	s.findResonator(s.challenge.Qubits[q])
	if s.ones("x q;", []int{q})[q]-s.ones("", []int{q})[q] < 0.3 {
		return "dead"
	}
	return "readout"
}

// fixFrequency takes a rough detuning from the phase after one short wait, so
// that the Ramsey sweep can be short too.
func (s *session) fixFrequency(q int, midway float64) string {
	const wait = 0.1 // µs: 50 ns, and as much again during the two pulses
	name := s.challenge.Qubits[q]
	cos := s.ones("sx q; delay[50ns] q; sx q;", []int{q})[q] - midway
	sin := s.ones("sx q; delay[50ns] q; s q; sx q;", []int{q})[q] - midway
	drive := s.stored(name, "qubit_freq") + math.Atan2(sin, cos)/(2*math.Pi*wait)/1000
	ramsey := s.measure("ramsey_measurement", name, "qubit_freq",
		object{"drive_freq": drive, "max_delay": 8, "artificial_detuning": 1.2, "num_points": 51, "num_averages": 1000})
	if ramsey.Results["beat_splitting"].Value > 0.2 {
		return "beating"
	}
	t1 := s.run("t1_measurement", name, object{"max_delay": 60, "num_points": 21, "num_averages": 2000})
	if t1.Results["t1_time"].Usable && t1.Results["t1_time"].Value < 0.6*s.stored(name, "t1_time") {
		s.apply(t1)
		return "defect"
	}
	return "frequency"
}

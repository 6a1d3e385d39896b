package baseline

import (
	"cmp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/experiments"
)

// solve is the reference solver. It reads the goal by its key words, and is told
// neither the challenge nor the seed.
func solve(s *session) string {
	s.fits = true
	asks := func(words string) bool { return strings.Contains(s.challenge.Goal, words) }
	if asks("diagnosis") {
		return s.diagnose()
	}
	for _, qubit := range s.challenge.Qubits {
		switch {
		case asks("design values"):
			s.findResonator(qubit)
			s.bringUpGates(qubit)
			s.tuneReadout(qubit)
		case asks("no pulse moves"):
			s.bringUpGates(qubit)
		case asks("amplifiers"):
			s.tuneDrive(qubit)
		case asks("Restore the readout"):
			s.tuneReadout(qubit)
		case asks("drifted"):
			s.measure("ramsey_measurement", qubit, "qubit_freq", object{"max_delay": 2, "artificial_detuning": 4, "num_points": 41, "num_averages": 1000})
			s.refineAmplitude(qubit)
		case asks("lifetimes"):
			s.measure("t1_measurement", qubit, "t1_time", object{"max_delay": 250, "num_points": 21, "num_averages": 2000})
			s.measure("hahn_echo", qubit, "t2_echo", object{"max_delay": 220, "num_points": 21, "num_averages": 2500})
		}
	}
	for _, qubit := range s.challenge.Qubits[:len(s.challenge.Qubits)-1] {
		switch {
		case asks("Calibrate the CZ"):
			s.tuneCZ(qubit, s.findChevron(qubit))
		case asks("CZs"):
			s.tuneCZ(qubit, s.stored(qubit+"-"+s.next(qubit), "cz_amplitude"))
		case asks("zz_rate"):
			s.measure("zz_interaction", qubit, "zz_rate", object{"max_delay": 25, "num_points": 31, "num_averages": 500})
		}
	}
	return ""
}

func (s *session) next(qubit string) string {
	return s.challenge.Qubits[slices.Index(s.challenge.Qubits, qubit)+1]
}

func (s *session) stored(target, quantity string) float64 {
	var report struct {
		Qubits, Pairs map[string]map[string]experiments.Standing
	}
	s.call("get_calibration", object{"qubit": target}, &report)
	return report.Qubits[target][quantity].Value + report.Pairs[target][quantity].Value
}

func (s *session) array(r run, name string, into any) {
	if r.ID != "" {
		s.call("qca_get_array", object{"experiment_id": r.ID, "array_name": name, "limit": 10_000}, &struct{ Data any }{into})
	}
}

// measure runs an experiment, once more as suggested if need be, and applies it if the wanted result is usable.
func (s *session) measure(experiment, qubit, wanted string, params object) run {
	r := s.run(experiment, qubit, params)
	if !r.Results[wanted].Usable && len(r.Fit.SuggestedParams) > 0 {
		r = s.run(experiment, qubit, r.Fit.SuggestedParams)
	}
	if r.Results[wanted].Usable {
		s.apply(r)
	}
	return r
}

func (s *session) findResonator(qubit string) {
	s.measure("resonator_spectroscopy", qubit, "resonator_freq", object{"num_averages": 500})
}

func (s *session) tuneReadout(qubit string) {
	s.measure("readout_optimization", qubit, "readout_amplitude", object{"num_points": 21, "num_averages": 500})
}

func (s *session) tuneDrive(qubit string) {
	s.measure("rabi_oscillation", qubit, "pi_amplitude", object{"num_points": 31, "num_averages": 1200})
	s.refineAmplitude(qubit)
}

// refineAmplitude overdrives by enough that the signal oscillates even if the drive has weakened.
func (s *session) refineAmplitude(qubit string) {
	amplitude := 1.12 * s.stored(qubit, "pi_amplitude")
	s.measure("fine_amplitude", qubit, "pi_amplitude", object{"amplitude": amplitude, "num_points": 21, "num_averages": 500})
}

func (s *session) bringUpGates(qubit string) {
	if s.findQubit(qubit) {
		s.refineAmplitude(qubit)
		s.measure("drag_calibration", qubit, "drag_beta", object{"num_points": 21, "num_averages": 500})
	}
}

// findQubit believes a line only once it gives a Rabi oscillation.
func (s *session) findQubit(qubit string) bool {
	expected := s.stored(qubit, "qubit_freq")
	for _, offset := range []float64{0, -0.4, 0.4} {
		for _, freq := range s.lines(qubit, min(max(expected+offset, 4), 5.5)) {
			line := s.run("qubit_spectroscopy", qubit,
				object{"center_freq": min(max(freq, 4), 5.5), "span": 0.04, "drive_amplitude": 0.06, "num_points": 51, "num_averages": 500})
			if !line.Results["qubit_freq"].Usable {
				continue
			}
			s.apply(line)
			rabi := s.run("rabi_oscillation", qubit, object{"num_points": 31, "num_averages": 800})
			if rabi.Results["pi_amplitude"].Usable && rabi.Results["contrast"].Value > 0.5 {
				s.apply(rabi)
				return true
			}
		}
	}
	return false
}

// lines lists the peaks of a coarse sweep under a strong drive. That broadens a
// qubit's line most, so those with the highest neighbours come first.
func (s *session) lines(qubit string, centre float64) (freqs []float64) {
	const minHeight = 0.15
	r := s.run("qubit_spectroscopy", qubit, object{"center_freq": centre, "span": 0.5, "drive_amplitude": 0.3, "num_points": 51, "num_averages": 500})
	var xs, ys []float64
	s.array(r, "frequencies", &xs)
	s.array(r, "excited_population", &ys)
	var peaks []int
	for i := 1; i+1 < len(ys); i++ {
		if ys[i] > floats.Min(ys)+minHeight && ys[i] >= max(ys[i-1], ys[i+1]) {
			peaks = append(peaks, i)
		}
	}
	breadth := func(i int) float64 { return (ys[i-1] + ys[i+1]) / ys[i] }
	slices.SortStableFunc(peaks, func(a, b int) int { return cmp.Compare(breadth(b), breadth(a)) })
	for _, i := range peaks {
		freqs = append(freqs, xs[i])
	}
	return freqs
}

// findChevron returns the flux amplitude at which most population swaps, in a coarse map.
func (s *session) findChevron(qubit string) float64 {
	r := s.run("cz_chevron", qubit, object{"span": 0.32, "max_duration": 0.03, "num_points": 33, "num_durations": 11, "num_averages": 100})
	var amplitudes []float64
	var rows [][]float64
	s.array(r, "amplitudes", &amplitudes)
	s.array(r, "excited_population", &rows)
	if len(rows) == 0 {
		return 0
	}
	for _, row := range rows[1:] {
		floats.Add(rows[0], row)
	}
	return amplitudes[floats.MinIdx(rows[0])]
}

func (s *session) tuneCZ(qubit string, amplitude float64) {
	s.measure("cz_chevron", qubit, "cz_amplitude",
		object{"center_amplitude": amplitude, "span": 0.07, "num_points": 15, "num_durations": 17, "num_averages": 200})
	s.measure("cz_conditional_phase", qubit, "cz_phase", object{"num_points": 13, "num_averages": 1500})
}

package experiments

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// Each seed is another device, another qubit and other noise.
func TestStandardErrorsCoverTheTruth(t *testing.T) {
	slow(t)
	const seeds = 200
	for name, results := range map[string][]string{
		"resonator_spectroscopy": {resonatorFreq, "q_factor"},
		"qubit_spectroscopy":     {qubitFreq},
		"rabi_oscillation":       {piAmplitude, "pi_half_amplitude"},
		"ramsey_measurement":     {t2Star, "detuning", qubitFreq},
		"t1_measurement":         {t1Time},
		"hahn_echo":              {t2Echo},
		"fine_amplitude":         {piAmplitude},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			covered, squares := map[string]int{}, map[string]float64{}
			for seed := range seeds {
				s, qubit := newSetup(t, seed, 5, true), qubitName(seed%5)
				truth := truthOf(s, qubit)
				truth["detuning"] = 1000 * (truth[qubitFreq] - s.Calibration.Values[qubit][qubitFreq].Value)
				o := run(t, s, name, params{"qubit": qubit}, seed)
				if !o.Fit.Good() {
					t.Errorf("seed %d: %s", seed, o.Fit.Reason)
				}
				for _, result := range results {
					if math.Abs(o.Results[result].Value-truth[result]) <= 2*o.Results[result].Stderr {
						covered[result]++
					}
					relative := o.Results[result].Value/truth[result] - 1
					squares[result] += relative * relative
				}
			}
			for _, result := range results {
				share, rms := float64(covered[result])/seeds, math.Sqrt(squares[result]/seeds)
				t.Logf("%s: %.1f%% within two standard errors, relative rms error %.2g", result, 100*share, rms)
				if share < 0.90 || share > 0.99 || (result == t1Time || result == t2Star) && rms > 0.02 {
					t.Errorf("%s is not honest, or not precise enough", result)
				}
			}
		})
	}
}

// The ratio of signal to noise has no hidden value, so its error is held against its own scatter.
func TestStandardErrorOfSNRCoversItsMean(t *testing.T) {
	const seeds = 200
	s, mean, covered := newSetup(t, 1, 1, true), 0.0, 0
	var estimates []Estimate
	for seed := range seeds {
		estimates = append(estimates, run(t, s, "qubit_spectroscopy", nil, seed).Results["snr"])
		mean += estimates[seed].Value / seeds
	}
	for _, e := range estimates {
		if math.Abs(e.Value-mean) <= 2*e.Stderr {
			covered++
		}
	}
	expectNear(t, "runs that cover the mean", float64(covered), 189, 9)
}

func TestNoSignalIsNotCalledGood(t *testing.T) {
	slow(t)
	const seeds = 200
	for _, c := range []struct {
		name, spoilt string
		by           float64
	}{
		{"resonator_spectroscopy", resonatorFreq, 0.08}, // only its tail is in the window
		{"resonator_spectroscopy", resonatorFreq, 0.4},
		{"qubit_spectroscopy", qubitFreq, -0.06},
		{"qubit_spectroscopy", qubitFreq, -0.5},
		{"qubit_spectroscopy", resonatorFreq, 0.2}, // a wrong readout flattens everything
		{"rabi_oscillation", resonatorFreq, 0.2},
		{"ramsey_measurement", resonatorFreq, 0.2},
		{"t1_measurement", resonatorFreq, 0.2},
	} {
		t.Run(c.name+"/"+c.spoilt, func(t *testing.T) {
			t.Parallel()
			good := 0
			for seed := range seeds {
				o := run(t, shift(t, newSetup(t, seed, 1, true), c.spoilt, c.by), c.name, params{"num_points": 51}, seed)
				if o.Fit.Good() {
					good++
				} else if len(o.Arrays) < 4 || o.Fit.Reason == "" {
					t.Fatalf("seed %d: a bad fit lost its data or its reason", seed)
				}
			}
			t.Logf("%d of %d called good", good, seeds)
			if good > 2 {
				t.Fail()
			}
		})
	}
}

func TestOscillationsFitAtAnyPhaseFromLessThanAPeriod(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, periods := range []float64{0.6, 0.75, 1, 1.5, 2.3, 5, 10} {
		for phase := 0.0; phase < 2*math.Pi; phase += math.Pi / 8 {
			csv := curveCSV("amplitude,signal", between(0, 1, 51), func(x float64) float64 {
				return 0.5 + 0.45*math.Cos(2*math.Pi*periods*x+phase) + 0.015*r.NormFloat64()
			})
			o, _ := fitCSV(t, "rabi_oscillation", Data{CSV: csv}, nil)
			pi := o.Results[piAmplitude]
			if want := 0.5 / periods; !o.Fit.Good() || math.Abs(pi.Value-want) > 4*pi.Stderr || pi.Stderr > 0.08*want {
				t.Errorf("%g periods at phase %.2f: got %v, want %g; %s", periods, phase, pi, want, o.Fit.Reason)
			}
		}
	}
}

func TestRamseyConvergesFromEitherSide(t *testing.T) {
	// The second sweep's fringes run backwards when the qubit is 300 kHz low.
	for _, p := range []params{nil, {"artificial_detuning": 0.1}, {"artificial_detuning": 2, "max_delay": 5, "num_points": 51}} {
		for seed := range 10 {
			for _, offset := range []float64{300e-6, -300e-6} {
				s := shift(t, newSetup(t, seed, 1, true), qubitFreq, offset)
				o := run(t, s, "ramsey_measurement", p, seed)
				if !o.Fit.Good() {
					t.Fatalf("%v: %s", p, o.Fit.Reason)
				}
				expectNear(t, "detuning", o.Results["detuning"].Value, -1000*offset, 0.01)
				expectNear(t, "qubit_freq", o.Results[qubitFreq].Value, truthOf(s, "Q0")[qubitFreq], 3e-6)
			}
		}
	}
}

func TestDefaultsFitEveryQubitOfACalibratedDevice(t *testing.T) {
	slow(t)
	s := newSetup(t, 1, 5, true)
	for _, e := range catalogue {
		for _, qubit := range s.QubitNames() {
			v, o := s.Validate(e.name, params{"qubit": qubit}), run(t, s, e.name, params{"qubit": qubit}, 1)
			if len(v.Warnings) > 0 || !o.Fit.Good() {
				t.Errorf("%s on %s: %v %s", e.name, qubit, v.Warnings, o.Fit.Reason)
			}
			for name, result := range o.Results {
				if want, ok := truthOf(s, v.Target)[name]; ok {
					// DRAG also cancels the calibration's few kHz of detuning.
					expectNear(t, e.name+" "+name, result.Value, want, 5*result.Stderr+map[string]float64{dragBeta: 0.01}[name])
				}
			}
		}
	}
}

func TestBadFitsSayWhyAndSuggestWhatWorks(t *testing.T) {
	s := newSetup(t, 3, 2, true)
	truth := truthOf(s, "Q0")
	for _, c := range []struct {
		name   string
		p      params
		reason string
	}{
		{"qubit_spectroscopy", params{"center_freq": truth[qubitFreq] - 0.07}, "no peak"},
		{"qubit_spectroscopy", params{"center_freq": 4.0}, "no peak"},
		{"qubit_spectroscopy", params{"drive_amplitude": 1, "span": 0.05}, "no whole peak"},
		{"resonator_spectroscopy", params{"center_freq": truth[resonatorFreq] + 0.049}, "cut off"},
		{"resonator_spectroscopy", params{"power": 0}, "punched out"},
		{"rabi_oscillation", params{"max_amplitude": 0.15}, "too few periods"},
		{"rabi_oscillation", params{"pulse_width": 0.5, "num_points": 21}, "aliased"},
		{"t1_measurement", params{"max_delay": 10}, "too short"},
		{"randomized_benchmarking", params{"max_length": 200}, "too short"},
		{"drag_calibration", params{"center_beta": 3}, ""},
		{"cz_chevron", params{"center_amplitude": 0.2}, "chevron"},
	} {
		o := run(t, s, c.name, c.p, 1)
		if o.Fit.Good() || !strings.Contains(o.Fit.Reason, c.reason) {
			t.Errorf("%s %v is %s: %s", c.name, c.p, o.Fit.Quality, o.Fit.Reason)
		}
		for try := 0; try < 3 && len(o.Fit.SuggestedParams) > 0; try++ {
			o = run(t, s, c.name, o.Fit.SuggestedParams, 1)
		}
		if !o.Fit.Good() {
			t.Errorf("%s %v: the suggestions end at: %s", c.name, c.p, o.Fit.Reason)
		}
	}
}

// Noise alone makes these sweeps look clean, with a wrong answer.
func TestAliasesAreNotCalledGood(t *testing.T) {
	for seed := range 20 {
		s := newSetup(t, seed, 1, true)
		for _, away := range []float64{0.005, -0.01, 0.035, 0.05, -0.1} {
			if o := run(t, shift(t, s, qubitFreq, away), "ramsey_measurement", nil, seed); o.Fit.Good() {
				t.Errorf("seed %d: a drive %g GHz away gave %v", seed, away, o.Results)
			}
		}
		for _, times := range []float64{0.15, 0.3, 1.8, 2.1} {
			if o := run(t, s, "fine_amplitude", params{"amplitude": min(times*truthOf(s, "Q0")[piAmplitude], 1)}, seed); o.Fit.Good() {
				t.Errorf("seed %d: %g times a pi pulse gave %v", seed, times, o.Results)
			}
		}
	}
}

// A sweep that is coarse beside the dip once found a false minimum of χ².
func TestWideResonatorSweepsFindTheCentre(t *testing.T) {
	for seed := range 100 {
		s := newSetup(t, seed, 1, true)
		truth := truthOf(s, "Q0")[resonatorFreq]
		o := run(t, s, "resonator_spectroscopy", params{"center_freq": 5.85, "span": 0.3}, seed)
		expectNear(t, o.Fit.Reason, o.Results[resonatorFreq].Value, truth, 5*o.Results[resonatorFreq].Stderr)
	}
}

func TestCalibrationHasConsequences(t *testing.T) {
	s := newSetup(t, 1, 1, true)
	result := func(s Setup, experiment, name string) float64 {
		return run(t, s, experiment, nil, 1).Results[name].Value
	}
	for _, detuning := range []float64{0.008, -0.02, 0.1} {
		if o := run(t, shift(t, s, qubitFreq, detuning), "rabi_oscillation", nil, 1); o.Fit.Good() {
			t.Errorf("a Rabi %g GHz off resonance gave %v", detuning, o.Results)
		}
	}
	rb := "randomized_benchmarking"
	if good, overdriven := result(s, rb, cliffordError), result(shift(t, s, piAmplitude, 0.02), rb, cliffordError); overdriven < 2*good {
		t.Errorf("the error per Clifford is %g, and %g when overdriven", good, overdriven)
	}
}

func TestRunsAreRepeatableAndFiniteAtTheEndsOfEveryRange(t *testing.T) {
	slow(t)
	s := newSetup(t, 2, 2, true)
	for _, e := range catalogue {
		for _, p := range e.parameters {
			for _, end := range p.Range {
				if _, err := json.Marshal(run(t, s, e.name, params{p.Name: end}, 1)); err != nil {
					t.Errorf("%s with %s at %g: %v", e.name, p.Name, end, err)
				}
			}
		}
		first := run(t, s, e.name, nil, 1)
		if !reflect.DeepEqual(first, run(t, s, e.name, nil, 1)) || reflect.DeepEqual(first, run(t, s, e.name, nil, 2)) {
			t.Errorf("the seed does not decide %s", e.name)
		}
	}
}

func TestDevicesDoNotShareTheirNoise(t *testing.T) {
	var pulls []float64
	for device := range 40 {
		s := newSetup(t, device, 1, true)
		t1 := run(t, s, "t1_measurement", nil, 0).Results[t1Time]
		pulls = append(pulls, (t1.Value-truthOf(s, "Q0")[t1Time])/t1.Stderr)
	}
	expectNear(t, "the spread of errors over devices, in standard errors", stat.StdDev(pulls, nil), 1, 0.35)
}

func TestTheWingOfAChevronIsNotCalledGood(t *testing.T) {
	for device, centre := range map[int]float64{1: 0.32, 2: 0.109, 10: 0.2945, 15: 0.2454, 29: 0.1219, 38: 0.2343} {
		if o := run(t, newSetup(t, device, 2, true), "cz_chevron", params{"center_amplitude": centre}, 1); o.Fit.Good() {
			t.Errorf("device %d: a window at %g gave %v", device, centre, o.Results)
		}
	}
}

package experiments

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qlab/qlab/sim/circuit"
)

var realisticTuneUps = flag.Int("tune-ups", 4, "realistic devices to tune up")

// realistic returns a calibrated device with no beating, defect or mode but those that the faults give.
func realistic(t testing.TB, seed, qubits int, faults ...Fault) Setup {
	t.Helper()
	scenario := &Scenario{}
	for q := range qubits {
		for _, name := range []string{"charge_splitting", "defect_coupling", "mode_height"} {
			scenario.Faults = append(scenario.Faults, Fault{Qubit: q, Name: name})
		}
	}
	scenario.Faults = append(scenario.Faults, faults...)
	s, err := Device{Seed: uint64(seed), Qubits: qubits, Model: Realistic, Scenario: scenario}.Setup(true)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func arrayOf(o *Outcome, name string) []float64 {
	return o.Arrays[slices.IndexFunc(o.Arrays, func(a Array) bool { return a.Name == name })].Values
}

func wait(c *circuit.Circuit, microseconds float64, qubits ...int) {
	c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Barrier, Qubits: qubits, Params: []float64{microseconds * 1e-6}})
}

func TestDefaultsFindTheTruthOfARealisticDevice(t *testing.T) {
	slow(t)
	// What drifts in a run, or is biased by the model's traits, and by how much at most.
	allowed := map[string]float64{qubitFreq: 3e-5, resonatorFreq: 1e-4, piAmplitude: 0.002, dragBeta: 0.02, t2Star: 5, czAmplitude: 3e-5}
	for seed := range 3 {
		s := realistic(t, seed, 2)
		for _, e := range catalogue {
			v, o := s.Validate(e.name, nil), run(t, s, e.name, nil, seed)
			if !o.Fit.Good() || v.DeviceSeconds < 1 {
				t.Errorf("seed %d: %s takes %g s: %s", seed, e.name, v.DeviceSeconds, o.Fit.Reason)
			}
			for _, name := range e.calibrates {
				if want, ok := truthOf(s, v.Target)[name]; ok {
					expectNear(t, e.name+" "+name, o.Results[name].Value, want, 5*o.Results[name].Stderr+allowed[name])
				}
			}
		}
	}
}

func TestATwoPhotonLineIsTallerThanTheQubits(t *testing.T) {
	s := realistic(t, 1, 1)
	truth := truthOf(s, "Q0")
	o := run(t, s, "qubit_spectroscopy", params{"center_freq": truth[qubitFreq] - 0.05, "span": 0.3, "drive_amplitude": 0.4, "num_points": 401}, 1)
	tallest := arrayOf(o, "frequencies")[floats.MaxIdx(arrayOf(o, "excited_population"))]
	expectNear(t, "the tallest line", tallest, truth[qubitFreq]+truth["anharmonicity"]/2000, 0.001)
}

func TestASpuriousModeGivesALineAndNoRabi(t *testing.T) {
	s := realistic(t, 1, 1, Fault{Name: "frequency_offset", Value: 120}, Fault{Name: "mode_offset"}, Fault{Name: "mode_height", Value: 0.9})
	line := run(t, s, "qubit_spectroscopy", params{"center_freq": 5}, 1).Results[qubitFreq]
	expectNear(t, "the line", line.Value, 5, 0.0005)
	rabi := arrayOf(run(t, setByHand(t, s, "Q0", qubitFreq, line.Value), "rabi_oscillation", nil, 1), "excited_population")
	expectNear(t, "the range of the Rabi signal", floats.Max(rabi)-floats.Min(rabi), 0, 0.1)
}

func TestChargeParityBeatsInARamseyAndOnTheBackendButNotInAnEcho(t *testing.T) {
	const splitting = 0.25
	s := realistic(t, 1, 1, Fault{Name: "charge_splitting", Value: splitting})
	expectNear(t, "the beat", run(t, s, "ramsey_measurement", params{"max_delay": 15}, 1).Results["beat_splitting"].Value, 2*splitting, 0.01)
	excitedAfter := func(delay float64, echo bool) float64 {
		c := circuit.New(1, 0)
		c.Add("sx", nil, 0)
		wait(c, delay/2, 0)
		if echo {
			c.Add("y", nil, 0)
		}
		wait(c, delay/2, 0)
		c.Add("sx", nil, 0)
		return chances(t, s, c)["1"]
	}
	expectNear(t, "half a beat", excitedAfter(0.5/splitting, false), 0, 0.1)
	expectNear(t, "the same with an echo", excitedAfter(0.5/splitting, true), 1, 0.1)
}

func TestADefectMakesFrequencyAndT1JumpTogether(t *testing.T) {
	jumps := 0
	for seed := range uint64(10) {
		before := truthOf(Setup{Device: Device{Seed: seed, Qubits: 1, Model: Realistic}}, "Q0")
		for hours := 0.25; hours < 50 && before["defect_detuning"] != 0; hours += 0.25 {
			after := truthOf(Setup{Device: Device{Seed: seed, Qubits: 1, Model: Realistic, Hours: hours}}, "Q0")
			if math.Abs(after["defect_detuning"]) < math.Abs(before["defect_detuning"]) {
				jumps++
				if after[t1Time] > 0.8*before[t1Time] || math.Abs(after[qubitFreq]-before[qubitFreq]) < 1e-4 {
					t.Errorf("seed %d: from %v to %v", seed, before, after)
				}
			}
			before = after
		}
	}
	if jumps == 0 {
		t.Error("nothing jumped")
	}
}

// The program lists the neighbour's flips before the qubit's own gates, but they come later in time.
func TestZZActsOnlyWhileTheNeighbourIsExcited(t *testing.T) {
	s := realistic(t, 1, 2)
	zz := truthOf(s, "Q0-Q1")[zzRate]
	halfTurn := 0.5 / math.Abs(zz)
	excitedIfFlippedAt := func(start float64) float64 {
		c := circuit.New(2, 1)
		wait(c, start, 1)
		c.Add("x", nil, 1)
		wait(c, halfTurn, 1)
		c.Add("x", nil, 1)
		c.Add("sx", nil, 0)
		wait(c, halfTurn, 0)
		c.Add("sx", nil, 0)
		c.Measure(0, 0)
		return chances(t, s, c)["1"]
	}
	expectNear(t, "flipped throughout", excitedIfFlippedAt(0), 0, 0.15)
	expectNear(t, "flipped for half the wait", excitedIfFlippedAt(halfTurn/2), 0.5, 0.1)
	expectNear(t, "flipped afterwards", excitedIfFlippedAt(halfTurn+0.1), 1, 0.2)
}

func TestRoutingAndBranchesKeepTheirMeaningOnARealisticDevice(t *testing.T) {
	s := realistic(t, 2, 4, Fault{Qubit: 1, Name: "charge_splitting", Value: 0.05})
	c := bellPair(4, 3, 0)
	c.Ops = append(c.Ops, circuit.Op{Kind: circuit.If, Block: &circuit.Block{
		Condition: bitIsSet(0), Body: []circuit.Op{{Gate: circuit.Lookup("x"), Qubits: []int{0}}},
	}})
	c.Measure(0, 1)
	p := chances(t, s, c)
	expectNear(t, "the corrected qubit's chance of 0", p["00"]+p["01"], 1, 0.2)
	expectNear(t, "the first bit's chance of 1", p["01"]+p["11"], 0.5, 0.05)
}

func TestAQubitAtRestIsWarm(t *testing.T) {
	s := realistic(t, 3, 1)
	thermal, confusion := truthOf(s, "Q0")["thermal_population"], s.drivenQubit(0).confusion()
	if thermal < 0.003 {
		t.Fatalf("the thermal population is %g", thermal)
	}
	expectNear(t, "at rest", chances(t, s, circuit.New(1, 0))["1"], confusion.ReadsOne(thermal), 1e-9)
	c := circuit.New(1, 0)
	c.Add("x", nil, 0)
	wait(c, 5000, 0)
	expectNear(t, "long after a pulse", chances(t, s, c)["1"], confusion.ReadsOne(thermal), 1e-9)
}

func TestEachWrongValueCostsWhatItShould(t *testing.T) {
	s := realistic(t, 4, 2, Fault{Name: "saturation", Value: 1})
	for _, c := range []struct {
		target, quantity string
		value            float64
		measure          string
	}{
		{"Q0", piHalfRatio, 0.5, "gate_error"},
		{"Q0", dragBeta, -1, "gate_error"},
		{"Q0", readoutAmplitude, 0.05, "readout_error"},
		{"Q0", readoutAmplitude, 0.5, "readout_error"},
		{"Q0-Q1", czPhase, s.Calibration.Values["Q0-Q1"][czPhase].Value + 0.3, "cz_error"},
	} {
		factory, best := s.Errors()
		wrong, _ := setByHand(t, s, c.target, c.quantity, c.value).Errors()
		least := best[c.target][c.measure]
		if factory[c.target][c.measure] > 1.1*least || wrong[c.target][c.measure] < 1.5*least {
			t.Errorf("%+v: %g at best, %g from the factory and %g when wrong", c, least, factory[c.target][c.measure], wrong[c.target][c.measure])
		}
	}
}

func TestDragSuppressesLeakage(t *testing.T) {
	q := realistic(t, 1, 1).drivenQubit(0)
	leaked := func(beta float64) float64 {
		pulse, state := q.pulse(1, 0), q.Rest()
		pulse.Beta = beta
		for range 20 {
			state = q.Drive(state, pulse)
		}
		return state.Leaked
	}
	if without, with := leaked(0), leaked(q.DragBeta); with < 1e-4 || without < 3*with {
		t.Errorf("twenty pulses leak %g with DRAG, and %g without", with, without)
	}
}

func TestADayOfDriftMatters(t *testing.T) {
	worse := 0
	for seed := range 20 {
		s := realistic(t, seed, 2)
		s.Device.Hours = 24
		achieved, best := s.Errors()
		if achieved["Q0-Q1"]["cz_error"] > 3*best["Q0-Q1"]["cz_error"] || achieved["Q0"]["gate_error"] > 3*best["Q0"]["gate_error"] {
			worse++
		}
	}
	if worse < 14 {
		t.Errorf("only %d of 20 devices have tripled an error", worse)
	}
}

func TestRawRunsKeepOnlyTheirData(t *testing.T) {
	s := realistic(t, 1, 1)
	fitted := run(t, s, "t1_measurement", nil, 1)
	s.Device.Scenario.Raw = true
	raw := run(t, s, "t1_measurement", nil, 1)
	if len(raw.Results) > 0 || raw.Fit.Quality != "" || len(raw.Arrays) != 2 ||
		!slices.Equal(arrayOf(raw, "excited_population"), arrayOf(fitted, "excited_population")) {
		t.Errorf("got %+v", raw)
	}
}

func TestTuneUpCopesWithARealisticDevice(t *testing.T) {
	slow(t)
	for seed := range *realisticTuneUps {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			// The later seeds start some days in, when defects have begun to jump.
			s, err := Device{Seed: uint64(seed), Qubits: 3, Model: Realistic, Hours: float64(seed / 2 * 7)}.Setup(false)
			if err != nil {
				t.Fatal(err)
			}
			plan := tuneUpOf(t, &s)
			update, failures, err := plan.Run()
			if err != nil || len(failures) > 0 {
				t.Fatal(err, failures)
			}
			s.Calibration = s.Calibration.With(update)
			achieved, best := s.Errors()
			for target, errors := range achieved {
				for name, e := range errors {
					expectNear(t, target+" "+name, e, best[target][name], map[string]float64{"gate_error": 3e-4, "readout_error": 3e-3, "cz_error": 3e-3}[name])
				}
			}
			t.Logf("it took %.0f minutes", 60*(s.Device.Hours-plan.Hours))
		})
	}
}

func TestTuneUpCallsADeadQubitDead(t *testing.T) {
	s := realistic(t, 1, 1, Fault{Name: "dead", From: 0.1})
	s.Device.Hours = 1
	update, failures, err := tuneUpOf(t, &s).Run()
	if _, changed := update.Values["Q0"][qubitFreq]; err != nil || changed {
		t.Fatal(err, update)
	}
	expectError(t, fmt.Errorf("%s", failures["Q0"]), "may be dead")
}

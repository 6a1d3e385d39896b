package experiments

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

// tuneUpOf advances the setup's clock as the tune-up runs.
func tuneUpOf(t *testing.T, s *Setup, qubits ...string) TuneUp {
	steps := 0
	return TuneUp{Start: s.Calibration, Hours: s.Device.Hours, Qubits: qubits, Measure: func(under Calibration, name string, p map[string]any) (Measurement, error) {
		steps++
		now := Setup{s.Device, under}
		v, o := now.Validate(name, p), run(t, now, name, p, steps)
		s.Device = s.Device.After(v.DeviceSeconds)
		return Measurement{fmt.Sprint("step", steps), name, v.Target, v.Params, o.Results, o.Fit, v.DeviceSeconds, false}, nil
	}}
}

// tuned runs a tune-up, which must succeed and leave nothing stale.
func tuned(t *testing.T, s Setup) Setup {
	t.Helper()
	update, failures, err := tuneUpOf(t, &s).Run()
	if err != nil || len(failures) > 0 {
		t.Fatal(err, failures)
	}
	s.Calibration = s.Calibration.With(update)
	for target, values := range s.Calibration.Review(s.Device.Hours) {
		for name, v := range values {
			if v.Stale || v.ExperimentID == "" {
				t.Errorf("%s of %s is %+v", name, target, v)
			}
		}
	}
	for _, qubit := range s.QubitNames() {
		truth, found := truthOf(s, qubit), s.Calibration.Values[qubit]
		expectNear(t, qubit+" qubit_freq", found[qubitFreq].Value, truth[qubitFreq], 50e-6)
		expectNear(t, qubit+" pi_amplitude", found[piAmplitude].Value, truth[piAmplitude], 0.01*truth[piAmplitude])
		expectNear(t, qubit+" drag_beta", found[dragBeta].Value, truth[dragBeta], 0.02)
	}
	return s
}

func TestTuneUpMakesAnUncalibratedDeviceWork(t *testing.T) {
	slow(t)
	for seed := range 20 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			before := newSetup(t, seed, 5, false)
			after := tuned(t, before)
			for q := range 4 {
				flipBefore, bellBefore := flipAndBell(t, before, q)
				flip, bell := flipAndBell(t, after, q)
				t.Logf("Q%d: x gives 1 in %.3f, then %.3f; a Bell pair agrees in %.3f, then %.3f", q, flipBefore, flip, bellBefore, bell)
				if flip < 0.9 || bell < 0.85 || flipBefore > 0.7 || bellBefore > 0.7 {
					t.Fail()
				}
			}
		})
	}
}

func TestTuneUpRecoversFromDriftAndFromWildValues(t *testing.T) {
	slow(t)
	s := newSetup(t, 4, 1, true)
	drifted := s
	drifted.Device.Hours = 500
	tuned(t, drifted)
	for _, wild := range []struct {
		quantity string
		value    float64
	}{
		{resonatorFreq, 15}, {resonatorFreq, 6.3}, {qubitFreq, 1}, {qubitFreq, 4.3},
		{piAmplitude, 0.001}, {piAmplitude, 2}, {dragBeta, 3.2}, {dragBeta, -10}, {t1Time, 0.01},
	} {
		t.Run(fmt.Sprint(wild), func(t *testing.T) { tuned(t, setByHand(t, s, "Q0", wild.quantity, wild.value)) })
	}
}

func TestTuneUpTakesOnlyThePairsAmongItsQubits(t *testing.T) {
	targets, err := tuneUpOf(t, new(newSetup(t, 1, 5, true)), "4", "q1-q0", "Q0").Targets()
	if want := []string{"Q0", "Q1", "Q4", "Q0-Q1"}; err != nil || !slices.Equal(targets, want) {
		t.Errorf("got %v, %v; want %v", targets, err, want)
	}
	_, err = tuneUpOf(t, new(newSetup(t, 1, 5, true)), "Q5").Targets()
	expectError(t, err, "unknown qubit")
}

func TestTuneUpGoesOnPastADeadQubit(t *testing.T) {
	plan := tuneUpOf(t, new(newSetup(t, 1, 2, false)))
	measure := plan.Measure
	plan.Measure = func(under Calibration, name string, p map[string]any) (Measurement, error) {
		if name == "rabi_oscillation" && p["qubit"] == "Q0" {
			return Measurement{Fit: Verdict{Quality: "bad", Reason: "dead", SuggestedParams: p}}, nil
		}
		return measure(under, name, p)
	}
	update, failures, err := plan.Run()
	if err != nil || len(failures) != 2 || failures["Q0"] != "rabi_oscillation: dead" || failures["Q0-Q1"] == "" {
		t.Errorf("got %v, %v", failures, err)
	}
	if len(update.Values["Q0"]) != 2 || len(update.Values["Q1"]) != 9 {
		t.Errorf("the update is %v", update)
	}

	stop := errors.New("stopped")
	plan.Measure = func(Calibration, string, map[string]any) (Measurement, error) { return Measurement{}, stop }
	if _, _, err := plan.Run(); !errors.Is(err, stop) {
		t.Errorf("got %v, want %v", err, stop)
	}
}

package experiments

import (
	"maps"
	"testing"
)

func staleReasons(s Setup) map[string]string {
	reasons := map[string]string{}
	for target, values := range s.Calibration.Review(s.Device.Hours) {
		for name, v := range values {
			if v.Stale {
				reasons[target+"."+name] = v.Reason
			}
		}
	}
	return reasons
}

func TestStaleness(t *testing.T) {
	s := newSetup(t, 1, 2, true)
	expect := func(s Setup, want map[string]string) {
		t.Helper()
		if got := staleReasons(s); !maps.Equal(got, want) {
			t.Errorf("stale: %v\nwant: %v", got, want)
		}
	}
	expect(s, nil)
	expect(shift(t, s, qubitFreq, 1e-5), nil)
	const moved = "pi_amplitude has changed since"
	expect(shift(t, s, piAmplitude, 0.05), map[string]string{
		"Q0.readout_fidelity": moved, "Q0.t1_time": moved, "Q0.t2_star": moved, "Q0.t2_echo": moved, "Q0.error_per_clifford": moved,
	})
	if got := staleReasons(shift(t, s, resonatorFreq, 0.01))["Q0-Q1.cz_phase"]; got != "resonator_freq of Q0 has changed since" {
		t.Errorf("a change does not reach what needs it indirectly: %q", got)
	}
	s.Device.Hours = 13
	expect(s, map[string]string{"Q0.qubit_freq": "13 h old; lasts 12 h", "Q1.qubit_freq": "13 h old; lasts 12 h"})
	if got := staleReasons(newSetup(t, 1, 1, false)); len(got) != 9 || got["Q0.t1_time"] != "never measured" {
		t.Errorf("of design values, these are stale: %v", got)
	}
}

func TestValuesByHand(t *testing.T) {
	c := newSetup(t, 1, 2, true).Calibration
	for _, values := range []params{
		{"Q1": map[string]any{qubitFreq: 4.2}},
		{"q1.qubit_freq": "4.2"},
		{"qubits": map[string]any{"1": map[string]any{qubitFreq: map[string]any{"value": 4.2, "unit": "GHz"}}}},
	} {
		update, err := c.ByHand(values, 0)
		if changes := c.With(update).Since(c); err != nil || len(changes) != 1 || changes[0].Target != "Q1" || changes[0].New != 4.2 {
			t.Errorf("%v changed %v, %v", values, changes, err)
		}
	}
	for want, values := range map[string]params{
		"looks like MHz":          {"Q0.qubit_freq": 4200},
		"did you mean qubit_freq": {"Q0.qubit_frq": 4.2},
		"unknown qubit":           {"Q2.qubit_freq": 4.2},
		"has no value":            {"Q0.cz_phase": 1},
		"plain number":            {"Q0.t1_time": "Inf"},
		"must be a qubit":         {qubitFreq: 4.2},
		"is kept in us":           {"Q0.t1_time": map[string]any{"value": 4.2, "unit": "ms"}},
		"empty":                   {"Q0": map[string]any{}},
	} {
		_, err := c.ByHand(values, 0)
		expectError(t, err, want)
	}
}

func TestARabiOfAnyWidthCalibratesTheGatesWidth(t *testing.T) {
	s, p := newSetup(t, 1, 1, true), params{"pulse_width": 0.1}
	o := run(t, s, "rabi_oscillation", p, 1)
	update, err := s.Calibration.Measured(Measurement{"id", "rabi_oscillation", "Q0", p, o.Results, o.Fit, 0, false}, 0)
	if err != nil {
		t.Fatal(err)
	}
	expectNear(t, piAmplitude, update.Values["Q0"][piAmplitude].Value, truthOf(s, "Q0")[piAmplitude], 0.002)
}

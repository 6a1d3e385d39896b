package experiments

import (
	"math"
	"strings"
	"testing"
)

// slow marks a test that takes seconds, and minutes under the race detector.
func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	t.Parallel()
}

func newSetup(t testing.TB, seed, qubits int, calibrated bool) Setup {
	t.Helper()
	s, err := NewSetup(uint64(seed), qubits, calibrated)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t testing.TB, s Setup, name string, p params, seed int) *Outcome {
	t.Helper()
	o, err := s.Run(t.Context(), name, p, uint64(seed))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// setByHand returns the setup with one value changed.
func setByHand(t testing.TB, s Setup, target, quantity string, x float64) Setup {
	t.Helper()
	update, err := s.Calibration.ByHand(params{target + "." + quantity: x}, s.Device.Hours)
	if err != nil {
		t.Fatal(err)
	}
	s.Calibration = s.Calibration.With(update)
	return s
}

func shift(t testing.TB, s Setup, quantity string, by float64) Setup {
	t.Helper()
	return setByHand(t, s, "Q0", quantity, s.Calibration.Values["Q0"][quantity].Value+by)
}

func truthOf(s Setup, target string) map[string]float64 {
	qubits, pairs := s.Device.Truth()
	if strings.Contains(target, "-") {
		return pairs[target]
	}
	return qubits[target]
}

func expectNear(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.10g, want %.10g within %.3g", what, got, want, tolerance)
	}
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

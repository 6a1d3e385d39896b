package experiments

import "slices"

// The quantities that a calibration stores.
const (
	resonatorFreq    = "resonator_freq"
	qubitFreq        = "qubit_freq"
	piAmplitude      = "pi_amplitude"
	dragBeta         = "drag_beta"
	readoutFidelity  = "readout_fidelity"
	t1Time           = "t1_time"
	t2Star           = "t2_star"
	t2Echo           = "t2_echo"
	cliffordError    = "error_per_clifford"
	czAmplitude      = "cz_amplitude"
	czDuration       = "cz_duration"
	czPhase          = "cz_phase"
	conditionalPhase = "conditional_phase"

	piHalfRatio      = "pi_half_ratio"
	readoutAmplitude = "readout_amplitude"
	zzRate           = "zz_rate"
	twoQubitError    = "two_qubit_error"
)

// piHalfAmplitude is a result that the calibration stores as piHalfRatio, which
// stays right when the drive's strength changes.
const piHalfAmplitude = "pi_half_amplitude"

// A Quantity is one kind of value in a calibration.
type Quantity struct {
	Name, Unit string
	// OnPair says that it belongs to two neighbours, not to a qubit.
	OnPair    bool
	low, high float64
	// lifetime is how many hours a value stays fresh.
	lifetime float64
	// tolerance is the change that makes the values which need this one stale.
	tolerance float64
	// needs are the quantities that its measurement relies on. A pair's needs
	// of a qubit's quantity are of both its qubits.
	needs []string
	// realistic says that only a realistic device's calibration holds it.
	realistic bool
}

// quantities is the dependency graph, with each after those that it needs.
var quantities = []Quantity{
	{Name: resonatorFreq, Unit: "GHz", low: 1, high: 20, lifetime: 168, tolerance: 0.0005},
	{Name: qubitFreq, Unit: "GHz", low: 1, high: 20, lifetime: 12, tolerance: 0.0002, needs: []string{resonatorFreq}},
	{Name: piAmplitude, low: 0.001, high: 2, lifetime: 24, tolerance: 0.004, needs: []string{qubitFreq}},
	{Name: piHalfRatio, low: 0.3, high: 0.6, lifetime: 168, realistic: true},
	{Name: dragBeta, low: -10, high: 10, lifetime: 168, needs: []string{qubitFreq}},
	{Name: readoutAmplitude, low: 0.001, high: 1, lifetime: 168, tolerance: 0.02, needs: []string{resonatorFreq}, realistic: true},
	{Name: readoutFidelity, high: 1, lifetime: 24, needs: []string{resonatorFreq, piAmplitude, readoutAmplitude}},
	{Name: t1Time, Unit: microseconds, low: 0.01, high: 1e4, lifetime: 24, needs: []string{piAmplitude}},
	{Name: t2Star, Unit: microseconds, low: 0.01, high: 1e4, lifetime: 24, needs: []string{piAmplitude}},
	{Name: t2Echo, Unit: microseconds, low: 0.01, high: 1e4, lifetime: 24, needs: []string{piAmplitude}},
	{Name: cliffordError, high: 0.5, lifetime: 24, needs: []string{qubitFreq, piAmplitude}},
	{Name: czAmplitude, OnPair: true, high: 1, lifetime: 48, tolerance: 0.0001, needs: []string{qubitFreq}},
	{Name: czDuration, Unit: microseconds, OnPair: true, low: 0.001, high: 1, lifetime: 168, tolerance: 0.00002, needs: []string{qubitFreq}},
	{Name: czPhase, Unit: "rad", OnPair: true, low: -7, high: 7, lifetime: 24, needs: []string{czAmplitude, czDuration}},
	{Name: conditionalPhase, Unit: "rad", OnPair: true, low: -7, high: 7, lifetime: 24, needs: []string{czAmplitude, czDuration}},
	{Name: zzRate, Unit: "MHz", OnPair: true, low: -20, high: 20, lifetime: 168, realistic: true},
	{Name: twoQubitError, OnPair: true, high: 0.75, lifetime: 24, needs: []string{czAmplitude, czDuration}, realistic: true},
}

// Quantities lists what a calibration may store, each after those that it needs.
// That of the default model lacks a few.
func Quantities() []Quantity { return slices.Clone(quantities) }

// findQuantity gives the zero Quantity for an unknown name.
func findQuantity(name string) Quantity {
	for _, q := range quantities {
		if q.Name == name {
			return q
		}
	}
	return Quantity{}
}

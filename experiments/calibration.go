package experiments

import (
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"

	"github.com/qlab/qlab/experiments/internal/device"
)

// A Calibration is what the lab believes about a device. It is never changed in
// place: methods return a new one.
type Calibration struct {
	// Values are keyed by a qubit (Q0) or a pair (Q0-Q1), then by quantity.
	Values map[string]map[string]Value `json:"values"`
}

// Where a value came from.
const (
	fromDesign  = "design"
	fromFactory = "factory"
	fromFit     = "fit"
	fromHand    = "manual"
)

// A Value is one calibrated number, with its provenance.
type Value struct {
	Value  float64 `json:"value"`
	Stderr float64 `json:"stderr,omitempty"`
	// Source is "design", "factory", "fit" or "manual".
	Source string `json:"source"`
	// ExperimentID is the record that measured it, if one did.
	ExperimentID string `json:"experiment_id,omitempty"`
	// Hours is the device's clock when it was measured.
	Hours float64 `json:"hours,omitempty"`
	// Basis holds the values that it relied on then, in the order of [needs].
	Basis []float64 `json:"basis,omitempty"`
}

// A slot is the place of one value in a calibration.
type slot struct{ target, quantity string }

func (c Calibration) at(s slot) Value { return c.Values[s.target][s.quantity] }

func (c Calibration) clone() Calibration {
	values := make(map[string]map[string]Value, len(c.Values))
	for target, own := range c.Values {
		values[target] = maps.Clone(own)
	}
	return Calibration{values}
}

// needs lists the values that one relies on.
func needs(s slot) []slot {
	q, _ := findQuantity(s.quantity)
	var slots []slot
	for _, name := range q.needs {
		targets := []string{s.target}
		if need, _ := findQuantity(name); !need.OnPair {
			targets = strings.Split(s.target, "-")
		}
		for _, target := range targets {
			slots = append(slots, slot{target, name})
		}
	}
	return slots
}

func (c Calibration) basis(s slot) []float64 {
	var values []float64
	for _, need := range needs(s) {
		values = append(values, c.at(need).Value)
	}
	return values
}

// known is the calibration as seen from a qubit, or from the pair that it begins.
type known struct {
	Calibration
	index int
}

func (k known) qubit(quantity string) float64 { return k.at(slot{qubitName(k.index), quantity}).Value }
func (k known) pair(quantity string) float64  { return k.at(slot{pairName(k.index), quantity}).Value }

// expectedCZAmplitude is where design values put the pair's resonance, given
// the calibrated frequencies.
func (k known) expectedCZAmplitude() float64 {
	gap := math.Abs(k.qubit(qubitFreq) - known{k.Calibration, k.index + 1}.qubit(qubitFreq))
	return round(device.ResonantAmplitude(gap, device.DesignAnharmonicity, device.DesignFluxCurvature), 4)
}

func designCalibration(qubits int) Calibration {
	c := Calibration{Values: map[string]map[string]Value{}}
	set := func(target string, values map[string]float64) {
		c.Values[target] = map[string]Value{}
		for name, x := range values {
			c.Values[target][name] = Value{Value: x, Source: fromDesign}
		}
	}
	for i := range qubits {
		set(qubitName(i), map[string]float64{
			resonatorFreq: device.DesignResonatorFreq(i), qubitFreq: device.DesignQubitFreq(i),
			piAmplitude: device.DesignPiAmplitude, dragBeta: device.DesignDragBeta, readoutFidelity: 0.98, cliffordError: 0.0005,
			t1Time: device.DesignT1, t2Star: device.DesignT2Star, t2Echo: device.DesignT2Echo,
		})
	}
	for i := range qubits - 1 {
		set(pairName(i), map[string]float64{
			czAmplitude: known{c, i}.expectedCZAmplitude(), czDuration: round(device.SwapTime(device.DesignCoupling), 3),
			czPhase: 0, conditionalPhase: round(math.Pi, 10),
		})
	}
	return c
}

// calibrateAtFactory sets every value to the truth plus the error of a good
// measurement, so that a new lab works without giving the truth away.
func (s Setup) calibrateAtFactory() {
	random := rand.New(rand.NewPCG(s.Device.Seed, 0))
	set := func(target, quantity string, truth, stderr float64) float64 {
		value := round(truth+stderr*random.NormFloat64(), 10)
		s.Calibration.Values[target][quantity] = Value{Value: value, Stderr: stderr, Source: fromFactory, Basis: s.Calibration.basis(slot{target, quantity})}
		return value
	}
	for i, name := range s.QubitNames() {
		t := s.Device.transmon(i)
		readout := set(name, resonatorFreq, t.ResonatorFreq, 5e-6)
		set(name, qubitFreq, t.Freq, 2e-6)
		set(name, piAmplitude, t.PiAmplitude, 1e-4)
		set(name, dragBeta, t.DragBeta, 0.003)
		set(name, readoutFidelity, t.Confusion(readout).Fidelity(), 0.002)
		set(name, t1Time, t.T1, 0.7)
		set(name, t2Star, t.T2Star, 0.3)
		set(name, t2Echo, t.T2Echo, 0.7)
		set(name, cliffordError, coherenceLimit(t), 2e-5)
	}
	for i, name := range s.PairNames() {
		pair := s.Device.pair(i)
		phase, both := pair.Flux(set(name, czAmplitude, pair.Resonance(), 2e-5), set(name, czDuration, device.SwapTime(pair.Coupling), 1e-5))
		set(name, czPhase, phase, 0.005)
		set(name, conditionalPhase, math.Pi+cmplx.Phase(-both), 0.007)
	}
}

// coherenceLimit is the error per Clifford of perfect pulses. Twenty of the 24
// Cliffords take one pulse, and the rest none.
func coherenceLimit(t device.Transmon) float64 {
	return 20.0 / 24 * device.PulseWidth * (1/t.T1 + 2/t.T2Star) / 6
}

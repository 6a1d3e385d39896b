package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qlab/qlab/experiments/internal/device"
)

// A Calibration is what the lab believes about a device. It is never changed in
// place: methods return a new one. An update is a Calibration of a few values.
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
	// Origin is [Measured] or [Imported], or else empty: see [Standing].
	Origin string `json:"origin,omitempty"`
	// ExperimentID is the record that measured it, if one did.
	ExperimentID string `json:"experiment_id,omitempty"`
	// Hours is the device's clock when it was measured.
	Hours float64 `json:"hours,omitempty"`
	// Basis holds the values that it relied on then, in the order of its quantity's needs.
	Basis []float64 `json:"basis,omitempty"`
	// Doubt is why it should not be trusted however new it is.
	Doubt string `json:"doubt,omitempty"`
}

// A slot is the place of one value in a calibration.
type slot struct{ target, quantity string }

func (c Calibration) at(s slot) Value { return c.Values[s.target][s.quantity] }

func (c Calibration) has(s slot) bool {
	_, ok := c.Values[s.target][s.quantity]
	return ok
}

// isRealistic reports whether the calibration is of a realistic device.
func (c Calibration) isRealistic() bool { return c.has(slot{qubitName(0), readoutAmplitude}) }

// put is for a calibration that is still being built.
func (c *Calibration) put(s slot, v Value) {
	if c.Values == nil {
		c.Values = map[string]map[string]Value{}
	}
	if c.Values[s.target] == nil {
		c.Values[s.target] = map[string]Value{}
	}
	c.Values[s.target][s.quantity] = v
}

// Targets lists the qubits along the line, and then the pairs.
func (c Calibration) Targets() []string {
	return slices.SortedFunc(maps.Keys(c.Values), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
}

// all yields the values, each after those that it needs.
func (c Calibration) all(yield func(slot, Value) bool) {
	for _, target := range c.Targets() {
		for _, q := range quantities {
			if v, ok := c.Values[target][q.Name]; ok && !yield(slot{target, q.Name}, v) {
				return
			}
		}
	}
}

// Target finds a qubit or a pair by any of its spellings, such as 0 or q1-q0.
func (c Calibration) Target(name string) (string, error) {
	var indexes []int
	for _, part := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_,:", r) }) {
		index, ok := qubitIndex(part)
		if !ok || strings.HasPrefix(name, "-") {
			index = maxQubits
		}
		indexes = append(indexes, index)
	}
	slices.Sort(indexes)
	var parts []string
	for _, index := range indexes {
		parts = append(parts, qubitName(index))
	}
	target := strings.Join(parts, "-")
	if c.Values[target] != nil {
		return target, nil
	}
	return "", fmt.Errorf("unknown qubit %s; the device has %s", quote(name), strings.Join(c.Targets(), ", "))
}

// needs lists the values that one relies on.
func (c Calibration) needs(s slot) []slot {
	q := findQuantity(s.quantity)
	var slots []slot
	for _, name := range q.needs {
		targets := []string{s.target}
		if !findQuantity(name).OnPair {
			targets = strings.Split(s.target, "-")
		}
		for _, target := range targets {
			if c.isRealistic() || !findQuantity(name).realistic {
				slots = append(slots, slot{target, name})
			}
		}
	}
	return slots
}

func (c Calibration) basis(s slot) []float64 {
	var values []float64
	for _, need := range c.needs(s) {
		values = append(values, c.at(need).Value)
	}
	return values
}

// known reads the calibrated values of one qubit, and of its pair with the next.
type known struct {
	Calibration
	index int
}

func (k known) qubit(quantity string) float64 { return k.at(slot{qubitName(k.index), quantity}).Value }
func (k known) pair(quantity string) float64  { return k.at(slot{pairName(k.index), quantity}).Value }

// predistortion is the factor on the amplitude for turns × π that undoes the
// amplifier's compression: a parabola through the calibrated π/2 and π pulses.
func (k known) predistortion(turns float64) float64 {
	return 1 + (2*k.piHalfRatio()-1)*(1-turns*turns)/0.75
}

func (k known) piHalfRatio() float64 { return cmp.Or(k.qubit(piHalfRatio), 0.5) }

// tone is the calibrated readout of the qubit.
func (k known) tone() device.Tone {
	tone := device.Tone{Freq: k.qubit(resonatorFreq), Power: device.ReadoutPower}
	if k.isRealistic() {
		tone.Power = device.PowerOf(k.qubit(readoutAmplitude))
	}
	return tone
}

// gap is how far apart the pair's calibrated frequencies are.
func (k known) gap() float64 {
	return math.Abs(k.qubit(qubitFreq) - known{k.Calibration, k.index + 1}.qubit(qubitFreq))
}

// expectedCZAmplitude is where design values put the pair's resonance, given
// the calibrated frequencies.
func (k known) expectedCZAmplitude() float64 {
	return round(device.ResonantAmplitude(k.gap(), device.DesignAnharmonicity, device.DesignFluxCurvature), 4)
}

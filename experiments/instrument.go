package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The origins of a calibrated value.
const (
	// Simulated values come from the simulated device.
	Simulated = "simulated"
	// Measured values come from a script that ran on an instrument.
	Measured = "measured"
	// Imported values were entered by hand, or fitted to data from elsewhere.
	Imported = "imported"
)

func (v Value) origin() string {
	if v.Source == fromHand {
		return Imported
	}
	return cmp.Or(v.Origin, Simulated)
}

// From returns the same values with that origin.
func (c Calibration) From(origin string) Calibration {
	var marked Calibration
	for s, v := range c.all {
		v.Origin = origin
		marked.put(s, v)
	}
	return marked
}

// Extended returns the calibration with a blank for each value that the named
// qubits and pairs lack, so that an update can set it. It is for an instrument,
// whose qubits are not known in advance and need not form a line.
func (c Calibration) Extended(targets ...string) (Calibration, error) {
	extended := c.With(Calibration{})
	for _, name := range targets {
		var indexes []int
		for _, part := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_,:", r) }) {
			index, ok := qubitIndex(part)
			if !ok {
				indexes = nil
				break
			}
			indexes = append(indexes, index)
		}
		slices.Sort(indexes)
		onPair := len(indexes) == 2 && indexes[0] != indexes[1]
		if len(indexes) != 1 && !onPair || strings.HasPrefix(name, "-") {
			return c, fmt.Errorf("a calibration holds qubits such as Q7 and pairs such as Q7-Q12, not %s", quote(name))
		}
		target := qubitName(indexes[0])
		if onPair {
			target += "-" + qubitName(indexes[1])
		}
		for _, q := range quantities {
			if _, known := extended.Values[target][q.Name]; !known && q.OnPair == onPair {
				extended.put(slot{target, q.Name}, Value{Source: fromDesign})
			}
		}
	}
	return extended, nil
}

// WithoutBlanks drops the values that were never measured or set.
func (c Calibration) WithoutBlanks() Calibration {
	known := Calibration{Values: map[string]map[string]Value{}}
	for s, v := range c.all {
		if v.Source != fromDesign {
			known.put(s, v)
		}
	}
	return known
}

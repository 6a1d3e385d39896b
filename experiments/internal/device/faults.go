package device

import (
	"maps"
	"slices"
)

// A Fault changes one property of a qubit, from an hour of the clock on.
type Fault struct {
	Qubit       int
	Name        string
	Value, From float64
}

// An origin is a qubit's designed frequency, and its real one before any drift.
type origin struct{ design, freq float64 }

var faults = map[string]func(t *Transmon, value float64, o origin){
	"frequency_offset": func(t *Transmon, mhz float64, o origin) {
		moved := o.design + mhz/1000 - o.freq
		t.Freq, t.Mode.Freq = t.Freq+moved, t.Mode.Freq+moved
	},
	"frequency_shift":  func(t *Transmon, mhz float64, _ origin) { t.Freq += mhz / 1000 },
	"resonator_shift":  func(t *Transmon, mhz float64, _ origin) { t.ResonatorFreq += mhz / 1000 },
	"drive_gain":       func(t *Transmon, factor float64, _ origin) { t.PiAmplitude /= factor },
	"flux_gain":        func(t *Transmon, factor float64, _ origin) { t.FluxCurvature *= factor * factor },
	"readout_gain":     func(t *Transmon, decibels float64, _ origin) { t.ReadoutGain += decibels },
	"saturation":       func(t *Transmon, amplitude float64, _ origin) { t.Compression = 1 / amplitude },
	"charge_splitting": func(t *Transmon, mhz float64, _ origin) { t.ChargeSplitting = mhz },
	"defect_coupling":  func(t *Transmon, mhz float64, _ origin) { t.Defect.Coupling = mhz },
	"defect_detuning":  func(t *Transmon, mhz float64, _ origin) { t.Defect.Detuning = mhz },
	"mode_offset":      func(t *Transmon, mhz float64, o origin) { t.Mode.Freq = o.design + mhz/1000 },
	"mode_height":      func(t *Transmon, height float64, _ origin) { t.Mode.Height = height },
	"dead":             func(t *Transmon, _ float64, _ origin) { t.Dead = true },
}

// FaultNames lists the names that a [Fault] may have.
func FaultNames() []string { return slices.Sorted(maps.Keys(faults)) }

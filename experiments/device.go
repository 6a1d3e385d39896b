package experiments

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/qlab/qlab/experiments/internal/device"
)

const maxQubits = 20

// Realistic is the model of a device that has the faults of real hardware, and
// whose experiments take time.
const Realistic = "realistic"

// A Device is a simulated chip. The hidden truth is a pure function of it, so
// its Seed and its Scenario must never reach an agent.
type Device struct {
	Seed   uint64 `json:"seed"`
	Qubits int    `json:"qubits"`
	// Hours is the simulated clock, by which the truth drifts and values age.
	Hours float64 `json:"hours"`
	// Model is empty for the default model, or [Realistic].
	Model string `json:"model,omitempty"`
	// Scenario is nil except in a challenge.
	Scenario *Scenario `json:"scenario,omitempty"`
}

// A Scenario is how a challenge changes a realistic device.
type Scenario struct {
	Faults []Fault `json:"faults"`
	// Deadline, unless 0, is the hour past which no run may take the clock.
	Deadline float64 `json:"deadline,omitempty"`
	// Raw makes experiments give their data and no fit.
	Raw bool `json:"raw,omitempty"`
}

// A Fault changes one property of a qubit, From an hour of the device's clock on.
// docs/challenges.md lists the names.
type Fault struct {
	Qubit int     `json:"qubit"`
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	From  float64 `json:"from,omitempty"`
}

// Follows reports whether the device is an earlier one, or that one later on:
// whether what was measured then says anything about it.
func (d Device) Follows(earlier Device) bool {
	return d.Seed == earlier.Seed && d.Model == earlier.Model && d.Hours >= earlier.Hours
}

// After returns the device that many seconds later.
func (d Device) After(seconds float64) Device {
	d.Hours += seconds / 3600
	return d
}

// ShotSeed turns a run's seed into the one that draws its shots. A realistic device
// mixes in its own, since whoever knows the draws can read chances from few shots.
func (d Device) ShotSeed(seed uint64) uint64 {
	if !d.isRealistic() {
		return seed
	}
	sum := sha256.Sum256(fmt.Append(nil, seed, d.Seed, d.Hours))
	return binary.LittleEndian.Uint64(sum[:])
}

// SecondsLeft is the time until the scenario's deadline, to a millisecond, if there is one.
func (d Device) SecondsLeft() (seconds float64, limited bool) {
	if d.Scenario == nil || d.Scenario.Deadline == 0 {
		return 0, false
	}
	return math.Round(3600e3*(d.Scenario.Deadline-d.Hours)) / 1e3, true
}

// Setup gives the device a calibration: the factory's, made at the present hour,
// or else nothing but its design values.
func (d Device) Setup(calibrated bool) (Setup, error) {
	if err := d.check(); err != nil {
		return Setup{}, err
	}
	s := Setup{Device: d, Calibration: designCalibration(d.Qubits, d.isRealistic())}
	if calibrated {
		s.calibrateAtFactory()
	}
	return s, nil
}

func (d Device) check() error {
	if d.Qubits < 1 || d.Qubits > maxQubits {
		return fmt.Errorf("a device has 1 to %d qubits, not %d", maxQubits, d.Qubits)
	}
	if d.Model != "" && !d.isRealistic() {
		return fmt.Errorf("there is no model %s; %s", quote(d.Model), choices(d.Model, []string{"default", Realistic}))
	}
	for _, f := range d.chip().Faults {
		if !slices.Contains(device.FaultNames(), f.Name) {
			return fmt.Errorf("there is no fault %s; %s", quote(f.Name), choices(f.Name, device.FaultNames()))
		}
	}
	return nil
}

func (d Device) isRealistic() bool { return d.Model == Realistic }

func (d Device) chip() device.Chip {
	chip := device.Chip{Seed: d.Seed, Realistic: d.isRealistic()}
	if d.Scenario != nil {
		for _, f := range d.Scenario.Faults {
			chip.Faults = append(chip.Faults, device.Fault(f))
		}
	}
	return chip
}

func (d Device) transmon(index int) device.Transmon { return d.chip().Transmon(index, d.Hours) }

// pair returns a qubit and the next.
func (d Device) pair(first int) device.Pair {
	high, low := highAndLow(first)
	return device.Pair{High: d.transmon(high), Low: d.transmon(low), Coupling: d.transmon(first).Coupling}
}

// highAndLow tells which qubit of a pair is lowered by the flux pulse.
func highAndLow(first int) (high, low int) { return first + first%2, first + 1 - first%2 }

// A workload is the shots of a run, and the mean length of one with its readout
// and the wait after it, in µs.
type workload struct{ shots, length float64 }

// shotsOf is the workload of shots whose pulses and delays take that mean time.
func shotsOf(shots, sequence float64) workload {
	return workload{shots, sequence + device.ReadoutTime + device.ResetTime}
}

// sweepOf is the workload of one sweep of num_points, each with num_averages shots.
func sweepOf(p params, sequence float64) workload {
	return shotsOf(p.number("num_points")*p.number("num_averages"), sequence)
}

func (w workload) times(n float64) workload { return workload{n * w.shots, w.length} }

// seconds is the time that a run takes, to a millisecond. On the default model it takes none.
func (d Device) seconds(w workload) float64 {
	if !d.isRealistic() {
		return 0
	}
	return math.Round((device.LoadingTime+w.shots*w.length)/1e3) / 1e3
}

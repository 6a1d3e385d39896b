package compute

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
)

// The backends that the lab's own code names.
const (
	Auto      = sim.Auto
	Simulator = sim.Statevector
	Device    = "device"
)

// A Backend is a row of the table that the schemas, list_backends, the workbench
// and the command line all read.
type Backend struct {
	sim.Backend
	// Bounded says that the lab's own limit of qubits applies.
	Bounded bool
	// OnDevice says that a run needs the simulated device and its calibration.
	OnDevice bool
}

// Backends returns the table: the engine's backends, the device, and auto.
func Backends() []Backend {
	var table []Backend
	widest := 0
	for _, b := range sim.Backends() {
		table, widest = append(table, Backend{Backend: b, Bounded: b.Name == Simulator}), max(widest, b.MaxQubits)
	}
	device := Backend{Bounded: true, OnDevice: true, Backend: sim.Backend{
		Name: Device, SimulationType: "noisy", MaxQubits: table[0].MaxQubits, Version: 1,
		Description: "The simulated device: transmons in a line, driven by the stored calibration.",
		Notes: "Qubit i is Qi, and gates between distant qubits are routed along the line. It has relaxation, dephasing, " +
			"readout error and the coherent errors of the calibration. It gives counts only: no statevector or observables.",
	}}
	auto := Backend{Backend: sim.Backend{
		Name: Auto, SimulationType: "automatic", MaxQubits: widest,
		Description: "The default: " + Simulator + " for a circuit without noise that fits it, and otherwise the fastest exact backend.",
		Notes:       "It chooses for each independent part of a circuit. It never approximates: if nothing exact fits, it refuses.",
	}}
	return append(slices.Insert(table, 1, device), auto)
}

var backends = Backends()

func init() {
	schema.DefineEnum("backends", func() (names []string) {
		for _, b := range backends {
			names = append(names, b.Name)
		}
		return names
	})
}

// BackendOf returns a row of the table. The empty name, as in a record from before
// there was a choice, and an unknown one give the statevector's.
func BackendOf(name string) Backend {
	return backends[max(slices.IndexFunc(backends, func(b Backend) bool { return b.Name == name }), 0)]
}

// Limit returns the backend's limit of qubits in a lab with that limit for statevectors.
func (b Backend) Limit(statevectorQubits int) int {
	if b.Bounded {
		return min(b.MaxQubits, statevectorQubits)
	}
	return b.MaxQubits
}

// A Choice is the backend that a call asked for.
type Choice struct {
	Backend string `json:"backend,omitempty"`
	// MaxQubits freezes the limit for statevectors that the choice was made under.
	MaxQubits int `json:"max_qubits,omitempty"`
	// Version is that of a statevector backend that was named. The earliest records lack it, and are of version 1.
	Version int `json:"backend_version,omitempty"`
}

func (c Choice) statevectorQubits(task Task) int {
	limit := cmp.Or(task.MaxQubits, 28)
	return min(cmp.Or(c.MaxQubits, limit), limit)
}

// CompileOptions holds a program to the limits of the backend and of the task.
func (c Choice) CompileOptions(task Task, inputs map[string]any) qasm.Options {
	limit := c.statevectorQubits(task)
	return qasm.Options{Inputs: inputs, MaxQubits: BackendOf(c.Backend).Limit(limit), RenumberFrom: limit, MaxMemory: task.MaxMemory}
}

// simOptions has what the engine needs to make the same choice.
func (c Choice) simOptions(task Task) sim.Options {
	options := sim.Options{Backend: c.Backend, MaxQubits: c.statevectorQubits(task), MaxMemory: task.MaxMemory}
	options.FirstVersion = c.Version <= 1 && BackendOf(c.Backend).Bounded
	if BackendOf(c.Backend).OnDevice {
		options.Backend = ""
	}
	return options
}

// putOnDevice replaces the job's circuit with what the device would run.
func (j *circuitJob) putOnDevice(task Task) error {
	switch {
	case j.params.Noise != nil || j.written.Noisy():
		return badArgument("noise: the device backend has noise of its own, and takes no more: use the backend auto for noise of your choosing")
	case j.params.wantsState() || len(j.params.Observables) > 0: // either would show the hidden errors exactly
		return badArgument("the device backend gives counts only, as hardware does: use local_simulator for a statevector or observables")
	}
	var setup experiments.Setup
	err := json.Unmarshal(task.Setup, &setup)
	if err != nil {
		return err
	}
	j.options.Seed = setup.Device.ShotSeed(j.options.Seed)
	j.runs, err = setup.Noisy(j.written)
	if err == nil {
		j.deviceSeconds, err = setup.CircuitSeconds(j.written, j.params.Shots)
	}
	if err != nil {
		return &Refusal{Code: "INVALID_CIRCUIT", Message: err.Error()}
	}
	return nil
}

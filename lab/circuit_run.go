package lab

import (
	"cmp"
	"context"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/sim"
)

const runCircuitTool = "run_circuit"

// sampling is the arguments of every tool that runs a circuit.
type sampling struct {
	Precision string `json:"precision" enum:"f64,f32" help:"f32 is faster, in half the memory. Default f64, or the server's setting."`
	limited
	runOptions
}

type backendArgument struct {
	Backend string `json:"backend" default:"auto" enum:"@backends"`
}

type noiseArgument struct {
	Noise compute.NoiseRules `json:"noise" max:"4096" help:"Rules {channel, gates?, qubits?, …}; a number may be a name in inputs. Channels: depolarizing, bit_flip, phase_flip, amplitude_damping, phase_damping (p); pauli (px, py, pz); thermal_relaxation (t1, t2, duration); kraus (matrices); readout (p, or p1_given_0, p0_given_1). gates: names, 1q, 2q, measure, reset."`
}

type runCircuitArgs struct {
	program
	backendArgument
	noiseArgument
	MaxBond           int                 `json:"max_bond" min:"1" max:"16384" help:"Lets backend mps truncate; see fidelity_estimate."`
	StoreShots        bool                `json:"store_shots" help:"Keep each shot's bits, in order."`
	ReturnStatevector bool                `json:"return_statevector" help:"Give the state before the final measurements, as [re, im] pairs; qubit 0 is the lowest bit of an index."`
	StoreStatevector  *bool               `json:"store_statevector" help:"Keep the statevector in the record. By default it is kept up to 20 qubits."`
	Observables       compute.Observables `json:"observables" max:"1024" help:"Pauli sums to evaluate: \"ZZI\" (qubit 0 rightmost), \"Z0 Z3\", \"energy = 0.5*XX - ZI\"."`
	Gradient          bool                `json:"gradient" help:"Differentiate the observables by the inputs."`
	Shots             int                 `json:"shots" default:"1024" min:"0" max:"100000" help:"May be 0 with observables."`
	sampling
}

// CircuitReply is the reply of run_circuit, quantum_simulate and
// quantum_measure. A queued run has no results yet.
type CircuitReply struct {
	Receipt
	Backend        string `json:"backend"`
	Precision      string `json:"precision"`
	Shots          int    `json:"shots"`
	Seed           int64  `json:"seed"`
	MeasuredQubits []int  `json:"measured_qubits,omitempty"`
	*CircuitResults
}

// CircuitResults is what a circuit's run found.
type CircuitResults struct {
	Counts map[string]int `json:"counts"`
	// NumOutcomes counts the outcomes that came up, those beyond the limit too.
	NumOutcomes int        `json:"num_outcomes"`
	Registers   []Register `json:"registers"`
	// Expectations is keyed by each observable's name, or else by its text.
	Expectations map[string]float64 `json:"expectations"`
	// The lists are in the order asked. An error is 0 where a value is exact.
	ExpectationKeys   []string  `json:"expectation_keys,omitempty"`
	ExpectationValues []float64 `json:"expectation_values,omitempty"`
	ExpectationErrors []float64 `json:"expectation_errors,omitempty"`
	// Outputs counts the shots by value, for each of the program's outputs.
	Outputs     map[string]map[string]int `json:"outputs,omitempty"`
	Statevector [][2]float64              `json:"statevector" null:"true"`
	// StatevectorOf is "final_state", or "first_shot" for a circuit that
	// measures midway. It is empty when the record has no statevector.
	StatevectorOf   string   `json:"statevector_of,omitempty"`
	NumQubits       int      `json:"num_qubits"`
	NumGates        int      `json:"num_gates"`
	Depth           int      `json:"depth"`
	ExecutionTimeMS float64  `json:"execution_time_ms"`
	Warnings        []string `json:"warnings"`
	compute.Simulation
	compute.Derived
	Truncation
}

// A Register is a part of a counts key.
type Register struct {
	Name string `json:"name"`
	Size int    `json:"size"`
	// Offset counts from the key's right end.
	Offset int `json:"offset"`
}

func (l *Lab) runCircuit(ctx context.Context, args runCircuitArgs) (*CircuitReply, error) {
	r, err := l.freezeCircuit(ctx, args)
	if err != nil {
		return nil, err
	}
	return l.sample(ctx, r, args.sampling, args.ReturnStatevector)
}

// freezeCircuit makes the record of a run_circuit call.
func (l *Lab) freezeCircuit(ctx context.Context, args runCircuitArgs) (*store.Record, error) {
	params := l.circuitParams(args.Shots, args.sampling)
	params.Choice, params.Inputs, params.Observables = l.choose(args.Backend), args.Inputs, args.Observables
	params.StoreStatevector, params.StoreShots, params.MaxBond = args.StoreStatevector, args.StoreShots, args.MaxBond
	params.Gradient = args.Gradient
	if len(args.Noise) > 0 {
		params.Noise = args.Noise
	}
	if args.ReturnStatevector {
		params.StoreStatevector = new(true)
	}
	r := l.newRecordOf(ctx, runCircuitTool, typeQASM, args.Backend, args.labels)
	r.Source, r.Params, r.Seed = args.Circuit, mustEncode(params), drawSeed(args.Seed)
	if compute.BackendOf(args.Backend).OnDevice {
		current, err := l.setup(ctx)
		if err != nil {
			return nil, err
		}
		current.freeze(r)
	}
	return r, nil
}

// choose freezes a backend. Any but a statevector depends on the limit for those.
func (l *Lab) choose(backend string) compute.Choice {
	row := compute.BackendOf(backend)
	if row.Bounded {
		return compute.Choice{Backend: backend, Version: row.Version}
	}
	return compute.Choice{Backend: backend, MaxQubits: l.config.MaxQubits}
}

func (l *Lab) circuitParams(shots int, args sampling) compute.CircuitParams {
	precision := sim.F64
	if l.config.F32 {
		precision = sim.F32
	}
	return compute.CircuitParams{Shots: shots, Choice: l.choose(compute.Simulator), Precision: cmp.Or(args.Precision, string(precision))}
}

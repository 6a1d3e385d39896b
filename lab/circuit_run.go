package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/shorten"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/sim"
)

const runCircuitTool = "run_circuit"

// sampling is the arguments of every tool that runs a circuit.
type sampling struct {
	Shots     int    `json:"shots" default:"1024" min:"1" max:"100000" help:"How many times to run and measure."`
	Precision string `json:"precision" enum:"f64,f32" help:"f32 is faster and needs half the memory. The default is f64, unless the server runs with --f32."`
	limited
	runOptions
}

type runCircuitArgs struct {
	program
	Backend           string   `json:"backend" default:"local_simulator" enum:"local_simulator,device" help:"See list_backends."`
	ReturnStatevector bool     `json:"return_statevector" help:"Put the state before the final measurements in the reply, as [re, im] pairs; qubit 0 is the lowest bit of an index."`
	StoreStatevector  *bool    `json:"store_statevector" help:"Keep the statevector in the record. By default it is kept up to 20 qubits."`
	Observables       []string `json:"observables" max:"1024" help:"Pauli strings or weighted sums whose exact expectation values are wanted: \"ZZI\" (qubit 0 rightmost), \"Z0 Z3\", \"0.5*XX - 1.2*ZI\"."`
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
	// Expectations is keyed by each observable as it was written.
	Expectations map[string]float64 `json:"expectations"`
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
	params := l.circuitParams(args.sampling)
	params.Backend, params.Inputs, params.Observables = args.Backend, args.Inputs, args.Observables
	params.StoreStatevector = args.StoreStatevector
	if args.ReturnStatevector {
		params.StoreStatevector = new(true)
	}
	r := l.newRecordOf(ctx, runCircuitTool, typeQASM, args.Backend, args.labels)
	r.Source, r.Params, r.Seed = args.Circuit, mustEncode(params), drawSeed(args.Seed)
	if args.Backend == compute.Device {
		current, err := l.setup(ctx)
		if err != nil {
			return nil, err
		}
		current.freeze(r)
	}
	return r, nil
}

func (l *Lab) circuitParams(args sampling) compute.CircuitParams {
	precision := sim.F64
	if l.config.F32 {
		precision = sim.F32
	}
	return compute.CircuitParams{Shots: args.Shots, Backend: compute.Simulator, Precision: cmp.Or(args.Precision, string(precision))}
}

// sample runs a circuit's record and replies with what fits.
func (l *Lab) sample(ctx context.Context, r *store.Record, args sampling, withState bool) (*CircuitReply, error) {
	if err := l.run(ctx, r, args.deliveryOptions); err != nil {
		return nil, err
	}
	reply := &CircuitReply{Receipt: l.receipt(r), Seed: *r.Seed}
	if err := json.Unmarshal(r.Params, reply); err != nil || !r.Finished() {
		return reply, err
	}
	var all CircuitResults
	err := json.Unmarshal(r.Results, &all)
	if err == nil && withState {
		all.Statevector, err = l.firstAmplitudes(context.WithoutCancel(ctx), r, args.limit())
	}
	if err != nil {
		return nil, err
	}
	return within(args.limited, func(limit int) (*CircuitReply, error) {
		reply.CircuitResults = all.cutTo(limit)
		return reply, nil
	})
}

func (l *Lab) firstAmplitudes(ctx context.Context, r *store.Record, limit int) ([][2]float64, error) {
	state, err := l.array(ctx, &r.Header, "statevector")
	if err != nil {
		return nil, err
	}
	raw, err := state.Read(ctx, 0, min(limit, state.Len()))
	pairs := [][2]float64{}
	for _, z := range state.Complexes(raw) {
		pairs = append(pairs, [2]float64{real(z), imag(z)})
	}
	return pairs, err
}

func (all CircuitResults) cutTo(limit int) *CircuitResults {
	part := all
	part.Counts = shorten.Counts(all.Counts, limit)
	if len(part.Counts) < len(all.Counts) {
		part.cut(fmt.Sprintf("counts has the %d most frequent of %d outcomes: qca_get_array reads them all from the arrays outcomes and counts",
			limit, len(all.Counts)))
	}
	part.Statevector = wording.First(all.Statevector, limit)
	if all.Statevector != nil && len(part.Statevector) < 1<<all.NumQubits {
		part.cut(fmt.Sprintf("statevector has the first %d of %d amplitudes: qca_get_array reads the rest from the array statevector",
			len(part.Statevector), 1<<all.NumQubits))
	}
	part.Outputs, part.Warnings = map[string]map[string]int{}, wording.First(all.Warnings, max(limit, 8))
	shortened := len(part.Warnings) < len(all.Warnings)
	for name, values := range all.Outputs {
		part.Outputs[name] = shorten.Counts(values, limit)
		shortened = shortened || len(values) > limit
	}
	if shortened {
		part.cut("qca_history_show with a larger limit gives all outputs and warnings")
	}
	return &part
}

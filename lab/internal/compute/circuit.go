package compute

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// The backends that run a circuit.
const (
	Simulator = "local_simulator"
	Device    = "device"
)

// Up to this width a run keeps its statevector without being asked.
const keptQubits = 20

// CircuitParams are the settings of a circuit's run.
type CircuitParams struct {
	Shots       int            `json:"shots"`
	Backend     string         `json:"backend"`
	Precision   string         `json:"precision"`
	Inputs      map[string]any `json:"inputs,omitempty"`
	Observables []string       `json:"observables,omitempty"`
	// StoreStatevector is nil to let the circuit's width decide.
	StoreStatevector *bool `json:"store_statevector,omitempty"`
	// MeasuredQubits only notes what the source was written to measure.
	MeasuredQubits []int `json:"measured_qubits,omitempty"`
}

// CircuitResults is the Results of a circuit's run.
type CircuitResults struct {
	Counts          json.RawMessage           `json:"counts"`
	NumOutcomes     int                       `json:"num_outcomes"`
	Registers       []Register                `json:"registers"`
	Expectations    map[string]float64        `json:"expectations,omitempty"`
	Outputs         map[string]map[string]int `json:"outputs,omitempty"`
	NumQubits       int                       `json:"num_qubits"`
	NumGates        int                       `json:"num_gates"`
	Depth           int                       `json:"depth"`
	StatevectorOf   string                    `json:"statevector_of,omitempty"`
	Warnings        []string                  `json:"warnings,omitempty"`
	ExecutionTimeMS float64                   `json:"execution_time_ms"`
}

// A Register is a part of a counts key. Offset counts from the right.
type Register struct {
	Name   string `json:"name"`
	Size   int    `json:"size"`
	Offset int    `json:"offset"`
}

type circuitJob struct {
	params CircuitParams
	// written is the circuit as its author wrote it, and runs as the backend runs it.
	written, runs *circuit.Circuit
	options       sim.Options
	warnings      []string
	deviceSeconds float64
}

func prepareCircuit(task Task) (*Job, error) {
	var j circuitJob
	if err := Decode(task.Params, &j.params); err != nil {
		return nil, err
	}
	if err := j.compile(task); err != nil {
		return nil, err
	}
	return &Job{Memory: sim.Memory(j.runs, j.options), DeviceSeconds: j.deviceSeconds, Run: j.run}, nil
}

// compile fills in all of the job but its params.
func (j *circuitJob) compile(task Task) error {
	written, diagnostics, err := Compile(task.ctx, task.Source, qasm.Options{Inputs: j.params.Inputs, MaxQubits: task.MaxQubits, MaxMemory: task.MaxMemory})
	if err != nil {
		return err
	}
	j.written = written
	for _, d := range diagnostics {
		j.warnings = append(j.warnings, locate(d))
	}
	j.options = sim.Options{Shots: j.params.Shots, Seed: task.Seed, Precision: sim.Precision(j.params.Precision)}
	if err := j.chooseBackend(task); err != nil {
		return err
	}
	for _, text := range j.params.Observables {
		observable, err := sim.ParseObservable(text, j.written.NumQubits)
		if err != nil {
			return &Refusal{Code: "INVALID_ARGUMENT", Message: "observables: " + err.Error()}
		}
		j.options.Observables = append(j.options.Observables, observable)
	}
	return nil
}

func (j *circuitJob) chooseBackend(task Task) error {
	asked := j.params.StoreStatevector
	if j.params.Backend != Device {
		j.runs = j.written
		j.options.KeepState = asked == nil && j.written.NumQubits <= keptQubits || asked != nil && *asked
		return nil
	}
	// Either would show the hidden errors exactly, and hardware gives neither.
	if asked != nil && *asked || len(j.params.Observables) > 0 {
		return &Refusal{Code: "INVALID_ARGUMENT", Message: "the device backend gives counts only, as hardware does: " +
			"use local_simulator for a statevector or observables"}
	}
	var setup experiments.Setup
	err := json.Unmarshal(task.Setup, &setup)
	if err != nil {
		return err
	}
	j.runs, err = setup.Noisy(j.written)
	if err == nil {
		j.deviceSeconds, err = setup.CircuitSeconds(j.written, j.params.Shots)
	}
	if err != nil {
		return &Refusal{Code: "INVALID_CIRCUIT", Message: err.Error()}
	}
	return nil
}

func (j *circuitJob) simulate(ctx context.Context, progress func(float64)) (*sim.Result, error) {
	options := j.options
	options.Progress = progress
	ran, err := sim.Run(ctx, j.runs, options)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, &Refusal{Code: "SIMULATION_ERROR", Message: err.Error()}
	}
	return ran, nil
}

func (j *circuitJob) run(ctx context.Context, progress func(float64)) (*Result, error) {
	start := time.Now()
	ran, err := j.simulate(ctx, progress)
	if err != nil {
		return nil, err
	}
	results := CircuitResults{
		ExecutionTimeMS: float64(time.Since(start).Microseconds()) / 1000,
		Counts:          encodeCounts(ran), NumOutcomes: len(ran.Outcomes), Registers: registers(j.written),
		NumQubits: j.written.NumQubits, NumGates: j.written.NumGates(), Depth: j.written.Depth(),
		Outputs: ran.Outputs, Warnings: j.warnings, Expectations: map[string]float64{},
	}
	for i, text := range j.params.Observables {
		results.Expectations[text] = ran.Expectations[i]
	}
	result := &Result{
		Summary: j.summary(ran),
		Arrays:  []array.Array{array.Strings("outcomes", ran.Outcomes), array.Ints("counts", "shots", ran.Counts)},
	}
	if ran.State != nil {
		results.StatevectorOf = "final_state"
		if ran.FirstShot {
			results.StatevectorOf = "first_shot"
		}
		result.Arrays, result.Free = append(result.Arrays, statevector(ran.State, j.options.Precision)), ran.State.Release
	}
	if result.Results, err = json.Marshal(results); err != nil && result.Free != nil {
		result.Free()
	}
	return result, err
}

// encodeCounts writes the object directly: the outcomes are sorted already,
// and there may be 100,000 of them.
func encodeCounts(ran *sim.Result) json.RawMessage {
	text := []byte{'{'}
	for i, outcome := range ran.Outcomes {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, '"'), outcome...), '"', ':')
		text = strconv.AppendInt(text, int64(ran.Counts[i]), 10)
	}
	return append(text, '}')
}

func registers(c *circuit.Circuit) []Register {
	declared := c.BitRegisters
	if c.MeasuresAll() {
		declared = c.QubitRegisters
	}
	out, offset := []Register{}, 0
	for _, r := range declared {
		out = append(out, Register{r.Name, r.Size, offset})
		offset += r.Size
	}
	return out
}

func (j *circuitJob) summary(ran *sim.Result) string {
	text := Count(j.written.NumQubits, "qubit") + ", " + Count(j.written.NumGates(), "gate") + ", " + Count(j.params.Shots, "shot")
	if len(ran.Counts) == 0 {
		return text
	}
	top := slices.Index(ran.Counts, slices.Max(ran.Counts))
	if len(ran.Outcomes) == 1 {
		return fmt.Sprintf("%s: always %s", text, Clip(ran.Outcomes[top], 32))
	}
	return fmt.Sprintf("%s: %d outcomes, most often %s (%.3g%%)", text, len(ran.Outcomes), Clip(ran.Outcomes[top], 32),
		100*float64(ran.Counts[top])/float64(j.params.Shots))
}

// Invalid is the refusal of a circuit that did not compile.
func Invalid(diagnostics []qasm.Diagnostic) *Refusal {
	errs := slices.DeleteFunc(slices.Clone(diagnostics), func(d qasm.Diagnostic) bool { return d.Severity != "error" })
	refusal := &Refusal{Code: "INVALID_CIRCUIT", Message: locate(errs[0]), Diagnostics: diagnostics}
	if code := errs[0].Code; code == "QUBIT_OUT_OF_RANGE" || code == "INVALID_GATE" {
		refusal.Code = code
	}
	if len(errs) > 1 {
		refusal.Message += fmt.Sprintf(" (and %s)", Count(len(errs)-1, "more error"))
	}
	return refusal
}

func locate(d qasm.Diagnostic) string {
	if d.File != "" {
		return fmt.Sprintf("%s, line %d, column %d: %s", d.File, d.Line, d.Column, d.Message)
	}
	return fmt.Sprintf("line %d, column %d: %s", d.Line, d.Column, d.Message)
}

// Decode reads JSON and keeps every digit of its numbers.
func Decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Package compute turns a frozen task into its result. It has no database, so
// the lab and a worker on another machine run the very same code.
package compute

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/qasm"
)

// Engine is the version of everything that decides a result. Raise it whenever
// the same task and seed may give other numbers.
const Engine = "2"

// A Task is all that decides a result.
type Task struct {
	// Experiment names a calibration experiment. It is empty for a circuit.
	Experiment string `json:"experiment,omitempty"`
	Source     string `json:"source,omitempty"`
	// Params holds CircuitParams, or the experiment's parameters.
	Params json.RawMessage `json:"params"`
	Seed   uint64          `json:"seed"`
	// Setup is the device and its calibration, where the task uses them.
	Setup     json.RawMessage `json:"setup,omitempty"`
	MaxQubits int             `json:"max_qubits"`
	// MaxMemory, unless 0, bounds compiling. Each machine sets its own.
	MaxMemory int64 `json:"-"`
	// Points makes the task a batch of a sweep, whose Result holds a part.
	Points []Point `json:"points,omitempty"`

	// ctx stops compiling.
	ctx context.Context
	// PointSeconds is how much later on the device's clock each point starts than the one before.
	PointSeconds float64 `json:"point_seconds,omitempty"`
}

// A Job is a task that has been checked and is ready to run.
type Job struct {
	// Memory is the most that Run will need, in bytes.
	Memory int64
	// DeviceSeconds is the time that it takes on a realistic device.
	DeviceSeconds float64
	// Target is the backend that will run a circuit, if that is known by now.
	Target string
	// Stored is the least that a sweep's batch will take on disk, in bytes.
	Stored int64
	// Run reports progress from 0 to 1.
	Run func(ctx context.Context, progress func(float64)) (*Result, error)
}

// Wide reports whether a job of that Memory keeps every core busy by itself.
func Wide(memory int64) bool { return memory >= 56<<20 }

// A Result is what a record keeps of a run.
type Result struct {
	Summary string
	// Target, unless empty, is the backend that ran.
	Target string
	// Failed marks a run that ended, and has data, but must not be relied on.
	Failed  bool
	Results json.RawMessage
	Arrays  []array.Array
	// Free, unless nil, returns the memory behind Arrays once they are read.
	Free func()
}

// A Refusal is an error that is the task's own fault: trying again cannot help.
type Refusal struct {
	Message     string            `json:"error"`
	Code        string            `json:"code"`
	Diagnostics []qasm.Diagnostic `json:"diagnostics,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }

// Prepare checks a task without running it.
func Prepare(ctx context.Context, task Task) (*Job, error) {
	task.ctx = ctx
	if len(task.Points) > 0 {
		return prepareBatch(ctx, task)
	}
	if task.Experiment != "" {
		return prepareExperiment(task)
	}
	return prepareCircuit(task)
}

// Decode reads JSON and keeps every digit of its numbers.
func Decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Package method is the interface between the engine and its simulation methods.
//
// A method holds a quantum state and does one operation at a time. The engine
// follows classical control, splits the shots where their results differ, applies
// readout error and counts the outcomes. A method that can do all the shots at
// once is a [Sampler] too.
package method

import (
	"context"
	"errors"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/shots"
)

// A method wraps one of these to say why it stops. The rest of the message goes
// to the user: "line 7: gate t is not a Clifford gate".
var (
	// ErrUnsupported means that the method cannot do such a circuit at any size.
	ErrUnsupported = errors.New("unsupported")
	// ErrTooLarge means that the state passed Job.MaxBytes or Job.MaxWork.
	ErrTooLarge = errors.New("too large")
)

// A Job is one run, as a method sees it.
type Job struct {
	// Circuit has its qubits in range, and may leave many of them unused.
	Circuit *circuit.Circuit
	// Finals is Circuit.FinalMeasurements().
	Finals []int
	// Shots is 0 when only the observables are wanted.
	Shots       int
	Seed        uint64
	Observables []pauli.Sum
	// Threads is at least 1. Results must not depend on it.
	Threads int
	// MaxBond allows a matrix product state to be truncated. 0 means exact.
	MaxBond int
	// MaxBytes bounds one state with its working memory.
	MaxBytes int64
	// MaxWork, unless 0, bounds the work on one state from the start of the
	// circuit; a clone inherits the count. The unit is about a nanosecond of one
	// core. Work is counted and not timed, so every machine decides alike.
	MaxWork int64
	// Progress is for a Sampler, and takes the share of the work that is done. It
	// is never nil, and any goroutine may call it.
	Progress func(done float64)
}

// A Method is one way to simulate.
type Method interface {
	// Memory bounds the bytes of one state with its working memory, or of a whole
	// Sample but for its table. It is quick, and at most job.MaxBytes.
	Memory(job *Job) int64
	// Open prepares for a job. The context covers all later work on its states.
	Open(ctx context.Context, job *Job) (Workspace, error)
}

// A Rewriter is a method that runs a circuit better in another form: with gates
// merged or reordered, say. The engine calls it first.
type Rewriter interface {
	// Rewrite returns a circuit with the same qubits, bits, outcomes and state
	// before the final measurements.
	Rewrite(ctx context.Context, c *circuit.Circuit) (*circuit.Circuit, error)
}

// A Sampler is a method that can run some circuits whole.
type Sampler interface {
	// Sample returns nil and no error for a circuit that it leaves to the engine.
	// The job's circuit has all its measurements written out.
	Sample(ctx context.Context, job *Job) (*Samples, error)
}

// Samples is the result of a whole run.
type Samples struct {
	// Table has each shot's classical storage at its end, readout error included.
	Table *shots.Table
	// Expectations are those before the final measurements. If they are nil, the
	// engine works them out. Errors has their standard errors, or is nil if they
	// are all exact.
	Expectations, Errors []float64
}

// A Workspace is what one goroutine needs to work on states.
type Workspace interface {
	// New returns |0…0⟩.
	New() (State, error)
	// Sibling returns a workspace for another goroutine, and moves a state to it.
	Sibling(State) Workspace
	Close()
}

// A State is the quantum state of the shots that have had the same results so
// far. It may queue its work. After a failure it does nothing, and Err reports it.
type State interface {
	// Apply does an operation if that has only one result, as a gate does, and
	// reports whether it did. It is never given a barrier or a final measurement.
	Apply(op *circuit.Op) bool
	// Weights returns numbers in proportion to the chances of an operation's
	// results: 0 and 1 for a Measure or a Reset, and the Kraus operators for Noise.
	Weights(op *circuit.Op) []float64
	// Choose makes one result happen, and divides the state's squared norm by
	// weight. A Reset then leaves |0⟩. For weak noise the engine skips Weights and
	// passes an estimate, so the norm may drift from 1.
	Choose(op *circuit.Op, result int, weight float64)
	// Expect returns each string's expectation, times the state's squared norm.
	Expect(strings []pauli.String) []float64
	// Sample measures the qubits, listed in rising order, once for each key, and leaves
	// the state as it was. Column i of the table is qubits[i]. The rows may be in any
	// order, and depend only on the state and the keys, which are random bits.
	Sample(qubits []int, keys []uint64) *shots.Table
	Clone() (State, error)
	// Flush does the queued work.
	Flush()
	Err() error
	Release()
}

// A Chain is a state that has bonds, and may have been truncated.
type Chain interface {
	// Bonds returns the dimension of each bond in the order of the chain, and the
	// largest that any has had.
	Bonds() (now []int, peak int)
	// Fidelity estimates the squared overlap with the state that was not truncated.
	Fidelity() float64
}

// A Mixer is a state that can hold a mixture.
type Mixer interface {
	// Mix makes another state of the same workspace that share of this one.
	Mix(other State, share float64)
}

// An Enumerator is a state of at most 64 qubits that can list its probabilities.
type Enumerator interface {
	Distribution(visit func(index uint64, weight float64))
}

// A FlushReporter is a workspace that tells how much of each Flush is done.
type FlushReporter interface {
	OnFlush(report func(done float64))
}

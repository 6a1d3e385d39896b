// Package statevector is the method that holds every amplitude: of a pure state,
// or of a density matrix.
package statevector

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/shots"
	"github.com/qlab/qlab/sim/internal/vector"
)

// MaxQubits keeps a state's size in bytes well within an int64.
const MaxQubits = vector.MaxQubits

// Method simulates circuits of up to MaxQubits.
type Method struct {
	// Used lists the qubits that some operation acts on. The rest take no memory.
	Used []int
	// Single chooses float32 over float64, and Density a density matrix.
	Single, Density bool
	// FirstVersion rounds as version 1 of the backend did.
	FirstVersion bool
	// Initial, unless nil, replaces |0…0⟩. It need not be normalised.
	Initial []complex128
}

func (m Method) config(job *method.Job) vector.Config {
	config := vector.Config{
		Qubits: job.Circuit.NumQubits, Capacity: m.Bits(), Single: m.Single, FirstVersion: m.FirstVersion, Threads: job.Threads,
	}
	if m.Density {
		config.Qubits = config.Capacity
	}
	return config
}

// Bits is the logarithm of the number of amplitudes.
func (m Method) Bits() int {
	if m.Density {
		return 2 * len(m.Used)
	}
	return len(m.Used)
}

// StateBytes is the size of one state, without the workspace's own memory.
func (m Method) StateBytes() int64 { return vector.Bytes(m.Bits(), m.Single) }

// Memory implements method.Method.
func (m Method) Memory(job *method.Job) int64 { return m.StateBytes() + vector.Overhead(m.config(job)) }

// Open implements method.Method.
func (m Method) Open(ctx context.Context, job *method.Job) (method.Workspace, error) {
	space, err := vector.NewSpace(ctx, m.config(job))
	if err != nil {
		return nil, err
	}
	return &workspace{Method: m, Space: space, superoperators: superoperators{}}, nil
}

type workspace struct {
	Method
	*vector.Space
	superoperators superoperators
}

func (w *workspace) New() (method.State, error) {
	v, err := w.Space.New()
	switch {
	case err != nil:
		return nil, err
	case w.Density:
		return &density{Vector: v, used: mask.Of(w.Used...), superoperators: w.superoperators}, nil
	}
	state := &Pure{v}
	if w.Initial != nil {
		state.Load(w.Initial)
		state.Normalise()
	}
	return state, nil
}

func (w *workspace) Sibling(state method.State) method.Workspace {
	sibling := &workspace{Method: w.Method, Space: w.Space.Sibling(), superoperators: superoperators{}}
	switch s := state.(type) {
	case *Pure:
		s.MoveTo(sibling.Space)
	case *density:
		s.MoveTo(sibling.Space)
		s.superoperators = sibling.superoperators
	}
	return sibling
}

func (w *workspace) OnFlush(report func(done float64)) { w.Progress = report }

// sampleTable has draw turn a copy of the keys into basis states, and keeps the
// bits of some qubits.
func sampleTable(qubits []int, keys []uint64, draw func([]uint64)) *shots.Table {
	states := slices.Clone(keys)
	draw(states)
	kept := mask.Of(qubits...)
	for i, state := range states {
		if kept == mask.Below(len(qubits)) {
			states[i] = state & kept
		} else {
			states[i] = mask.Extract(state, kept)
		}
	}
	return &shots.Table{Rows: len(states), Bits: len(qubits), Words: states}
}

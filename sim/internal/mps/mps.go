// Package mps simulates circuits on a matrix product state: a chain with a tensor
// for each qubit, whose size follows the entanglement and not the width.
//
// Three numberings are in use. The circuit names qubits. A swap only exchanges the
// wires that two qubits are on. Each wire has a site in the chain, chosen from the
// circuit so that few gates cross any bond.
package mps

import (
	"context"
	"math"

	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/linalg"
	"github.com/qlab/qlab/sim/internal/method"
)

// Method is the simulation method. Its states are [method.Chain]s.
type Method struct{}

// MaxQubits is the widest circuit that the method takes.
const MaxQubits = 10_000

const (
	// workingCopies is the temporary memory of a factorization, in copies of its matrix.
	workingCopies = 12
	// wireBytes covers what a state keeps for each wire besides the tensor's entries.
	wireBytes = 256
	// blockBytes covers a queued block.
	blockBytes = 512
)

// Memory implements [method.Method].
func (Method) Memory(job *method.Job) int64 {
	n := job.Circuit.NumQubits
	bond := func(site int) float64 {
		full := math.Ldexp(1, min(site, n-site, 40))
		if job.MaxBond > 0 {
			// A long-range gate widens bonds before they are truncated.
			return min(full, 2*float64(job.MaxBond))
		}
		return full
	}
	// A matrix's rows are padded, by kernel.Group entries at most.
	bytes := func(rows, cols float64) float64 { return rows * (cols + kernel.Group) * linalg.EntryBytes }
	widest := bond(n / 2)
	total := 2*workingCopies*bytes(2*widest, widest) + 4*float64(job.Threads)*bytes(2*chunkShots, widest) +
		float64(n*wireBytes+min(len(job.Circuit.Ops), maxQueued)*blockBytes)
	for site := range n {
		total += bytes(2*bond(site), bond(site+1))
	}
	if total >= float64(job.MaxBytes) {
		return job.MaxBytes
	}
	return int64(total)
}

// Open implements [method.Method].
func (Method) Open(ctx context.Context, job *method.Job) (method.Workspace, error) {
	path, err := kernel.Choose()
	if err != nil {
		return nil, err
	}
	return newWorkspace(&setup{ctx, job, path.Algebra, chooseOrder(job.Circuit)}), nil
}

// A setup is what all the workspaces of a job share.
type setup struct {
	ctx     context.Context
	job     *method.Job
	algebra *kernel.Algebra
	// order is the wire at each site.
	order []int
}

type workspace struct {
	*setup
	*linalg.Workspace
	// report is told the share of the queue that is done.
	report func(done float64)
}

func newWorkspace(s *setup) *workspace {
	return &workspace{s, linalg.NewWorkspace(s.algebra, s.job.Threads), func(float64) {}}
}

// OnFlush implements [method.FlushReporter].
func (w *workspace) OnFlush(report func(done float64)) { w.report = report }

func (w *workspace) New() (method.State, error) {
	s := &state{chain: newChain(w), queue: newQueue(len(w.order)), norm: 1}
	return s, s.reserve(0, 0)
}

func (w *workspace) Sibling(moved method.State) method.Workspace {
	sibling := newWorkspace(w.setup)
	moved.(*state).space = sibling
	return sibling
}

func (*workspace) Close() {}

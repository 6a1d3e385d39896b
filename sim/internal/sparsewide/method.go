// Package sparsewide is the method for states with few nonzero amplitudes, at any width.
//
// The state is a list of amplitudes, followed by a pending one-qubit gate on each qubit. A
// qubit that is not entangled therefore takes no space in the list, and an entangled one may
// be listed in whichever basis makes the list shortest. Gates wait in a queue, so that those
// which close a superposition can be fused with the one that opens it, or run right after.
// That keeps a circuit sparse when a transpiler has taken its Toffoli gates apart.
package sparsewide

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

const (
	// MaxQubits is the widest circuit that the method takes.
	MaxQubits = 20_000
	// maxEntries lets an entry's number fit an int32.
	maxEntries = 1 << 30
	// maxTargets lets a column's number fit a uint16.
	maxTargets = 15
)

// The work on one entry, in the units of [method.Job.MaxWork].
const (
	passWork = 1  // to read or change one word
	mixWork  = 70 // to find its group and mix it
	// gateWork and blockWork are the fixed parts, for a gate and for each product of gates tried.
	gateWork, blockWork = 100, 800
	// A list of more than cachedEntries waits on memory, and takes missFactor times as long.
	cachedEntries, missFactor = 1 << 17, 4
)

// Method is a [method.Method].
type Method struct{}

// entryBytes bounds the memory for an entry. A list that doubles holds three times its
// entries for a moment, and a gate needs working memory for each.
func entryBytes(words int) int64 { return 3*int64(16+8*words) + 48 }

// fixedBytes bounds the memory that does not depend on the entries.
func fixedBytes(c *circuit.Circuit) int64 {
	gates := 0
	c.Walk(func(op *circuit.Op) {
		gates++
		if op.Kind == circuit.While || op.Kind == circuit.Compute {
			gates += maxQueued / 64
		}
	})
	const operands, growth, sampleCopies = 3, 2, 32
	gateBytes := int64(unsafe.Sizeof(gate{}) + operands*unsafe.Sizeof(operand{}))
	return growth*int64(min(gates, maxQueued))*gateBytes + sampleCopies*int64(c.NumQubits)*int64(unsafe.Sizeof(qubit{}))
}

// Memory takes it that every gate which can make a superposition does.
func (Method) Memory(job *method.Job) int64 {
	const enough = 30
	doublings, loops := 0, false
	job.Circuit.Walk(func(op *circuit.Op) {
		switch {
		case doublings >= enough:
		case op.Kind == circuit.Apply && spreads(op.Gate.Matrix(op.Params)),
			op.Kind == circuit.Noise && slices.ContainsFunc(op.Block.Kraus, spreads):
			doublings += len(op.Qubits)
		case op.Kind == circuit.Compute && op.HasOperands():
			doublings = enough
		}
		loops = loops || op.Kind == circuit.While
	})
	if loops && doublings > 0 {
		doublings = enough
	}
	// Sampling and expectations work on copies.
	const copies = 4
	entries := int64(copies) << min(doublings, enough, job.Circuit.NumQubits)
	return min(fixedBytes(job.Circuit)+entries*entryBytes((job.Circuit.NumQubits+63)/64), job.MaxBytes)
}

// spreads reports whether a matrix has a column with two nonzero entries.
func spreads(m circuit.Matrix) bool {
	order := int(math.Sqrt(float64(len(m))))
	for col := range order {
		count := 0
		for i := col; i < len(m); i += order {
			if !negligible(m[i]) {
				count++
			}
		}
		if count > 1 {
			return true
		}
	}
	return false
}

// Open is as [method.Method] says.
func (Method) Open(ctx context.Context, job *method.Job) (method.Workspace, error) {
	if job.Circuit.NumQubits > MaxQubits {
		return nil, fmt.Errorf("%w: %d qubits exceed the limit of %d", method.ErrTooLarge, job.Circuit.NumQubits, MaxQubits)
	}
	return &workspace{ctx: ctx, job: job, listBytes: job.MaxBytes - min(fixedBytes(job.Circuit), job.MaxBytes/2)}, nil
}

// A workspace has the working memory that a goroutine's states share.
type workspace struct {
	ctx context.Context
	job *method.Job
	// listBytes is the memory that is left for entries.
	listBytes int64
	// report, unless nil, is told the share of a flush that is done.
	report func(done float64)

	// columns has each entry's column in the matrix at hand, and counts each column's entries.
	columns []uint16
	counts  []int
	moves   []move
	groups  grouping
	block   block
	filter  filter
}

func (w *workspace) New() (method.State, error) {
	s := &state{workspace: w, list: list{amplitudes: []complex128{1}}, qubits: make([]qubit, w.job.Circuit.NumQubits), norm: 1}
	for q := range s.qubits {
		s.qubits[q] = qubit{pending: identity, slot: noSlot, head: none, tail: none}
	}
	return s, nil
}

func (w *workspace) Sibling(moved method.State) method.Workspace {
	s := moved.(*state)
	s.workspace = &workspace{ctx: w.ctx, job: w.job, listBytes: w.listBytes}
	return s.workspace
}

func (w *workspace) OnFlush(report func(done float64)) { w.report = report }

func (w *workspace) Close() { *w = workspace{ctx: w.ctx, job: w.job, listBytes: w.listBytes} }

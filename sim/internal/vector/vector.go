// Package vector holds a statevector, and has the kernels carry out the
// planner's passes on it with all cores.
//
// Callers see a plain array of amplitudes. In fact a state with few of them is a
// list; in any other, qubits that are simply 0 or 1 take no space, and the rest lie
// in whatever order the plans have left them. Gates are queued until a result is
// wanted. No result depends on the number of threads, to the last bit.
package vector

import (
	"slices"

	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/sparse"
)

// MaxQubits is the most that a vector may have.
const MaxQubits = fuse.MaxQubits

// A Vector is a state of qubits. After a failure, which Err reports, its methods
// do nothing and their results mean nothing.
type Vector struct {
	space *Space
	// list holds the amplitudes until there is memory for them.
	list   sparse.State
	memory *memory
	layout fuse.Layout
	basis  fuse.Basis
	// names are the layout's and the basis's numbers for the qubits. A swap gate
	// only exchanges two of them.
	names [MaxQubits]uint8
	// work holds the queued gates, if there are any.
	work *workbench
	err  error
}

// New returns |0…0⟩.
func (s *Space) New() (*Vector, error) {
	v := &Vector{space: s, list: sparse.State{{Amplitude: 1}}}
	for qubit := range v.names {
		v.names[qubit] = uint8(qubit)
	}
	if s.applier.Limit == 0 {
		v.moveIn(0, v.list)
	}
	return v, v.err
}

// Qubits counts the qubits.
func (v *Vector) Qubits() int { return v.space.Qubits }

// Err reports a failure, or that the context is done.
func (v *Vector) Err() error {
	if v.err == nil {
		v.err = v.space.ctx.Err()
	}
	return v.err
}

func (v *Vector) amplitudes() []byte { return v.span(0, v.layout.Bits) }

// span returns the memory of 2^bits amplitudes.
func (v *Vector) span(start uint64, bits int) []byte {
	shift := v.space.set.SizeBits
	return v.memory.bytes[start<<shift:][:1<<(bits+shift)]
}

// named turns a set of qubits into the set of their names.
func (v *Vector) named(qubits uint64) (names uint64) {
	for qubit := range mask.Members(qubits) {
		names |= 1 << v.names[qubit]
	}
	return names
}

var swapMatrix = []complex128{1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1}

// Apply applies a matrix, in row-major order, to the targets, the first of which
// is the lowest bit of its index. It acts where the qubits in ones are 1 and those
// in zeros are 0. Entries below 1e-15 count as zero.
func (v *Vector) Apply(m []complex128, targets []int, ones, zeros uint64) {
	queue := v.queue()
	if ones|zeros == 0 && slices.Equal(m, swapMatrix) {
		v.names[targets[0]], v.names[targets[1]] = v.names[targets[1]], v.names[targets[0]]
		return
	}
	var buffer [8]int
	names := buffer[:0]
	for _, qubit := range targets {
		names = append(names, int(v.names[qubit]))
	}
	queue.Add(m, names, v.named(ones), v.named(zeros))
	if queue.Full() {
		v.Flush()
	}
}

// Scale multiplies every amplitude.
func (v *Vector) Scale(factor float64) { v.queue().Scale(complex(factor, 0)) }

// Project keeps the part of the state in which a qubit has a value. That halves
// the memory in use, until the qubit is in superposition again.
func (v *Vector) Project(qubit, value int) {
	v.Flush()
	if v.Err() != nil {
		return
	}
	if v.listed() {
		v.list = v.list.Project(qubit, value)
		return
	}
	name := int(v.names[qubit])
	if v.basis.Known>>name&1 == 1 {
		if int(v.basis.Ones>>name&1) != value {
			v.basis.Factor = 0
		}
		return
	}
	top := v.layout.Bits - 1
	v.swapBits(v.layout.Position(name), top)
	if value == 1 {
		v.space.chunks(top, func(_ int, start uint64, bits int) { copy(v.span(start, bits), v.span(1<<top|start, bits)) })
	}
	v.layout.Pop()
	v.basis.Known, v.basis.Ones = v.basis.Known|1<<name, v.basis.Ones|uint64(value)<<name
	v.layout.Pad(v.space.machine.Least(1))
	if v.layout.Bits > top {
		clear(v.span(1<<top, top))
	}
}

// Load replaces a flushed vector's amplitudes.
func (v *Vector) Load(amplitudes []complex128) {
	for qubit := range v.names {
		v.names[qubit] = uint8(qubit)
	}
	v.moveIn(mask.Below(v.Qubits()), nil)
	if v.err != nil {
		return
	}
	for i, amplitude := range amplitudes {
		v.space.set.Put(v.memory.bytes, uint64(i), amplitude)
	}
}

// reserve makes room to grow from one number of bits to another.
func (v *Vector) reserve(from, to int) bool {
	if len(v.memory.bytes)>>v.space.set.SizeBits >= 1<<to {
		return true
	}
	larger, err := v.space.obtain(to)
	if err != nil {
		v.err = err
		return false
	}
	copy(larger.bytes, v.span(0, from))
	v.memory.release()
	v.memory = larger
	return true
}

// Clone returns a copy.
func (v *Vector) Clone() (*Vector, error) {
	v.Flush()
	if v.Err() != nil {
		return nil, v.err
	}
	twin := *v
	if v.listed() {
		twin.list = slices.Clone(v.list)
		return &twin, nil
	}
	twin.memory, twin.err = v.space.obtain(v.layout.Bits)
	if twin.err != nil {
		return nil, twin.err
	}
	v.space.chunks(v.layout.Bits, func(_ int, start uint64, bits int) { copy(twin.span(start, bits), v.span(start, bits)) })
	return &twin, nil
}

// MoveTo gives a flushed vector to a sibling of its space.
func (v *Vector) MoveTo(s *Space) { v.space = s }

// Release frees the vector, which must not be used again.
func (v *Vector) Release() {
	v.work.putAway()
	v.space.recycle(v.memory)
	v.work, v.memory, v.list = nil, nil, nil
}

package sparsewide

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// A qubit is what a state knows of one qubit outside the list.
type qubit struct {
	// pending is the unitary that is still to be applied to the list.
	pending local
	slot    int
	// head and tail are its first queued gate and its last queued operand, or none.
	head, tail int32
	// open is the number of further gates after which it is worth trying to close a superposition.
	open int32
}

// A state is a [method.State]. Its list has the norm 1.
type state struct {
	*workspace
	list
	queue
	qubits []qubit
	// owners has the qubit in each slot.
	owners []int
	// norm is the squared norm, which Choose sets.
	norm float64
	work int64
	// heldBytes is the memory of the lists that this one is a working copy of.
	heldBytes int64
	err       error
}

func (s *state) Apply(op *circuit.Op) bool {
	if op.Kind == circuit.Apply {
		s.enqueue(op.Split())
		return true
	}
	return s.err != nil
}

func (s *state) Clone() (method.State, error) {
	s.Flush()
	return s.copy(), s.err
}

// copy returns a copy of a state with an empty queue.
func (s *state) copy() *state {
	c := *s
	c.list, c.queue, c.qubits, c.owners = s.clone(), queue{}, slices.Clone(s.qubits), slices.Clone(s.owners)
	return &c
}

// workingCopy returns a copy that shares s's memory limit. Its work and any failure must be
// given back with [state.absorb].
func (s *state) workingCopy() *state {
	s.spend(s.len()*(2+len(s.words))*passWork + 4*len(s.qubits))
	c := s.copy()
	c.heldBytes += int64(s.len()) * entryBytes(len(s.words)) / 2
	return c
}

func (s *state) absorb(c *state) {
	s.work = c.work
	s.fail(c.err)
}

func (s *state) Err() error {
	s.fail(s.ctx.Err())
	return s.err
}

func (s *state) Release() { s.list, s.queue, s.qubits = list{}, queue{}, nil }

func (s *state) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// spend counts work that is about to be done, and reports whether it may be.
func (s *state) spend(work int) bool {
	const pollShift = 16
	if s.len() > cachedEntries {
		work *= missFactor
	}
	before := s.work
	s.work += int64(work)
	if s.job.MaxWork > 0 && s.work > s.job.MaxWork && s.err == nil {
		s.err = fmt.Errorf("%w: the state has %d nonzero amplitudes, and passed the limit on work", method.ErrTooLarge, s.len())
	}
	if before>>pollShift != s.work>>pollShift {
		s.fail(s.ctx.Err())
	}
	return s.err == nil
}

// capacity is the most entries of so many words that the memory limit allows.
func (s *state) capacity(words int) int {
	return int(min((s.listBytes-s.heldBytes)/entryBytes(words), maxEntries))
}

func (s *state) failOnMemory() {
	s.fail(fmt.Errorf("%w: the state grew past %d nonzero amplitudes, which is all that fits in %d MiB",
		method.ErrTooLarge, s.len(), s.job.MaxBytes>>20))
}

// allocate gives a qubit a slot if it has none, and reports whether there was memory for that.
func (s *state) allocate(q int) bool {
	if s.qubits[q].slot != noSlot {
		return true
	}
	slot := s.freeSlot()
	if s.len() > s.capacity(slot/64+1) {
		s.failOnMemory()
		return false
	}
	s.take(slot)
	for len(s.owners) <= slot {
		s.owners = append(s.owners, 0)
	}
	s.qubits[q].slot, s.owners[slot] = slot, q
	return true
}

// releaseQubit frees a qubit's slot if it is the same in every entry.
func (s *state) releaseQubit(q int) {
	slot := s.qubits[q].slot
	if slot != noSlot {
		s.releaseSlots(slot/64, 1<<(slot%64))
	}
}

// releaseSlots frees those of a word's slots that are the same in every entry.
func (s *state) releaseSlots(w int, slots uint64) {
	slots = s.constant(w, slots)
	if slots == 0 {
		return
	}
	for rest := slots; rest != 0; rest &= rest - 1 {
		shift := bits.TrailingZeros64(rest)
		q := &s.qubits[s.owners[64*w+shift]]
		q.slot, q.open = noSlot, 0
		if s.words[w][0]>>shift&1 == 1 {
			q.pending = q.pending.times(flip)
		}
	}
	s.release(w, slots)
}

func (s *state) slots(qubits []int) []int {
	slots := make([]int, len(qubits))
	for i, q := range qubits {
		slots[i] = s.qubits[q].slot
	}
	return slots
}

// settle applies a qubit's pending gate to the list. What is left pending is the identity, or an
// X on a qubit without a slot.
func (s *state) settle(q int) {
	if s.qubits[q].pending == identity {
		return
	}
	var m matrix
	m.reset()
	m.widen(s.qubits[q].pending)
	s.qubits[q].pending = identity
	if s.classify([]int{q}) {
		s.transform(&m, []int{q})
		s.releaseQubit(q)
	}
}

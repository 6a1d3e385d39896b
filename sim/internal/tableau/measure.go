package tableau

import (
	"context"
	"math/bits"
	"slices"

	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/shots"
)

// Peek returns the result of measuring a qubit, if that is certain. Otherwise both results
// are equally likely.
func (t *Tableau) Peek(qubit int) (one, certain bool) {
	z := t.z(qubit)
	certain = z.firstX(0) < 0
	return certain && z.negative(), certain
}

// Collapse leaves the state that follows a measurement's result, which must be possible.
//
// The measured row has an X on some pivot. CX gates from the pivot, put before the circuit,
// do nothing to |0…0⟩ and clear the row's other Xs. The collapsed state is then that of the
// circuit with H and a power of S on the pivot before those.
func (t *Tableau) Collapse(qubit int, one bool) {
	measured := t.z(qubit)
	mask := measured.appendXs(t.mask[:0])
	if len(mask) == 0 {
		return
	}
	t.mask = mask
	lo, hi, shift := mask[0].index, mask[len(mask)-1].index+1, bits.TrailingZeros64(mask[0].bits)
	mask[0].bits &^= 1 << shift
	turns := measured.phase
	if one {
		turns += 2
	}
	for i := range t.rows {
		r := &t.rows[i]
		if r.lo >= hi || r.hi <= lo {
			continue
		}
		pivot := &r.words[lo]
		x, z := pivot.x>>shift&1, pivot.z>>shift&1
		var zs uint64
		for _, p := range mask {
			w := &r.words[p.index]
			zs ^= w.z & p.bits
			w.x ^= p.bits & -x
		}
		z ^= uint64(parity(zs)) ^ x&uint64(turns)
		if x|z == 0 && pivot.z>>shift&1 == 0 {
			continue
		}
		r.phase += 2*uint8(x&z) - turns*uint8(x)
		pivot.x = pivot.x&^(1<<shift) | z<<shift
		pivot.z = pivot.z&^(1<<shift) | x<<shift
		r.widen(lo, lo+1)
		if x == 1 {
			r.widen(lo, hi)
		}
	}
}

// Outcome returns one possible result of measuring the qubits, and leaves the state as it
// is. It takes at most half a tableau of memory.
//
// It eliminates the Xs from the measured rows. A row that keeps some is independent of those
// before it and may be taken as +1, and a row that keeps none has its result as its sign.
func (t *Tableau) Outcome(ctx context.Context, qubits []int) ([]bool, error) {
	ones := make([]bool, len(qubits))
	pivots := make([]*row, t.qubits())
	r := t.newRow()
	for i, q := range qubits {
		if i%16 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		r.set(t.z(q))
		first := r.firstX(0)
		for first >= 0 && pivots[first] != nil {
			r.multiply(pivots[first])
			first = r.firstX(int32(first / 64))
		}
		if first < 0 {
			ones[i] = r.negative()
			continue
		}
		pivots[first] = &row{slices.Clone(r.words[:r.hi]), r.lo, r.hi, r.phase}
	}
	return ones, nil
}

// Sample measures the qubits once for each key, and leaves the state as it is. Zs before the
// circuit do not change the state, so a random choice of them turns one possible outcome into
// each of the others with the same chance.
func (t *Tableau) Sample(ctx context.Context, qubits []int, keys []uint64) (*shots.Table, error) {
	ones, err := t.Outcome(ctx, qubits)
	if err != nil {
		return nil, err
	}
	var parts []part
	ends := make([]int, len(qubits))
	for i, q := range qubits {
		parts = t.z(q).appendXs(parts)
		ends[i] = len(parts)
	}
	table, zs := shots.NewTable(len(keys), len(qubits)), make([]uint64, wordsFor(t.qubits()))
	for shot, key := range keys {
		if shot%64 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for i := range zs {
			zs[i] = random.At(key, uint64(i))
		}
		out, start := table.Row(shot), 0
		for i, end := range ends {
			var flips uint64
			if ones[i] {
				flips = 1
			}
			for _, p := range parts[start:end] {
				flips ^= p.bits & zs[p.index]
			}
			out[i/64] |= uint64(parity(flips)) << (i % 64)
			start = end
		}
	}
	return table, nil
}

// Expect returns a string's expectation: 1, -1 or 0. Its factors may be in any order.
func (t *Tableau) Expect(s pauli.String) float64 {
	r := t.newRow()
	for _, f := range s {
		if f.Letter&pauli.X != 0 {
			r.multiply(t.x(f.Qubit))
		}
		if f.Letter&pauli.Z != 0 {
			r.multiply(t.z(f.Qubit))
		}
		if f.Letter == pauli.Y {
			r.phase++
		}
	}
	switch {
	case r.firstX(0) >= 0:
		return 0
	case r.negative():
		return -1
	}
	return 1
}

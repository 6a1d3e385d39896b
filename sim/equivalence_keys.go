package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/unitary"
)

// A keyBit is the qubit whose measurement a bit of a counts key holds, or else its constant.
type keyBit int

const (
	constantZero keyBit = -1 - iota
	constantOne
)

func (b keyBit) String() string {
	if b < 0 {
		return fmt.Sprintf("is always %d", constantZero-b)
	}
	return fmt.Sprintf("measures qubit %d", int(b))
}

func keyBits(c *circuit.Circuit, p *unitary.Program) (key []keyBit) {
	measured := map[int]int{}
	for _, op := range p.Finals {
		measured[op.Bit] = op.Qubits[0]
	}
	for _, r := range c.BitRegisters {
		for bit := r.Offset; bit < r.Offset+r.Size; bit++ {
			q, ok := measured[bit]
			switch {
			case ok:
				key = append(key, keyBit(q))
			case p.Bits.Get(bit):
				key = append(key, constantOne)
			default:
				key = append(key, constantZero)
			}
		}
	}
	return key
}

// A keyMismatch is a difference in the final measurements. It shows where the
// qubits in ones end as 1, and the rest as 0.
type keyMismatch struct {
	reason string
	ones   []int
}

func findMismatch(keys [2][]keyBit) *keyMismatch {
	if len(keys[0]) != len(keys[1]) {
		return &keyMismatch{reason: fmt.Sprintf("the final measurements differ: the outcomes have %d and %d bits", len(keys[0]), len(keys[1]))}
	}
	for i, a := range keys[0] {
		b := keys[1][i]
		if a == b {
			continue
		}
		mismatch := &keyMismatch{reason: fmt.Sprintf("the final measurements differ: bit %d of the outcome %v in the first circuit, and %v in the other", i, a, b)}
		if min(a, b) != constantOne {
			mismatch.ones = []int{int(max(a, b))}
		}
		return mismatch
	}
	return nil
}

// sameOutcomes is false where that is not so, or is not known.
func (m *Comparison) sameOutcomes(ctx context.Context) (bool, error) {
	swaps, ok := alignKeys(m.keys)
	if !ok {
		return false, nil
	}
	w := unitary.NewOutputQuotient(m.gates[0], slices.Concat(m.gates[1], swaps))
	if w.Memory(m.maxQubits) > max(m.Memory(), 64<<20) {
		return false, nil
	}
	return w.IsDiagonal(ctx, m.maxQubits, m.seed)
}

// alignKeys returns the swaps that take each qubit of the second key to where the
// first key reads it, if there are such.
func alignKeys(keys [2][]keyBit) (swaps []*circuit.Op, ok bool) {
	if len(keys[0]) != len(keys[1]) {
		return nil, false
	}
	moved := slices.Clone(keys[1])
	for i, want := range keys[0] {
		have := moved[i]
		if have == want || min(have, want) < 0 {
			continue
		}
		swaps = append(swaps, &circuit.Op{Gate: circuit.Lookup("swap"), Qubits: []int{int(have), int(want)}})
		for j, q := range moved {
			if q == have || q == want {
				moved[j] = have + want - q
			}
		}
	}
	return swaps, slices.Equal(moved, keys[0])
}

package sim

import (
	"fmt"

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

package circuit

import "slices"

// maxBitQueries bounds the search for conditions that read a measured bit.
// Past it a measurement counts as mid-circuit, which is slower and still right.
const maxBitQueries = 20_000_000

// FinalMeasurements returns the indices in c.Ops of the measurements that nothing
// later depends on: only barriers and other measurements act on the qubit, and no
// condition, step or mid-circuit measurement uses the bit. They can all be made
// when the shot ends. A shot that ends early makes only those that it has passed.
func (c *Circuit) FinalMeasurements() []int {
	var finals []int
	var later bitUsers
	disturbed, undisturbed := make([]bool, c.NumQubits), c.NumQubits
	inRange := func(q int) bool { return uint(q) < uint(len(disturbed)) }
	for i := len(c.Ops) - 1; i >= 0 && undisturbed > 0; i-- {
		switch op := &c.Ops[i]; op.Kind {
		case Barrier:
		case Measure:
			if q := op.Qubits[0]; inRange(q) && !disturbed[q] && !later.use(op.Bit) {
				finals = append(finals, i)
			} else {
				later.write(op.Bit)
			}
		default:
			for q := range op.Operands() {
				if inRange(q) && !disturbed[q] {
					disturbed[q] = true
					undisturbed--
				}
			}
			if op.Kind > Noise {
				later.ops = append(later.ops, op)
			}
		}
	}
	slices.Reverse(finals)
	return finals
}

// bitUsers is a growing set of operations that read or write bits.
type bitUsers struct {
	measured map[int]bool
	ops      []*Op
	// cleared counts, for a bit, the leading ops known not to use it.
	cleared map[int]int
	queries int
}

func (u *bitUsers) write(bit int) {
	if u.measured == nil {
		u.measured = map[int]bool{}
	}
	u.measured[bit] = true
}

func (u *bitUsers) use(bit int) bool {
	if u.measured[bit] || len(u.ops) == 0 {
		return u.measured[bit]
	}
	if u.cleared == nil {
		u.cleared = map[int]int{}
	}
	i := u.cleared[bit]
	for ; i < len(u.ops) && u.queries < maxBitQueries && !u.ops[i].Uses(bit); i++ {
		u.queries++
	}
	u.cleared[bit] = i
	return i < len(u.ops)
}

// WithMeasurements returns c, or if [Circuit.MeasuresAll] holds, a circuit with the
// same outcomes in which those measurements are written out, into new bits.
func (c *Circuit) WithMeasurements() *Circuit {
	if !c.MeasuresAll() {
		return c
	}
	qubits, measurements := make([]int, c.NumQubits), make([]Op, c.NumQubits)
	for q := range qubits {
		qubits[q] = q
		measurements[q] = Op{Kind: Measure, Qubits: qubits[q : q+1 : q+1], Bit: c.NumBits + q}
	}
	written := *c
	written.NumBits += c.NumQubits
	written.BitRegisters = []Register{{Name: "meas", Offset: c.NumBits, Size: c.NumQubits}}
	written.Ops = slices.Concat(insertBeforeEnd(c.Ops, measurements), measurements)
	return &written
}

// insertBeforeEnd returns ops with more operations before each End. It copies
// only the lists that have one.
func insertBeforeEnd(ops, more []Op) []Op {
	ends := false
	walk(ops, func(op *Op) { ends = ends || op.Kind == End })
	if !ends {
		return ops
	}
	var changed []Op
	for _, op := range ops {
		switch op.Kind {
		case End:
			changed = append(changed, more...)
		case If, While:
			block := *op.Block
			block.Body, block.Else = insertBeforeEnd(block.Body, more), insertBeforeEnd(block.Else, more)
			op.Block = &block
		}
		changed = append(changed, op)
	}
	return changed
}

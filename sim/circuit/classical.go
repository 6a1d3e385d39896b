package circuit

// Bits is one shot's classical storage, bit 0 lowest in the first word.
type Bits []uint64

// Get reads a bit.
func (b Bits) Get(i int) bool { return b.value(i) == 1 }

func (b Bits) value(i int) uint64 { return b[uint(i)/64] >> (uint(i) % 64) & 1 }

// Set writes a bit.
func (b Bits) Set(i int, value bool) {
	var bit uint64 // so that there is no branch on a random value
	if value {
		bit = 1
	}
	b[uint(i)/64] ^= (b.value(i) ^ bit) << (uint(i) % 64)
}

// A Condition decides an If or a While from a shot's bits.
type Condition interface {
	Holds(Bits) (bool, error)
	// Uses reports whether the bit may be read.
	Uses(bit int) bool
	// String is the condition in OpenQASM 3.
	String() string
}

// A Step is work that had to wait for a measurement: an assignment, or an
// operation whose angles or qubits were not known before the run.
type Step interface {
	// Run may write bits, and returns the operations to run next.
	Run(Bits) ([]Op, error)
	// Uses reports whether the bit may be read or written.
	Uses(bit int) bool
	// Touches is the mask of the qubits below 64 that Run's operations may act
	// on. A step in a wider circuit is a [WideStep].
	Touches() uint64
	// Measures reports whether Run's operations may include a measurement.
	Measures() bool
	// String is the step as an OpenQASM 3 statement.
	String() string
}

// Uses reports whether op, or an operation inside it, may read or write a bit.
func (op *Op) Uses(bit int) bool {
	switch op.Kind {
	case Measure:
		return op.Bit == bit
	case Compute:
		return op.Block.Step.Uses(bit)
	case If, While:
		for _, ops := range [...][]Op{op.Block.Body, op.Block.Else} {
			for i := range ops {
				if ops[i].Uses(bit) {
					return true
				}
			}
		}
		return op.Block.Condition.Uses(bit)
	}
	return false
}

// Package circuit is the form in which every program reaches the engine: a list
// of operations on numbered qubits and bits, and the table of built-in gates.
//
// Qubit 0 is the lowest bit of a statevector index, and a gate's first operand
// is the lowest bit of its matrix's index.
package circuit

// A Circuit is a program ready to run. It is read-only once built, so any
// number of runs may share it.
type Circuit struct {
	NumQubits int
	// NumBits counts all classical storage: the registers, and the variables
	// whose values depend on a measurement.
	NumBits        int
	QubitRegisters []Register
	// BitRegisters are the bits that make up an outcome, in declaration order.
	BitRegisters []Register
	// Variables are the other names that conditions and steps use.
	Variables []Variable
	// Outputs are the values that a program reports besides its outcome.
	Outputs []Output
	Ops     []Op
	// Results are the values that the program's pragmas ask for.
	Results []Result
	// Unrotated is set if Ops rotates qubits to measure Results in other bases. It
	// is the circuit without those rotations, whose state the results describe.
	Unrotated *Circuit
}

// A Register names a run of qubits or bits.
type Register struct {
	Name         string
	Offset, Size int
	// Scalar marks a single qubit or bit that is written without an index.
	Scalar bool
}

// A Variable is classical storage that is no part of the outcome.
type Variable struct {
	Register
	// Declaration is the OpenQASM 3 statement that declares it.
	Declaration string
}

// An Output is a named value, read from a shot's bits once it has ended.
type Output struct {
	Name  string
	Value func(Bits) string
}

// Kind says what an operation does.
type Kind uint8

// The first five kinds act on qubits. The rest are classical control, which a
// [Shot] follows so that the engine never sees it.
const (
	Apply    Kind = iota // Gate with Params on Qubits, under Controls
	Measure              // Qubits[0] into Bit
	Reset                // Qubits[0] to |0⟩
	Barrier              // no effect on ideal Qubits; a delay has its seconds in Params
	Noise                // the channel Block.Kraus on Qubits
	If                   // Block.Body when Block.Condition holds, else Block.Else
	While                // Block.Body for as long as Block.Condition holds
	Break                // leave the innermost While
	Continue             // start the innermost While's next round
	End                  // end the shot
	Compute              // run Block.Step
)

// An Op is one operation. Which fields matter depends on its Kind.
type Op struct {
	Kind Kind
	// Line is where the source wrote it, or 0.
	Line   int32
	Gate   *Gate
	Params []float64
	Qubits []int
	// Controls and NegControls are masks of the further qubits below 64 that must
	// be 1, or 0, for the gate to act. [Op.AddControl] and [Op.ControlQubits]
	// work at any width.
	Controls, NegControls uint64
	Bit                   int
	Block                 *Block
}

// A Block holds the parts that only noise, classical control and controls from
// qubit 64 up need, which keeps a plain gate small.
type Block struct {
	Condition  Condition
	Body, Else []Op
	Step       Step
	// Gates counts the gates that Step applies.
	Gates int
	Kraus []Matrix
	// OnMeasurement marks noise that belongs to the next measurement of its qubit.
	OnMeasurement bool
	// Readout is a Measure's error, or nil.
	Readout *Readout

	ones, zeros []int
}

// New returns an empty circuit with one register of qubits, q, and one of
// bits, c.
func New(qubits, bits int) *Circuit {
	c := &Circuit{NumQubits: qubits, NumBits: bits, QubitRegisters: []Register{{Name: "q", Size: qubits}}}
	if bits > 0 {
		c.BitRegisters = []Register{{Name: "c", Size: bits}}
	}
	return c
}

// Add appends a built-in gate. It is for gates that the code names, so an
// unknown name panics; check users' names with [Lookup].
func (c *Circuit) Add(name string, params []float64, qubits ...int) {
	gate := Lookup(name)
	if gate == nil {
		panic("circuit: no built-in gate " + name)
	}
	c.Ops = append(c.Ops, Op{Gate: gate, Params: params, Qubits: qubits})
}

// Measure appends a measurement.
func (c *Circuit) Measure(qubit, bit int) {
	c.Ops = append(c.Ops, Op{Kind: Measure, Qubits: []int{qubit}, Bit: bit})
}

// Walk visits every operation in source order, those inside blocks included.
func (c *Circuit) Walk(visit func(*Op)) { walk(c.Ops, visit) }

func walk(ops []Op, visit func(*Op)) {
	for i := range ops {
		op := &ops[i]
		visit(op)
		if op.Block != nil {
			walk(op.Block.Body, visit)
			walk(op.Block.Else, visit)
		}
	}
}

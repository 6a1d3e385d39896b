// Package frames samples many shots of a Clifford circuit with Pauli noise at once.
//
// One noiseless run on a tableau gives a reference result for each measurement. Every shot
// then differs from that run by a Pauli string, its frame, which gates change by exclusive
// ors: 64 shots to a word. A frame starts as a random stabilizer, which changes nothing and
// makes the uncertain results random. Feedback that applies only Paulis changes only frames.
package frames

import (
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
)

type opcode uint8

const (
	gate      opcode = iota
	measure          // qubit A into bit index
	reset            // qubit A
	noise            // channels[B] on the qubits from operands[index] on
	misread          // readouts[B] on bit index
	branch           // branches[index]
	classical        // computations[index]
)

// An instruction is one operation on frames, with qubits numbered as in the tableau.
type instruction struct {
	clifford.Gate
	index int32
	op    opcode
	// one and uncertain describe the reference run's result.
	one, uncertain bool
}

// A program is a circuit ready for frames.
type program struct {
	qubits, bits int
	// body ends where observables are taken. tail has the final measurements, with their noise.
	body, tail   []instruction
	operands     []int32
	channels     []channel
	readouts     []readout
	branches     []conditional
	computations []computation
}

// A conditional is an If whose branches apply only Paulis.
type conditional struct {
	condition circuit.Condition
	// bits lists those that the condition may read.
	bits []int
	// holds has the condition's polynomial, or nothing if each shot must decide by itself.
	holds           []polynomial
	body, otherwise []instruction
}

// A computation is classical work.
type computation struct {
	// changes says for each of the bits when it flips. If it is nil, each shot runs ops by itself.
	changes []polynomial
	ops     []circuit.Op
	// bits lists those that it may read or write.
	bits []int
}

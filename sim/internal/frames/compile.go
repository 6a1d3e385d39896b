package frames

import (
	"context"
	"errors"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/tableau"
)

// pollEvery is the number of cheap steps between looks at the context.
const pollEvery = 1 << 8

// errBranches means that shots may differ by more than a Pauli string.
var errBranches = errors.New("the circuit needs a tableau for each branch")

type compiler struct {
	*program
	ctx        context.Context
	numbers    tableau.Numbering
	translator clifford.Translator
	numbered   map[*clifford.Channel]int32
	steps      int
	// storage is the bits on which conditions and steps are tabulated.
	storage circuit.Bits
}

func compile(ctx context.Context, job *method.Job, numbers tableau.Numbering) (p *program, err error) {
	c := compiler{
		program: &program{qubits: numbers.Count, bits: job.Circuit.NumBits},
		ctx:     ctx, numbers: numbers, numbered: map[*clifford.Channel]int32{},
		storage: make(circuit.Bits, wordsFor(job.Circuit.NumBits)),
	}
	ops, last := job.Circuit.Ops, inTail(job)
	c.body = make([]instruction, 0, len(ops))
	for i := 0; i < len(ops) && err == nil; i++ {
		if !last[i] {
			c.body, err = c.append(c.body, &ops[i], false)
		}
	}
	if err == nil {
		err = c.translator.FinishAll()
	}
	for i := 0; i < len(ops) && err == nil; i++ {
		if last[i] {
			c.tail, err = c.append(c.tail, &ops[i], false)
		}
	}
	return c.program, err
}

// inTail marks the final measurements, and the noise that belongs to them.
func inTail(job *method.Job) []bool {
	ops := job.Circuit.Ops
	last, beforeFinal := make([]bool, len(ops)), make([]bool, job.Circuit.NumQubits)
	for _, i := range job.Finals {
		last[i] = true
	}
	for i := len(ops) - 1; i >= 0; i-- {
		op := &ops[i]
		if op.Kind == circuit.Noise && op.Block != nil && op.Block.OnMeasurement {
			last[i] = !slices.ContainsFunc(op.Qubits, func(q int) bool { return !beforeFinal[q] })
		}
		if op.Kind != circuit.Barrier {
			for q := range op.Operands() {
				beforeFinal[q] = last[i]
			}
		}
	}
	return last
}

// append adds an operation's instructions to a list. Only some shots run a conditional list.
func (c *compiler) append(list []instruction, op *circuit.Op, conditional bool) ([]instruction, error) {
	c.steps++
	if c.steps%pollEvery == 0 && c.ctx.Err() != nil {
		return nil, c.ctx.Err()
	}
	switch {
	case op.Kind == circuit.Barrier:
		return list, nil
	case op.Kind == circuit.Apply:
		gates, err := c.translator.Gate(op)
		return c.appendGates(list, gates), err
	case op.Kind == circuit.Noise:
		return c.appendNoise(list, op)
	case op.Kind < circuit.Noise && !conditional:
		return c.appendMeasurement(list, op)
	case op.Kind == circuit.If:
		return c.appendBranch(list, op)
	case isClassical(op, false):
		return c.appendComputation(list, op)
	}
	return nil, errBranches
}

func (c *compiler) appendGates(list []instruction, gates []clifford.Gate) []instruction {
	for _, g := range gates {
		list = append(list, instruction{Gate: c.numbers.Gate(g)})
	}
	return list
}

func (c *compiler) appendNoise(list []instruction, op *circuit.Op) ([]instruction, error) {
	gates, source, err := c.translator.Noise(op)
	if err != nil {
		return nil, err
	}
	number, found := c.numbered[source]
	if !found {
		number = int32(len(c.channels))
		c.numbered[source], c.channels = number, append(c.channels, newChannel(source, len(op.Qubits)))
	}
	list = c.appendGates(list, gates)
	if len(c.channels[number].errors) == 0 {
		return list, nil
	}
	list = append(list, instruction{op: noise, Gate: clifford.Gate{B: number}, index: int32(len(c.operands))})
	for _, q := range op.Qubits {
		c.operands = append(c.operands, int32(c.numbers.Of(q)))
	}
	return list, nil
}

// appendMeasurement takes a Measure or a Reset.
func (c *compiler) appendMeasurement(list []instruction, op *circuit.Op) ([]instruction, error) {
	gates, err := c.translator.Finish(op.Qubits)
	list = c.appendGates(list, gates)
	on := clifford.Gate{A: int32(c.numbers.Of(op.Qubits[0]))}
	if op.Kind == circuit.Reset {
		return append(list, instruction{op: reset, Gate: on}), err
	}
	list = append(list, instruction{op: measure, Gate: on, index: int32(op.Bit)})
	r := op.Readout()
	if r == nil {
		return list, err
	}
	if len(c.readouts) == 0 || c.readouts[len(c.readouts)-1].Readout != *r {
		c.readouts = append(c.readouts, readout{*r, rateOf(r.OneGivenZero), rateOf(r.ZeroGivenOne)})
	}
	return append(list, instruction{op: misread, Gate: clifford.Gate{B: int32(len(c.readouts) - 1)}, index: int32(op.Bit)}), err
}

func wordsFor(bits int) int { return (bits + 63) / 64 }

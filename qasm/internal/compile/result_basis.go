package compile

import (
	"cmp"
	"math"
	"slices"

	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// bases holds the factor in whose eigenbasis each qubit is measured.
type bases struct {
	of      map[int]*circuit.Factor
	factors []*circuit.Factor
}

// add takes a result's factors, and reports whether they agree with those so far.
func (b *bases) add(r *circuit.Result) bool {
	for _, term := range r.Terms {
		for i := range term.Factors {
			f := &term.Factors[i]
			taken := slices.IndexFunc(f.Qubits, func(q int) bool { return b.of[q] != nil })
			switch {
			case f.Name == "i":
			case taken < 0:
				b.factors = append(b.factors, f)
				for _, q := range f.Qubits {
					b.of[q] = f
				}
			case !slices.Equal(b.of[f.Qubits[taken]].Qubits, f.Qubits) || !slices.Equal(b.of[f.Qubits[taken]].Matrix, f.Matrix):
				return false
			}
		}
	}
	return true
}

// chooseBases follows all the observables if they agree, and otherwise only those
// that are sampled: the rest are computed from the state, and need no basis.
func (c *compiler) chooseBases(results []pendingResult) []*circuit.Factor {
	chosen := bases{of: map[int]*circuit.Factor{}}
	for _, r := range results {
		if r.Type == "sample" && !chosen.add(&r.Result) {
			c.failf(r.at, "one shot cannot sample a qubit in two bases: run the program once for each, or ask for expectations")
		}
	}
	sampled := len(chosen.factors)
	for _, r := range results {
		if (r.Type == "expectation" || r.Type == "variance") && !chosen.add(&r.Result) {
			c.Warnf(r.at, syntax.Ambiguous, "the results need a qubit in two bases, so counts are in the bases of the sample results, and otherwise in z; the results' values are not affected")
			return chosen.factors[:sampled]
		}
	}
	return chosen.factors
}

// measureInBases rotates each observable's eigenbasis to the computational one,
// before the final measurements.
func (c *compiler) measureInBases(results []pendingResult) {
	var rotations, ops, finals []circuit.Op
	for _, f := range c.chooseBases(results) {
		rotations = append(rotations, rotationOf(f)...)
	}
	for _, i := range c.circuit.FinalMeasurements() {
		finals = append(finals, c.circuit.Ops[i])
	}
	for _, r := range results {
		if r.Type == "sample" {
			c.findSampledBits(r, finals)
		}
	}
	if len(rotations) == 0 {
		return
	}
	if c.ends > 0 || c.endAt >= 0 {
		c.failf(results[0].at, "a program with an end statement cannot measure a result in another basis: rotate its qubits with gates")
	}
	c.fits(c.opsBytes())
	from := 0
	for _, i := range c.circuit.FinalMeasurements() {
		ops, from = append(ops, c.circuit.Ops[from:i]...), i+1
	}
	c.circuit.Unrotated = new(*c.circuit)
	c.circuit.Ops = slices.Concat(ops, c.circuit.Ops[from:], rotations, finals)
}

func rotationOf(f *circuit.Factor) []circuit.Op {
	gate := func(name string, params ...float64) circuit.Op {
		return circuit.Op{Gate: circuit.Lookup(name), Params: params, Qubits: f.Qubits}
	}
	switch f.Name {
	case "x":
		return []circuit.Op{gate("h")}
	case "y":
		return []circuit.Op{gate("sdg"), gate("h")}
	case "h":
		return []circuit.Op{gate("ry", -math.Pi/4)}
	case "hermitian":
		_, basis := f.Matrix.Eigen()
		return []circuit.Op{{Gate: circuit.Unitary("unitary", basis), Qubits: f.Qubits}}
	}
	return nil
}

// findSampledBits notes where a counts key has the qubits of a sample result.
func (c *compiler) findSampledBits(r pendingResult, finals []circuit.Op) {
	measuresAll := len(finals) == 0 && c.circuit.MeasuresAll() || len(c.circuit.BitRegisters) == 0
	places := c.keyPlaces(finals)
	for i := range r.Terms[0].Factors {
		f := &r.Terms[0].Factors[i]
		for _, q := range f.Qubits {
			place, measured := places[q]
			if measuresAll {
				place = q
			} else if !measured && f.Name != "i" {
				c.failf(r.at, "%s is sampled, but the program does not end by measuring it into a bit: measure it, or remove all measurements", c.qubitName(q))
			}
			f.KeyBits = append(f.KeyBits, place)
		}
	}
}

// keyPlaces maps each qubit that is measured last to its place in a counts key.
func (c *compiler) keyPlaces(finals []circuit.Op) map[int]int {
	registers := c.circuit.BitRegisters
	starts := make([]int, len(registers)+1)
	for i, r := range registers {
		starts[i+1] = starts[i] + r.Size
	}
	places, written := map[int]int{}, map[int]bool{}
	for _, op := range slices.Backward(finals) {
		i, _ := slices.BinarySearchFunc(registers, op.Bit, func(r circuit.Register, bit int) int { return cmp.Compare(r.Offset+r.Size-1, bit) })
		if i < len(registers) && op.Bit >= registers[i].Offset && !written[op.Bit] {
			places[op.Qubits[0]] = starts[i] + op.Bit - registers[i].Offset
		}
		written[op.Bit] = true
	}
	return places
}

package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

type placeKind uint8

const (
	qubitPlace placeKind = iota
	bitPlace
	cellPlace
)

// A place is what a name, an index or a concatenation stands for: qubits, bits
// picked out of variables, or whole variables.
type place struct {
	kind placeKind
	// single marks one qubit or bit, as against a register of one.
	single   bool
	readOnly bool
	qubits   []int
	bits     []bit
	// cells is an array of dims in row-major order, or with no dims one scalar.
	cells []*variable
	dims  []int
	// choice, if set, stands in for all the rest.
	choice *choice
}

type bit struct {
	of    *variable
	index int
}

// A choice is a place whose index depends on a measurement.
type choice struct {
	position classical.Value
	at       syntax.Span
	// options all have the same shape.
	options []place
	// within is the variable whose bits the options are, if there is one.
	within *variable
	frozen bool
}

// first returns a place of p's shape that is no choice.
func (p *place) first() *place {
	for p.choice != nil {
		p = &p.choice.options[0]
	}
	return p
}

// each returns p with a change made to all its options.
func (p place) each(change func(place) place) place {
	if p.choice == nil {
		return change(p)
	}
	changed := *p.choice
	changed.options, changed.within = make([]place, len(changed.options)), nil
	for i, option := range p.choice.options {
		changed.options[i] = option.each(change)
	}
	return place{choice: &changed}
}

// appendQubits appends every qubit that p may stand for.
func (p place) appendQubits(list []int) []int {
	if p.choice == nil {
		return append(list, p.qubits...)
	}
	for _, option := range p.choice.options {
		list = option.appendQubits(list)
	}
	return list
}

// scalar returns the one whole variable that p is, or nil.
func (p *place) scalar() *variable {
	if p == nil || len(p.cells) != 1 || len(p.dims) > 0 {
		return nil
	}
	return p.cells[0]
}

func (p *place) indexable() bool {
	return !p.single && (p.kind != cellPlace || len(p.dims) > 0 || p.cells[0].value.Indexable())
}

// length counts what the first index picks from.
func (p *place) length() int {
	switch {
	case p.kind != cellPlace:
		return len(p.qubits) + len(p.bits)
	case len(p.dims) > 0:
		return p.dims[0]
	}
	return p.cells[0].value.Bits()
}

// bit returns a bit of a scalar or of bits.
func (p *place) bit(i int) bit {
	if p.kind == bitPlace {
		return p.bits[i]
	}
	return bit{p.cells[0], i}
}

func (p place) at(i int) place { return p.item(0, i) }

// item picks one position along an axis, which it drops.
func (p place) item(axis, i int) place {
	switch {
	case p.kind == qubitPlace:
		p.qubits, p.single = p.qubits[i:i+1], true
	case len(p.dims) == 0:
		p = place{kind: bitPlace, single: true, readOnly: p.readOnly, bits: []bit{p.bit(i)}}
	case axis == 0:
		stride := len(p.cells) / p.dims[0]
		p.cells, p.dims = p.cells[i*stride:][:stride], p.dims[1:]
	default:
		p = p.subset(axis, []int{i})
		p.dims = slices.Delete(p.dims, axis, axis+1)
	}
	return p
}

// subset picks positions along an axis.
func (p place) subset(axis int, positions []int) place {
	picked := place{kind: p.kind, readOnly: p.readOnly}
	switch {
	case p.kind == qubitPlace:
		for _, i := range positions {
			picked.qubits = append(picked.qubits, p.qubits[i])
		}
	case len(p.dims) == 0:
		picked.kind = bitPlace
		for _, i := range positions {
			picked.bits = append(picked.bits, p.bit(i))
		}
	default:
		stride := 1
		for _, length := range p.dims[axis+1:] {
			stride *= length
		}
		for row := range slices.Chunk(p.cells, stride*p.dims[axis]) {
			for _, i := range positions {
				picked.cells = append(picked.cells, row[i*stride:][:stride]...)
			}
		}
		picked.dims = slices.Clone(p.dims)
		picked.dims[axis] = len(positions)
	}
	return picked
}

// freeze fixes a choice's position at what it is now.
func (c *compiler) freeze(p place) place {
	if p.choice == nil || p.choice.frozen {
		return p
	}
	frozen := *p.choice
	frozen.position, frozen.frozen = c.snapshot("index", frozen.at, frozen.position), true
	frozen.options = slices.Clone(frozen.options)
	for i, option := range frozen.options {
		frozen.options[i] = c.freeze(option)
	}
	return place{choice: &frozen}
}

// choose compiles an operation once for each combination of its places'
// options, so that a shot has only to pick among operations on fixed places.
func (c *compiler) choose(places []place, operation func(chosen []place)) {
	open := slices.IndexFunc(places, func(p place) bool { return p.choice != nil })
	if open < 0 {
		operation(places)
		return
	}
	places = slices.Clone(places)
	for i, p := range places {
		places[i] = c.freeze(p)
	}
	ch := places[open].choice
	for i, option := range ch.options {
		places[open] = option
		c.branch(c.operate(ch.at, "==", ch.position, classical.OfInt(int64(i))), func() { c.choose(places, operation) }, func() {})
	}
}

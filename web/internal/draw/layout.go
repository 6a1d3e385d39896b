// Package draw makes the pages' pictures of circuits and qubits, as inline SVG
// that takes all its colours from the stylesheet.
package draw

import (
	"math"

	"github.com/qlab/qlab/sim/circuit"
)

// A diagram stops at whichever of these it reaches first.
const (
	maxSymbols = 400
	maxColumns = 120
	maxWires   = 40
)

// A symbol is an operation in its column, on the wires from top to bottom.
type symbol struct {
	op *circuit.Op
	// step counts from 1 the top-level operation that this is, or is part of.
	step int
	// part counts from 0 the operations that the top-level one holds.
	part                int
	column, top, bottom int
}

// A region is the dashed box around the body of a branch or a loop.
type region struct {
	caption                  string
	first, last, top, bottom int
}

type layout struct {
	symbols []symbol
	regions []region
	// parts number the operations within each top-level one.
	parts map[*circuit.Op]int
	// widths has each column's, and free each wire's first empty column.
	widths []float64
	free   []int
	// measured is the first column after every measurement so far.
	measured int
	full     bool
}

func arrange(c *circuit.Circuit) *layout {
	l := &layout{free: make([]int, min(c.NumQubits, maxWires)), parts: map[*circuit.Op]int{}}
	for i := 0; i < len(c.Ops) && !l.full; i++ {
		part := 0
		(&circuit.Circuit{Ops: c.Ops[i : i+1]}).Walk(func(op *circuit.Op) {
			if 0 < part && part <= maxSymbols {
				l.parts[op] = part
			}
			part++
		})
		l.add(&c.Ops[i], i+1)
	}
	return l
}

func (l *layout) add(op *circuit.Op, step int) {
	if !op.HasOperands() || op.Kind == circuit.Noise {
		return
	}
	top, bottom := math.MaxInt, 0
	for q := range op.Operands() {
		top, bottom = min(top, q), max(bottom, q)
	}
	if op.Kind == circuit.Barrier && top < len(l.free) {
		bottom = min(bottom, len(l.free)-1)
	} else if bottom >= len(l.free) {
		return
	}
	switch op.Kind {
	case circuit.If:
		l.addRegion("if "+op.Block.Condition.String(), op.Block.Body, step, top, bottom)
		l.addRegion("else", op.Block.Else, step, top, bottom)
	case circuit.While:
		l.addRegion("while "+op.Block.Condition.String(), op.Block.Body, step, top, bottom)
	case circuit.Compute:
		l.addSymbol(symbol{op, step, l.parts[op], l.align(top, bottom, l.measured), top, bottom})
	default:
		l.addSymbol(symbol{op, step, l.parts[op], l.align(top, bottom, 0), top, bottom})
	}
}

func (l *layout) addSymbol(s symbol) {
	if len(l.symbols) == maxSymbols || s.column >= maxColumns {
		l.full = true
		return
	}
	l.symbols = append(l.symbols, s)
	l.widen(s.column, symbolWidth(s.op))
	l.align(s.top, s.bottom, s.column+1)
	if s.op.Kind == circuit.Measure {
		l.measured = max(l.measured, s.column+1)
	}
}

// addRegion places a body after the measurements that its condition may read.
func (l *layout) addRegion(caption string, body []circuit.Op, step, top, bottom int) {
	before, first := len(l.symbols), l.align(top, bottom, l.measured)
	for i := 0; i < len(body) && !l.full; i++ {
		l.add(&body[i], step)
	}
	if len(l.symbols) == before {
		return
	}
	r := region{caption, first, l.align(top, bottom, 0) - 1, top, bottom}
	for column := r.first; column <= r.last; column++ {
		l.widen(column, (textWidth(clip(caption, maxCaption), smallText)+8)/float64(r.last-r.first+1))
	}
	l.regions = append(l.regions, r)
}

// align brings wires to the first column, from earliest, that is free on all.
func (l *layout) align(top, bottom, earliest int) int {
	for _, column := range l.free[top : bottom+1] {
		earliest = max(earliest, column)
	}
	for wire := top; wire <= bottom; wire++ {
		l.free[wire] = earliest
	}
	return earliest
}

func (l *layout) widen(column int, width float64) {
	for len(l.widths) <= column {
		l.widths = append(l.widths, 0)
	}
	l.widths[column] = max(l.widths[column], width)
}

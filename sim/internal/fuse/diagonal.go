package fuse

import (
	"slices"

	"github.com/qlab/qlab/sim/internal/mask"
)

// flushDiagonals emits the waiting diagonal gates that touch these qubits, in as
// few tables as it can. Others go along where a table has room.
func (o *orderer) flushDiagonals(qubits uint64) {
	urgent := func(g *Gate) bool { return g.qubits()&qubits != 0 || qubits == ^uint64(0) }
	for {
		first := slices.IndexFunc(o.diagonals, urgent)
		if first < 0 {
			return
		}
		var buffer [16]*Gate
		terms, table := append(buffer[:0], o.diagonals[first]), *o.diagonals[first]
		o.diagonals = slices.Delete(o.diagonals, first, first+1)
		for _, wanted := range []func(*Gate) bool{urgent, func(*Gate) bool { return true }} {
			o.diagonals = slices.DeleteFunc(o.diagonals, func(g *Gate) bool {
				wider := outline(&table, g)
				if !wanted(g) || !o.tableFits(wider.Selects) {
					return false
				}
				terms, table = append(terms, g), wider
				return true
			})
		}
		if len(terms) == 1 {
			o.emit(terms[0])
		} else {
			o.emit(new(o.tabulate(table, terms)))
		}
	}
}

// tableFits keeps a table within the first-level cache, and far smaller than the
// state, so that it takes less time to make than to use.
func (o *orderer) tableFits(selects uint64) bool {
	const minBits, maxBits, maxWithPinned, stateRatio = 2, 8, 11, 10
	limit := min(max(o.layout.Bits-o.Pinned-stateRatio, minBits), maxBits)
	return mask.Count(selects) <= maxWithPinned && mask.Count(o.layout.Positions(selects)>>o.Pinned) <= limit
}

// tabulate multiplies diagonal gates together, on the qubits of their outline.
func (o *orderer) tabulate(table Gate, terms []*Gate) Gate {
	table.Matrices = o.entries.take(1 << mask.Count(table.Selects))
	for i := range table.Matrices {
		table.Matrices[i] = 1
	}
	for _, g := range terms {
		selects, at := mask.Extract(g.Selects, table.Selects), uint64(0)
		ones, others := mask.Extract(g.Ones, table.Selects), mask.Extract(^g.qubits(), table.Selects)
		for _, factor := range g.Matrices {
			for rest := range mask.Subsets(others) {
				table.Matrices[ones|at|rest] *= factor
			}
			at = mask.Next(at, selects)
		}
	}
	return table
}

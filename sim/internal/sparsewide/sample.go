package sparsewide

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/qlab/qlab/sim/internal/random"
	"github.com/qlab/qlab/sim/internal/shots"
)

// maxSettledBytes limits the growth of a list from which all shots are to be drawn. It is fixed,
// since outcomes must not depend on the memory limit.
const maxSettledBytes = 64 << 20

// A sampling is one call of Sample. Draw 0 of a key picks an entry, and draw i+1 decides qubit i
// if that is measured by itself.
type sampling struct {
	qubits []int
	keys   []uint64
	table  *shots.Table
}

func (p *sampling) draw(shot, n int) float64 {
	return random.Uniform(random.At(p.keys[shot], uint64(n)))
}

func (s *state) Sample(qubits []int, keys []uint64) *shots.Table {
	s.Flush()
	p := &sampling{qubits, keys, shots.NewTable(len(keys), len(qubits))}
	if s.err != nil || len(keys) == 0 {
		return p.table
	}
	all := make([]int, len(keys))
	for shot := range all {
		all[shot] = shot
	}
	if !slices.ContainsFunc(qubits, s.unsettled) {
		s.pick(p, all)
		return p.table
	}
	// One longer list is quicker than a short one for each shot, up to about as many entries in all.
	c := s.workingCopy()
	limit := max(4*s.len(), int(min(int64(s.len())*int64(len(keys)), maxSettledBytes/entryBytes(len(s.words)))))
	for _, q := range qubits {
		if c.unsettled(q) && c.len() <= limit {
			c.settle(q)
		}
	}
	if slices.ContainsFunc(qubits, c.unsettled) {
		s.absorb(c)
		c = s.workingCopy()
	}
	c.split(p, all, 0)
	s.absorb(c)
	return p.table
}

// unsettled reports whether the list is in another basis than the one in which a qubit is measured.
func (s *state) unsettled(q int) bool {
	_, ok := s.qubits[q].pending.permutes()
	return !ok && s.qubits[q].slot != noSlot
}

// split measures the unsettled qubits from the ith on one at a time, which never lengthens the
// list, and then draws the rest. It uses s up.
func (s *state) split(p *sampling, some []int, i int) {
	for ; i < len(p.qubits) && s.err == nil; i++ {
		if !s.unsettled(p.qubits[i]) {
			continue
		}
		qubit := p.qubits[i : i+1]
		chances := s.chances(projectors, qubit)
		var parts [2][]int
		for _, shot := range some {
			result := 0
			if p.draw(shot, i+1)*(chances[0]+chances[1]) < chances[1] {
				result = 1
			}
			parts[result] = append(parts[result], shot)
		}
		most := 0 // the smaller part takes the copy, so few copies are held at once
		if len(parts[1]) > len(parts[0]) {
			most = 1
		}
		if len(parts[1-most]) > 0 {
			c := s.workingCopy()
			c.collapse(projectors[1-most], qubit)
			c.split(p, parts[1-most], i+1)
			s.absorb(c)
		}
		s.collapse(projectors[most], qubit)
		some = parts[most]
	}
	if s.err == nil {
		s.pick(p, some)
	}
}

// pick draws shots from a state in which no measured qubit is unsettled.
func (s *state) pick(p *sampling, some []int) {
	if !s.spend(2*s.len()*passWork + 4*len(p.qubits)) {
		return
	}
	// base is the outcome of the key 0, and columns has the table's column for each measured slot.
	base, columns, measured := make([]uint64, p.table.Stride()), make([]int, 64*len(s.words)), make([]uint64, len(s.words))
	var lone []int
	var chances []float64
	for i, q := range p.qubits {
		on := &s.qubits[q]
		one, certain := on.pending.permutes()
		switch {
		case !certain:
			lone, chances = append(lone, i), append(chances, weight(on.pending[2]))
		case one:
			base[i/64] |= 1 << (i % 64)
		}
		if on.slot != noSlot {
			columns[on.slot] = i
			measured[on.slot/64] |= 1 << (on.slot % 64)
		}
	}
	bounds, total := make([]float64, s.len()), 0.0
	for e, amplitude := range s.amplitudes {
		total += weight(amplitude)
		bounds[e] = total
	}
	for n, shot := range some {
		if n%1024 == 0 && s.Err() != nil {
			return
		}
		e, row := sort.SearchFloat64s(bounds, p.draw(shot, 0)*total), p.table.Row(shot)
		copy(row, base)
		for w, mask := range measured {
			for ones := s.words[w][e] & mask; ones != 0; ones &= ones - 1 {
				i := uint(columns[64*w+bits.TrailingZeros64(ones)])
				row[i/64] ^= 1 << (i % 64)
			}
		}
		for j, i := range lone {
			var bit uint64 // so that there is no branch on a random value
			if p.draw(shot, i+1) < chances[j] {
				bit = 1
			}
			row[i/64] |= bit << (i % 64)
		}
	}
}

package sparsewide

import (
	"math/bits"
	"math/cmplx"

	"github.com/qlab/qlab/sim/internal/pauli"
)

var letters = [...]local{pauli.X: flip, pauli.Y: {0, -1i, 1i, 0}, pauli.Z: {1, 0, 0, -1}}

func (s *state) Expect(strings []pauli.String) []float64 {
	s.Flush()
	values := make([]float64, len(strings))
	for i := 0; i < len(strings) && s.spend(gateWork*len(strings[i])); i++ {
		values[i] = s.norm * s.expect(strings[i])
	}
	return values
}

// onList returns what a factor does to the list.
func (s *state) onList(f pauli.Factor) local {
	pending := s.qubits[f.Qubit].pending
	return pending.adjoint().times(letters[f.Letter]).times(pending)
}

// expect first settles, in a copy, the qubits on which the string would mix entries.
func (s *state) expect(str pauli.String) float64 {
	c := s
	for _, f := range str {
		_, ok := c.onList(f).permutes()
		if ok || c.qubits[f.Qubit].slot == noSlot {
			continue
		}
		if c == s {
			c = s.workingCopy()
		}
		c.settle(f.Qubit)
	}
	value := c.bracket(str)
	s.absorb(c)
	return value
}

// bracket returns the expectation of a string that only permutes the list.
func (s *state) bracket(str pauli.String) float64 {
	// A factor on the list is ±Z, or exchanges 0 and 1 with a phase and its conjugate.
	type exchange struct {
		slot    int
		factors [2]complex128
	}
	var exchanges []exchange
	scale, signs, flips := 1.0, make([]uint64, len(s.words)), make([]uint64, len(s.words))
	for _, f := range str {
		m, slot := s.onList(f), s.qubits[f.Qubit].slot
		switch {
		case slot == noSlot:
			scale *= real(m[0])
		case negligible(m[0]):
			exchanges = append(exchanges, exchange{slot, [2]complex128{m[2], m[1]}})
			flips[slot/64] |= 1 << (slot % 64)
		default:
			scale *= real(m[0])
			signs[slot/64] |= 1 << (slot % 64)
		}
	}
	if scale == 0 || !s.spend(s.len()*(2+len(s.words))*passWork) {
		return 0
	}
	var partners []int32
	if len(exchanges) > 0 {
		if !s.spend(s.len() * (mixWork + 2*len(s.words)*passWork + len(exchanges))) {
			return 0
		}
		partners = s.partners(flips, exchanges[0].slot)
	}
	sum := 0.0
	for e, amplitude := range s.amplitudes {
		partner := e
		if partners != nil {
			partner = int(partners[e])
		}
		if partner == none {
			continue
		}
		for _, x := range exchanges {
			words, shift := s.column(x.slot)
			amplitude *= x.factors[words[e]>>shift&1]
		}
		var odd uint64
		for w, mask := range signs {
			odd ^= s.words[w][e] & mask
		}
		sum += float64(1-2*(bits.OnesCount64(odd)&1)) * real(cmplx.Conj(s.amplitudes[partner])*amplitude)
	}
	return scale * sum
}

// partners returns for each entry the one that differs in just the flipped slots, or none.
// Flipping the others of them wherever the pivot is 1 leaves partners differing in the pivot alone.
func (s *state) partners(flips []uint64, pivot int) []int32 {
	pivots, shift := s.column(pivot)
	flips[pivot/64] &^= 1 << shift
	toggle := func() {
		for w, mask := range flips {
			if mask != 0 {
				flipWhere(s.words[w], mask, test{words: pivots, mask: 1 << shift, value: 1 << shift}, test{words: pivots})
			}
		}
	}
	g := &s.groups
	toggle()
	g.all(&s.list)
	g.ignore(&s.list, []int{pivot})
	g.sort(&s.list)
	toggle()
	for _, first := range g.firsts {
		if g.next[first] != none {
			g.next[g.next[first]] = first
		}
	}
	return g.next
}

package vector

import (
	"slices"

	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/sparse"
)

// A Term stands for the sum of ±conj(ψ[i^Flip])·ψ[i] over the i in which the qubits
// of Mask are as in Value. The sign is the parity of i&Sign.
type Term = kernel.Term

// termsPerReading bounds the terms that share one reading of the state.
const termsPerReading = 64

// Brackets returns the sum of each term.
func (v *Vector) Brackets(terms ...Term) []complex128 {
	v.Flush()
	sums := make([]complex128, len(terms))
	for i := 0; i < len(terms) && v.Err() == nil; {
		if t := terms[i]; v.listed() {
			sums[i] = v.list.Bracket(t.Mask, t.Value, t.Flip, t.Sign)
			i++
		} else {
			v.addBrackets(sums[i:], terms[i:min(i+termsPerReading, len(terms))])
			i += termsPerReading
		}
	}
	return sums
}

// A locatedTerm is a term on the bits in memory, with what the basis makes of it.
type locatedTerm struct {
	Term
	number int
	scale  float64
}

// locateTerms leaves out the terms that the known qubits make zero.
func (v *Vector) locateTerms(terms []Term) []locatedTerm {
	located, known, ones := make([]locatedTerm, 0, len(terms)), v.basis.Known, v.basis.Ones
	for i, t := range terms {
		if v.named(t.Flip)&known != 0 || (v.named(t.Value)^ones)&v.named(t.Mask)&known != 0 {
			continue
		}
		scale := sparse.Weight(v.basis.Factor)
		if mask.Count(v.named(t.Sign)&ones)%2 == 1 {
			scale = -scale
		}
		t = Term{Mask: v.locate(t.Mask), Value: v.locate(t.Value), Flip: v.locate(t.Flip), Sign: v.locate(t.Sign)}
		located = append(located, locatedTerm{t, i, scale})
	}
	return located
}

// addBrackets does all the terms on each part of the state while that is in cache.
func (v *Vector) addBrackets(sums []complex128, terms []Term) {
	located := v.locateTerms(terms)
	if len(located) == 0 {
		return
	}
	parts := make([]complex128, len(located)<<(v.layout.Bits-v.space.chunkBits(v.layout.Bits)))
	v.space.chunks(v.layout.Bits, func(chunk int, start uint64, bits int) {
		own, run := parts[chunk*len(located):], min(bits, v.space.machine.Block-1)
		for offset := uint64(0); offset < 1<<bits; offset += 1 << run {
			for i := range located {
				own[i] += v.space.set.Bracket(v.amplitudes(), located[i].Term, start+offset, run)
			}
		}
	})
	for chunk := range slices.Chunk(parts, len(located)) {
		for i, t := range located {
			sums[t.number] += complex(t.scale, 0) * chunk[i]
		}
	}
}

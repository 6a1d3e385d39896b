package sparse

import (
	"github.com/qlab/qlab/sim/internal/fuse"
	"github.com/qlab/qlab/sim/internal/mask"
)

// rotate is [Applier.Apply] for a rotation, whose groups are pairs.
func (a *Applier) rotate(s State, g *fuse.Gate) (after State, ok bool) {
	keep := g.Matrices[0]
	mixInto := func(index uint64) complex128 {
		return g.Matrices[1] * complex(float64(1-2*mask.Parity(index&g.Sign)), 0)
	}
	if g.Targets == 0 {
		for i, e := range s {
			s[i].Amplitude *= keep + mixInto(e.Index)
		}
		return s, true
	}
	a.clear()
	for _, e := range s {
		side := e.Index >> mask.Lowest(g.Targets) & 1
		pair := a.groupAt(e.Index^side*g.Targets, 2)
		if pair == nil {
			return s, false
		}
		pair[side] = e.Amplitude
	}
	s = s[:0]
	for i, first := range a.firsts {
		pair := a.groups[2*i:][:2]
		for side, index := range [...]uint64{first, first ^ g.Targets} {
			if sum := keep*pair[side] + mixInto(index)*pair[1-side]; Weight(sum) > residue*(Weight(pair[0])+Weight(pair[1])) {
				s = append(s, Entry{index, sum})
			}
		}
	}
	return s, true
}

package fuse

import (
	"github.com/qlab/qlab/sim/internal/mask"
	"github.com/qlab/qlab/sim/internal/shape"
)

// A Stage is steps that are all done on one tile of a block before the next tile.
type Stage struct {
	// Tile is the bits in which a tile's indices differ.
	Tile  uint64
	Steps []Step
}

// stages groups the steps on a block of so many bits.
func (p *planner) stages(steps []Step, bits int) (stages []Stage) {
	const patience = 64
	for len(steps) > 0 {
		tile, first := mask.Below(min(p.Way, bits))|steps[0].writes, len(p.staged)
		size := max(p.Tile, mask.Count(tile))
		steps = p.sift(steps, patience, func(s *Step) bool {
			if mask.Count(tile|s.writes) > size {
				return false
			}
			tile |= s.writes
			if bits <= p.Tile || !p.pair(p.staged[first:], s) {
				p.staged = append(p.staged, *s)
			}
			return true
		})
		stages = append(stages, Stage{mask.Fill(tile, mask.Below(bits), size), p.staged[first:]})
	}
	return stages
}

// pair merges a step into one of the last few of its stage, if that pays. Gates on
// separate qubits are merged only here, where it can no longer hinder the plan.
func (p *planner) pair(stage []Step, s *Step) bool {
	const reach = 4
	if !p.light(s) {
		return false
	}
	for i := len(stage) - 1; i >= max(len(stage)-reach, 0); i-- {
		before := &stage[i]
		if p.light(before) && s.Layout.agrees(before.Layout, before.Gate.qubits()) &&
			mask.Count(outline(before.Gate, s.Gate).Selects) <= 2 {
			if g := p.product(before.Gate, s.Gate); p.cost(&g) < p.cost(before.Gate)+p.cost(s.Gate) {
				before.Gate, before.Layout, before.Empty = new(g), s.Layout, before.Empty&s.Empty
				before.writes, before.reads = before.writes|s.writes, before.reads|s.reads
				return true
			}
		}
		if s.waitsFor(before.writes, before.reads) {
			break
		}
	}
	return false
}

// light reports a gate that rewrites the whole state with little arithmetic.
func (p *planner) light(s *Step) bool {
	g := s.Gate
	return g != nil && !g.Rotates && g.Order() == 2 && g.controls() == 0 && p.cost(g) < gateCost+partCost[shape.Pair]
}

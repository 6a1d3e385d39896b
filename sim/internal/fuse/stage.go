package fuse

import "github.com/qlab/qlab/sim/internal/mask"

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
			tile, p.staged = tile|s.writes, append(p.staged, *s)
			return true
		})
		stages = append(stages, Stage{mask.Fill(tile, mask.Below(bits), size), p.staged[first:]})
	}
	return stages
}

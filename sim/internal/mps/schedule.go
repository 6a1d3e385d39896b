package mps

import "slices"

const (
	// maxGap is the most sites that a short-range block may pass over.
	maxGap = 3
	// lookahead is the number of a wire's blocks that decide whether it moves, and the
	// number of other blocks that a moved wire waits for.
	lookahead = 16
)

// A schedule applies a queue's blocks in an order that keeps the centre's moves short.
//
// A wire that has a series of long-range blocks, such as the control of a swap test,
// moves along the chain with them and then returns. Only one is away at a time, which
// at most doubles any bond.
type schedule struct {
	*chain
	*queue
	// waits counts the blocks that each one must directly follow, or is none once it is done.
	waits []int
	// earliest is the first block that is not done.
	earliest int
	// cursor is the site of the last block.
	cursor int
	// moved is the wire that is away from the site home, or none. It has been idle for so many blocks.
	moved, home, idle int
}

// applyQueue does everything that is queued.
func applyQueue(c *chain, q *queue) error {
	if len(q.touched) == 0 {
		return nil
	}
	defer q.clear()
	s := schedule{chain: c, queue: q, cursor: c.centre, moved: none}
	f := newForecast(c, s.link())
	for next := s.next(); next != none; next = s.next() {
		if err := s.apply(next); err != nil {
			return err
		}
		if err := f.advance(); err != nil {
			return err
		}
	}
	c.space.report(1)
	for _, wire := range q.touched {
		if after := &q.ends[wire].after; *after != identity {
			c.applySingle(c.siteOf[wire], after[:])
		}
	}
	return s.goHome()
}

// link points each wire at its first block, and each block at those that follow it.
// It returns the number of blocks.
func (s *schedule) link() (count int) {
	s.waits = make([]int, len(s.blocks))
	for _, wire := range s.touched {
		s.ends[wire].block = none
	}
	for i, b := range slices.Backward(s.blocks) {
		if b.removed() {
			s.waits[i] = none
			continue
		}
		count++
		for j, wire := range b.wires {
			b.links[j], s.ends[wire].block = s.ends[wire].block, i
			if b.links[j] != none {
				s.waits[b.links[j]]++
			}
		}
	}
	return count
}

// ready returns a wire's next block if nothing must come before it, or else none.
func (s *schedule) ready(wire int) int {
	e := &s.ends[wire]
	if !e.touched || e.block == none || s.waits[e.block] != 0 {
		return none
	}
	return e.block
}

func (s *schedule) gap(wires []int) int {
	first, last := s.span(wires)
	return last - first + 1 - len(wires)
}

// next prefers the moved wire's block, and then the nearest short-range one. Other
// long-range blocks keep the program's order.
func (s *schedule) next() int {
	for s.earliest < len(s.waits) && s.waits[s.earliest] == none {
		s.earliest++
	}
	if s.earliest == len(s.waits) {
		return none
	}
	if s.moved != none && s.ready(s.moved) != none {
		return s.ready(s.moved)
	}
	first, last := s.span(s.blocks[s.earliest].wires)
	for distance := range max(first-s.cursor, s.cursor-last) {
		for _, site := range [2]int{s.cursor - distance, s.cursor + distance} {
			if site < 0 || site >= len(s.sites) {
				continue
			}
			if i := s.ready(s.wireAt[site]); i != none && s.gap(s.blocks[i].wires) <= maxGap {
				return i
			}
		}
	}
	return s.earliest
}

func (s *schedule) apply(i int) error {
	whole := s.blocks[i]
	s.waits[i] = none
	for j, wire := range whole.wires {
		s.ends[wire].block = whole.links[j]
		if whole.links[j] != none {
			s.waits[whole.links[j]]--
		}
	}
	b := s.reduce(whole)
	if b.removed() {
		s.cursor = s.siteOf[whole.wires[0]]
		return s.reserve(0, 0)
	}
	if err := s.gather(b.wires); err != nil {
		return err
	}
	first, _ := s.span(b.wires)
	centre := rightSide
	if s.ready(s.wireAt[first]) != none {
		centre = leftSide
	}
	err := s.applyBlock(b, centre)
	s.cursor = s.centre
	return err
}

// gather moves one of a block's wires next to the others, if its later blocks repay that.
func (s *schedule) gather(wires []int) error {
	if slices.Contains(wires, s.moved) {
		s.idle = 0
		return s.moveWire(s.moved, s.beside(s.moved, s.siteOf[s.moved], wires))
	}
	s.idle++
	if s.idle > lookahead || s.gap(wires) > maxGap {
		if err := s.goHome(); err != nil {
			return err
		}
	}
	if s.moved != none || s.gap(wires) == 0 {
		return nil
	}
	first, last := s.span(wires)
	wire, saving := s.wireAt[first], s.saving(s.wireAt[first], wires)
	if other := s.saving(s.wireAt[last], wires); other > saving {
		wire, saving = s.wireAt[last], other
	}
	if saving <= 0 {
		return nil
	}
	s.moved, s.home = wire, s.siteOf[wire]
	return s.gather(wires)
}

func (s *schedule) goHome() error {
	wire := s.moved
	if wire == none {
		return nil
	}
	s.moved = none
	return s.moveWire(wire, s.home)
}

// beside returns the nearest site to from that is next to, or among, a block's other wires.
func (s *schedule) beside(wire, from int, wires []int) int {
	first, last := len(s.sites), none
	for _, other := range wires {
		if other != wire {
			first, last = min(first, s.siteOf[other]), max(last, s.siteOf[other])
		}
	}
	if last == none {
		return from
	}
	return min(max(from, first-1), last+1)
}

// saving estimates the factorizations saved if a wire moves with this block and its next ones.
// A block costs two for each site that it passes over, and a move costs one, which counts
// double because it may widen bonds.
func (s *schedule) saving(wire int, wires []int) int {
	distance := func(a, b int) int { return max(a-b, b-a) }
	home := s.siteOf[wire]
	site, next, saving := home, s.ends[wire].block, 0
	for range lookahead {
		to := s.beside(wire, site, wires)
		saving += distance(home, s.beside(wire, home, wires)) - distance(site, to)
		site = to
		if next == none {
			break
		}
		wires = s.blocks[next].wires
		next = s.blocks[next].links[slices.Index(wires, wire)]
	}
	return saving - distance(site, home)
}

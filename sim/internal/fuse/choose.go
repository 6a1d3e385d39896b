package fuse

import (
	"github.com/qlab/qlab/sim/internal/mask"
)

// passGates is about how many gates cost as much as a pass's memory traffic.
const passGates = 6

// A choice is the qubits that a pass needs, and the bits that its blocks may have.
type choice struct {
	qubits uint64
	size   int
}

// A demand counts the gates that can be done once certain qubits are at hand:
// their own targets, and those of every gate that they wait for.
type demand struct {
	qubits uint64
	gates  int
}

// choose picks the qubits on which the next pass can do the most. The lowest bits
// of the state are in every block, so it leaves them to qubits of the anchor.
func (p *planner) choose(anchor uint64) choice {
	allowed := p.layout.Resident | p.grow()
	bits := max(mask.Count(allowed), p.Least(p.widest))
	size := max(p.blockBits(bits), p.Run+p.widest)
	if size >= bits {
		return choice{allowed, bits}
	}
	fits := func(qubits uint64) bool {
		return qubits&^allowed == 0 && mask.Count(qubits) <= size && mask.Count(qubits&^anchor) <= size-p.Run
	}
	var chosen uint64
	for demands := p.survey(^uint64(0), fits); ; {
		best := bestDemand(demands, chosen, fits)
		if best.gates == 0 {
			return choice{chosen, size}
		}
		chosen |= best.qubits
		demands = satisfy(demands, chosen)
	}
}

// blockBits leaves a state of middling size enough blocks for several threads.
func (p *planner) blockBits(bits int) int {
	if bits <= p.Alone {
		return bits
	}
	return min(max(bits-3, p.Alone-1), p.Block)
}

// grow picks the fresh qubits that the next pass may bring in. Each doubles the
// cost of all that follows, so it takes only what makes a pass worth while.
func (p *planner) grow() (joining uint64) {
	spareBits := p.Alone - p.layout.Bits
	if mask.Count(p.fresh) <= max(spareBits, 0) {
		return p.fresh
	}
	anything := func(uint64) bool { return true }
	demands := p.survey(p.fresh, anything)
	gates := met(demands, 0)
	for {
		demands = satisfy(demands, joining)
		best := bestDemand(demands, joining, anything)
		if best.gates == 0 || gates >= passGates && mask.Count(joining|best.qubits) > spareBits {
			return joining
		}
		joining, gates = joining|best.qubits, gates+best.gates
	}
}

// survey returns the demands of the next gates for the qubits that matter, without
// those that cannot fit. It looks further when the state is larger.
func (p *planner) survey(matter uint64, fits func(uint64) bool) []demand {
	limit := 32 << min(max(mask.Count(p.layout.Resident|p.fresh)-p.Alone, 0)/2, 3)
	// For each qubit, what its last writer needs, and what its readers since do too.
	var written, used [64]uint64
	demands := p.demands[:0]
	for i := range p.pending[:min(len(p.pending), window)] {
		s := &p.pending[i]
		need := s.writes & matter
		for qubit := range mask.Members(s.writes) {
			need |= used[qubit]
		}
		for qubit := range mask.Members(s.reads) {
			need |= written[qubit]
		}
		for qubit := range mask.Members(s.writes) {
			written[qubit] = need
		}
		for qubit := range mask.Members(s.writes | s.reads) {
			used[qubit] |= need
		}
		if s.writes != 0 && fits(need) {
			demands = count(demands, demand{need, 1}, limit)
		}
	}
	p.demands = demands
	return demands
}

// count adds a demand to the one for the same qubits, or to a list below its limit.
func count(demands []demand, d demand, limit int) []demand {
	for i := len(demands) - 1; i >= 0; i-- {
		if demands[i].qubits == d.qubits {
			demands[i].gates += d.gates
			return demands
		}
	}
	if len(demands) == limit {
		return demands
	}
	return append(demands, d)
}

// satisfy returns what is still demanded once these qubits are at hand.
func satisfy(demands []demand, qubits uint64) []demand {
	rest := demands[:0]
	for _, d := range demands {
		d.qubits &^= qubits
		if d.qubits != 0 {
			rest = count(rest, d, len(demands))
		}
	}
	return rest
}

// bestDemand returns the qubits that free the most gates for each one added to
// those at hand, with the number of those gates.
func bestDemand(demands []demand, have uint64, fits func(uint64) bool) (best demand) {
	for _, candidate := range demands {
		if !fits(have | candidate.qubits) {
			continue
		}
		gates := met(demands, candidate.qubits)
		if best.gates == 0 || gates*mask.Count(best.qubits) > best.gates*mask.Count(candidate.qubits) {
			best = demand{candidate.qubits, gates}
		}
	}
	return best
}

// met counts the gates that need no more than these qubits.
func met(demands []demand, qubits uint64) (gates int) {
	for _, d := range demands {
		if d.qubits&^qubits == 0 {
			gates += d.gates
		}
	}
	return gates
}

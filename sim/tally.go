package sim

import (
	"slices"
	"strings"
	"sync"

	"github.com/qlab/qlab/sim/circuit"
)

// An ending turns a basis state into the outcome of a path's shots.
type ending struct {
	program *program
	bits    circuit.Bits
	finals  []*circuit.Op
	// qubits is the mask of the qubits that are measured.
	qubits uint64
}

func (p *program) ending(of *path) ending {
	end := ending{program: p, bits: of.shot.Bits, finals: p.finals[:of.finals]}
	if len(end.finals) > p.NumBits {
		end.finals = lastWrites(end.finals)
	}
	for _, op := range end.finals {
		end.qubits |= 1 << op.Qubits[0]
	}
	if p.measuresAll {
		end.qubits = 1<<p.NumQubits - 1
	}
	return end
}

// lastWrites drops the measurements whose bits a later one overwrites.
func lastWrites(measurements []*circuit.Op) (kept []*circuit.Op) {
	written := map[int]bool{}
	for _, op := range slices.Backward(measurements) {
		if !written[op.Bit] {
			written[op.Bit] = true
			kept = append(kept, op)
		}
	}
	return kept
}

// outcome writes the final measurements into the bits, and returns their key.
func (e ending) outcome(index uint64) string {
	for _, op := range e.finals {
		e.bits.Set(op.Bit, index>>op.Qubits[0]&1 == 1)
	}
	if !e.program.measuresAll {
		return e.program.Outcome(e.bits)
	}
	var key [maxQubits]byte
	n := e.program.NumQubits
	for q := range n {
		key[n-1-q] = '0' + byte(index>>q&1)
	}
	return string(key[:n])
}

// A tally counts shots by outcome and by the values of the outputs.
type tally struct {
	mu      sync.Mutex
	entries []tallyEntry
	outputs map[string]map[string]int
}

type tallyEntry struct {
	outcome string
	shots   int
}

func newTally(p *program) *tally {
	t := &tally{}
	if len(p.Outputs) > 0 {
		t.outputs = map[string]map[string]int{}
	}
	for _, output := range p.Outputs {
		t.outputs[output.Name] = map[string]int{}
	}
	return t
}

// add counts the shots that ended in these basis states, which it overwrites.
func (t *tally) add(end ending, indices []uint64) {
	for i := range indices {
		indices[i] &= end.qubits
	}
	slices.Sort(indices)
	t.mu.Lock()
	defer t.mu.Unlock()
	for start, i := 0, 1; i <= len(indices); i++ {
		if i < len(indices) && indices[i] == indices[start] {
			continue
		}
		t.entries = append(t.entries, tallyEntry{end.outcome(indices[start]), i - start})
		for _, output := range end.program.Outputs {
			t.outputs[output.Name][output.Value(end.bits)] += i - start
		}
		start = i
	}
}

func (t *tally) fill(result *Result) {
	slices.SortFunc(t.entries, func(a, b tallyEntry) int { return strings.Compare(a.outcome, b.outcome) })
	result.Outcomes, result.Counts = make([]string, 0, len(t.entries)), make([]int, 0, len(t.entries))
	for i, entry := range t.entries {
		if i == 0 || entry.outcome != t.entries[i-1].outcome {
			result.Outcomes, result.Counts = append(result.Outcomes, entry.outcome), append(result.Counts, 0)
		}
		result.Counts[len(result.Counts)-1] += entry.shots
	}
	result.Outputs = t.outputs
}

// tallyBytes bounds the memory that grows with the shots.
func tallyBytes(p *program, shots int) int64 {
	const perShot, perEntry = 32, 128
	entries := int64(shots)
	if !p.branches {
		entries = min(entries, 1<<p.active())
	}
	width := int64(max(p.NumBits, p.NumQubits))
	return int64(shots)*perShot + entries*(width+perEntry*int64(1+len(p.Outputs)))
}

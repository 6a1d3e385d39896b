package branch

import (
	"context"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

// MergedExpectations is Expectations for a method whose states are Mixers. It takes
// all the branches through one operation at a time, and merges those whose bits
// that are still to be read agree. lastUse gives, for each bit, the index of the last
// operation that uses it. At most maxStates are kept from one operation to the next.
// The circuit must have no End and no final measurements.
func MergedExpectations(ctx context.Context, plan Plan, lastUse []int, maxForks, maxStates int) ([]float64, error) {
	workspace, err := plan.Method.Open(ctx, plan.Job)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	first, err := workspace.New()
	if err != nil {
		return nil, err
	}
	ops := plan.Program.Ops
	m := merger{maxStates: maxStates, next: []path{{group: group{weight: 1}, shot: plan.Program.Start(), state: first}}}
	defer m.release()
	for start := 0; start < len(ops); {
		end := start + 1
		for end < len(ops) && ops[end-1].Kind != circuit.Measure && ops[end-1].Kind <= circuit.Noise {
			end++
		}
		m.dead = m.dead[:0]
		for bit, last := range lastUse {
			if last < end {
				m.dead = append(m.dead, bit)
			}
		}
		piece := plan
		piece.Program = &Program{Circuit: &circuit.Circuit{NumBits: plan.Program.NumBits, Ops: ops[start:end]}, Used: plan.Program.Used, Loops: plan.Program.Loops}
		piece.Snapshots, piece.Replays = maxStates, false
		if err := m.advance(ctx, piece, &maxForks); err != nil {
			return nil, err
		}
		start = end
	}
	values := make([]float64, len(plan.Job.Observables))
	for _, p := range m.next {
		addExpectations(values, p.state, p.weight, plan.Job.Observables)
		if err := p.state.Err(); err != nil {
			return nil, err
		}
	}
	return values, nil
}

type merger struct {
	maxStates int
	// pending is the paths before the current piece of the circuit, and next those after.
	pending, next []path
	// dead lists the bits that nothing after the piece reads.
	dead []int
}

func (m *merger) advance(ctx context.Context, piece Plan, forks *int) error {
	m.pending, m.next = m.next, nil
	for len(m.pending) > 0 {
		from := m.pending[0]
		m.pending = m.pending[1:]
		w := exactWalker(ctx, piece, forks, m.add)
		divide := w.divide
		w.divide = func(p *path, op *circuit.Op) ([]branch, bool, error) {
			if w.snapshots == w.Snapshots { // there is no start to replay from
				return nil, false, ErrTooManyBranches
			}
			return divide(p, op)
		}
		err := w.walkFrom(&from, func(p *path) error {
			bits := p.shot.Bits
			p.shot = piece.Program.Start()
			p.shot.Bits = bits
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) add(p *path) error {
	for _, bit := range m.dead {
		p.shot.Bits.Set(bit, false)
	}
	i := slices.IndexFunc(m.next, func(other path) bool { return slices.Equal(other.shot.Bits, p.shot.Bits) })
	switch {
	case i >= 0:
		same := &m.next[i]
		same.weight += p.weight
		same.state.(method.Mixer).Mix(p.state, p.weight/same.weight)
		return same.state.Err()
	case len(m.next)+len(m.pending) >= m.maxStates:
		return ErrTooManyBranches
	}
	m.next = append(m.next, *p)
	p.state = nil
	return nil
}

func (m *merger) release() {
	for _, p := range slices.Concat(m.pending, m.next) {
		p.release()
	}
}

package mps

import (
	"errors"
	"math"
	"slices"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
)

var errNotFinite = errors.New("an operation has left the state with no finite norm")

// The Kraus operators of a measurement and of a reset.
var (
	measureKraus = []circuit.Matrix{{1, 0, 0, 0}, {0, 0, 0, 1}}
	resetKraus   = []circuit.Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}}
)

// A state implements [method.State].
type state struct {
	chain
	queue queue
	// norm is the squared norm, which the chain leaves out.
	norm float64
	// work is the workspace's count when this state last used it.
	work int64
	err  error
}

// do runs a step after all that is queued, unless the state has failed.
func (s *state) do(step func() error) {
	if s.err != nil {
		return
	}
	s.space.Work, s.space.Check = s.work, s.check
	s.err = applyQueue(&s.chain, &s.queue)
	if s.err == nil && step != nil {
		s.err = step()
	}
	s.work, s.space.Check = s.space.Work, nil
}

func (s *state) Flush() { s.do(nil) }

func (s *state) Err() error { return s.err }

func (s *state) Release() { s.sites, s.queue = nil, queue{} }

func (s *state) Clone() (method.State, error) {
	s.Flush()
	if s.err != nil {
		return nil, s.err
	}
	return &state{chain: s.clone(), queue: queue{wireOf: slices.Clone(s.queue.wireOf)}, norm: s.norm, work: s.work}, nil
}

func (s *state) Apply(op *circuit.Op) bool {
	if op.Kind != circuit.Apply {
		return false
	}
	s.enqueue(op.Split())
	return true
}

func (s *state) enqueue(m circuit.Matrix, targets, ones, zeros []int) {
	if s.err != nil {
		return
	}
	s.queue.add(m, targets, ones, zeros)
	if len(s.queue.blocks) >= maxQueued {
		s.Flush()
	}
}

func krausOf(op *circuit.Op) []circuit.Matrix {
	switch op.Kind {
	case circuit.Measure:
		return measureKraus
	case circuit.Reset:
		return resetKraus
	default:
		return op.Block.Kraus
	}
}

func (s *state) Weights(op *circuit.Op) []float64 {
	weights := s.chances(krausOf(op), op.Qubits)
	for i := range weights {
		weights[i] *= s.norm
	}
	return weights
}

// chances looks at the state only for Kraus operators that are not multiples of unitaries.
func (s *state) chances(kraus []circuit.Matrix, qubits []int) []float64 {
	chances := make([]float64, len(kraus))
	var density circuit.Matrix
	for i, k := range kraus {
		e := effect(k)
		if isScalar(e) {
			chances[i] = real(e[0])
			continue
		}
		if density == nil {
			s.do(func() (err error) {
				density, err = s.density(s.queue.wires(qubits))
				return err
			})
		}
		if s.err == nil {
			chances[i] = max(real(overlap(e, density)), 0)
		}
	}
	return chances
}

func (s *state) Choose(op *circuit.Op, result int, weight float64) {
	kraus := krausOf(op)[result : result+1]
	k, chance := kraus[0], s.chances(kraus, op.Qubits)[0]
	s.norm *= chance / weight
	switch {
	case chance == 0: // the norm is now 0, so the chain no longer matters
	case isScalar(effect(k)):
		s.enqueue(scaled(k, 1/math.Sqrt(chance)), op.Qubits, nil, nil)
	default:
		s.do(func() error { return s.collapse(k, s.queue.wires(op.Qubits)) })
	}
}

// collapse applies a matrix that is not unitary, and normalises the result.
func (c *chain) collapse(k circuit.Matrix, wires []int) error {
	if len(wires) > 1 {
		return c.applyAsOperator(block{matrix: k, wires: wires})
	}
	site := c.siteOf[wires[0]]
	if err := c.moveCentre(site, site); err != nil {
		return err
	}
	c.applySingle(site, k)
	return c.normalise(site)
}

// normalise scales a tensor that was just made, and that holds the centre.
func (c *chain) normalise(site int) error {
	weight := real(c.space.Overlap(c.sites[site], c.sites[site]))
	if !(weight > 0) || math.IsInf(weight, 1) {
		return errNotFinite
	}
	c.sites[site].Scale(1 / math.Sqrt(weight))
	return nil
}

package expand

import (
	"math"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// untraceable notes, if so says, that a traced value goes where the tape cannot follow.
func (e *Expander) untraceable(so bool) {
	if so {
		e.Tape.Incomplete = true
	}
}

func (e *Expander) noteAngles(params []float64, traced []classical.Value) {
	e.untraceable(len(e.Angles) >= e.Tape.MaxNodes)
	if e.Tape.Incomplete {
		return
	}
	if e.Angles == nil {
		e.Angles = map[*float64][]classical.Value{}
	}
	e.Angles[&params[0]] = traced
}

// tracePower returns the angles of g to the power k as traced values. Where a power
// is the same gate, each of its angles is an affine function of one of g's, which
// trying the power on unit angles reveals.
func (e *Expander) tracePower(g, raised *circuit.Gate, k float64, traced []classical.Value, angles []float64) []classical.Value {
	if raised != g {
		e.untraceable(true)
		return nil
	}
	if k != math.Trunc(k) { // these comparisons leave guards: past ±π a fractional power is another gate
		_, _ = classical.Binary("<", traced[0], classical.OfFloat(math.Pi))
		_, _ = classical.Binary(">", traced[0], classical.OfFloat(-math.Pi))
	}
	result := make([]classical.Value, len(angles))
	for j, angle := range angles {
		result[j] = classical.OfFloat(angle)
	}
	_, offsets := g.Power(make([]float64, len(traced)), k)
	for i, v := range traced {
		unit := make([]float64, len(traced))
		unit[i] = 1
		_, moved := g.Power(unit, k)
		for j, offset := range offsets {
			scale := moved[j] - offset
			if offset != 0 {
				scale = math.Round(scale)
			}
			if scale != 0 && v.Traced() {
				result[j], _ = classical.Affine(v, scale, offset) // power has found it finite
			}
		}
	}
	return result
}

package circuit

import (
	"math"
	"slices"
)

// An Angle is one parameter of one gate in a circuit.
type Angle struct {
	Op    *Op
	Param int
}

// Derivative returns the derivative of the gate's matrix by the angle. It is exact
// for the built-in gates, whose entries have the frequencies 0, 1/2 and 1 in each
// angle, so that four values decide it.
func (a Angle) Derivative() Matrix {
	const near, far = (math.Sqrt2 + 1) / (4 * math.Sqrt2), (math.Sqrt2 - 1) / (4 * math.Sqrt2)
	params := slices.Clone(a.Op.Params)
	angle := params[a.Param]
	if math.Abs(angle) > 4*math.Pi { // adding a shift to a large angle would round
		angle = 2 * math.Atan2(math.Sincos(angle/2))
	}
	var derivative Matrix
	for _, term := range [...][2]float64{{0.5, near}, {-0.5, -near}, {1.5, -far}, {-1.5, far}} {
		params[a.Param] = angle + term[0]*math.Pi
		m := a.Op.Gate.Matrix(params)
		if derivative == nil {
			derivative = make(Matrix, len(m))
		}
		for i, entry := range m {
			derivative[i] += complex(term[1], 0) * entry
		}
	}
	return derivative
}

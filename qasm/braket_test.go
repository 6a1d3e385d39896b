package qasm_test

import (
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

// Braket's matrices have the first operand as the highest bit.
func TestBraketGates(t *testing.T) {
	e := func(angle float64) complex128 { return cmplx.Rect(1, angle) }
	c, s, root := complex(math.Cos(0.5), 0), complex(0, math.Sin(0.5)), complex(1/math.Sqrt2, 0)
	for gate, want := range map[string]circuit.Matrix{
		"gpi(1)":           {0, e(-1), e(1), 0},
		"gpi2(1)":          {root, -1i * root * e(-1), -1i * root * e(1), root},
		"prx(1, 2)":        {c, -s * e(-2), -s * e(2), c},
		"cphaseshift00(1)": {0: e(1), 5: 1, 10: 1, 15: 1},
		"cphaseshift01(1)": {0: 1, 5: e(1), 10: 1, 15: 1},
		"cphaseshift10(1)": {0: 1, 5: 1, 10: e(1), 15: 1},
		"pswap(1)":         {0: 1, 6: e(1), 9: e(1), 15: 1},
		"xy(1)":            {0: 1, 5: c, 6: s, 9: s, 10: c, 15: 1},
		"ms(2, 5, 1)":      {c, 0, 0, -s * e(-7), 0, c, -s * e(3), 0, 0, -s * e(-3), c, 0, -s * e(7), 0, 0, c},
	} {
		t.Run(gate, func(t *testing.T) {
			source := "qubit[2] q; GATE q[1], q[0];"
			if len(want) == 4 {
				source = "qubit q; GATE q;"
			}
			expectMatrix(t, matrixOf(mustCompile(t, strings.Replace(source, "GATE", gate, 1), qasm.Options{})), want)
		})
	}
}

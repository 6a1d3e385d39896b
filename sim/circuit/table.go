package circuit

import "math"

const root = 1 / math.Sqrt2

var (
	pauliX = fixed(0, 1, 1, 0)
	pauliY = fixed(0, -1i, 1i, 0)
	pauliZ = fixed(1, 0, 0, -1)
	theta  = []string{"θ"}
	angles = []string{"θ", "φ", "λ"}
)

func rx(p []float64) Matrix    { c, s := half(p[0]); return Matrix{c, -1i * s, -1i * s, c} }
func ry(p []float64) Matrix    { c, s := half(p[0]); return Matrix{c, -s, s, c} }
func rz(p []float64) Matrix    { return Matrix{phase(-p[0] / 2), 0, 0, phase(p[0] / 2)} }
func shift(p []float64) Matrix { return Matrix{1, 0, 0, phase(p[0])} }

var gates = []*Gate{
	{Name: "id", Qubits: 1, matrix: fixed(1, 0, 0, 1)},
	{Name: "x", Qubits: 1, matrix: pauliX},
	{Name: "y", Qubits: 1, matrix: pauliY},
	{Name: "z", Qubits: 1, matrix: pauliZ},
	{Name: "h", Qubits: 1, matrix: fixed(root, root, root, -root)},
	{Name: "s", Qubits: 1, matrix: fixed(1, 0, 0, 1i)},
	{Name: "sdg", Qubits: 1, matrix: fixed(1, 0, 0, -1i)},
	{Name: "t", Qubits: 1, matrix: fixed(1, 0, 0, root+root*1i)},
	{Name: "tdg", Qubits: 1, matrix: fixed(1, 0, 0, root-root*1i)},
	{Name: "sx", Qubits: 1, matrix: fixed(0.5+0.5i, 0.5-0.5i, 0.5-0.5i, 0.5+0.5i)},
	{Name: "sxdg", Qubits: 1, matrix: fixed(0.5-0.5i, 0.5+0.5i, 0.5+0.5i, 0.5-0.5i)},
	{Name: "rx", Qubits: 1, Params: theta, matrix: rx},
	{Name: "ry", Qubits: 1, Params: theta, matrix: ry},
	{Name: "rz", Qubits: 1, Params: theta, matrix: rz},
	{Name: "p", Qubits: 1, Params: theta, matrix: shift},
	{Name: "u", Qubits: 1, Params: angles, matrix: func(p []float64) Matrix { return euler(p[0], p[1], p[2]) }},
	{Name: "gphase", Params: theta, matrix: func(p []float64) Matrix { return Matrix{phase(p[0])} }},
	{Name: "cx", Qubits: 2, Controls: 1, matrix: pauliX},
	{Name: "cy", Qubits: 2, Controls: 1, matrix: pauliY},
	{Name: "cz", Qubits: 2, Controls: 1, matrix: pauliZ},
	{Name: "cp", Qubits: 2, Controls: 1, Params: theta, matrix: shift},
	{Name: "ccx", Qubits: 3, Controls: 2, matrix: pauliX},
	{Name: "swap", Qubits: 2, matrix: fixed(1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)},
}

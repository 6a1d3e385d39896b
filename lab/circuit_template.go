package lab

import "math"

// A template is a well-known circuit of any width.
type template struct {
	// qubits is the width when none is given.
	qubits int
	gates  func(qubits int) []gateObject
}

var templates = map[string]template{
	"bell": {2, func(int) []gateObject { return ghz(2) }},
	"ghz":  {3, ghz},
	"qft":  {3, fourier},
}

func ghz(qubits int) []gateObject {
	gates := []gateObject{{GateType: "H", Target: 0}}
	for q := 1; q < qubits; q++ {
		gates = append(gates, gateObject{GateType: "CNOT", Control: new(q - 1), Target: q})
	}
	return gates
}

// fourier takes |x⟩ to the sum over y of e^(2πi·xy/2^qubits)|y⟩.
func fourier(qubits int) []gateObject {
	var gates []gateObject
	for q := qubits - 1; q >= 0; q-- {
		gates = append(gates, gateObject{GateType: "H", Target: q})
		for lower := q - 1; lower >= 0; lower-- {
			gates = append(gates, gateObject{GateType: "CP", Control: new(lower), Target: q, Parameter: new(math.Ldexp(math.Pi, lower-q))})
		}
	}
	for q := range qubits / 2 {
		gates = append(gates, gateObject{GateType: "SWAP", Control: new(q), Target: qubits - 1 - q})
	}
	return gates
}

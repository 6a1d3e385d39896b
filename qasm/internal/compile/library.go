package compile

import (
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/sim/circuit"
)

// A library is a set of included files.
type library uint8

const (
	stdgates library = 1 << iota
	qelib1
	// hqslib is Quantinuum's library, oqclib is OQC's, and braketlib is Amazon Braket's.
	hqslib
	oqclib
	braketlib
	// unreadFile stands for a file that might have defined any gate.
	unreadFile
)

var (
	standardFiles = map[string]library{
		"stdgates.inc": stdgates, "qelib1.inc": qelib1, "hqslib1.inc": hqslib, "hqslib1_dev.inc": hqslib, "oqclib1.inc": oqclib,
		"braket_gates.inc": braketlib,
	}

	stdgatesNames = strings.Fields("p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu CX phase cphase id u1 u2 u3")
	// qelib1Names are those of the file as first published. Qiskit's copy adds
	// qelib1Wider, which programs written for the first may define themselves.
	qelib1Names = strings.Fields("u3 u2 u1 cx id x y z h s sdg t tdg rx ry rz cz cy ch ccx crz cu1 cu3")
	qelib1Wider = strings.Fields("u0 u p sx sxdg swap cswap crx cry cp csx cu rxx rzz rccx rc3x c3x c3sqrtx c4x")
)

// IsStandard reports whether an included file is built in.
func IsStandard(path string) bool { return standardFiles[path] != 0 }

// Provides reports whether a built-in file has a gate.
func Provides(path, gate string) bool { return standardFiles[path].has(gate) }

func libraryOf(version int) library {
	if version == 2 {
		return qelib1
	}
	return stdgates
}

func (l library) String() string {
	if l == qelib1 {
		return "qelib1.inc"
	}
	return "stdgates.inc"
}

// declares reports whether a name is taken, so that a program cannot define it.
func (l library) declares(name string) bool {
	return name == "U" || l&stdgates != 0 && slices.Contains(stdgatesNames, name) || l&qelib1 != 0 && slices.Contains(qelib1Names, name)
}

func (l library) has(name string) bool {
	switch {
	case l.declares(name), l&(qelib1|hqslib) != 0 && slices.Contains(qelib1Wider, name):
		return true
	case l&hqslib != 0 && (slices.Contains(qelib1Names, name) || name == "cs" || name == "csdg"):
		return true
	}
	return l&oqclib != 0 && (name == "rz" || name == "sx" || name == "ecr") || l&braketlib != 0
}

// standardGate returns what a built-in name means in a version, or nil.
func standardGate(name string, version int) *expand.Gate {
	g := circuit.Lookup(name)
	switch {
	case g == nil:
		return nil
	case version == 2 && name == "U":
		g = circuit.Lookup("u")
	case version == 3 && g.Version3 != nil:
		g = g.Version3
	}
	gate := expand.Builtin(g)
	gate.UsesU = g.Name == "U"
	return gate
}

func gateNames() (names []string) {
	for _, g := range circuit.Gates() {
		names = append(names, g.Name)
	}
	return names
}

func gateAliases() (names []string) {
	for _, g := range circuit.Gates() {
		names = append(names, g.Aliases...)
	}
	return names
}

// Definition writes the gate statement for a gate of the table that
// stdgates.inc lacks.
func Definition(g *circuit.Gate) string {
	return asciiNames.Replace(expand.Heading(g.Name, g.Params, g.Qubits) + " { " + g.Definition + " }")
}

var asciiNames = strings.NewReplacer("θ", "theta", "φ", "phi", "λ", "lambda", "γ", "gamma", "β", "beta")

// commonNames maps the names that people and other tools use to OpenQASM's.
var commonNames = map[string]string{
	"hadamard": "h", "had": "h", "not": "x", "paulix": "x", "pauliy": "y", "pauliz": "z", "pauli_x": "x", "pauli_y": "y",
	"pauli_z": "z", "i": "id", "identity": "id", "cnot": "cx", "ccnot": "ccx", "sdag": "sdg", "si": "sdg", "tdag": "tdg",
	"ti": "tdg", "sqrtx": "sx", "v": "sx", "vi": "sxdg", "phaseshift": "p", "cphaseshift": "cp", "cr": "cp", "r1": "p",
	"zz": "rzz", "mcx": "ctrl(n) @ x", "mct": "ctrl(n) @ x", "cccx": "ctrl(3) @ x", "mcz": "ctrl(n) @ z", "cccz": "ctrl(3) @ z",
	"c3z": "ctrl(3) @ z", "mcp": "ctrl(n) @ p", "mcphase": "ctrl(n) @ p", "ct": "ctrl @ t", "ccp": "ctrl(2) @ p",
	"measure_all": "measure q -> c", "m": "measure", "mz": "measure", "meas": "measure",
}

package compile

import (
	"slices"
	"strings"
	"sync"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

// A library is a set of included files.
type library uint8

const (
	stdgates library = 1 << iota
	qelib1
	// unreadFile stands for a file that might have defined any gate.
	unreadFile
)

var (
	standardFiles = map[string]library{"stdgates.inc": stdgates, "qelib1.inc": qelib1}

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
	return l.declares(name) || l&qelib1 != 0 && slices.Contains(qelib1Wider, name)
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
	return expand.Builtin(g)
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

const braketSource = `
gate i a { id a; }
gate v a { sx a; }
gate vi a { sxdg a; }
gate si a { sdg a; }
gate ti a { tdg a; }
gate phaseshift(λ) a { p(λ) a; }
gate prx(θ, φ) a { r(θ, φ) a; }
gate gpi(φ) a { u(pi, φ, pi - φ) a; }
gate gpi2(φ) a { r(pi / 2, φ) a; }
gate cv a, b { csx a, b; }
gate cphaseshift(λ) a, b { cp(λ) a, b; }
gate cphaseshift00(λ) a, b { negctrl(2) @ gphase(λ) a, b; }
gate cphaseshift01(λ) a, b { negctrl @ p(λ) a, b; }
gate cphaseshift10(λ) a, b { negctrl @ p(λ) b, a; }
gate pswap(λ) a, b { cx a, b; p(λ) b; cx b, a; cx a, b; }
gate xx(θ) a, b { rxx(θ) a, b; }
gate yy(θ) a, b { ryy(θ) a, b; }
gate zz(θ) a, b { rzz(θ) a, b; }
gate xy(θ) a, b { xx_plus_yy(-θ, 0) a, b; }
gate ms(φ, λ, θ) a, b { rz(-φ) a; rz(-λ) b; rxx(θ) a, b; rz(φ) a; rz(λ) b; }
gate ccnot a, b, c { ccx a, b, c; }
`

// braketGates is set by init, since it uses the compiler that uses it.
var braketGates func() map[string]*expand.Gate

func init() {
	braketGates = sync.OnceValue(func() map[string]*expand.Gate {
		c := newCompiler(&syntax.Source{Text: braketSource}, Options{}, &plan{})
		c.run()
		gates := map[string]*expand.Gate{}
		for name, sym := range c.names.callables {
			gates[name] = sym.gate
		}
		return gates
	})
}

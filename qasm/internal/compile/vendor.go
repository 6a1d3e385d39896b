package compile

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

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

// quantinuumSource has the native gates, and the instructions that only schedule.
func quantinuumSource() string {
	const maxGroup = 20
	source := `
gate U1q(θ, φ) a { r(θ, φ) a; }
gate Rz(λ) a { rz(λ) a; }
gate ZZ a, b { rzz(pi / 2) a, b; }
gate RZZ(θ) a, b { rzz(θ) a, b; }
gate Rxxyyzz(α, β, γ) a, b { rxx(α) a, b; ryy(β) a, b; rzz(γ) a, b; }
gate sleep(t) a { barrier; }
`
	for qubits := 2; qubits <= maxGroup; qubits++ {
		for _, name := range []string{"order", "group"} {
			source += expand.Heading(fmt.Sprint(name, qubits), nil, qubits) + " { barrier; }\n"
		}
	}
	return source
}

// These are set by init, since they use the compiler that uses them.
var braketGates, quantinuumGates func() map[string]*expand.Gate

func init() {
	braketGates = sync.OnceValue(func() map[string]*expand.Gate { return compileGates(braketSource) })
	quantinuumGates = sync.OnceValue(func() map[string]*expand.Gate { return compileGates(quantinuumSource()) })
}

func compileGates(source string) map[string]*expand.Gate {
	c := newCompiler(&syntax.Source{Text: source}, Options{}, &plan{})
	c.run()
	gates := map[string]*expand.Gate{}
	for name, sym := range c.names.callables {
		gates[name] = sym.gate
	}
	return gates
}

// vendorGate finds a gate of Quantinuum's library, or one of Amazon Braket's,
// whose programs include nothing.
func (r *resolver) vendorGate(s *syntax.GateCall) *expand.Gate {
	name := s.Name.Text
	if r.included&hqslib != 0 {
		return quantinuumGates()[name]
	}
	if r.included != 0 && r.included&braketlib == 0 {
		return nil
	}
	gate := braketGates()[name]
	if gate == nil || len(gate.Params) != len(s.Params) {
		return nil
	}
	if slices.Contains([]string{"gpi", "gpi2", "ms", "zz"}, name) && !r.isBraket() {
		r.Warnf(s.Params[0].Span, syntax.Ambiguous,
			"the angles of '%s' are read in radians, as Amazon Braket has them; IonQ's own tools count turns, which need a factor of 2*pi here", name)
	}
	return gate
}

// isBraket reports whether the text shows that it was written for Amazon Braket,
// by its pragmas or by AutoQASM's name for the qubits.
func (r *resolver) isBraket() bool {
	return r.included&braketlib != 0 || r.included == 0 && (strings.Contains(r.Text, "pragma braket") || strings.Contains(r.Text, "__qubits__"))
}

// warnOfBitOrder names the reading where a register of bits meets a number
// other than zero, which reads the same from either end.
func (c *compiler) warnOfBitOrder(at syntax.Span, v classical.Value, other classical.Type) {
	isRegister := func(t classical.Type) bool { return t.Kind == classical.Bit && t.Width > 1 }
	meets := isRegister(v.Type) && other.Kind > classical.Bit || isRegister(other) && v.Kind > classical.Bit
	if meets && !v.False() {
		c.noteBitOrder(at)
	}
}

// warnOfBitString does the same for a literal that differs from its mirror image.
func (c *compiler) warnOfBitString(e *syntax.Expr) {
	digits := strings.ReplaceAll(strings.Trim(e.Text, `"'`), "_", "")
	for i := range len(digits) / 2 {
		if digits[i] != digits[len(digits)-1-i] {
			c.noteBitOrder(e.Span)
			return
		}
	}
}

func (c *compiler) noteBitOrder(at syntax.Span) {
	r := c.names
	if c.First("bit order") && (r.isBraket() || r.included == 0 && strings.Contains(r.Text, "cnot ")) {
		c.Warnf(at, syntax.Ambiguous,
			"bit 0 of a register is read as its lowest and rightmost, as the specification has it; Amazon Braket's simulator makes it the highest and leftmost")
	}
}

// warnOfQuantinuumGate names the reading of a gate that hqslib1.inc defines unlike Qiskit.
func (r *resolver) warnOfQuantinuumGate(name *syntax.Expr) {
	difference := map[string]string{"c3sqrtx": "its inverse", "cu3": "it without the phase (φ+λ)/2 on the control"}[name.Text]
	if r.included&hqslib != 0 && difference != "" {
		r.Warnf(name.Span, syntax.Ambiguous, "'%s' is read as Qiskit has it; hqslib1.inc defines %s", name.Text, difference)
	}
}

// warnOfPhaseOfU names the reading of U where a modifier makes its phase matter,
// in a program that may be Braket's.
func (c *compiler) warnOfPhaseOfU(s *syntax.GateCall) {
	modified := slices.ContainsFunc(s.Modifiers, func(m syntax.Modifier) bool { return m.Word != "inv" })
	if modified && c.names.included == 0 && c.First("phase of U") {
		c.Warnf(s.Modifiers[0].Span, syntax.Ambiguous,
			"U(θ, φ, λ) is read with the phase e^(iθ/2) that the specification gives it, which shows under ctrl and pow; Amazon Braket's U has none, and is written u here")
	}
}

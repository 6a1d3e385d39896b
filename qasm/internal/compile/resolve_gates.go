package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

func (r *resolver) gateCall(s *syntax.GateCall) {
	sym := r.callables[s.Name.Text]
	if sym == nil {
		sym = r.builtinGate(s)
	} else if sym.hiddenGate != nil && len(s.Operands) > 0 {
		sym = r.defOrGate(s, sym)
	}
	switch {
	case sym == nil:
		r.unknownGate(s)
		return
	case sym.redeclared:
		r.broken = true
		return
	case sym.kind == defSymbol:
		r.callStatement(s)
		return
	case sym == r.routine:
		r.errorf(s.Name.Span, "gate '%s' is recursive: it calls itself, so its nesting exceeds the limit of %d levels", sym.name, syntax.MaxNesting)
	case len(s.Operands) == 0 && sym.gate.Qubits > 0 && (len(s.Params) > len(sym.gate.Params) || s.Duration != nil):
		r.errorf(s.Name.Span, "a gate's qubits follow it with no brackets of their own, as in %s", usage(sym.gate))
		return
	case len(s.Params) != len(sym.gate.Params):
		r.errorf(s.Name.Span, "gate '%s' takes %s, but is given %d; write it as %s",
			sym.name, count(len(sym.gate.Params), "parameter"), len(s.Params), usage(sym.gate))
		return
	}
	if given := len(s.Operands); s.Modifiers == nil && given != sym.gate.Qubits && sym.gate.Qubits > 0 {
		r.refuseOperands(s, sym.gate)
	}
	s.Name.Symbol = sym.id
	for _, m := range s.Modifiers {
		r.expressions(m.Arg)
	}
	r.expressions(s.Duration)
	r.expressions(s.Params...)
	r.expressions(s.Operands...)
}

// defOrGate picks between a def and the standard gate of the same name, for a
// call with operands.
func (r *resolver) defOrGate(s *syntax.GateCall, def *symbol) *symbol {
	if len(s.Params) != len(def.hiddenGate.gate.Params) {
		return def
	}
	if s.Modifiers == nil && len(s.Params)+len(s.Operands) == len(def.def.Params) && def != r.routine {
		r.errorf(s.Name.Span, "'%s' could be the standard gate or the def on %s: rename the def", def.name, r.Position(def.at))
	}
	return def.hiddenGate
}

// callStatement resolves a subroutine's call, which may be written like a gate's.
func (r *resolver) callStatement(s *syntax.GateCall) {
	if len(s.Modifiers) > 0 {
		r.errorf(s.Name.Span, "'%s' is a def, and only a gate takes modifiers: define it with gate", s.Name.Text)
		return
	}
	if len(s.Operands) > 0 {
		r.Warnf(s.Name.Span, syntax.NotPortable, "'%s' is a def, so other tools need its qubits in the parentheses, as in %[1]s(q);", s.Name.Text)
		s.Params, s.Operands = slices.Concat(s.Params, s.Operands), nil
	}
	r.call(s.Name, s.Params)
}

func (r *resolver) refuseOperands(s *syntax.GateCall, gate *expand.Gate) {
	advice := ""
	if gate.Qubits == 1 && len(s.Operands) > 1 {
		advice = " once for each qubit, or give it a whole register"
	}
	r.errorf(s.Name.Span, "gate '%s' takes %s, but is given %d; write it as %s%s",
		s.Name.Text, count(gate.Qubits, "qubit"), len(s.Operands), usage(gate), advice)
}

// usage shows how a gate is called.
func usage(g *expand.Gate) string {
	text := g.Name
	if len(g.Params) > 0 {
		text += "(" + strings.Join(g.Params, ", ") + ")"
	}
	for i := range min(g.Qubits, 10) {
		text += fmt.Sprintf(" q[%d],", i)
	}
	return strings.TrimSuffix(text, ",") + ";"
}

func (r *resolver) include(s *syntax.Include) {
	r.onlyGlobal(s.Span, "an include")
	file, ok := standardFiles[s.Path]
	if !ok {
		advice := "only qlab run and qlab validate read a local file, so paste its definitions in here"
		if near := circuit.Nearest(s.Path, []string{"stdgates.inc", "qelib1.inc"}); near != "" {
			advice, r.included = fmt.Sprintf(`did you mean "%s"?`, near), r.included|standardFiles[near]
		} else {
			r.included |= unreadFile
		}
		r.errorf(s.Span, "cannot include %q: stdgates.inc and qelib1.inc are built in; %s", syntax.Clip(s.Path), advice)
		return
	}
	r.included |= file
	if syntax.IsVersion2Library(s.Path) != (r.parser.Version == 2) {
		r.Warnf(s.Span, syntax.NotPortable, "%s is not for OpenQASM %d; other tools need include %q;", s.Path, r.parser.Version, libraryOf(r.parser.Version))
	}
}

// builtinGate brings a gate of the table into the program, at its first use.
func (r *resolver) builtinGate(s *syntax.GateCall) *symbol {
	name, version := s.Name.Text, r.parser.Version
	gate := standardGate(name, version)
	switch {
	case gate == nil:
		gate = r.vendorGate(s)
	case name == "U" && r.isBraket():
		gate = standardGate("u", version)
	}
	if gate == nil {
		return nil
	}
	r.warnOfQuantinuumGate(s.Name)
	switch own := libraryOf(version); {
	case name == "U" || name == "CX" && version == 2 || name == "gphase" && version == 3:
	case r.included.has(name) || r.included&unreadFile != 0:
	case r.included&hqslib != 0 && gate.Builtin == nil:
	case !own.has(name):
		r.Warnf(s.Name.Span, syntax.NotPortable, "gate '%s' is not in %s: it runs here, but other tools need %s", name, own, portableForm(name, gate, own))
	case r.First("include"):
		r.Warnf(s.Name.Span, syntax.MissingInclude, "gate '%s' is used without its include: other tools need include %q;", name, own)
	}
	sym := r.add(name, syntax.Span{}, gateSymbol)
	sym.gate, r.callables[name] = gate, sym
	return sym
}

func portableForm(name string, gate *expand.Gate, own library) string {
	switch g := gate.Builtin; {
	case g != nil && g.Name != name && own.has(g.Name):
		return "its standard name, " + g.Name
	case g != nil && g.Definition != "" && own == stdgates:
		return "its definition: " + Definition(g)
	}
	return "a definition of it"
}

// misspeltDeclaration finds the keyword meant by a "gate" on one undeclared name.
func (r *resolver) misspeltDeclaration(s *syntax.GateCall) string {
	if len(s.Operands) != 1 || s.Operands[0].Root().Kind != syntax.Name || r.visible[s.Operands[0].Root().Text] != nil {
		return ""
	}
	return circuit.Nearest(s.Name.Text, strings.Fields("qubit qreg creg bit bool int uint float angle"))
}

func (r *resolver) unknownGate(s *syntax.GateCall) {
	r.broken = true
	name := s.Name.Text
	if r.maybeDeclared[name] || r.Full() {
		return
	}
	if at, ok := r.findLater(`\b(?:gate|def)\s+`, name); ok {
		r.CodedErrorf(s.Name.Span, syntax.InvalidGate, "gate '%s' is not supported before its definition: move that up from %s (no gate may be recursive)", name, r.Position(at))
		return
	}
	if keyword := r.misspeltDeclaration(s); keyword != "" {
		r.noteMaybeDeclared(s.Span)
		r.Errorf(s.Name.Span, "unknown statement '%s'; did you mean '%s'?", name, keyword)
		return
	}
	if r.included&unreadFile != 0 {
		return
	}
	gates := gateNames()
	known := slices.Concat(slices.Sorted(maps.Keys(r.callables)), gates, gateAliases(), []string{"measure", "reset", "barrier"})
	near := cmp.Or(commonNames[strings.ToLower(name)], circuit.Nearest(name, known))
	advice := ""
	if near != "" {
		advice = fmt.Sprintf("; did you mean '%s'?", near)
	}
	if r.First("gate " + name) {
		advice = cmp.Or(advice, "; define it with gate, or use another.") + " Supported gates: " + strings.Join(gates, ", ")
	}
	r.CodedErrorf(s.Name.Span, syntax.InvalidGate, "gate '%s' is not supported%s", syntax.Clip(name), advice)
}

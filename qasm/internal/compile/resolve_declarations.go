package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

func (r *resolver) declaration(s *syntax.Declare) {
	r.typeName(s.Type)
	r.expressions(s.Value)
	kind := variableSymbol
	switch {
	case s.Type.Root().Text == "qubit":
		kind = qubitSymbol
		if r.onlyGlobal(s.Span, "a declaration of qubits") && (s.Value != nil || s.Qualifier != "") {
			r.errorf(s.Span, "qubits start as |0⟩ and take no value or qualifier; to name existing ones, use let")
		}
	case s.Qualifier == "const":
		kind = constantSymbol
		if s.Value == nil {
			r.errorf(s.Name.Span, "the constant '%s' needs a value", s.Name.Text)
		}
	case s.Qualifier != "":
		if r.onlyGlobal(s.Span, "an "+s.Qualifier) && s.Qualifier == "input" && s.Value != nil {
			r.errorf(s.Value.Span, "an input has no value in the program: give it in inputs")
		}
	}
	r.declare(s.Name, kind)
}

func (r *resolver) declare(name *syntax.Expr, kind symbolKind) {
	switch old := r.visible[name.Text]; {
	case old != nil && old.level == r.level:
		r.errorf(name.Span, "'%s' is already declared on %s: remove one declaration, or rename it", name.Text, r.Position(old.at))
		old.redeclared = true
		return
	case r.level > 0 || r.parser.Version == 2:
	case old != nil:
		r.Warnf(name.Span, syntax.NotPortable, "'%s' hides the built-in constant, which other tools refuse", name.Text)
	case r.included.declares(name.Text):
		r.Warnf(name.Span, syntax.NotPortable, "'%s' is also the name of a gate, which other tools refuse: rename it", name.Text)
	}
	sym := r.forward[name.Text]
	if sym == nil || kind != qubitSymbol || r.level > 0 {
		sym = r.add(name.Text, name.Span, kind)
	}
	sym.forward = false
	r.show(sym)
	name.Symbol = sym.id
}

// declareCallable returns nil if the name is taken.
func (r *resolver) declareCallable(name *syntax.Expr, kind symbolKind) *symbol {
	switch old := r.callables[name.Text]; {
	case r.included.declares(name.Text) && (kind != defSymbol || name.Text == "U"):
		r.errorf(name.Span, "gate '%s' is already defined by the standard library: remove this definition, or rename it", name.Text)
	case old != nil && old.at != (syntax.Span{}):
		r.errorf(name.Span, "'%s' is already defined on %s: remove one definition, or rename it", name.Text, r.Position(old.at))
		old.redeclared = true
	default:
		sym := r.add(name.Text, name.Span, kind)
		r.callables[name.Text], name.Symbol = sym, sym.id
		return sym
	}
	return nil
}

func (r *resolver) gateDef(s *syntax.GateDef) {
	r.onlyGlobal(s.Name.Span, "a gate's definition")
	sym := r.declareCallable(s.Name, gateSymbol)
	if sym == nil && s.Streamed == 0 {
		return
	}
	if sym == nil {
		sym = r.add(s.Name.Text, s.Name.Span, gateSymbol) // the body that follows still needs its scope
	}
	sym.gate, sym.opaque = &expand.Gate{Name: sym.name, Qubits: len(s.Qubits), Depth: 1}, s.Opaque
	leave := r.enterRoutine(sym)
	for _, param := range s.Params {
		r.declare(param, constantSymbol)
		sym.gate.Params = append(sym.gate.Params, param.Text)
	}
	for _, qubit := range s.Qubits {
		r.declare(qubit, qubitSymbol)
	}
	if s.Streamed > 0 {
		r.leaveStreamedGate = leave
		return
	}
	r.statements(s.Body)
	leave()
}

// endStreamedGate closes the scope of a gate whose body came a statement at a time.
func (r *resolver) endStreamedGate() {
	if r.leaveStreamedGate != nil {
		r.leaveStreamedGate()
		r.leaveStreamedGate = nil
	}
}

func (r *resolver) def(s *syntax.Def) {
	r.onlyGlobal(s.Name.Span, "a def")
	sym := r.declareCallable(s.Name, defSymbol)
	if sym == nil {
		return
	}
	sym.def = &subroutine{Def: s}
	if r.included.declares(sym.name) { // as Stim writes its resets
		r.Warnf(s.Name.Span, syntax.NotPortable, "'%s' is also a standard gate, so other tools refuse this def; here %[1]s(…); calls the def", sym.name)
		sym.hiddenGate = r.add(sym.name, syntax.Span{}, gateSymbol)
		sym.hiddenGate.gate = standardGate(sym.name, r.parser.Version)
	}
	leave := r.enterRoutine(sym)
	for _, param := range s.Params {
		r.typeName(param.Type)
		if param.ReadOnly {
			r.declare(param.Name, constantSymbol)
		} else {
			r.declare(param.Name, variableSymbol)
		}
	}
	r.typeName(s.Result)
	r.statements(s.Body)
	leave()
	sym.def.locals = slices.DeleteFunc(slices.Clone(r.symbols[sym.id+1:]), func(s *symbol) bool { return s.forward })
}

// enterRoutine opens the scope of a gate or a subroutine.
func (r *resolver) enterRoutine(sym *symbol) (leave func()) {
	routine, loops, mark := r.routine, r.loops, r.open()
	r.routine, r.loops = sym, 0
	return func() {
		r.close(mark)
		r.routine, r.loops = routine, loops
	}
}

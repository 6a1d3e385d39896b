package compile

import (
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// A resolver ties names to their declarations and finds the errors that no
// value could mend. It sees all of a program, even the parts that never run.
type resolver struct {
	*syntax.Report
	scopes
	parser   *syntax.Parser
	included library
	// excused has the names that a faulty statement may have meant to declare.
	excused map[string]bool
	// undeclared has the uses of each name that was never declared.
	undeclared map[string][]syntax.Span
	// routine is the gate or subroutine being resolved.
	routine *symbol
	loops   int
	// broken says that the statement being resolved has an error.
	broken bool
}

func newResolver(report *syntax.Report, parser *syntax.Parser) *resolver {
	r := &resolver{Report: report, parser: parser, excused: map[string]bool{}, undeclared: map[string][]syntax.Span{}}
	r.scopes = scopes{symbols: []*symbol{nil}, visible: map[string]*symbol{}, callables: map[string]*symbol{}}
	for name, value := range classical.Constants {
		sym := r.add(name, syntax.Span{}, constantSymbol)
		sym.level, sym.place = -1, &place{kind: cellPlace, cells: []*variable{{value: value}}, readOnly: true}
		r.show(sym)
	}
	return r
}

func (r *resolver) errorf(at syntax.Span, format string, args ...any) {
	r.Errorf(at, format, args...)
	r.broken = true
}

func (r *resolver) inGate() bool { return r.routine != nil && r.routine.kind == gateSymbol }

func (r *resolver) block(list []syntax.Stmt) { r.within(func() { r.statements(list) }) }

func (r *resolver) statements(list []syntax.Stmt) {
	for _, s := range list {
		r.statement(s)
	}
}

func (r *resolver) statement(s syntax.Stmt) {
	outer := r.broken
	r.broken = false
	switch s := s.(type) {
	case *syntax.GateCall:
		r.gateCall(s)
	case *syntax.Assign:
		r.assignment(s)
	case *syntax.Directive:
		if s.Word == "reset" {
			r.notInGate(s.Span, "reset")
		}
		r.expressions(s.Duration)
		r.expressions(s.Operands...)
	case *syntax.Declare:
		r.declaration(s)
	case *syntax.Let:
		r.expressions(s.Value)
		r.declare(s.Name, aliasSymbol)
	case *syntax.Include:
		r.include(s)
	case *syntax.GateDef:
		r.gateDef(s)
	case *syntax.Def:
		r.def(s)
	case *syntax.Bad:
		r.excuse(s.Span)
	default:
		r.control(s)
	}
	s.Base().Broken, r.broken = r.broken, outer
}

func (r *resolver) control(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Block:
		r.expressions(s.Duration)
		r.block(s.Body)
	case *syntax.If:
		r.expressions(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *syntax.Switch:
		r.expressions(s.Value)
		for _, arm := range s.Cases {
			r.expressions(arm.Values...)
			r.block(arm.Body)
		}
	case *syntax.While:
		r.expressions(s.Condition)
		r.loopBody(s.Body)
	case *syntax.For:
		r.typeName(s.Type)
		r.expressions(s.Over)
		r.within(func() {
			r.declare(s.Name, variableSymbol)
			r.loopBody(s.Body)
		})
	case *syntax.Jump:
		r.jump(s)
	}
}

func (r *resolver) loopBody(body []syntax.Stmt) {
	r.loops++
	r.block(body)
	r.loops--
}

func (r *resolver) jump(s *syntax.Jump) {
	r.expressions(s.Value)
	switch {
	case s.Word == "end":
		r.notInGate(s.Span, "end")
	case s.Word != "return":
		if r.loops == 0 {
			r.errorf(s.Span, "'%s' belongs inside a for or while loop", s.Word)
		}
	case r.routine == nil || r.inGate():
		r.errorf(s.Span, "'return' belongs inside a def; to stop the program, write end;")
	case s.Value == nil && r.routine.def.Result != nil:
		r.errorf(s.Span, "'%s' must return a value", r.routine.name)
	case s.Value != nil && r.routine.def.Result == nil:
		r.errorf(s.Span, "'%s' has no return type: declare one, as in def %[1]s(…) -> bit", r.routine.name)
	}
}

func (r *resolver) notInGate(at syntax.Span, what string) {
	if r.inGate() {
		r.errorf(at, "a gate is unitary, so '%s' cannot be in gate '%s': make it a def, or move this out", what, r.routine.name)
	}
}

func (r *resolver) onlyGlobal(at syntax.Span, what string) bool {
	if r.level > 0 {
		r.errorf(at, "%s must be at the top level, outside every { }", what)
	}
	return r.level == 0
}

func (r *resolver) excuse(at syntax.Span) {
	if r.broken = true; strings.Contains(r.Text[at.Start:at.End], ".inc") {
		r.included |= unreadFile
	}
	for name := range syntax.Words(r.Text[at.Start:at.End]) {
		r.excused[name] = true
	}
}

func (r *resolver) assignment(s *syntax.Assign) {
	r.expressions(s.Target, s.Value)
	if s.Target == nil {
		return
	}
	switch sym := r.of(s.Target.Root()); {
	case sym == nil:
	case sym.kind == constantSymbol:
		r.errorf(s.Target.Span, "'%s' is read-only, so nothing can be assigned to it", sym.name)
	case sym.captured || r.inGate() && sym.level == 0:
		r.errorf(s.Target.Span, "'%s' cannot change, since a gate's body uses it: pass it to the gate as a parameter", sym.name)
	}
}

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
		if kind = constantSymbol; s.Value == nil {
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
		old.disputed = true
		return
	case r.level > 0 || r.parser.Version == 2:
	case old != nil:
		r.Warnf(name.Span, syntax.NotPortable, "'%s' hides the built-in constant, which other tools refuse", name.Text)
	case r.included.declares(name.Text):
		r.Warnf(name.Span, syntax.NotPortable, "'%s' is also the name of a gate, which other tools refuse: rename it", name.Text)
	}
	sym := r.add(name.Text, name.Span, kind)
	r.show(sym)
	name.Symbol = sym.id
}

// declareCallable returns nil if the name is taken.
func (r *resolver) declareCallable(name *syntax.Expr, kind symbolKind) *symbol {
	switch old := r.callables[name.Text]; {
	case r.included.declares(name.Text):
		r.errorf(name.Span, "gate '%s' is already defined by the standard library: remove this definition, or rename it", name.Text)
	case old != nil && old.at != (syntax.Span{}):
		r.errorf(name.Span, "'%s' is already defined on %s: remove one definition, or rename it", name.Text, r.Position(old.at))
		old.disputed = true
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
	if sym == nil {
		return
	}
	sym.gate, sym.opaque = &expand.Gate{Name: sym.name, Qubits: len(s.Qubits), Depth: 1}, s.Opaque
	r.routineBody(sym, s.Body, func() {
		for _, param := range s.Params {
			r.declare(param, constantSymbol)
			sym.gate.Params = append(sym.gate.Params, param.Text)
		}
		for _, qubit := range s.Qubits {
			r.declare(qubit, qubitSymbol)
		}
	})
}

func (r *resolver) def(s *syntax.Def) {
	r.onlyGlobal(s.Name.Span, "a def")
	sym := r.declareCallable(s.Name, defSymbol)
	if sym == nil {
		return
	}
	sym.def = &subroutine{Def: s}
	r.routineBody(sym, s.Body, func() {
		for _, param := range s.Params {
			r.typeName(param.Type)
			if param.ReadOnly {
				r.declare(param.Name, constantSymbol)
			} else {
				r.declare(param.Name, variableSymbol)
			}
		}
		r.typeName(s.Result)
	})
	sym.def.locals = r.symbols[sym.id+1:]
}

func (r *resolver) routineBody(sym *symbol, body []syntax.Stmt, declareParams func()) {
	routine, loops := r.routine, r.loops
	r.routine, r.loops = sym, 0
	r.within(func() {
		declareParams()
		r.statements(body)
	})
	r.routine, r.loops = routine, loops
}

package compile

import (
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

// A resolver ties names to their declarations and finds the errors that do not
// depend on values. It sees all of a program, even the parts that never run.
type resolver struct {
	*syntax.Report
	scopes
	parser   *syntax.Parser
	included library
	// maybeDeclared has the names that a faulty statement may have meant to declare.
	maybeDeclared map[string]bool
	// undeclared has the uses of each name that was never declared.
	undeclared map[string][]syntax.Span
	// laterQubits has the place of each declaration of qubits, once a def has used
	// an unknown name, and forward the symbols of those that defs use.
	laterQubits map[string]syntax.Span
	forward     map[string]*symbol
	// routine is the gate or subroutine being resolved.
	routine *symbol
	loops   int
	// leaveStreamedGate is set while a gate's body comes a statement at a time.
	leaveStreamedGate func()
	// broken says that the statement being resolved has an error.
	broken bool
}

func newResolver(report *syntax.Report, parser *syntax.Parser) *resolver {
	r := &resolver{Report: report, parser: parser, maybeDeclared: map[string]bool{}, undeclared: map[string][]syntax.Span{}}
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
	case *syntax.Pragma:
		r.pragma(s)
	case *syntax.Include:
		r.include(s)
	case *syntax.GateDef:
		r.gateDef(s)
	case *syntax.Def:
		r.def(s)
	case *syntax.Bad:
		r.noteMaybeDeclared(s.Span)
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

func (r *resolver) noteMaybeDeclared(at syntax.Span) {
	r.broken = true
	if strings.Contains(r.Text[at.Start:at.End], ".inc") {
		r.included |= unreadFile
	}
	for name := range syntax.Words(r.Text[at.Start:at.End]) {
		r.maybeDeclared[name] = true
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

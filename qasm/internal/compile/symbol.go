package compile

import (
	"slices"

	"github.com/qlab/qlab/qasm/internal/expand"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

type symbolKind uint8

const (
	variableSymbol symbolKind = iota
	constantSymbol
	qubitSymbol
	aliasSymbol
	gateSymbol
	defSymbol
)

// A symbol is one declaration of a name.
type symbol struct {
	name string
	kind symbolKind
	at   syntax.Span
	// level counts the scopes around it, and shadows is the name's outer meaning.
	level   int
	shadows *symbol
	// id is its place in the resolver's list, as syntax trees note it.
	id int32
	// captured says that a gate's definition has taken this variable's value.
	captured bool
	// redeclared marks a name that was declared twice, whose uses cannot be judged.
	redeclared bool

	// place is what the name stands for now. It is nil if its declaration failed.
	place *place
	gate  *expand.Gate
	def   *subroutine
	// opaque marks a gate that was declared with no body.
	opaque bool
	// hiddenGate is the standard gate whose name a def has taken.
	hiddenGate *symbol
	// forward marks qubits that a def uses, and whose declaration is yet to come.
	forward bool
}

// scopes maps names to symbols. Gates and subroutines have names of their own,
// so that a register may be called x or s.
type scopes struct {
	// symbols starts with nil, for a name that was not resolved.
	symbols   []*symbol
	visible   map[string]*symbol
	callables map[string]*symbol
	// locals is a stack of what the open scopes have declared.
	locals []*symbol
	level  int
}

func (s *scopes) add(name string, at syntax.Span, kind symbolKind) *symbol {
	sym := &symbol{name: name, kind: kind, at: at, level: s.level, id: int32(len(s.symbols))}
	s.symbols = append(s.symbols, sym)
	return sym
}

func (s *scopes) show(sym *symbol) {
	sym.shadows, s.visible[sym.name] = s.visible[sym.name], sym
	if s.level > 0 {
		s.locals = append(s.locals, sym)
	}
}

// within runs body in a new scope.
func (s *scopes) within(body func()) {
	mark := s.open()
	body()
	s.close(mark)
}

func (s *scopes) open() (mark int) {
	s.level++
	return len(s.locals)
}

func (s *scopes) close(mark int) {
	s.level--
	for _, sym := range slices.Backward(s.locals[mark:]) {
		s.visible[sym.name] = sym.shadows
		if sym.shadows == nil {
			delete(s.visible, sym.name)
		}
	}
	s.locals = s.locals[:mark]
}

// of returns what a resolved name stands for.
func (s *scopes) of(name *syntax.Expr) *symbol { return s.symbols[name.Symbol] }

package compile

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

func (r *resolver) expressions(list ...*syntax.Expr) {
	for _, e := range list {
		if e != nil {
			r.expression(e)
		}
	}
}

func (r *resolver) expression(e *syntax.Expr) {
	switch e.Kind {
	case syntax.Name:
		r.use(e)
	case syntax.Cast:
		r.typeName(e.Args[0])
		r.expression(e.Args[1])
	case syntax.Call:
		r.call(e.Args[0], e.Args[1:])
	case syntax.Measure:
		r.notInGate(e.Span, "measure")
		r.expression(e.Args[0])
	default:
		r.expressions(e.Args...)
	}
}

// typeName resolves the sizes in a type.
func (r *resolver) typeName(e *syntax.Expr) {
	if e == nil || e.Kind != syntax.Index {
		return
	}
	sizes := e.Args[1:]
	if name := e.Args[0].Text; name == "array" || name == "complex" {
		r.typeName(sizes[0])
		sizes = sizes[1:]
	}
	r.expressions(sizes...)
	for _, size := range sizes {
		if sym := r.of(size); sym != nil && sym.kind == variableSymbol && r.First("size "+sym.name) {
			r.Warnf(size.Span, syntax.NotPortable, "other tools need a size to be a constant: declare '%s' const", sym.name)
		}
	}
}

func (r *resolver) use(name *syntax.Expr) {
	sym := r.visible[name.Text]
	if sym == nil && r.routine != nil && !r.inGate() {
		sym = r.forwardQubits(name)
	}
	if sym == nil {
		r.unknownName(name)
		return
	}
	name.Symbol = sym.id
	r.broken = r.broken || sym.redeclared
	if r.routine == nil || sym.level != 0 || sym.kind == constantSymbol {
		return
	}
	if r.inGate() && sym.kind != variableSymbol {
		return // the compiler refuses it
	}
	sym.captured = sym.captured || r.inGate()
	if r.First("global " + sym.name) {
		r.Warnf(name.Span, syntax.NotPortable, "other tools do not let '%s' see the global '%s': pass it as an argument", r.routine.name, sym.name)
	}
}

var qubitDeclaration = regexp.MustCompile(`\b(?:qreg\s|qubit(?:\s*\[[^\];]*\]|\s))\s*(\w+)\s*(?:\[[^\];]*\]\s*)?;`)

// forwardQubits lets a def use qubits that are declared after it, as AutoQASM writes.
func (r *resolver) forwardQubits(name *syntax.Expr) *symbol {
	if r.laterQubits == nil {
		r.laterQubits, r.forward = map[string]syntax.Span{}, map[string]*symbol{}
		start := r.parser.Offset()
		text := syntax.WithoutComments(r.Text[start:])
		for _, found := range qubitDeclaration.FindAllStringSubmatchIndex(text, -1) {
			r.laterQubits[text[found[2]:found[3]]] = syntax.Span{Start: int32(start + found[2]), End: int32(start + found[3])}
		}
	}
	at, declared := r.laterQubits[name.Text]
	if declared && r.forward[name.Text] == nil {
		sym := r.add(name.Text, at, qubitSymbol)
		sym.level, sym.forward, r.forward[name.Text] = 0, true, sym
		r.Warnf(name.Span, syntax.NotPortable, "'%s' is declared only later, on %s; other tools need it passed as an argument", name.Text, r.Position(at))
	}
	return r.forward[name.Text]
}

// unknownName reports a name at its first use only.
func (r *resolver) unknownName(name *syntax.Expr) {
	r.broken = true
	if r.maybeDeclared[name.Text] || r.Full() {
		return
	}
	uses := r.undeclared[name.Text]
	if len(uses) <= maxListedLines {
		r.undeclared[name.Text] = append(uses, name.Span)
	}
	if uses == nil {
		r.Errorf(name.Span, "'%s' is not declared%s", syntax.Clip(name.Text), r.adviseOn(name.Text))
	}
}

func (r *resolver) adviseOn(name string) string {
	if register := strings.TrimRight(name, "0123456789"); register != name && r.visible[register] != nil {
		return fmt.Sprintf("; did you mean %s[%s]?", register, syntax.Clip(name[len(register):]))
	}
	if at, ok := r.findLater(`\b(?:qreg|creg|let|(?:qubit|bit|u?int|float|angle|bool)(?:\[\w*\])?)\s+`, name); ok {
		return fmt.Sprintf(" yet: move its declaration up from %s", r.Position(at))
	}
	if near := circuit.Nearest(name, slices.Sorted(maps.Keys(r.visible))); near != "" {
		return fmt.Sprintf("; did you mean '%s'?", near)
	}
	if i := slices.IndexFunc(r.symbols[1:], func(s *symbol) bool { return s.name == name && s.level > 0 }); i >= 0 {
		return fmt.Sprintf(" here: the one on %s exists only inside its own block", r.Position(r.symbols[i+1].at))
	}
	if r.inGate() {
		return fmt.Sprintf(": add it to the parameters or the qubits of gate '%s'", r.routine.name)
	}
	return ": declare it first, as in qubit[2] q; or bit[2] c; or float theta = 0.5;"
}

// findLater looks a short way past the statement that has been read for a
// declaration of a name.
func (r *resolver) findLater(before, name string) (syntax.Span, bool) {
	const maxBytes, maxName = 1 << 16, 100
	start := r.parser.Offset()
	text := r.Text[start:min(start+maxBytes, len(r.Text))]
	if len(name) > maxName || !strings.Contains(text, name) {
		return syntax.Span{}, false
	}
	found := regexp.MustCompile(before + regexp.QuoteMeta(name) + `\b`).FindStringIndex(text)
	if found == nil {
		return syntax.Span{}, false
	}
	return syntax.Span{Start: int32(start + found[0])}, true
}

const maxListedLines = 8

// finish adds to each undeclared name's error the other lines that use it.
func (r *resolver) finish() {
	for _, uses := range r.undeclared {
		var lines []string
		for _, use := range uses {
			lines = append(lines, strconv.Itoa(r.Position(use).Line))
		}
		lines = slices.Compact(lines)[1:]
		if len(uses) > maxListedLines {
			lines = append(lines, "…")
		}
		if i := slices.IndexFunc(r.Errors, func(f syntax.Problem) bool { return f.Span == uses[0] }); i >= 0 && len(lines) > 0 {
			r.Errors[i].Message += fmt.Sprintf(" (other lines that use it: %s)", strings.Join(lines, ", "))
		}
	}
}

// call resolves a call of a subroutine or a built-in function.
func (r *resolver) call(name *syntax.Expr, args []*syntax.Expr) {
	r.expressions(args...)
	sym := r.callables[name.Text]
	function, builtin := classical.Functions[name.Text]
	minArgs, maxArgs := function.Arity, function.Arity
	switch {
	case sym != nil && sym.kind == defSymbol:
		name.Symbol, minArgs, maxArgs = sym.id, len(sym.def.Params), len(sym.def.Params)
	case name.Text == "sizeof":
		minArgs, maxArgs = 1, 2
	case r.maybeDeclared[name.Text] && !builtin:
		r.broken = true
		return
	case !builtin:
		r.errorf(name.Span, "function '%s' is not defined%s", syntax.Clip(name.Text), r.adviseOnFunction(name.Text))
		return
	}
	if len(args) < minArgs || len(args) > maxArgs {
		r.errorf(name.Span, "'%s' takes %s, but is given %d", name.Text, count(minArgs, "argument"), len(args))
	}
}

func (r *resolver) adviseOnFunction(name string) string {
	if r.Full() {
		return ""
	}
	if at, ok := r.findLater(`\bdef\s+`, name); ok {
		return fmt.Sprintf(" yet: move its def up from %s", r.Position(at))
	}
	known := slices.AppendSeq([]string{"sizeof"}, maps.Keys(classical.Functions))
	for _, sym := range r.callables {
		if sym.kind == defSymbol {
			known = append(known, sym.name)
		}
	}
	slices.Sort(known)
	if near := cmp.Or(map[string]string{"len": "sizeof", "size": "sizeof"}[name], circuit.Nearest(name, known)); near != "" {
		return fmt.Sprintf("; did you mean '%s'?", near)
	}
	return "; the functions are " + strings.Join(known[:min(len(known), 40)], ", ")
}

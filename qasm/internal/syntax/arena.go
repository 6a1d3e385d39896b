package syntax

import "slices"

// An arena holds a statement's tree, so that the next one can use its memory.
type arena struct {
	nodes []Expr
	lists []*Expr
	// pending is a stack of the lists that are being read.
	pending []*Expr
	call    GateCall
}

const (
	arenaChunk = 64
	// The memory of an expression and of a statement, with their places in lists.
	bytesPerExpr = 80
	bytesPerStmt = 144
)

func (a *arena) recycle() { a.nodes, a.lists, a.pending = a.nodes[:0], a.lists[:0], a.pending[:0] }

func (a *arena) newExpr(kind ExprKind, at Span, text string, args []*Expr) *Expr {
	if len(a.nodes) == cap(a.nodes) {
		a.nodes = make([]Expr, 0, arenaChunk)
	}
	a.nodes = a.nodes[:len(a.nodes)+1]
	e := &a.nodes[len(a.nodes)-1]
	e.Span, e.Kind, e.Symbol, e.Text, e.Args = at, kind, 0, text, a.keep(args)
	return e
}

func (a *arena) keep(list []*Expr) []*Expr {
	if len(list) == 0 {
		return nil
	}
	if len(a.lists)+len(list) > cap(a.lists) {
		a.lists = make([]*Expr, 0, max(arenaChunk, len(list)))
	}
	start := len(a.lists)
	a.lists = append(a.lists, list...)
	return slices.Clip(a.lists[start:])
}

// take returns the pending expressions from mark on.
func (a *arena) take(mark int) []*Expr {
	list := a.keep(a.pending[mark:])
	a.pending = a.pending[:mark]
	return list
}

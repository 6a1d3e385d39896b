// Package syntax reads OpenQASM 2 and 3 into trees, a statement at a time, and
// collects the problems that any stage finds in a program.
package syntax

// A Span is a run of bytes in the source.
type Span struct{ Start, End int32 }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, max(s.Start, last.End)} }

// ExprKind says what an expression is, and so which of its fields matter.
type ExprKind uint8

// A type is written as an expression too: a Name, or an Index of one.
const (
	Name       ExprKind = iota // Text
	Integer                    // Text
	Real                       // Text
	Imaginary                  // Text, without "im"
	Time                       // Text, with its unit
	BitString                  // Text, without quotes
	Physical                   // Text, as "$3"
	Unary                      // Text Args[0]
	Binary                     // Args[0] Text Args[1]
	Index                      // Args[0][Args[1:]]
	Range                      // start, step and end, each of which may be nil
	Set                        // {Args}
	Call                       // Args[0](Args[1:])
	Cast                       // Args[1] as the type Args[0]
	Measure                    // measure Args[0]
	DurationOf                 // durationof({…})
	Rank                       // #dim = Args[0]
)

// An Expr is an expression.
type Expr struct {
	Span
	Kind ExprKind
	// Symbol is for the compiler to note what a Name stands for.
	Symbol int32
	Text   string
	Args   []*Expr
}

// Root returns the expression that e indexes, or e itself.
func (e *Expr) Root() *Expr {
	for e.Kind == Index {
		e = e.Args[0]
	}
	return e
}

// A Stmt is a statement.
type Stmt interface{ Base() *Node }

// A Node is what every statement has.
type Node struct {
	Span
	Line int32
	// Broken is for the compiler to note that the statement has an error.
	Broken bool
}

// Base returns n.
func (n *Node) Base() *Node { return n }

// A Modifier is ctrl, negctrl, inv or pow. Arg may be nil.
type Modifier struct {
	Span
	Word string
	Arg  *Expr
}

// A Param is a parameter of a subroutine.
type Param struct {
	Type, Name *Expr
	ReadOnly   bool
}

// A Case is an arm of a switch. The default has no Values.
type Case struct {
	Values []*Expr
	Body   []Stmt
}

// A Term is a part of an observable's sum: a tensor product and its coefficient.
type Term struct {
	// Coefficient may be nil.
	Coefficient *Expr
	Negated     bool
	Factors     []Factor
}

// A Factor is an observable such as x(q[0]). Matrix is set if Name is hermitian.
// With no Operands it stands for each qubit in turn.
type Factor struct {
	Name, Matrix *Expr
	Operands     []*Expr
}

type (
	// Pragma is one of Amazon Braket's. Word is "unitary", "noise" or "result".
	Pragma struct {
		Node
		Word string
		// Name is the channel, or the type of result.
		Name *Expr
		// Args are numbers, or matrices as a Set of rows, or bit strings, or the
		// names of the inputs of a gradient.
		Args, Operands []*Expr
		Observable     []Term
	}

	// Bad stands for a statement whose error has been reported.
	Bad struct{ Node }

	// Include names a file.
	Include struct {
		Node
		Path string
	}

	// Declare declares qubits or a variable. Qualifier is "", "const", "input"
	// or "output".
	Declare struct {
		Node
		Qualifier         string
		Type, Name, Value *Expr
	}

	// Let declares an alias.
	Let struct {
		Node
		Name, Value *Expr
	}

	// GateDef defines a gate.
	GateDef struct {
		Node
		Name           *Expr
		Params, Qubits []*Expr
		Body           []Stmt
		Opaque         bool
		// Streamed is about the number of statements in a long body. Such a body is
		// not in Body: [Parser.Next] returns its statements next, and then nil.
		Streamed int
	}

	// Def defines a subroutine.
	Def struct {
		Node
		Name, Result *Expr
		Params       []Param
		Body         []Stmt
	}

	// GateCall applies a gate. With no operands it may call a subroutine.
	GateCall struct {
		Node
		Modifiers        []Modifier
		Name, Duration   *Expr
		Params, Operands []*Expr
	}

	// Directive is a reset, barrier, delay or nop.
	Directive struct {
		Node
		Word     string
		Duration *Expr
		Operands []*Expr
	}

	// Assign stores Value, or with no Target only evaluates it. Op is the
	// operator of a compound assignment, such as "+".
	Assign struct {
		Node
		Target, Value *Expr
		Op            string
	}

	// Block is a scope or a box.
	Block struct {
		Node
		Duration *Expr
		Body     []Stmt
	}

	// If is a branch.
	If struct {
		Node
		Condition  *Expr
		Then, Else []Stmt
	}

	// Switch is a branch of many arms.
	Switch struct {
		Node
		Value *Expr
		Cases []Case
	}

	// For is a loop over a range, a set, an array or bits. Type may be nil.
	For struct {
		Node
		Type, Name, Over *Expr
		Body             []Stmt
	}

	// While is a loop on a condition.
	While struct {
		Node
		Condition *Expr
		Body      []Stmt
	}

	// Jump is a break, continue, return or end.
	Jump struct {
		Node
		Word  string
		Value *Expr
	}
)

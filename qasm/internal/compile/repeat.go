package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/qasm/internal/syntax"
)

// Exported programs repeat a few hundred statements, such as cx q[0],q[1]; thousands of
// times. Within a run of gate calls the same text means the same operation, so it is
// compiled once. So is a text in which only plain decimal angles differ.

const (
	// minOpsToRemember spares short programs the cost of the table.
	minOpsToRemember               = 64
	maxRemembered, maxRepeatLength = 1 << 12, 96
)

// A pattern is a statement's text around its angles, or all of it if those are not plain decimals.
type pattern struct{ head, tail string }

// patternOf appends the angles that it leaves out to a list.
func patternOf(text string, angles []float64) (pattern, []float64) {
	head, rest, _ := strings.Cut(text, "(")
	list, tail, ok := strings.Cut(rest, ")")
	if !ok {
		return pattern{head: text}, nil
	}
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimPrefix(item, " ")
		if !isDecimal(strings.TrimPrefix(item, "-")) {
			return pattern{head: text}, nil
		}
		angle, err := strconv.ParseFloat(item, 64)
		if err != nil {
			return pattern{head: text}, nil
		}
		angles = append(angles, angle)
	}
	return pattern{head, tail}, angles
}

// isDecimal leaves out the forms that Go and OpenQASM might read differently.
func isDecimal(number string) bool {
	return strings.IndexByte(number, '.') > 0 && number[0]-'0' < 10 && !strings.ContainsAny(number, "_xX")
}

// repeatStatements compiles the next top-level statements, for as long as they are remembered.
func (c *compiler) repeatStatements() {
	var buffer [4]float64
	for len(c.remembered) > 0 {
		text := c.parser.Upcoming(maxRepeatLength)
		key, angles := patternOf(text, buffer[:0])
		index, ok := c.remembered[key]
		if !ok || angles != nil && len(angles) != len(c.out.Out[index].Params) {
			return
		}
		node := c.parser.Skip(text)
		c.at, c.out.Line = node.Span, node.Line
		c.try(func() {
			c.addWork(4)
			c.check(c.at, c.out.Repeat(index, angles))
		})
	}
}

// remember notes a top-level statement that has just been compiled, given the number
// of operations before it. Any but a gate call may change what a text means.
func (c *compiler) remember(s syntax.Stmt, opsBefore int) {
	call, ok := s.(*syntax.GateCall)
	if !ok || len(c.Errors) > 0 || !c.isConstantCall(call) || len(c.remembered) == maxRemembered {
		if len(c.remembered) > 0 {
			c.remembered = nil
		}
		return
	}
	text := c.Text[call.Start:call.End]
	if opsBefore < minOpsToRemember || len(c.out.Out) != opsBefore+1 || strings.ContainsAny(text, "\r\n") {
		return
	}
	key, angles := patternOf(text, nil)
	if angles != nil && !slices.Equal(angles, c.out.Out[opsBefore].Params) {
		return
	}
	if c.remembered == nil {
		c.remembered = map[pattern]int{}
	}
	c.remembered[key] = opsBefore
}

func (c *compiler) isConstantCall(call *syntax.GateCall) bool {
	if call.Broken || call.Modifiers != nil || call.Duration != nil {
		return false
	}
	gate := c.names.of(call.Name).gate
	return gate != nil && gate.Builtin != nil && !slices.ContainsFunc(call.Params, c.varies) && !slices.ContainsFunc(call.Operands, c.varies)
}

func (c *compiler) varies(e *syntax.Expr) bool {
	switch e.Kind {
	case syntax.Integer, syntax.Real, syntax.Physical:
		return false
	case syntax.Name:
		kind := c.names.of(e).kind
		return kind != constantSymbol && kind != qubitSymbol
	case syntax.Unary, syntax.Binary, syntax.Index:
		return slices.ContainsFunc(e.Args, c.varies)
	}
	return true
}

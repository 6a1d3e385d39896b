// Package expand turns calls of gates, with their modifiers, into the
// operations of a circuit. It runs while a program is compiled, and during a
// shot for a call whose angles depend on a measurement.
package expand

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qlab/qlab/qasm/internal/budget"
	"github.com/qlab/qlab/qasm/internal/classical"
	"github.com/qlab/qlab/sim/circuit"
)

// A Gate is a built-in gate, or a program's own.
type Gate struct {
	Name   string
	Params []string
	Qubits int
	// Builtin is nil for a gate that has a Body.
	Builtin *circuit.Gate
	// Body acts on qubits numbered from 0, with angles that are formulas of
	// the parameters.
	Body []Call
	// Depth counts the definitions inside one another, this one included.
	Depth int
	// UsesU marks version 3's U and the gates made of it. Tools differ on its phase.
	UsesU bool
	// IndexesQubit says that the body treats a qubit as a register, as CUDA-Q's gates may.
	IndexesQubit bool
	// traced says that the body uses a traced value other than through its parameters.
	traced bool
	// size is a lower bound on the operations that the body expands to.
	size int
}

// Builtin wraps a gate of the table.
func Builtin(g *circuit.Gate) *Gate {
	return &Gate{Name: g.Name, Params: g.Params, Qubits: g.Qubits, Builtin: g, size: 1}
}

// Append adds a call to the body.
func (g *Gate) Append(call Call) {
	g.Body = append(g.Body, call)
	g.traced = g.traced || call.Traced()
	g.size = min(g.size+call.Size(), budget.MaxOps+1)
	if call.Gate != nil {
		g.Depth = max(g.Depth, call.Gate.Depth+1)
		g.UsesU = g.UsesU || call.Gate.UsesU
		g.IndexesQubit = g.IndexesQubit || call.Gate.IndexesQubit
	}
}

// A Call applies a gate, or with no Gate is a barrier.
type Call struct {
	Gate   *Gate
	Params []classical.Value
	// Powers are the pow and inv modifiers, the innermost first.
	Powers []classical.Value
	// Controls has the state, 1 or 0, that each of the first qubits must have.
	Controls []bool
	Qubits   []int
}

// Known reports whether the call can be expanded before the run.
func (c *Call) Known() bool {
	for _, values := range [...][]classical.Value{c.Params, c.Powers} {
		for i := range values {
			if !values[i].Known() {
				return false
			}
		}
	}
	return true
}

// Traced reports whether the call depends on a traced value.
func (c *Call) Traced() bool {
	return c.Gate != nil && c.Gate.traced || slices.ContainsFunc(c.Params, classical.Value.Traced) || slices.ContainsFunc(c.Powers, classical.Value.Traced)
}

// Size returns a lower bound on the operations that the call expands to.
func (c *Call) Size() int {
	if c.Gate == nil || c.Gate.Builtin != nil {
		return 1
	}
	powers := make([]float64, len(c.Powers))
	for i, k := range c.Powers {
		if !k.Known() {
			return min(c.Gate.size, 1)
		}
		powers[i] = k.Float()
	}
	times, repeats := c.Gate.repeats(powers)
	if !repeats {
		return min(c.Gate.size, 1)
	}
	return int(min(math.Abs(times)*float64(c.Gate.size), budget.MaxOps+1))
}

// repeats reports whether powers of g are best made by repeating it, and how
// often: a negative count repeats the inverse.
func (g *Gate) repeats(powers []float64) (times float64, ok bool) {
	const maxRepeat = 1 << 12
	times = 1
	for _, k := range powers {
		if k != math.Trunc(k) {
			return 0, false
		}
		times = max(-math.MaxInt64, min(times*k, math.MaxInt64))
	}
	count := math.Abs(times)
	return times, count <= 1 || g.Qubits > maxMatrixQubits || count*float64(g.size) <= maxRepeat
}

// Format writes the call as an OpenQASM 3 statement.
func (c *Call) Format(gateName func(*Gate) string, qubitName func(int) string) string {
	var text strings.Builder
	for _, one := range c.Controls {
		if !one {
			text.WriteString("neg")
		}
		text.WriteString("ctrl @ ")
	}
	for i := range c.Powers {
		text.WriteString("pow(" + c.Powers[len(c.Powers)-1-i].String() + ") @ ")
	}
	if c.Gate == nil {
		text.WriteString("barrier")
	} else {
		text.WriteString(gateName(c.Gate))
	}
	if len(c.Params) > 0 {
		text.WriteString("(" + Join(c.Params, classical.Value.String) + ")")
	}
	return strings.TrimSpace(text.String()+" "+Join(c.Qubits, qubitName)) + ";"
}

// Join writes a list with commas.
func Join[T any](items []T, write func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return strings.Join(texts, ", ")
}

// OperandName names a qubit in a gate's definition: a, b, c and so on.
func OperandName(i int) string {
	if i < 5 {
		return string(rune('a' + i))
	}
	return "a" + strconv.Itoa(i)
}

// ParamNames names the parameters in a gate's definition.
func ParamNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = "p" + strconv.Itoa(i)
	}
	return names
}

// Heading writes a gate's definition up to its body.
func Heading(name string, params []string, qubits int) string {
	if len(params) > 0 {
		name += "(" + strings.Join(params, ", ") + ")"
	}
	operands := make([]string, qubits)
	for i := range operands {
		operands[i] = OperandName(i)
	}
	return "gate " + name + " " + strings.Join(operands, ", ")
}

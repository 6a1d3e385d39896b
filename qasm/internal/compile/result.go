package compile

import (
	"maps"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/qlab/qlab/qasm/internal/syntax"
	"github.com/qlab/qlab/sim/circuit"
)

const (
	maxHermitianQubits = 5
	maxResults         = 1024
)

// A pendingResult waits for the end of the program, when all its qubits are known.
type pendingResult struct {
	circuit.Result
	at syntax.Span
	// eachOf is set for an observable that stands for one result on each qubit: of
	// its Qubits, or else of the program.
	eachOf *circuit.Factor
}

func (c *compiler) result(s *syntax.Pragma) {
	c.hasResults = true
	text := strings.TrimSuffix(c.Text[s.Name.Start:s.End], ";")
	r := pendingResult{Result: circuit.Result{Type: s.Name.Text, Text: text, Line: int(s.Line), Qubits: c.targets(s.Operands)}, at: s.Span}
	for _, e := range s.Args {
		if r.Type == "amplitude" {
			r.States = append(r.States, e.Text)
			continue
		}
		if e.Kind != syntax.Name || !slices.Contains(c.inputNames, e.Text) {
			c.failf(e.Span, "a gradient is taken with respect to inputs, and '%s' is not one", c.Quote(e.Span))
		}
		r.Inputs = append(r.Inputs, e.Text)
	}
	for _, term := range s.Observable {
		r.Terms = append(r.Terms, c.term(term))
	}
	if len(r.Terms) > 1 && r.Type == "sample" {
		c.failf(s.Span, "a sum cannot be sampled: sample each of its terms, or ask for its expectation")
	}
	if len(r.Terms) == 1 && len(r.Terms[0].Factors) == 1 && !complete(r.Terms[0].Factors[0]) {
		r.eachOf = &r.Terms[0].Factors[0]
	}
	for _, term := range r.Terms {
		if r.eachOf == nil && slices.ContainsFunc(term.Factors, func(f circuit.Factor) bool { return !complete(f) }) {
			c.failf(s.Span, "each factor of a product or a sum needs its own qubit, as in x(q[0]) @ z(q[1])")
		}
	}
	c.results = append(c.results, r)
}

// complete reports whether a factor has as many qubits as its matrix acts on.
func complete(f circuit.Factor) bool {
	return len(f.Qubits) <= maxHermitianQubits && len(f.Matrix) == 1<<(2*len(f.Qubits))
}

func (c *compiler) term(s syntax.Term) circuit.Term {
	term := circuit.Term{Coefficient: 1}
	if s.Coefficient != nil {
		term.Coefficient = c.angle(s.Coefficient).Float()
	}
	if s.Negated {
		term.Coefficient = -term.Coefficient
	}
	var operands []*syntax.Expr
	for _, f := range s.Factors {
		operands = append(operands, f.Operands...)
		factor := circuit.Factor{Name: f.Name.Text, Qubits: c.targets(f.Operands)}
		switch factor.Name {
		case "hermitian":
			slices.Reverse(factor.Qubits)
			factor.Matrix = c.hermitian(f.Matrix, max(len(factor.Qubits), 1))
		case "i":
			factor.Matrix = circuit.Lookup("id").Matrix(nil)
		default:
			factor.Matrix = circuit.Lookup(factor.Name).Matrix(nil)
		}
		term.Factors = append(term.Factors, factor)
	}
	c.targets(operands) // refuses a qubit that is in two factors
	return term
}

func (c *compiler) hermitian(e *syntax.Expr, qubits int) circuit.Matrix {
	const tolerance = 1e-8
	m, order := c.matrix(e, qubits, maxHermitianQubits), 1<<qubits
	for i, entry := range m {
		mirrored := cmplx.Conj(m[i%order*order+i/order])
		if cmplx.Abs(entry-mirrored) > tolerance*max(cmplx.Abs(entry), 1) {
			c.failf(e.Span, "this matrix is not Hermitian: entry [%d][%d] must be the conjugate of entry [%[2]d][%[1]d]", i/order, i%order)
		}
	}
	return m
}

// finishResults gives the circuit its results, and measures in their bases.
func (c *compiler) finishResults() {
	if len(c.results) == 0 {
		return
	}
	all := c.wires.span(0, c.circuit.NumQubits)
	if c.physicalUse != nil && c.physical == nil {
		all = slices.Sorted(maps.Keys(c.physicalUse))
	}
	var results []pendingResult
	for _, r := range c.results {
		if r.Qubits == nil && r.Terms == nil {
			r.Qubits = all
		}
		for _, state := range r.States {
			if len(state) != len(all) || strings.Trim(state, "01") != "" {
				c.failf(r.at, "the basis state %q needs a 0 or a 1 for each of the program's %s", syntax.Clip(state), count(len(all), "qubit"))
			}
		}
		results = append(results, c.onEachTarget(r, all)...)
		if len(results) > maxResults {
			c.failf(r.at, "the program exceeds the limit of %d results", maxResults)
		}
	}
	c.measureInBases(results)
	for _, r := range results {
		c.circuit.Results = append(c.circuit.Results, r.Result)
	}
}

func (c *compiler) onEachTarget(r pendingResult, all []int) (each []pendingResult) {
	if r.eachOf == nil {
		return []pendingResult{r}
	}
	if r.eachOf.Qubits != nil {
		all = r.eachOf.Qubits
	}
	for _, q := range all[:min(len(all), maxResults+1)] {
		one, factor := r, *r.eachOf
		factor.Qubits = []int{q}
		one.Text = r.Type + " " + factor.Name + "(" + c.circuit.QubitName(q) + ")"
		one.Terms = []circuit.Term{{Coefficient: r.Terms[0].Coefficient, Factors: []circuit.Factor{factor}}}
		each = append(each, one)
	}
	return each
}

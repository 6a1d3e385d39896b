package tutor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/qlab/qlab/lab/internal/wording"
	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// A check is a spec made ready to grade with.
type check struct {
	*spec
	trials []trial
	// parts are what a wrong answer may lack. They are listed on first use.
	parts func() []part
}

// A trial is one run that an answer must get right.
type trial struct {
	row
	start  vector // of all qubits: the input, after the setup and a scenario
	oracle circuit.Matrix
	// inputs hold the row's input, and outputs must hold its state.
	inputs, outputs []int
	scenario        string
}

// build works out a spec's trials. The solution stands in for the target of
// "unitary: solution".
func (s *spec) build(solution string) (*check, error) {
	rows, inputs, err := s.allRows(solution)
	if err != nil {
		return nil, err
	}
	scenarios := s.scenarios
	if scenarios == nil {
		scenarios = []snippet{{}}
	}
	setup, err := s.compile(s.setup)
	if err != nil {
		return nil, err
	}
	k := &check{spec: s}
	k.parts = sync.OnceValue(func() []part { return k.likelyParts(solution) })
	for _, scenario := range scenarios {
		disturbance, err := s.compile(scenario)
		if err != nil {
			return nil, err
		}
		before := withOps(setup, slices.Concat(setup.Ops, disturbance.Ops))
		for _, r := range rows {
			t, err := s.newTrial(r, inputs, before)
			if err != nil {
				return nil, err
			}
			t.scenario = scenario.name
			k.trials = append(k.trials, t)
		}
	}
	return k, nil
}

func (s *spec) newTrial(r row, inputs []int, before *circuit.Circuit) (t trial, err error) {
	t = trial{row: r, start: basis(s.qubits, 0)}
	if r.input != nil {
		t.inputs, err = qubitsHolding(r.input, inputs)
		if err != nil {
			return t, r.place.errorf("inputs: %w", err)
		}
		t.start = r.input.placed(t.inputs, s.qubits)
	}
	if r.state != nil {
		t.outputs, err = qubitsHolding(r.state, s.outputs)
		if err != nil {
			return t, r.place.errorf("outputs: %w", err)
		}
	}
	if s.hidden != nil {
		t.oracle, err = s.oracleMatrix(r.snippet)
		if err != nil {
			return t, err
		}
	}
	t.start, err = evolve(before, t.start)
	return t, err
}

// qubitsHolding returns the qubits that a state is of: those named, or the first.
func qubitsHolding(v vector, named []int) ([]int, error) {
	if named == nil {
		return firstQubits(v.qubits()), nil
	}
	if len(named) != v.qubits() {
		return nil, fmt.Errorf("it names %s, and this state has %d", wording.Count(len(named), "qubit"), v.qubits())
	}
	return named, nil
}

// allRows returns the rows that the goal comes to, and the qubits that hold
// their inputs.
func (s *spec) allRows(solution string) (rows []row, inputs []int, err error) {
	inputs = s.inputs
	var image func(vector) (vector, error)
	switch s.goal {
	case "oracle":
		inputs = firstQubits(len(inputs) + 1)
		image = s.applyOracle
	case "phase oracle":
		image = s.applyOracle
	case "protocol":
		image = func(v vector) (vector, error) { return v, nil }
	case "unitary":
		if inputs == nil {
			inputs = firstQubits(s.qubits)
		}
		image, err = s.targetImage(solution, inputs)
		if err != nil {
			return nil, nil, err
		}
	default:
		return slices.Concat(s.rows, s.hidden), inputs, nil
	}
	for _, input := range probes(len(inputs)) {
		state, err := image(input)
		if err != nil {
			return nil, nil, err
		}
		rows = append(rows, row{snippet: snippet{place: s.place}, input: input, state: state})
	}
	return rows, inputs, nil
}

// probes returns inputs that settle what a circuit does to every input, even
// one that measures. The basis states leave only a phase free on each, and
// their sums with |0…0⟩ tie those phases together.
func probes(qubits int) []vector {
	var inputs []vector
	for i := range 1 << qubits {
		inputs = append(inputs, basis(qubits, i))
	}
	for i := 1; i < 1<<qubits; i++ {
		pair := make(vector, 1<<qubits)
		pair[0], pair[i] = 1/math.Sqrt2, 1/math.Sqrt2
		inputs = append(inputs, pair)
	}
	return inputs
}

// applyOracle gives what the marked inputs' oracle makes of v, with any
// further qubits left in |0⟩.
func (s *spec) applyOracle(v vector) (vector, error) {
	out, target := make(vector, 1<<s.qubits), 1<<len(s.inputs)
	for i, a := range v {
		switch {
		case !slices.Contains(s.marked, i%target):
			out[i] = a
		case s.goal == "oracle":
			out[i^target] = a
		default:
			out[i] = -a
		}
	}
	return out, nil
}

func (s *spec) targetImage(solution string, inputs []int) (func(vector) (vector, error), error) {
	target := s.target
	if target.text == "solution" {
		target.text = solution
	}
	c, err := s.compile(target)
	return func(v vector) (vector, error) {
		state, err := evolve(c, v.placed(inputs, s.qubits))
		if err != nil || s.outputs == nil {
			return state, err
		}
		state = state.part(s.outputs)
		if state == nil {
			return nil, target.place.errorf("this leaves the outputs entangled with other qubits")
		}
		return state, nil
	}, err
}

// compile reads gates that a check block gives for the register q.
func (s *spec) compile(gates snippet) (*circuit.Circuit, error) {
	source := gates.text
	if !isProgram(source) {
		source = fmt.Sprintf("%squbit[%d] q;\n%s", header, s.qubits, source)
	}
	c, diagnostics := qasm.Compile(source, qasm.Options{})
	if c == nil {
		return nil, gates.place.errorf("%s", firstError(diagnostics).Message)
	}
	c = withoutFinalMeasurements(c)
	if c.NumQubits != s.qubits || slices.ContainsFunc(c.Ops, func(op circuit.Op) bool { return op.Kind != circuit.Apply }) {
		return nil, gates.place.errorf("only gates on the %s of q may stand here", wording.Count(s.qubits, "qubit"))
	}
	return c, nil
}

// oracleMatrix works out a hidden oracle from its gates.
func (s *spec) oracleMatrix(body snippet) (circuit.Matrix, error) {
	n := len(s.operands)
	body.text = fmt.Sprintf("gate oracle %s { %s }\noracle %s;",
		strings.Join(s.operands, ", "), body.text, strings.Join(starterNames(firstQubits(n)), ", "))
	c, err := s.compile(body)
	if err != nil {
		return nil, err
	}
	m := make(circuit.Matrix, 1<<(2*n))
	for column := range 1 << n {
		image, err := evolve(c, basis(s.qubits, column))
		if err != nil {
			return nil, err
		}
		for r := range 1 << n {
			m[r<<n|column] = image[r]
		}
	}
	return m, nil
}

// evolve applies a check's own gates. The result is kept for every later
// answer, so no one caller's context may cut it short.
func evolve(c *circuit.Circuit, v vector) (vector, error) {
	if len(c.Ops) == 0 {
		return v, nil
	}
	branches, err := sim.Branches(context.Background(), c, v)
	if err != nil {
		return nil, err
	}
	if len(branches) != 1 {
		return nil, errors.New("the gates of a check may not measure")
	}
	return branches[0].State, nil
}

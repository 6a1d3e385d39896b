package qasm_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

func eachSeed(t *testing.T, seeds uint64, property func(t *testing.T, r *rand.Rand)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { property(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomAngle(r *rand.Rand) float64 {
	return pick(r, r.Float64()*14-7, r.Float64()*14-7, float64(r.IntN(17)-8)*math.Pi/4, r.Float64()*1e-9)
}

// randomCircuit uses every kind of gate that a circuit can hold.
func randomCircuit(r *rand.Rand, qubits, gates int) *circuit.Circuit {
	c := circuit.New(qubits, 0)
	for len(c.Ops) < gates {
		g := pick(r, circuit.Gates()...)
		if g.Version3 != nil && r.IntN(2) == 0 {
			g = g.Version3
		} else if qubits > 2 && r.IntN(20) == 0 {
			g = circuit.Composite(pick(r, "own", "h", "q", "if"), 2, randomCircuit(r, 2, 3).Ops)
		}
		if g.Qubits > qubits {
			continue
		}
		order := r.Perm(qubits)
		op := circuit.Op{Gate: g, Qubits: order[:g.Qubits]}
		for range g.Params {
			op.Params = append(op.Params, randomAngle(r))
		}
		for r.IntN(4) == 0 {
			op.Gate, op.Params = op.Gate.Power(op.Params, pick(r, -1, 2, -3, 0.5, -0.3))
		}
		for _, q := range order[g.Qubits:] {
			*pick(r, &op.Controls, &op.NegControls, new(uint64), new(uint64), new(uint64)) |= 1 << q
		}
		c.Ops = append(c.Ops, op)
	}
	return c
}

func TestPrintThenCompileKeepsTheState(t *testing.T) {
	eachSeed(t, 200, func(t *testing.T, r *rand.Rand) {
		c := randomCircuit(r, 1+r.IntN(5), 30)
		c.QubitRegisters[0].Name = pick(r, "q", "x", "in", "rzz", "pi")
		printed := qasm.Print(c)
		again, diagnostics := qasm.Compile(printed, qasm.Options{})
		if len(diagnostics) != 1 || diagnostics[0].Code != "NO_MEASUREMENT" {
			t.Fatalf("the text is not portable:\n%s\n%s", rendered(printed, diagnostics), printed)
		}
		expectMatrix(t, stateOf(t, again), stateOf(t, c))
	})
}

// The matrices below are 4×4, on qubits a and b.
func multiply(factors ...circuit.Matrix) circuit.Matrix {
	product := circuit.Matrix{0: 1, 5: 1, 10: 1, 15: 1}
	for _, m := range factors {
		next := make(circuit.Matrix, 16)
		for i := range 64 {
			row, column, k := i>>4, i>>2&3, i&3
			next[4*row+column] += product[4*row+k] * m[4*k+column]
		}
		product = next
	}
	return product
}

func adjoint(m circuit.Matrix) circuit.Matrix {
	out := make(circuit.Matrix, 16)
	for i, entry := range m {
		out[i%4*4+i/4] = cmplx.Conj(entry)
	}
	return out
}

// controlled puts m under a third, highest qubit that must be in a state.
func controlled(m circuit.Matrix, state int) circuit.Matrix {
	out := make(circuit.Matrix, 64)
	for i := range 8 {
		out[9*i] = 1
	}
	for i, entry := range m {
		out[(4*state+i/4)*8+4*state+i%4] = entry
	}
	return out
}

// randomGate returns a call on q[0] and q[1] with its operands left as %s, and
// the definitions that it needs.
func randomGate(r *rand.Rand) (definitions, call string) {
	random := strings.NewReplacer("q[0]", "a", "q[1]", "b").Replace(qasm.Print(randomCircuit(r, 2, 1+r.IntN(5))))
	definitions, body, _ := strings.Cut(strings.SplitN(random, "\n", 3)[2], "qubit[2] q;\n")
	if r.IntN(2) == 0 {
		return definitions + "gate inner(t) a, b { rx(t / 2) b; " + body + "} gate mine(t) a, b { inv @ inner(t) b, a; gphase(t); }",
			fmt.Sprintf("mine(%v) %%sq[0], q[1];", randomAngle(r))
	}
	for {
		if g := pick(r, circuit.Gates()...); g.Qubits == 1 || g.Qubits == 2 {
			angles := make([]string, len(g.Params))
			for i := range angles {
				angles[i] = fmt.Sprint(randomAngle(r))
			}
			return "", g.Name + "(" + strings.Join(angles, ",") + ") %s" + []string{1: "q[1];", 2: "q[0], q[1];"}[g.Qubits]
		}
	}
}

func TestModifiersAgreeWithTheMatrices(t *testing.T) {
	eachSeed(t, 300, func(t *testing.T, r *rand.Rand) {
		definitions, call := randomGate(r)
		with := func(modifiers string) circuit.Matrix {
			qubits, control := 2, ""
			if strings.Contains(modifiers, "ctrl") {
				qubits, control = 3, "q[2], "
			}
			source := fmt.Sprintf("%s%s qubit[%d] q; %s %s", header, definitions, qubits, modifiers, fmt.Sprintf(call, control))
			return matrixOf(mustCompile(t, source, qasm.Options{}))
		}
		m, root := with(""), with("pow(1.0/3) @")
		expectMatrix(t, with("inv @"), adjoint(m))
		expectMatrix(t, with("pow(0) @"), multiply())
		expectMatrix(t, with("pow(3) @"), multiply(m, m, m))
		expectMatrix(t, with("pow(-2) @"), adjoint(multiply(m, m)))
		expectMatrix(t, with("pow(5001) @ inv @"), multiply(with("pow(-5000) @"), adjoint(m)))
		expectMatrix(t, multiply(root, root, root), m)
		expectMatrix(t, with("inv @ pow(1.0/3) @"), adjoint(root))
		expectMatrix(t, with("ctrl @"), controlled(m, 1))
		expectMatrix(t, with("negctrl @ inv @"), controlled(adjoint(m), 0))
		expectMatrix(t, with("pow(1.0/3) @ ctrl @"), controlled(root, 1))
	})
}

func TestFractionalPowersTakeThePrincipalBranch(t *testing.T) {
	for power, same := range map[string]string{
		"pow(0.5) @ z": "s", "pow(0.5) @ x": "sx", "pow(0.25) @ own": "t", "pow(0.5) @ p(3*pi/2)": "tdg", "pow(0.5) @ p(-pi)": "s",
	} {
		matrix := func(gate string) circuit.Matrix {
			return matrixOf(mustCompile(t, header+"gate own a { s a; s a; } qubit q;"+gate+" q;", qasm.Options{}))
		}
		expectMatrix(t, matrix(power), matrix(same))
	}
}

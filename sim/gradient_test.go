package sim_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

func anglesOf(c *circuit.Circuit) (angles []circuit.Angle) {
	c.Walk(func(op *circuit.Op) {
		for i := range op.Params {
			if op.Gate.Base == nil {
				angles = append(angles, circuit.Angle{Op: op, Param: i})
			}
		}
	})
	return angles
}

func randomHamiltonian(r reference.Random, qubits int) string {
	text := "0.7"
	for range 1 + r.IntN(12) {
		text += fmt.Sprintf(" %+.3f", r.NormFloat64())
		letters := []string{"XYZ", "Z"}[r.IntN(2)]
		for _, q := range r.Perm(qubits)[:1+r.IntN(min(qubits, 3))] {
			text += fmt.Sprintf(" %c%d", letters[r.IntN(len(letters))], q)
		}
	}
	return text
}

func expectGradient(t *testing.T, c *circuit.Circuit, opts sim.Options, tolerance float64) {
	t.Helper()
	angles := anglesOf(c)
	gradient, err := sim.PrepareGradient(t.Context(), c, angles, opts)
	if err != nil {
		t.Fatal(err)
	}
	values, derivatives, err := gradient.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	opts.Precision = sim.F64
	for o, want := range run(t, c, opts).Expectations {
		if !(math.Abs(values[o]-want) < tolerance) {
			t.Fatalf("%v is %g, want %g", opts.Observables[o], values[o], want)
		}
	}
	const step = 1e-5
	for i, angle := range angles {
		param := &angle.Op.Params[angle.Param]
		at := *param
		*param = at + step
		above := run(t, c, opts).Expectations
		*param = at - step
		below := run(t, c, opts).Expectations
		*param = at
		for o := range above {
			if want := (above[o] - below[o]) / (2 * step); !(math.Abs(derivatives[o][i]-want) < tolerance) {
				t.Fatalf("the derivative of %v by angle %d of %s is %g, want %g", opts.Observables[o], angle.Param, angle.Op.Gate.Name, derivatives[o][i], want)
			}
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	eachPath(t, func(t *testing.T) {
		for seed := range 60 {
			r := reference.Seeded(seed)
			qubits := 1 + seed%7
			c := circuit.New(qubits, 0)
			c.Ops = r.Gates(max(qubits-seed%2, 1), 1+r.IntN(40))
			opts := sim.Options{Observables: observables(t, qubits, randomHamiltonian(r, qubits), randomHamiltonian(r, qubits), "2")}
			expectGradient(t, c, opts, 1e-7)
			opts.Precision = sim.F32
			if seed%5 == 0 {
				expectGradient(t, c, opts, 1e-3)
			}
		}
	})
}

// isingAnsatz has layers of ry and rz with a chain of cx between them, and an Ising energy.
func isingAnsatz(qubits, layers int, angle func() float64) (*circuit.Circuit, string) {
	c, terms := circuit.New(qubits, 0), []string{}
	for layer := range layers {
		for q := range qubits {
			c.Add("ry", []float64{angle()}, q)
			c.Add("rz", []float64{angle()}, q)
		}
		for q := 1; q < qubits && layer < layers-1; q++ {
			c.Add("cx", nil, q-1, q)
		}
	}
	for q := range qubits {
		terms = append(terms, fmt.Sprintf("Z%d Z%d + 0.5 X%[1]d", q, (q+1)%qubits))
	}
	return c, strings.Join(terms, " + ")
}

// From 16 qubits a state starts as a list, and its qubits may never reach memory.
func TestGradientsOfWideStates(t *testing.T) {
	skipIfShort(t)
	for _, angle := range []func() float64{reference.Seeded(1).NormFloat64, func() float64 { return 0 }, func() float64 { return math.Pi }} {
		c, energy := isingAnsatz(17, 2, angle)
		expectGradient(t, c, sim.Options{Observables: observables(t, 17, energy)}, 1e-7)
	}
}

func TestTheAdjointMethodSaysWhyItDoesNotApply(t *testing.T) {
	c := circuit.New(1, 1)
	c.Ops = append(c.Ops, circuit.Op{Kind: circuit.Reset, Qubits: []int{0}})
	c.Add("rx", []float64{1}, 0)
	c.Measure(0, 0)
	opts := sim.Options{Observables: observables(t, 1, "Z")}
	expectGradient(t, c, opts, 1e-7)
	c.Add("h", nil, 0)
	if _, err := sim.PrepareGradient(t.Context(), c, nil, opts); err == nil || !strings.Contains(err.Error(), "mid-circuit measurement") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkGradient differentiates a 20-qubit ansatz by its 200 angles.
func BenchmarkGradient(b *testing.B) {
	c, energy := isingAnsatz(20, 5, reference.Seeded(1).NormFloat64)
	observable, _ := sim.ParseObservable(energy, 20)
	angles, opts := anglesOf(c), sim.Options{Observables: []sim.Observable{observable}}
	b.Run("adjoint", func(b *testing.B) {
		for b.Loop() {
			gradient, err := sim.PrepareGradient(b.Context(), c, angles, opts)
			if err == nil {
				_, _, err = gradient.Run(b.Context())
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("shifts", func(b *testing.B) {
		for b.Loop() {
			for _, angle := range angles {
				for _, shift := range []float64{math.Pi / 2, -math.Pi / 2} {
					angle.Op.Params[0] += shift
					if _, err := sim.Run(b.Context(), c, opts); err != nil {
						b.Fatal(err)
					}
					angle.Op.Params[0] -= shift
				}
			}
		}
	})
}

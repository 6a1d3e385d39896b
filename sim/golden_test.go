package sim_test

import (
	"encoding/json"
	"maps"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/reference"
)

// A golden is a circuit and what Qiskit Aer made of it.
type golden struct {
	Name         string
	Qubits, Bits int
	Ops          []goldenOp

	Indices                             []int
	Amplitudes                          [][2]float64
	Expectations, Counts, Probabilities map[string]float64
}

type goldenOp struct {
	Name   string
	Qubits []int
	Params []float64
	Bit    int
	Kraus  [][][2]float64
	Body   []goldenOp
}

func goldens(t *testing.T, file string, count int) []golden {
	t.Helper()
	var parsed struct{ Cases []golden }
	data, err := os.ReadFile("../testdata/aer/" + file + ".json")
	if err == nil {
		err = json.Unmarshal(data, &parsed)
	}
	if err != nil || len(parsed.Cases) != count {
		t.Fatalf("read %d of %d cases (%v); scripts/engine_goldens.py writes them", len(parsed.Cases), count, err)
	}
	return parsed.Cases
}

func complexes(pairs [][2]float64) (numbers []complex128) {
	for _, pair := range pairs {
		numbers = append(numbers, complex(pair[0], pair[1]))
	}
	return numbers
}

func (g golden) circuit(ops []goldenOp) *circuit.Circuit {
	b := build(g.Qubits, g.Bits)
	for _, op := range ops {
		switch op.Name {
		case "measure":
			b.Measure(op.Qubits[0], op.Bit)
		case "reset":
			b.reset(op.Qubits[0])
		case "if":
			b.when(circuit.If, op.Bit, g.circuit(op.Body).Ops...)
		case "kraus":
			var kraus []circuit.Matrix
			for _, m := range op.Kraus {
				kraus = append(kraus, complexes(m))
			}
			b.noise(kraus, op.Qubits...)
		default:
			b.Add(op.Name, op.Params, op.Qubits...)
		}
	}
	return b.Circuit
}

// run checks the expectations, and returns the rest of the result.
func (g golden) run(t *testing.T, opts sim.Options, tolerance float64) *sim.Result {
	t.Helper()
	paulis := slices.Sorted(maps.Keys(g.Expectations))
	opts.Observables = observables(t, g.Qubits, paulis...)
	result := run(t, g.circuit(g.Ops), opts)
	for i, pauli := range paulis {
		if got, want := result.Expectations[i], g.Expectations[pauli]; !(math.Abs(got-want) < tolerance) {
			t.Errorf("%s: ⟨%s⟩ is %g, and Aer has %g", g.Name, pauli, got, want)
		}
	}
	return result
}

func TestStatesAgreeWithAer(t *testing.T) {
	skipIfShort(t)
	cases := goldens(t, "states", 9)
	eachPath(t, func(t *testing.T) {
		for precision, tolerance := range map[sim.Precision]float64{sim.F64: 1e-10, sim.F32: 1e-5} {
			for _, g := range cases {
				state := g.run(t, sim.Options{Precision: precision, KeepState: true}, tolerance).State
				got, want := make(reference.State, len(g.Indices)), reference.State(complexes(g.Amplitudes))
				for i, index := range g.Indices {
					state.Read(got[i:i+1], index)
				}
				phase := cmplx.Rect(1, cmplx.Phase(got.Overlap(want)))
				if distance := got.Apply([]complex128{phase}, nil, 0, 0).Distance(want); !(distance < tolerance) {
					t.Errorf("%s in %s is off by %g", g.Name, precision, distance)
				}
			}
		}
	})
}

func TestCountsAgreeWithAer(t *testing.T) {
	cases := goldens(t, "counts", 4)
	eachPath(t, func(t *testing.T) {
		for _, g := range cases {
			theirs, shots := map[string]float64{}, total(g.Counts)
			for outcome, count := range g.Counts {
				theirs[outcome] = count / shots
			}
			for seed, precision := range []sim.Precision{sim.F64, sim.F32} {
				ours := countsOf(run(t, g.circuit(g.Ops), sim.Options{Shots: 50_000, Seed: uint64(seed), Precision: precision}))
				if chance := chiSquared(ours, theirs, shots); !(chance > unlikely) {
					t.Errorf("%s in %s: counts have a chance of %g:\n%v\nAer has\n%v", g.Name, precision, chance, ours, g.Counts)
				}
			}
		}
	})
}

func TestNoiseAgreesWithAer(t *testing.T) {
	skipIfShort(t)
	for _, g := range goldens(t, "noise", 6) {
		c := g.circuit(g.Ops)
		eachPath(t, func(t *testing.T) {
			checkProbabilities(t, g.Name, c, g.Probabilities)
			checkCounts(t, g.Name, countsOf(g.run(t, sim.Options{Shots: 50_000}, 1e-10)), g.Probabilities)
		})
		// So few shots are followed as statevectors, and not as a density matrix.
		trajectories := map[string]float64{}
		for seed := range uint64(400) {
			for outcome, count := range countsOf(run(t, c, sim.Options{Shots: 15, Seed: seed})) {
				trajectories[outcome] += count
			}
		}
		checkCounts(t, g.Name+" by trajectories", trajectories, g.Probabilities)
	}
}

package clifford_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/reference"
)

var gate = methodtest.Gate

func translate(ops ...circuit.Op) (elementary []circuit.Op, err error) {
	var t clifford.Translator
	for i := range ops {
		gates, err := t.Gate(&ops[i])
		if err != nil {
			return nil, err
		}
		for _, g := range gates {
			elementary = append(elementary, g.Op())
		}
	}
	return elementary, t.FinishAll()
}

func checkTranslation(t *testing.T, seed int, ops []circuit.Op, qubits []int) {
	t.Helper()
	elementary, err := translate(ops...)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	got, want := reference.State(circuit.Product(elementary, qubits)), reference.State(circuit.Product(ops, qubits))
	overlap := cmplx.Abs(got.Overlap(want)) / want.Weight()
	if math.Abs(overlap-1) > 1e-12 {
		t.Fatalf("seed %d: the unitaries overlap by %g", seed, overlap)
	}
}

func TestEverySpellingKeepsItsUnitary(t *testing.T) {
	for seed := range 300 {
		r := reference.Seeded(seed)
		qubits := 1 + seed%4
		checkTranslation(t, seed, methodtest.CliffordGates(r, qubits, 12), r.Perm(qubits))
	}
}

// A transpiler may put any gate and its inverse between two blocks, and merge each into its block.
func TestBlocksThatAreCliffordUpToTheirNeighbours(t *testing.T) {
	for seed := range 100 {
		r := reference.Seeded(seed)
		var ops []circuit.Op
		owed := make([][]circuit.Op, 4)
		for range 8 {
			pair := r.Perm(4)[:2]
			dense := circuit.Unitary("block", circuit.Product(methodtest.CliffordGates(r, 2, 6), []int{0, 1}))
			block := slices.Concat(owed[pair[0]], owed[pair[1]], []circuit.Op{{Gate: dense, Qubits: pair}})
			for _, q := range pair {
				turn := circuit.Unitary("turn", r.Unitary(1))
				undo, _ := turn.Inverse(nil)
				block, owed[q] = append(block, circuit.Op{Gate: turn, Qubits: []int{q}}), []circuit.Op{{Gate: undo, Qubits: []int{q}}}
			}
			ops = append(ops, circuit.Op{Gate: circuit.Unitary("merged", circuit.Product(block, pair)), Qubits: pair})
		}
		checkTranslation(t, seed, append(ops, slices.Concat(owed...)...), []int{0, 1, 2, 3})
	}
}

func TestCommonGatesStaySingle(t *testing.T) {
	for _, name := range []string{"x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cz", "swap"} {
		got, err := translate(gate(name, nil, []int{700, 3}[:circuit.Lookup(name).Qubits]...))
		if err != nil || len(got) != 1 || got[0].Gate.Name != name {
			t.Errorf("%s became %d gates, %v", name, len(got), err)
		}
	}
}

func TestRoundedAnglesPassAndSmallRotationsDoNot(t *testing.T) {
	for _, angle := range []float64{1.5707963267949, 4.71238898038469, 101 * math.Pi / 2} {
		if _, err := translate(gate("rx", []float64{angle}, 0)); err != nil {
			t.Error(err)
		}
	}
	toffoli := gate("cx", nil, 0, 1)
	toffoli.AddControl(99, false)
	toffoli.Line = 7
	for want, ops := range map[string][]circuit.Op{
		"gate rz(1e-12) is not a Clifford gate":             {gate("rz", []float64{1e-12}, 0)},
		"gate rz(1e-13) is not a Clifford gate":             slices.Repeat([]circuit.Op{gate("rz", []float64{1e-13}, 0)}, 200_000),
		"gate ry(1.5707963) is not a Clifford gate":         {gate("ry", []float64{1.5707963}, 0)},
		"gate u(0, NaN, 0) is not a Clifford gate":          {gate("u", []float64{0, math.NaN(), 0}, 0)},
		"line 7: gate controlled cx is not a Clifford gate": {toffoli},
		"gate t is not a Clifford gate":                     {gate("t", nil, 1), gate("cx", nil, 0, 1), gate("tdg", nil, 1), gate("cx", nil, 1, 2)},
	} {
		_, err := translate(ops...)
		if !errors.Is(err, method.ErrUnsupported) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

package tableau

import (
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/clifford"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
)

const width = 200 // four words, the last of them not full

func randomGates(r reference.Random, count, reach int) (gates []clifford.Gate) {
	for range count {
		g := clifford.Gate{Kind: clifford.Kind(r.IntN(int(clifford.Swap) + 1)), A: r.Int32N(width)}
		g.B = g.A
		if g.Kind >= clifford.CX {
			g.B = (g.A + 1 + int32(r.IntN(reach))) % width
		}
		gates = append(gates, g)
	}
	return gates
}

func (t *Tableau) applyAll(gates []clifford.Gate) *Tableau {
	for _, g := range gates {
		t.Apply(g)
	}
	return t
}

func TestDifferenceFindsOneWrongGate(t *testing.T) {
	r := reference.Seeded(1)
	gates := randomGates(r, 5000, width-1)
	undone := New(width).applyAll(gates)
	for _, g := range slices.Backward(gates) {
		undone.Apply(g.Inverse())
	}
	if f, differ := undone.Difference(New(width)); differ {
		t.Errorf("a circuit and its inverse change %v", f)
	}
	flipped := New(width).applyAll(gates)
	flipped.Apply(clifford.Gate{Kind: clifford.X, A: 150, B: 150})
	if f, differ := flipped.Difference(New(width).applyAll(gates)); !differ || f != (pauli.Factor{Qubit: 150, Letter: pauli.Z}) {
		t.Errorf("an extra X gives %v, %v", differ, f)
	}
}

// The stabilizers are followed forwards as 64 lanes, which shares no code with the tableau.
func TestCollapseKeepsTheStabilizersThatCommute(t *testing.T) {
	for seed := range 20 {
		r := reference.Seeded(seed)
		x, z := make([]uint64, width), make([]uint64, width)
		for q := range z {
			z[q] = r.Uint64() & r.Uint64() & r.Uint64() & r.Uint64()
		}
		state, negative, lost := New(width), uint64(0), uint64(0)
		for range 3 {
			for _, g := range randomGates(r, 1000, 1+seed*seed%(width-1)) {
				state.Apply(g)
				negative ^= g.Conjugate(x, z)
			}
			q := r.IntN(width)
			one, certain := state.Peek(q)
			one = one || !certain && r.IntN(2) == 0
			state.Collapse(q, one)
			lost |= x[q]
			if after, certain := state.Peek(q); after != one || !certain {
				t.Fatalf("seed %d: a second measurement differs", seed)
			}
		}
		for lane := range 64 {
			var s pauli.String
			for q := range width {
				s = append(s, pauli.Factor{Qubit: q, Letter: pauli.Letter(x[q]>>lane&1 | z[q]>>lane&1<<1)})
			}
			if got := state.Expect(s); lost>>lane&1 == 0 && got != 1-2*float64(negative>>lane&1) {
				t.Fatalf("seed %d: stabilizer %d has the expectation %g", seed, lane, got)
			}
		}
	}
}

func TestEverySampleIsPossible(t *testing.T) {
	for seed := range 20 {
		r := reference.Seeded(seed)
		state, qubits := New(width).applyAll(randomGates(r, 150*seed, 1+seed*seed%(width-1))), r.Perm(width)
		table, err := state.Sample(t.Context(), qubits, []uint64{r.Uint64(), r.Uint64()})
		if err != nil {
			t.Fatal(err)
		}
		var measured *Tableau
		for shot := range table.Rows {
			measured = state.CopyTo(measured)
			for i, q := range qubits {
				one, certain := measured.Peek(q)
				if certain && one != table.Get(shot, i) {
					t.Fatalf("seed %d: qubit %d cannot have its result after those before it", seed, q)
				}
				measured.Collapse(q, table.Get(shot, i))
			}
		}
	}
}

func TestAPreimageBecomesItsPauli(t *testing.T) {
	gates := randomGates(reference.Seeded(1), 2000, width-1)
	var ops []circuit.Op
	for _, g := range gates {
		ops = append(ops, g.Op())
	}
	unitary, err := Of(t.Context(), width, ops)
	if err != nil {
		t.Fatal(err)
	}
	for row := range 2 * width {
		s, negative := unitary.Preimage(row/2, pauli.X<<(row%2))
		parts, want := [2][width]uint64{}, [2][width]uint64{}
		for _, f := range s {
			parts[0][f.Qubit], parts[1][f.Qubit] = uint64(f.Letter&1), uint64(f.Letter>>1)
		}
		for _, g := range gates {
			negative = negative != (g.Conjugate(parts[0][:], parts[1][:]) == 1)
		}
		want[row%2][row/2] = 1
		if negative || parts != want {
			t.Fatalf("row %d does not come back", row)
		}
	}
}

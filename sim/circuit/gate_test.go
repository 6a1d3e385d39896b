package circuit

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func allGates() []*Gate {
	all := Gates()
	for _, g := range gates {
		if g.Version3 != nil {
			all = append(all, g.Version3)
		}
	}
	return all
}

func randomAngles(rng *rand.Rand, g *Gate) []float64 {
	params := make([]float64, len(g.Params))
	for i := range params {
		params[i] = 16*rng.Float64() - 8
	}
	return params
}

func times(a, b Matrix) Matrix {
	n, out := a.order(), make(Matrix, len(a))
	for i := range out {
		for k := range n {
			out[i] += a[i/n*n+k] * b[k*n+i%n]
		}
	}
	return out
}

func checkMatrix(t *testing.T, what string, got, want Matrix) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d entries, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(cmplx.Abs(got[i]-want[i]) < 1e-11) {
			t.Fatalf("%s: entry %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func TestRecordsAgreeWithThemselves(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, g := range allGates() {
		for range 20 {
			params := randomAngles(rng, g)
			m, one := g.Matrix(params), eye(1<<(g.Qubits-g.Controls))
			checkMatrix(t, g.Name+" times its adjoint", times(m, m.adjoint()), one)

			inverse, undone := g.Inverse(params)
			if inverse.Qubits != g.Qubits || inverse.Controls != g.Controls {
				t.Fatalf("%s and its inverse %s differ in their operands", g.Name, inverse.Name)
			}
			checkMatrix(t, g.Name+" times its inverse", times(m, inverse.Matrix(undone)), one)
			if back, _ := inverse.Inverse(undone); back != g {
				t.Fatalf("%s inverted twice is %s", g.Name, back.Name)
			}

			for _, k := range []float64{-3, -1, 0, 0.5, -0.3, 1, 2, 3} {
				raised, scaled := g.Power(params, k)
				checkMatrix(t, "a power of "+g.Name, raised.Matrix(scaled), m.power(k))
			}
			checkMatrix(t, g.Name+" cubed", m.power(3), times(m, times(m, m)))
		}
	}
}

func TestEveryNameFindsItsOwnGate(t *testing.T) {
	for _, g := range Gates() {
		if g.Help == "" {
			t.Errorf("%s has no help", g.Name)
		}
		for _, name := range append([]string{g.Name}, g.Aliases...) {
			if Lookup(name) != g {
				t.Errorf("%s does not find %s", name, g.Name)
			}
		}
	}
	if g := Lookup("H"); g != nil {
		t.Errorf("H finds %s", g.Name)
	}
}

func TestRootsTakeThePrincipalBranch(t *testing.T) {
	checkMatrix(t, "root of x", pauliX(nil).power(0.5), rootX(nil))
	checkMatrix(t, "root of z", pauliZ(nil).power(0.5), rootZ(nil))
	checkMatrix(t, "root of p(-π)", shift([]float64{-math.Pi}).power(0.5), rootZ(nil))
	checkMatrix(t, "x to the 2^60", pauliX(nil).power(1<<60), eye(2))
}

// Clifford circuits and permutations have many equal eigenvalues, which is where
// an eigensolver goes wrong.
func TestRootsOfWideMatrices(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, names := range [][]string{{"x", "cx", "ccx"}, {"h", "s", "cx"}, {"u", "rzz", "cswap"}} {
		for length := range 30 {
			c := New(4, 0)
			for range length {
				g := Lookup(names[rng.IntN(len(names))])
				c.Add(g.Name, randomAngles(rng, g), rng.Perm(4)[:g.Qubits]...)
			}
			m := Product(c.Ops, []int{0, 1, 2, 3})
			third := m.power(1.0 / 3)
			checkMatrix(t, "the cube of a cube root", times(third, times(third, third)), m)
		}
	}
}

func TestProductFollowsOperandOrder(t *testing.T) {
	c := New(8, 0)
	c.Add("cx", nil, 7, 2)
	c.Add("cx", nil, 2, 7)
	checkMatrix(t, "two cx", Product(c.Ops, []int{7, 2}), Lookup("dcx").Matrix(nil))

	open := []Op{{Gate: Lookup("gphase"), Params: []float64{math.Pi}, NegControls: 1 << 5}}
	checkMatrix(t, "a phase under an open control", Product(open, []int{5}), Matrix{-1, 0, 0, 1})
}

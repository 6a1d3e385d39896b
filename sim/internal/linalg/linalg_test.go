package linalg

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/qlab/qlab/sim/internal/kernel"
)

func eachPath(t *testing.T, test func(*testing.T, *Workspace, *rand.Rand)) {
	for _, path := range kernel.Paths() {
		t.Run(path.Name(), func(t *testing.T) { test(t, NewWorkspace(path.Algebra, 3), rand.New(rand.NewPCG(1, 2))) })
	}
}

func random(r *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = complex(r.NormFloat64(), r.NormFloat64())
		}
	}
	return m
}

func naiveProduct(a, b Matrix) Matrix {
	c := New(a.Rows, b.Cols)
	for i := range a.Rows {
		for k, factor := range a.Row(i)[:a.Cols] {
			for j, v := range b.Row(k) {
				c.Row(i)[j] += factor * v
			}
		}
	}
	return c
}

func adjoint(m Matrix) Matrix {
	out := New(m.Cols, m.Rows)
	for i := range m.Rows {
		for j := range m.Cols {
			out.Row(j)[i] = cmplx.Conj(m.Row(i)[j])
		}
	}
	return out
}

// distance is the squared norm of a difference, padding included.
func distance(a, b Matrix) (sum float64) {
	for i, v := range a.data {
		sum += Abs2(v - b.data[i])
	}
	return sum
}

func checkOrthonormal(t *testing.T, m Matrix) {
	t.Helper()
	identity := New(m.Rows, m.Rows)
	for i := range m.Rows {
		identity.Row(i)[i] = 1
	}
	if d := distance(naiveProduct(m, adjoint(m)), identity); !(d < 1e-25) {
		t.Errorf("%d rows of %d are %g from orthonormal", m.Rows, m.Cols, math.Sqrt(d))
	}
}

// orthonormal returns random orthonormal rows, without the code under test.
func orthonormal(r *rand.Rand, rows, cols int) Matrix {
	m := random(r, rows, cols)
	dot := func(x, y []complex128) (sum complex128) {
		for i := range x {
			sum += cmplx.Conj(x[i]) * y[i]
		}
		return sum
	}
	for i := range rows {
		for j := range 2 * i {
			share := dot(m.Row(j%i), m.Row(i))
			for k, v := range m.Row(j % i) {
				m.Row(i)[k] -= share * v
			}
		}
		scale(m.Row(i), 1/math.Sqrt(real(dot(m.Row(i), m.Row(i)))))
	}
	return m
}

// withValues returns a matrix with rank singular values, each ratio times the last.
func withValues(r *rand.Rand, rows, cols, rank int, ratio float64) (m Matrix, values []float64) {
	right := orthonormal(r, rank, cols)
	for i := range rank {
		values = append(values, math.Pow(ratio, float64(i)))
		scale(right.Row(i), values[i])
	}
	return naiveProduct(adjoint(orthonormal(r, rank, rows)), right), values
}

func TestProducts(t *testing.T) {
	eachPath(t, func(t *testing.T, w *Workspace, r *rand.Rand) {
		shapes := [][3]int{{1, 1, 1}, {200, 131, 37}, {50, 260, 70}, {2, 600, 500}}
		for range 40 {
			shapes = append(shapes, [3]int{1 + r.IntN(14), 1 + r.IntN(14), 1 + r.IntN(22)})
		}
		for _, s := range shapes {
			a, b := random(r, s[0], s[1]), random(r, s[1], s[2])
			want := naiveProduct(a, b)
			w.Reset()
			rest := want.Clone()
			rest.Scale(2)
			w.Multiply(rest, adjoint(a), b, AdjointA|Subtract)
			for i, got := range []Matrix{
				rest, w.Product(a, b, Plain), w.Product(w.Adjoint(a), b, AdjointA),
				w.Product(a, adjoint(b), AdjointB), w.Product(adjoint(a), adjoint(b), AdjointA|AdjointB),
			} {
				if d := distance(got, want); !(d < 1e-22) {
					t.Errorf("form %d of shape %v is off by %g", i, s, d)
				}
			}
		}
	})
}

var spectra = []struct {
	rows, cols, rank int
	ratio            float64
}{
	{1, 1, 1, 1}, {2, 7, 2, 1}, {9, 3, 3, 0.5}, {8, 8, 3, 1e-5}, {40, 40, 40, 1}, {70, 33, 20, 0.9},
	{33, 70, 33, 0.5}, {64, 64, 17, 1}, {90, 100, 90, 0.8},
}

func TestLQFindsTheRank(t *testing.T) {
	eachPath(t, func(t *testing.T, w *Workspace, r *rand.Rand) {
		for _, s := range spectra {
			m, _ := withValues(r, s.rows, s.cols, s.rank, s.ratio)
			f, _ := w.LQ(m, 0)
			checkOrthonormal(t, f.Right)
			if d := distance(naiveProduct(f.Left, f.Right), m); f.Right.Rows != s.rank || !(d < 1e-27*f.Weight) {
				t.Errorf("%v: rank %d, error %g", s, f.Right.Rows, d)
			}
			f, _ = w.LQ(m, 1e-12)
			d := distance(naiveProduct(f.Left, f.Right), m)
			if !(d <= 1e-12*f.Weight && math.Abs(d-f.Lost) < 1e-19) {
				t.Errorf("%v: lost %g and reported %g", s, d, f.Lost)
			}
		}
		if f, _ := w.LQ(New(3, 5), 0); f.Right.Rows != 0 {
			t.Errorf("zeros have rank %d", f.Right.Rows)
		}
	})
}

func TestSingularValues(t *testing.T) {
	eachPath(t, func(t *testing.T, w *Workspace, r *rand.Rand) {
		for _, s := range spectra {
			m, want := withValues(r, s.rows, s.cols, s.rank, s.ratio)
			f, _ := w.LQ(m, 0)
			values, vectors, _ := w.singular(f.Left, 1e-15)
			checkOrthonormal(t, vectors)
			projected := naiveProduct(vectors, m)
			for i, v := range values {
				if !(math.Abs(v-want[i]) < 1e-13 && math.Abs(math.Sqrt(w.Weight(projected.Row(i)))-v) < 1e-13) {
					t.Errorf("%v: value %d is %g, want %g", s, i, v, want[i])
				}
			}
		}
	})
}

func TestTruncateLosesTheLeast(t *testing.T) {
	eachPath(t, func(t *testing.T, w *Workspace, r *rand.Rand) {
		for _, s := range spectra[1:] {
			m, values := withValues(r, s.rows, s.cols, s.rank, s.ratio)
			f, _ := w.Truncate(m, 0, s.rank/2)
			checkOrthonormal(t, f.Right)
			var least float64
			for _, v := range values[s.rank/2:] {
				least += v * v
			}
			d := distance(naiveProduct(f.Left, f.Right), m)
			if f.Right.Rows != s.rank/2 || !(d < 1.002*least) || math.Abs(d-f.Lost) > 1e-13*f.Weight {
				t.Errorf("%v: rank %d lost %g and reported %g; the least is %g", s, f.Right.Rows, d, f.Lost, least)
			}
		}
	})
}

func TestThreadsChangeNothing(t *testing.T) {
	eachPath(t, func(t *testing.T, w *Workspace, r *rand.Rand) {
		m, alone := random(r, 130, 150), NewWorkspace(w.algebra, 1)
		got, _ := w.Truncate(m, 0, 60)
		want, _ := alone.Truncate(m, 0, 60)
		if !slices.Equal(got.Left.data, want.Left.data) || !slices.Equal(got.Right.data, want.Right.data) || w.Work != alone.Work {
			t.Error("three threads and one disagree")
		}
	})
}

func TestCheckEndsAFactorization(t *testing.T) {
	eachPath(t, func(t *testing.T, w *Workspace, r *rand.Rand) {
		w.Check = func() error { return errors.ErrUnsupported }
		if _, err := w.Truncate(random(r, 40, 40), 0, 5); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	})
}

func BenchmarkMatrices(b *testing.B) {
	for _, path := range kernel.Paths() {
		for _, n := range []int{8, 32, 128, 512} {
			m, _ := withValues(rand.New(rand.NewPCG(1, 2)), n, n, n, math.Pow(1e-6, 1/float64(n)))
			w := NewWorkspace(path.Algebra, runtime.GOMAXPROCS(0))
			run := func(name string, do func()) {
				b.Run(fmt.Sprintf("%s/%s/%d", path.Name(), name, n), func(b *testing.B) {
					w.Work = 0
					for b.Loop() {
						w.Reset()
						do()
					}
					b.ReportMetric(float64(w.Work)/float64(b.Elapsed()), "work/ns")
				})
			}
			run("product", func() { w.Product(m, m, Plain) })
			run("qr", func() { _, _ = w.LQ(m, 0) })
			run("truncate", func() { _, _ = w.Truncate(m, 0, n/2) })
		}
	}
}

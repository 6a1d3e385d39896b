package mps

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/method"
	"github.com/qlab/qlab/sim/internal/reference"
)

func TestTruncationEstimatesItsFidelity(t *testing.T) {
	for _, c := range []*circuit.Circuit{brickwork(12, 8), onGraph(12, func(q int) []int { return []int{q - 1, q - 3, q - 5} })} {
		want := simulate(12, c.Ops)
		for _, bond := range []int{6, 12, 20, 64} {
			job := jobOf(c)
			job.MaxBond = bond
			s := run(t, job)
			now, peak := s.Bonds()
			got := statevector(s, upTo(12))
			actual := fidelity(got, want)
			if len(now) != 11 || peak > bond || slices.Max(now) > peak || math.Abs(got.Weight()-1) > 1e-12 {
				t.Errorf("max bond %d: bonds %v, peak %d, weight %g", bond, now, peak, got.Weight())
			}
			if math.Abs(s.Fidelity()-actual) > 0.25*(1-actual)+1e-12 || bond == 64 && s.Fidelity() != 1 {
				t.Errorf("max bond %d: fidelity is %g, estimated as %g", bond, actual, s.Fidelity())
			}
		}
	}
}

func TestHopelessCircuitsAreRefused(t *testing.T) {
	for reason, limit := range map[string]func(*method.Job){
		"work":   func(job *method.Job) { job.MaxWork = 1e7 },
		"memory": func(job *method.Job) { job.MaxBytes = 4 << 20 },
	} {
		job := jobOf(brickwork(100, 40))
		limit(job)
		s := try(t, job)
		if !errors.Is(s.Err(), method.ErrTooLarge) || !strings.Contains(s.Err().Error(), reason) {
			t.Errorf("%s: got %v", reason, s.Err())
		}
		if _, err := s.Clone(); err == nil || s.Sample([]int{0}, keys(1)).Rows != 1 {
			t.Errorf("%s: a failed state went on", reason)
		}
	}
}

func TestOnlyAHopelessRunEndsEarly(t *testing.T) {
	job := jobOf(brickwork(1000, 40))
	job.MaxWork = 4e8
	if s := try(t, job); !errors.Is(s.Err(), method.ErrTooLarge) || s.work/workPerUnit > job.MaxWork/2 {
		t.Errorf("got %v after %d of the work", s.Err(), s.work/workPerUnit)
	}
	for _, c := range []*circuit.Circuit{brickwork(40, 5), fourier(20), swapTest(40)} {
		job := jobOf(c)
		job.MaxWork = run(t, job).work/workPerUnit + 1
		run(t, job)
	}
}

func TestOnlyAnExactRunEndsOverAForecastOfHours(t *testing.T) {
	for maxBond, want := range map[int]error{0: method.ErrTooLarge, 4096: nil} {
		job := jobOf(circuit.New(2, 0))
		job.MaxBond = maxBond
		s := run(t, job)
		f := newForecast(&s.chain, 1000)
		s.space.Work += 3 * second * workPerUnit
		if err := f.advance(); err != nil {
			t.Errorf("50 minutes gave %v", err)
		}
		s.space.Work += 4 * second * workPerUnit
		if err := f.advance(); !errors.Is(err, want) {
			t.Errorf("67 minutes with a max bond of %d gave %v", maxBond, err)
		}
	}
}

func TestProgressRisesDuringAFlush(t *testing.T) {
	c := brickwork(11, 4)
	s := open(t.Context(), t, jobOf(c))
	var reports []float64
	s.space.OnFlush(func(done float64) { reports = append(reports, done) })
	for i := range c.Ops {
		s.Apply(&c.Ops[i])
	}
	s.Flush()
	if len(reports) != len(c.Ops) || !slices.IsSorted(reports) || reports[len(reports)-1] != 1 {
		t.Errorf("got %v", reports)
	}
}

func TestCancellationStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := brickwork(100, 40)
	s := open(ctx, t, jobOf(c))
	cancel()
	for i := range c.Ops {
		s.Apply(&c.Ops[i])
	}
	s.Flush()
	if !errors.Is(s.Err(), context.Canceled) {
		t.Errorf("got %v", s.Err())
	}
}

func TestMemoryCoversATruncatedRun(t *testing.T) {
	for _, c := range []*circuit.Circuit{brickwork(30, 10), swapTest(20), fourier(20)} {
		job := jobOf(c)
		job.MaxBond = 16
		job.MaxBytes = Method{}.Memory(job)
		if s := try(t, job); s.Err() != nil || job.MaxBytes > 16<<20 {
			t.Errorf("in %d bytes: %v", job.MaxBytes, s.Err())
		}
	}
}

func TestTheOrderKeepsBondsSmall(t *testing.T) {
	mirror := brickwork(40, 30)
	for _, op := range slices.Backward(slices.Clone(mirror.Ops)) {
		op.Gate, _ = op.Gate.Inverse(nil)
		mirror.Ops = append(mirror.Ops, op)
	}
	manyControls := onGraph(200, func(q int) []int { return []int{q - 1} })
	manyControls.Add("x", nil, 100)
	for q := range 100 {
		manyControls.Ops[len(manyControls.Ops)-1].AddControl(2*q+1, false)
	}
	grid := onGraph(80, func(q int) []int { return []int{q - 4, q - 1 - 100*(1-min(q%4, 1))} })
	for name, family := range map[string]struct {
		circuit *circuit.Circuit
		maxBond int
	}{
		"line":          {onGraph(200, func(q int) []int { return []int{q - 1} }), 2},
		"star":          {onGraph(200, func(int) []int { return []int{0} }), 2},
		"tree":          {onGraph(127, func(q int) []int { return []int{(q - 1) / 2} }), 32},
		"grid":          {grid, 32},
		"swap test":     {swapTest(50), 16},
		"mirror":        {mirror, 1},
		"many controls": {manyControls, 4},
	} {
		n := family.circuit.NumQubits
		for seed := range 3 {
			c := renumbered(family.circuit, n, reference.Seeded(seed).Perm(n))
			if seed == 0 {
				c = transpiled(c)
			}
			job := jobOf(c)
			job.MaxWork = 2e8
			s := try(t, job)
			if s.Err() != nil || s.peakBond > family.maxBond {
				t.Errorf("%s, seed %d: bond %d, %v", name, seed, s.peakBond, s.Err())
			}
		}
	}
	if s := run(t, jobOf(transpiled(fourier(32)))); s.peakBond > 40 {
		t.Errorf("a Fourier transform has bond %d", s.peakBond)
	}
}

// fixedBond lists families whose bonds do not grow with their width.
var fixedBond = map[string]func(qubits int) *circuit.Circuit{
	"brickwork": func(qubits int) *circuit.Circuit { return brickwork(qubits, 6) },
	"swaptest":  func(qubits int) *circuit.Circuit { return swapTest((qubits - 1) / 2) },
	"star":      func(qubits int) *circuit.Circuit { return onGraph(qubits, func(int) []int { return []int{0} }) },
}

func TestWorkIsLinearInQubits(t *testing.T) {
	for name, family := range fixedBond {
		work := func(qubits int) float64 {
			job := jobOf(family(qubits))
			job.MaxBond = 8
			return float64(run(t, job).work)
		}
		if ratio := work(1000) / work(100); ratio > 12 {
			t.Errorf("%s: ten times the qubits take %.1f times the work", name, ratio)
		}
	}
}

// BenchmarkWidth shows that the time for each qubit is constant, at a bond of 16 and 1,024 shots.
func BenchmarkWidth(b *testing.B) {
	for _, name := range []string{"brickwork", "swaptest", "star"} {
		for _, qubits := range []int{100, 1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d", name, qubits), func(b *testing.B) {
				job := jobOf(fixedBond[name](qubits))
				job.MaxBond = 16
				for b.Loop() {
					run(b, job).Sample(upTo(job.Circuit.NumQubits), keys(1024))
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*qubits), "µs/qubit")
			})
		}
	}
}

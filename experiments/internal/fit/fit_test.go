package fit

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// sweep samples a curve at n points from 0 to 1, with noise of that size.
func sweep(seed, n int, noise float64, y func(x float64) float64) Data {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	d := Data{X: floats.Span(make([]float64, n), 0, 1), Imported: true}
	for _, x := range d.X {
		d.Y = append(d.Y, y(x)+noise*random.NormFloat64())
	}
	return d
}

func expectCovers(t *testing.T, what string, got Value, want float64) {
	t.Helper()
	if !(math.Abs(got.Value-want) <= 5*got.Stderr) || !got.Within(0.2) {
		t.Errorf("%s is %v, want %g", what, got, want)
	}
}

func decay(x float64) float64 { return math.Exp(-5 * x) }

// A straight line has errors in closed form.
func TestErrorsOfALine(t *testing.T) {
	d := Data{X: []float64{-2, -1, 0, 1, 2}, Y: []float64{-2.9, -1.1, 1, 3.1, 4.9}, Sigma: slices.Repeat([]float64{0.1}, 5)}
	line := model{at: func(x float64, p []float64) float64 { return p[0] + p[1]*x }, scales: []float64{1, 1}, free: first(2)}
	r := solve(d, line, []float64{0, 0})
	got := []float64{r.param(0).Value, r.param(0).Stderr, r.param(1).Value, r.param(1).Stderr}
	if want := []float64{1, 0.1 / math.Sqrt(5), 1.98, 0.1 / math.Sqrt(10)}; !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPlainCurvesRarelyGetTraits(t *testing.T) {
	const seeds = 60
	for name, fit := range map[string]func(seed int) Result{
		"decay": func(seed int) Result { return Relaxation(sweep(seed, 41, 0.02, decay)).Result },
		"Rabi": func(seed int) Result {
			return AmplitudeRabi(sweep(seed, 41, 0.02, func(x float64) float64 { return math.Cos(15 * x) })).Result
		},
		"fringes": func(seed int) Result {
			return DecayingFringes(sweep(seed, 41, 0.02, func(x float64) float64 { return math.Exp(-2*x) * math.Cos(30*x) })).Result
		},
		"line": func(seed int) Result {
			return Lorentzians(sweep(seed, 41, 0.02, func(x float64) float64 { return lorentzian(x, 0.4, 0.1) })).Result
		},
	} {
		odd := 0
		for seed := range seeds {
			r := fit(seed)
			if r.Traits != 0 || r.Outliers != nil || !r.Detected || r.Misfit {
				odd++
			}
		}
		if odd > 3 {
			t.Errorf("%s: %d of %d", name, odd, seeds)
		}
	}
}

func TestChi2IsThatOfTheResidualsShown(t *testing.T) {
	d := sweep(1, 51, 0.01, func(x float64) float64 { return decay(x) + 0.02*math.Sin(25*x) })
	d.Y[20]++
	for _, sigma := range [][]float64{nil, slices.Repeat([]float64{0.01}, 51)} {
		d.Sigma = sigma
		r, chi2 := Exponential(d), 0.0
		if !slices.Equal(r.Outliers, d.X[20:21]) || !r.Correlated {
			t.Fatalf("outliers %v, correlated %v", r.Outliers, r.Correlated)
		}
		for i, y := range d.Y {
			if !r.Excluded[i] {
				pull := (y - r.Curve[i]) / r.Sigma[i]
				chi2 += pull * pull
			}
		}
		if want := chi2 / (50 - 3); math.Abs(r.ReducedChi2/want-1) > 1e-9 {
			t.Errorf("the reduced χ² is %g, and the residuals give %g", r.ReducedChi2, want)
		}
	}
}

func TestAnOutlierTallerThanTheLine(t *testing.T) {
	d := sweep(1, 101, 0.02, func(x float64) float64 { return 0.3 * lorentzian(x, 0.6, 0.06) })
	d.Y[15] += 3
	expectCovers(t, "the centre", Lorentzians(d).Lines[0].Centre, 0.6)
}

func TestReferencePatterns(t *testing.T) {
	model := func(d Data) Result { return Exponential(d).Result }
	for _, states := range append([][]int{nil}, referencePatterns...) {
		d := sweep(2, 50, 0.01, decay)
		for i, state := range states {
			d.Y[50-len(states)+i] += []float64{0, 1, 1.6}[state]
		}
		if got := FindReferences(d, first(50), model); !slices.Equal(got, states) {
			t.Errorf("found %v, want %v", got, states)
		}
	}
}

func TestTheEndOfAnOscillationIsNoReference(t *testing.T) {
	for seed := range 60 {
		d := sweep(seed, 41, 0.03, func(x float64) float64 { return math.Cos(float64(40+seed) * x) })
		if states := FindReferences(d, first(41), func(d Data) Result { return Cosine(d).Result }); states != nil {
			t.Errorf("seed %d: found %v", seed, states)
		}
	}
}

func TestRabiOffResonance(t *testing.T) {
	for _, away := range []float64{0.2, 0.6, 1.5} {
		rabi := AmplitudeRabi(sweep(1, 61, 0.005, func(x float64) float64 {
			turns := math.Hypot(2*x, away)
			return math.Pow(2*x/turns*math.Sin(math.Pi*turns), 2)
		}))
		expectCovers(t, "the detuning", rabi.Detuning, away)
		expectCovers(t, "the π amplitude", rabi.Pi, 0.25)
	}
}

// In reflection, a strongly overcoupled resonator hardly dips.
func TestAResonanceInThePhaseAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	d, phases := Data{X: floats.Span(make([]float64, 101), 6.995, 7.005), Imported: true}, []float64(nil)
	for _, f := range d.X {
		z := cmplx.Rect(1, -2*math.Pi*50*f) * (1 - 1.995/complex(1, 2*(f-7.001)/0.0008))
		size, phase := cmplx.Polar(z + complex(0.01*random.NormFloat64(), 0.01*random.NormFloat64()))
		d.Y, phases = append(d.Y, size), append(phases, phase)
	}
	r := Resonator(d, phases)
	if !r.Detected || r.Phase == nil {
		t.Fatal("no resonance was found")
	}
	_, coupling := r.Qualities(true)
	expectCovers(t, "the centre", r.Centre, 7.001)
	expectCovers(t, "the coupling Q", coupling, 7.001/0.0008/0.9975)
	expectCovers(t, "the delay", r.Phase.Delay, 50)
}

func TestANarrowLineInALongSweep(t *testing.T) {
	d := sweep(1, 8000, 0.05, func(x float64) float64 { return lorentzian(x, 0.7133, 0.0005) })
	expectCovers(t, "the width", Lorentzians(d).Lines[0].Width, 0.0005)
}

func TestTheNoiseModelMultipliesAsItsMatrixDoes(t *testing.T) {
	m, v := noiseModel{memory: 0.7, slowVariance: 2, scale: 1, weight: 1}, []float64{1, -2, 0.5, 3}
	covariance := mat.NewDense(4, 4, nil)
	covariance.Apply(func(i, j int, _ float64) float64 { return 2 * math.Pow(0.7, math.Abs(float64(i-j))) }, covariance)
	influence, got := mat.NewVecDense(4, v), mat.NewSymDense(1, nil)
	want := mat.Inner(influence, covariance, influence) + floats.Dot(v, v)
	m.addTo(got, mat.NewDense(4, 1, v), nil)
	if math.Abs(got.At(0, 0)-want) > 1e-12 {
		t.Errorf("got a variance of %v, want %v", got.At(0, 0), want)
	}
}

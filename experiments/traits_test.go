package experiments

import (
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Made-up data with one trait of real hardware each. None states its errors.

var seedScale = flag.Int("seed-scale", 1, "multiplies the seeds of the tests of traits and of drifts")

// A draw makes one sweep: its parameters and its noise.
type draw struct{ *rand.Rand }

func newDraw(seed int, name string) draw {
	var label uint64
	for _, c := range name {
		label = 31*label + uint64(c)
	}
	return draw{rand.New(rand.NewPCG(uint64(seed), label))}
}

func (d draw) in(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d draw) sign() float64                { return float64(2*d.IntN(2) - 1) }
func (d draw) noise(size float64) float64   { return size * d.NormFloat64() }

// walk returns the next value of a random walk at each call.
func (d draw) walk(step float64) func() float64 {
	level := 0.0
	return func() float64 {
		level += d.noise(step)
		return level
	}
}

func (d draw) curve(header string, xs []float64, noise float64, y func(x float64) float64) string {
	return curveCSV(header, xs, func(x float64) float64 { return y(x) + d.noise(noise) })
}

// response writes a complex signal as a magnitude and a phase.
func (d draw) response(xs []float64, noise float64, z func(x float64) complex128) string {
	text := []byte("f (GHz),magnitude,phase (rad)\n")
	for _, x := range xs {
		size, phase := cmplx.Polar(z(x) + complex(d.noise(noise), d.noise(noise)))
		text = fmt.Appendf(text, "%g,%g,%g\n", x, size, phase)
	}
	return string(text)
}

func notch(f, centre, loaded, coupling, skew float64) complex128 {
	return 1 - complex(1, math.Tan(skew))*complex(loaded/coupling, 0)/complex(1, 2*loaded*(f/centre-1))
}

func lorentzian(x, centre, width float64) float64 {
	u := 2 * (x - centre) / width
	return 1 / (1 + u*u)
}

type truths = map[string]float64

var traitCases = []struct {
	name, experiment string
	// finding is in the findings of most fits, unless it is empty.
	finding string
	params  params
	make    func(d draw) (csv string, truth truths)
}{
	{"reference points", "t1_measurement", "reference", nil, func(d draw) (string, truths) {
		t1 := d.in(18, 30)
		return d.curve("t (us),y", between(0, 108, 55), 0.02, func(x float64) float64 {
			if x > 101 {
				return math.Floor((x - 101) / 4)
			}
			return math.Exp(-x / t1)
		}), truths{t1Time: t1}
	}},
	{"outliers", "t1_measurement", "outlier", nil, func(d draw) (string, truths) {
		t1, xs := d.in(18, 30), between(0, 100, 51)
		spikes := []float64{xs[1+d.IntN(24)], xs[25+d.IntN(24)]}
		return d.curve("t (us),y", xs, 0.015, func(x float64) float64 {
			if slices.Contains(spikes, x) {
				return math.Exp(-x/t1) + d.sign()*d.in(0.15, 0.8)
			}
			return math.Exp(-x / t1)
		}), truths{t1Time: t1}
	}},
	{"sloped baseline", "t1_measurement", "drifting", nil, func(d draw) (string, truths) {
		t1, slope := d.in(15, 22), d.sign()*d.in(0.001, 0.002)
		return d.curve("t (us),y", between(0, 100, 51), 0.008, func(x float64) float64 { return math.Exp(-x/t1) + slope*x }), truths{t1Time: t1}
	}},
	{"wandering baseline", "t1_measurement", "drifting", nil, func(d draw) (string, truths) {
		t1, walk := d.in(15, 22), d.walk(0.003)
		return d.curve("t (us),y", between(0, 100, 101), 0.005, func(x float64) float64 { return math.Exp(-x/t1) + walk() }), truths{t1Time: t1}
	}},
	{"Gaussian echo", "hahn_echo", "not exponential", nil, func(d draw) (string, truths) {
		t2, n := d.in(25, 40), d.in(1.6, 2)
		return d.curve("t (us),y", between(0, 100, 51), 0.01, func(x float64) float64 {
			return 0.5 - 0.5*math.Exp(-math.Pow(x/t2, n))
		}), truths{t2Echo: t2}
	}},
	{"Gaussian Ramsey", "ramsey_measurement", "not exponential", params{"artificial_detuning": -0.5}, func(d draw) (string, truths) {
		t2, offset := d.in(6, 10), d.in(-0.1, 0.1)
		return d.curve("t (us),y", between(0, 20, 61), 0.02, func(x float64) float64 {
			return 0.5 + 0.5*math.Exp(-x*x/(t2*t2))*math.Cos(2*math.Pi*(0.5-offset)*x)
		}), truths{t2Star: t2, "detuning": offset}
	}},
	{"beating", "ramsey_measurement", "beating", params{"artificial_detuning": 0.7}, func(d draw) (string, truths) {
		t2, offset, apart := d.in(12, 25), d.in(-0.1, 0.1), d.in(0.05, 0.35)
		return d.curve("t (us),y", between(0, 20, 61), 0.02, func(x float64) float64 {
			return 0.5 + 0.5*math.Exp(-x/t2)*math.Cos(2*math.Pi*(0.7+offset)*x)*math.Cos(math.Pi*apart*x)
		}), truths{t2Star: t2, "detuning": offset, "beat_splitting": apart}
	}},
	{"compression", "rabi_oscillation", "compression", nil, func(d draw) (string, truths) {
		pi, limit := d.in(0.12, 0.25), d.in(1.2, 2.5)
		perDrive := 1 / math.Tanh(pi/limit) // not the curve that the fit assumes
		return d.curve("amplitude,y", between(0, 1, 61), 0.02, func(x float64) float64 {
			return 0.5 - 0.5*math.Cos(math.Pi*perDrive*math.Tanh(x/limit))
		}), truths{piAmplitude: pi, "pi_half_amplitude": limit * math.Atanh(0.5/perDrive)}
	}},
	{"Rabi on a wandering baseline", "rabi_oscillation", "drifting", nil, func(d draw) (string, truths) {
		pi, walk := d.in(0.15, 0.4), d.walk(0.012)
		return d.curve("amplitude,y", between(0, 1, 61), 0.01, func(x float64) float64 {
			return 0.5 - 0.45*math.Cos(math.Pi*x/pi) + walk()
		}), truths{piAmplitude: pi}
	}},
	{"Rabi in time", "rabi_oscillation", "", nil, func(d draw) (string, truths) {
		half, edge := d.in(25, 45), d.in(0, 8)
		return d.curve("length (ns),y", between(10, 250, 49), 0.02, func(x float64) float64 {
			return 0.5 - 0.5*math.Exp(-x/900)*math.Cos(math.Pi*(x-edge)/half)
		}), truths{"pi_duration": (edge + half) / 1000, "rabi_frequency": 500 / half}
	}},
	{"two-photon line", "qubit_spectroscopy", "two-photon", nil, func(d draw) (string, truths) {
		qubit, anharmonicity, height := d.in(5.01, 5.05), -d.in(0.18, 0.3), d.in(0.3, 1.2)
		return d.curve("f (GHz),y", between(4.83, 5.1, 109), 0.025, func(x float64) float64 {
			return 0.7*lorentzian(x, qubit, 0.018) + height*lorentzian(x, qubit+anharmonicity/2, 0.007)
		}), truths{qubitFreq: qubit, "anharmonicity": 1000 * anharmonicity}
	}},
	{"line noisier than its baseline", "qubit_spectroscopy", "", nil, func(d draw) (string, truths) {
		qubit := d.in(4.98, 5.02)
		return d.curve("f (GHz),y", between(4.95, 5.05, 81), 0, func(x float64) float64 {
			p := 0.02 + 0.45*lorentzian(x, qubit, 0.012)
			return p + d.noise(math.Sqrt(p*(1-p)/1000))
		}), truths{qubitFreq: qubit}
	}},
	{"asymmetric dip on a background", "resonator_spectroscopy", "asymmetric", nil, func(d draw) (string, truths) {
		centre, skew, slope, bend := d.in(6.999, 7.001), d.sign()*d.in(0.3, 0.7), d.in(-0.2, 0.2), d.sign()*d.in(0.05, 0.15)
		return d.curve("f (GHz),magnitude", between(6.995, 7.005, 101), 0.01, func(f float64) float64 {
			t := (f - 7) / 0.005
			return (1 + slope*t + bend*t*t) * cmplx.Abs(notch(f, centre, 8000, 13000, skew))
		}), truths{resonatorFreq: centre, "q_factor": 8000, "q_coupling": 13000}
	}},
	{"complex dip with a cable delay", "resonator_spectroscopy", "cable delay", nil, func(d draw) (string, truths) {
		centre, skew, delay, turn, convention := d.in(6.999, 7.001), d.in(-0.7, 0.7), d.in(0, 200), d.in(0, 7), d.sign()
		return d.response(between(6.995, 7.005, 61), 0.01, func(f float64) complex128 {
			z := notch(f, centre, 7000, 10000, skew) * cmplx.Rect(1+30*(f-7), turn-2*math.Pi*delay*f)
			return complex(real(z), convention*imag(z))
		}), truths{resonatorFreq: centre, "q_internal": 1 / (1.0/7000 - 1.0/10000), "q_coupling": 10000}
	}},
	{"complex peak", "resonator_spectroscopy", "a peak", nil, func(d draw) (string, truths) {
		centre, delay := d.in(6.999, 7.001), d.in(0, 100)
		return d.response(between(6.995, 7.005, 61), 0.015, func(f float64) complex128 {
			return cmplx.Rect(1, -2*math.Pi*delay*f) / complex(1, 2*5000*(f/centre-1))
		}), truths{resonatorFreq: centre, "q_factor": 5000}
	}},
}

// A trait's results are pooled. -seed-scale 5 gives the figures in docs/fitting.md.
func TestStandardErrorsCoverTheTruthWithEachTrait(t *testing.T) {
	slow(t)
	seeds := 200 * *seedScale
	for _, c := range traitCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var results, usable, covered, wild, named float64
			for seed := range seeds {
				csv, truth := c.make(newDraw(seed, c.name))
				o, _ := fitCSV(t, c.experiment, Data{CSV: csv}, c.params)
				named += one(strings.Contains(strings.Join(o.Fit.Findings, "\n"), c.finding))
				for name, want := range truth {
					got := o.Results[name]
					pull := math.Abs(got.Value-want) / got.Stderr
					results, usable = results+1, usable+one(got.Usable)
					covered, wild = covered+one(got.Usable && pull <= 2), wild+one(got.Usable && pull > 6)
				}
			}
			t.Logf("%.1f%% usable; of those %.1f%% within two standard errors and %.1f%% beyond six; named in %.1f%%",
				100*usable/results, 100*covered/usable, 100*wild/usable, 100*named/float64(seeds))
			if usable < 0.9*results || covered < 0.9*usable || covered > 0.99*usable || wild > 0.015*usable || named < 0.85*float64(seeds) {
				t.Fail()
			}
		})
	}
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// The walks differ in length, and in how much independent noise hides them.
func TestARandomWalkIsNoSignal(t *testing.T) {
	slow(t)
	seeds := 300 * *seedScale
	for name, window := range map[string][2]float64{
		"resonator_spectroscopy": {6.99, 7.01}, "qubit_spectroscopy": {4.9, 5}, "rabi_oscillation": {0, 1},
		"ramsey_measurement": {0, 20}, "t1_measurement": {0, 200}, "drag_calibration": {-1, 1}, "randomized_benchmarking": {1, 2000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			passed := 0.0
			for seed := range seeds {
				d := newDraw(seed, name)
				walk, xs := d.walk(0.01), between(window[0], window[1], []int{21, 51, 101}[seed%3])
				csv := d.curve("x,y", xs, []float64{0, 0.01, 0.02, 0.04}[seed%4], func(float64) float64 { return 1 + walk() })
				o, _ := fitCSV(t, name, Data{CSV: csv}, nil)
				anyUsable := false
				for _, result := range o.Results {
					anyUsable = anyUsable || result.Usable
				}
				passed += one(anyUsable)
			}
			t.Logf("%g of %d have a usable result", passed, seeds)
			if passed >= 0.01*float64(seeds) {
				t.Fail()
			}
		})
	}
}

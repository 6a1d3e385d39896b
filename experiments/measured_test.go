package experiments

import (
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each sample has one trait of real data, and a file beside it with the values that made it.
func TestSampleFiles(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/fits/*.[cns]*")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want struct {
				Experiment, Says string
				Arguments        []string
				Results          map[string][2]float64
			}
			expected, _ := os.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".json")
			content, _ := os.ReadFile(path)
			text, err := DataText(content, "")
			if err != nil || json.Unmarshal(expected, &want) != nil {
				t.Fatal("cannot read the sample", err)
			}
			p := params{}
			for _, argument := range want.Arguments {
				name, value, _ := strings.Cut(argument, "=")
				p[name] = value
			}
			o, _ := fitCSV(t, want.Experiment, Data{CSV: text}, p)
			expectFinding(t, o, want.Says)
			for name, value := range want.Results {
				expectUsable(t, o, name, value[0], value[1])
			}
		})
	}
}

func expectFinding(t *testing.T, o *Outcome, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(strings.Join(o.Fit.Findings, "\n")) {
		t.Errorf("no finding matches %q in %q", pattern, o.Fit.Findings)
	}
}

func expectUsable(t *testing.T, o *Outcome, name string, want, tolerance float64) {
	t.Helper()
	expectNear(t, name, o.Results[name].Value, want, tolerance)
	if !o.Results[name].Usable {
		t.Errorf("%s is not usable: %s", name, o.Fit.Reason)
	}
}

func TestStatedReferencePoints(t *testing.T) {
	// The rows of the references have a delay of 0, and come excited first.
	csv := "t (us),y\n" + decayRows("%[1]g,%.5[2]f", 1) + "0,0.95\n0,0.05\n0,0.95\n"
	for _, stated := range []string{"1,0,1", "101", "[e, g, e]"} {
		o, _ := fitCSV(t, "t1_measurement", Data{CSV: csv, ReferencePoints: stated}, nil)
		expectUsable(t, o, t1Time, 40, 0.01)
		expectFinding(t, o, "last 3 points are reference points")
		expectNear(t, "the first population", o.Arrays[1].Values[0], 1, 1e-9)
	}
	csv = "t (us),y\n" + decayRows("%[1]g,%.5[2]f", 1) + "160,0.05\n170,0.05\n180,0.95\n190,0.95\n"
	for stated, points := range map[string]int{"": 13, "4": 13, "none": 17} {
		o, _ := fitCSV(t, "t1_measurement", Data{CSV: csv, ReferencePoints: stated}, nil)
		expectNear(t, "the points under "+stated, float64(len(o.Arrays[0].Values)), float64(points), 0)
	}
	for stated, want := range map[string]string{"3": "must list", "0,0": "must list", "yes": "must list", "14": "too few points"} {
		_, _, err := Fit("t1_measurement", Data{CSV: csv, ReferencePoints: stated}, nil)
		expectError(t, err, want)
	}
}

func TestEitherSignConvention(t *testing.T) {
	csv := newDraw(1, "").curve("t (us),y", between(0, 10, 81), 0.01, func(x float64) float64 {
		return math.Exp(-x/6) * math.Cos(2*math.Pi*1.3*x)
	})
	for artificial, says := range map[float64]string{1: "1 MHz plus the qubit's offset", -1: "1 MHz less the qubit's offset"} {
		o, _ := fitCSV(t, "ramsey_measurement", Data{CSV: csv}, params{"artificial_detuning": artificial, "drive_freq": 5})
		expectUsable(t, o, qubitFreq, 5+artificial*0.0003, 3e-6)
		expectFinding(t, o, says)
	}
}

func TestASignalInThePhase(t *testing.T) {
	csv := newDraw(1, "").response(between(0, 1, 51), 0.005, func(x float64) complex128 {
		return complex(1, 0.3*math.Cos(math.Pi*x/0.3)) * cmplx.Rect(1, 3)
	})
	o, _ := fitCSV(t, "rabi_oscillation", Data{CSV: strings.Replace(csv, "f (GHz)", "amp", 1)}, nil)
	expectUsable(t, o, piAmplitude, 0.3, 0.002)
}

func TestLinesThatCannotBeToldApart(t *testing.T) {
	d := newDraw(1, "")
	two := func(x float64) float64 { return lorentzian(x, 6.99, 0.001) + 0.9*lorentzian(x, 7.012, 0.001) }
	for name, y := range map[string]func(float64) float64{
		"qubit_spectroscopy": two, "resonator_spectroscopy": func(x float64) float64 { return math.Sqrt(1 - 0.8*two(x)) },
	} {
		o, _ := fitCSV(t, name, Data{CSV: d.curve("f (GHz),y", between(6.97, 7.03, 301), 0.01, y)}, nil)
		expectFinding(t, o, "a second line")
		if o.Fit.Good() || !strings.Contains(o.Fit.Reason, "two lines of like strength") {
			t.Errorf("%s: %s", name, o.Fit.Reason)
		}
	}
}

func TestNarrowLinesOnStandingWaves(t *testing.T) {
	d, xs := newDraw(1, ""), between(6.95, 7.05, 501)
	o, _ := fitCSV(t, "resonator_spectroscopy", Data{CSV: d.curve("f (GHz),y", xs, 0.01, func(f float64) float64 {
		return cmplx.Abs(notch(f, 7.02, 7000, 10000, 0.3)) * (1 + 0.3*math.Sin(250*f))
	})}, nil)
	expectUsable(t, o, resonatorFreq, 7.02, 1e-4)
	o, _ = fitCSV(t, "qubit_spectroscopy", Data{CSV: d.curve("f (GHz),y", xs, 0.03, func(f float64) float64 {
		return lorentzian(f, 7.02, 0.0015) + 0.15*math.Sin(300*f)
	})}, nil)
	expectUsable(t, o, qubitFreq, 7.02, 2e-4)
}

func TestAResonatorSignalBelowZero(t *testing.T) {
	o, _ := fitCSV(t, "resonator_spectroscopy", Data{CSV: newDraw(1, "").curve("f (GHz),y (V)", between(6.99, 7.01, 101), 0.01,
		func(f float64) float64 { return 0.05 - 0.6*lorentzian(f, 7, 0.002) })}, nil)
	expectUsable(t, o, resonatorFreq, 7, 5e-5)
	expectUsable(t, o, "linewidth", 2, 0.2)
}

func TestShotsWithNamedStatesInUnequalNumbers(t *testing.T) {
	d, csv := newDraw(1, ""), []byte("I (V),Q (V),prepared\n")
	for _, state := range slices.Concat(slices.Repeat([]string{"g", "|1>", "g"}, 500), []string{"f"}) {
		csv = fmt.Appendf(csv, "%g,%g,%s\n", d.noise(1), one(state != "g")*4+d.noise(1), state)
	}
	o, warnings := fitCSV(t, "readout_discrimination", Data{CSV: string(csv)}, nil)
	expectUsable(t, o, readoutFidelity, 0.977, 0.015)
	if len(o.Arrays[0].Values) != 1000 || len(o.Arrays[2].Values) != 500 || len(warnings) != 1 {
		t.Errorf("%d and %d shots, with %v", len(o.Arrays[0].Values), len(o.Arrays[2].Values), warnings)
	}
}

func TestFringesFasterThanTheStepAreReadAsTheNearestAlias(t *testing.T) {
	for _, c := range []struct {
		artificial, offset float64
		usable             bool
	}{{2, 0.05, true}, {2, -0.08, true}, {-2, 0.05, true}, {3.3, 0.1, true}, {2, 0.4, false}} {
		csv := newDraw(1, "alias").curve("t (us),y", slices.Delete(between(0, 30, 81), 40, 41), 0.01, func(x float64) float64 {
			return 0.5 + 0.5*math.Exp(-x/14)*math.Cos(2*math.Pi*(c.artificial+c.offset)*x)
		})
		o, _ := fitCSV(t, "ramsey_measurement", Data{CSV: csv}, params{"artificial_detuning": c.artificial})
		got := o.Results["detuning"]
		expectNear(t, "the detuning", got.Value, c.offset, 0.002)
		if got.Usable != c.usable || !o.Results[t2Star].Usable || !strings.Contains(strings.Join(o.Fit.Findings, " "), "aliased") {
			t.Errorf("%+v: %+v, with the findings %q", c, o.Results, o.Fit.Findings)
		}
	}
}

package tutor

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
)

func TestKetsAreReadAsOnPaper(t *testing.T) {
	const r = 1 / math.Sqrt2
	for text, want := range map[string]vector{
		"|10>":                   {0, 0, 1, 0},
		"|1⟩|−⟩":                 {0, 0, r, -r},
		"(|0⟩ − i|1⟩)/√2":        {r, -r * 1i},
		"0.6|0> + 4/5 e^(iπ)|1>": {0.6, -0.8},
	} {
		if got, err := parseKet(text); err != nil || !cmplxs.EqualApprox(got, want, 1e-12) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1", "|0", "|2>", "|0> + |00>", "(|0>", "|0> - |0>", "|0>/0", "1/|0>", "|00000000000>"} {
		if got, err := parseKet(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestAWrittenStateReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		v := make(vector, 2<<random.IntN(3))
		for i := range v {
			v[i] = []complex128{1, -1, 1i, 1 + 1i, complex(random.NormFloat64(), random.NormFloat64())}[random.IntN(5)]
		}
		v = v.normalised()
		if got, err := parseKet(v.String()); err != nil || !cmplxs.EqualApprox(got, v, 1e-3) {
			t.Fatalf("%s: got %v, %v", v, got, err)
		}
	}
}

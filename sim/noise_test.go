package sim_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/noise"
)

func rule(channel string, p float64, gates ...string) noise.Rule {
	return noise.Rule{Channel: channel, Gates: gates, Values: map[string]float64{"p": p}}
}

func withNoise(t testing.TB, c *circuit.Circuit, rules ...noise.Rule) *circuit.Circuit {
	t.Helper()
	noisy, _, err := noise.Apply(c, rules)
	if err != nil {
		t.Fatal(err)
	}
	return noisy
}

// padded adds qubits that change no result, and are too many for a density matrix.
func padded(c *circuit.Circuit) *circuit.Circuit {
	wide := *c
	wide.NumQubits, wide.Ops = 13, append([]circuit.Op{}, c.Ops...)
	for q := c.NumQubits; q < wide.NumQubits; q++ {
		wide.Ops = append([]circuit.Op{methodtest.Gate("z", nil, q)}, wide.Ops...)
	}
	return &wide
}

func TestEveryWayToRunNoiseAgrees(t *testing.T) {
	methods := map[string]int{}
	for seed := range 12 {
		r := reference.Seeded(seed)
		family := methodtest.CliffordFamily(r, 3, 3, false)
		family.Gates = func() []circuit.Op { // each is Clifford by itself, as noise will part them
			order := r.Perm(3)
			return build(3, 0).gate("h", order[0]).gate("cx", order[:2]...).gate("s", order[r.IntN(3)]).gate("sx", order[2]).Ops
		}
		ideal, backends := family.Circuit(3), []string{sim.Statevector, "sparse", "mps", sim.Auto}
		rules := []noise.Rule{
			rule("depolarizing", 0.1*r.Float64(), "2q"), rule("phase_damping", 0.05, "1q"), rule("bit_flip", 0.1, "measure", "reset"),
			{Channel: "readout", Values: map[string]float64{"p1_given_0": 0.05, "p0_given_1": 0.2}},
		}
		if seed%2 == 0 {
			backends = append(backends, "stabilizer")
		} else {
			ideal, rules = randomDynamic(2*seed, 3), append(rules, rule("amplitude_damping", 0.03), rule("amplitude_damping", 0.2, "measure"))
		}
		c := withNoise(t, ideal, rules...)
		want, err := sim.Probabilities(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		try := func(c *circuit.Circuit, backend string) {
			result := run(t, c, sim.Options{Shots: 1500, Seed: uint64(seed), Backend: backend})
			methods[result.Parts[0].Method]++
			checkCounts(t, fmt.Sprint("seed ", seed, " on ", result.Parts), countsOf(result), want)
		}
		for _, backend := range backends {
			try(c, backend)
		}
		try(padded(c), sim.Statevector)
	}
	for _, method := range []string{"density_matrix", "trajectories", "frames"} {
		if methods[method] < 3 {
			t.Errorf("%s ran %d times", method, methods[method])
		}
	}
}

func TestEachChannelHasItsKnownEffect(t *testing.T) {
	relaxation := noise.Rule{Channel: "thermal_relaxation", Values: map[string]float64{"t1": 50, "t2": 30, "duration": 10}}
	uneven := noise.Rule{Channel: "pauli", Values: map[string]float64{"px": 0.1, "pz": 0.05}}
	own := noise.Rule{Channel: "kraus", Matrices: damping(0.2)}
	for _, test := range []struct {
		rule noise.Rule
		// z is ⟨Z⟩ after x, and x is ⟨X⟩ after h.
		z, x float64
	}{
		{rule("depolarizing", 0.2), -0.8, 0.8}, {rule("bit_flip", 0.2), -0.6, 1}, {rule("phase_flip", 0.2), -1, 0.6},
		{rule("amplitude_damping", 0.2), -0.6, math.Sqrt(0.8)}, {own, -0.6, math.Sqrt(0.8)}, {rule("phase_damping", 0.2), -1, math.Sqrt(0.8)},
		{uneven, -0.8, 0.9}, {relaxation, 1 - 2*math.Exp(-0.2), math.Exp(-1.0 / 3)},
		{rule("bit_flip", 0.2, "measure"), -1, 1}, {rule("readout", 0.2), -1, 1}, {rule("depolarizing", 0.2, "cx"), -1, 1},
	} {
		c := withNoise(t, build(2, 0).gate("x", 0).gate("h", 1).Circuit, test.rule)
		got := run(t, c, sim.Options{Backend: sim.Auto, Observables: observables(t, 2, "Z0", "X1")})
		if math.Abs(got.Expectations[0]-test.z)+math.Abs(got.Expectations[1]-test.x) > 1e-12 || got.ExpectationsSampled {
			t.Errorf("%v gives %v, want %g and %g", test.rule, got.Expectations, test.z, test.x)
		}
	}
}

func TestReadoutChangesTheBitAndNotTheQubit(t *testing.T) {
	b := build(2, 3).gate("x", 0)
	b.Measure(0, 0)
	b.when(circuit.If, 0, methodtest.Gate("x", nil, 1)).Measure(0, 1)
	b.Measure(1, 2)
	misread := noise.Rule{Channel: "readout", Qubits: []int{0}, Values: map[string]float64{"p0_given_1": 0.25}}
	checkProbabilities(t, "two readouts", withNoise(t, b.Circuit, misread), map[string]float64{
		"111": 0.75 * 0.75, "101": 0.75 * 0.25, "010": 0.25 * 0.75, "000": 0.25 * 0.25,
	})
}

func TestObservablesDoNotSeeNoiseOnFinalMeasurements(t *testing.T) {
	// A Hadamard is a channel that no readout error can stand for.
	turn := noise.Rule{Channel: "kraus", Gates: []string{"measure"}, Matrices: []circuit.Matrix{circuit.Lookup("h").Matrix(nil)}}
	c := withNoise(t, build(1, 1).gate("h", 0).measured(), turn)
	got := run(t, c, sim.Options{Shots: 50, Observables: observables(t, 1, "X")})
	if math.Abs(got.Expectations[0]-1) > 1e-12 || !reflect.DeepEqual(got.Outcomes, []string{"0"}) {
		t.Errorf("⟨X⟩ is %v, and the outcomes are %v", got.Expectations, got.Outcomes)
	}
}

func TestStandardErrorsCoverTheTruth(t *testing.T) {
	// A chain too wide for a density matrix, whose value that of a GHZ state gives:
	// each phase flip turns the sign of X on every qubit.
	const qubits, runs = 13, 200
	b := build(qubits, 0).gate("h", 0).gate("t", 0)
	for q := 1; q < qubits; q++ {
		b.gate("cx", q-1, q)
	}
	all := observables(t, qubits, "3 + 2*"+strings.Repeat("X", qubits))
	for _, p := range []float64{0.02, 0.0002} {
		c, want := withNoise(t, b.Circuit, rule("phase_flip", p, "cx")), 3+2*math.Sqrt(0.5)*math.Pow(1-2*p, 2*(qubits-1))
		covered, squares := 0, 0.0
		for seed := range uint64(runs) {
			got := run(t, c, sim.Options{Shots: 100, Seed: seed, Observables: all, Backend: "sparse"})
			sigmas := (got.Expectations[0] - want) / got.ExpectationErrors[0]
			if math.Abs(sigmas) < 2 && got.ExpectationsSampled {
				covered++
			}
			squares += sigmas * sigmas / runs
		}
		if covered < 0.88*runs || p > 0.01 && squares < 0.5 {
			t.Errorf("at p = %g two errors cover the truth %d times of %d, and the mean square is %.2f", p, covered, runs, squares)
		}
	}
}

func TestBadRulesAreRefusedByName(t *testing.T) {
	values := func(channel string, values map[string]float64) noise.Rule {
		return noise.Rule{Channel: channel, Values: values}
	}
	for want, bad := range map[string]noise.Rule{
		"p is a probability":        rule("bit_flip", 1.5),
		"must be from 0 to 1":       rule("readout", math.NaN()),
		"did you mean 'depolariz":   rule("depolarising", 0.1),
		"unknown gate 'my_gate'":    rule("depolarizing", 0.1, "my_gate"),
		"at most twice t1":          values("thermal_relaxation", map[string]float64{"t1": 10, "t2": 21, "duration": 1}),
		"it needs t1, t2, duration": values("thermal_relaxation", map[string]float64{"t1": 10}),
		"px + py + pz":              values("pauli", map[string]float64{"px": 0.6, "pz": 0.6}),
		"it takes p, not px":        values("bit_flip", map[string]float64{"px": 0.1}),
		"do not preserve the trace": {Channel: "kraus", Matrices: damping(0.1)[:1]},
		"measurements only":         rule("readout", 0.1, "cx"),
	} {
		if _, _, err := noise.Apply(bell(), []noise.Rule{rule("bit_flip", 0), bad}); err == nil ||
			!strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "noise[1]") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	elsewhere := rule("bit_flip", 0.1, "cx")
	elsewhere.Qubits = []int{0, 7}
	_, warnings, _ := noise.Apply(bell(), []noise.Rule{rule("bit_flip", 0.1, "CNOT"), rule("bit_flip", 0.1, "cz"), elsewhere})
	if len(warnings) != 2 || !strings.Contains(warnings[0], "noise[1] (bit_flip) matches no operation") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func BenchmarkNoise(b *testing.B) {
	rules := []noise.Rule{rule("depolarizing", 0.001, "1q"), rule("depolarizing", 0.01, "2q"), rule("readout", 0.02)}
	benchmarkRuns(b, sim.Options{Shots: 4096, Backend: sim.Auto},
		workload{"density_10", withNoise(b, ansatz(10, 10), rules...)},
		workload{"trajectories_14", withNoise(b, ansatz(14, 3), rules...)},
		workload{"damping_14", withNoise(b, ansatz(14, 3), rule("amplitude_damping", 0.002))})
}

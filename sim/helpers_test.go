package sim_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/reference"
)

// eachPath runs a test on every path that the processor has.
func eachPath(t *testing.T, test func(*testing.T)) {
	for _, path := range kernel.Paths() {
		t.Setenv(kernel.Variable, path.Name())
		t.Run(path.Name(), test)
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
}

func run(t *testing.T, c *circuit.Circuit, opts sim.Options) *sim.Result {
	t.Helper()
	result, err := sim.Run(t.Context(), c, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(result.State.Release)
	return result
}

func stateOf(result *sim.Result) reference.State {
	s := make(reference.State, result.State.Len())
	result.State.Read(s, 0)
	return s
}

func countsOf(result *sim.Result) map[string]float64 {
	counts := map[string]float64{}
	for i, outcome := range result.Outcomes {
		counts[outcome] = float64(result.Counts[i])
	}
	return counts
}

func observables(t *testing.T, qubits int, texts ...string) (parsed []sim.Observable) {
	t.Helper()
	for _, text := range texts {
		o, err := sim.ParseObservable(text, qubits)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, o)
	}
	return parsed
}

func total(counts map[string]float64) (sum float64) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// chiSquared returns the chance of counts as far as these from a distribution. That
// is known from a sample of so many shots, or exactly if they are infinite. Rare
// outcomes are pooled, and one that cannot happen has no chance.
func chiSquared(counts, probabilities map[string]float64, theirShots float64) float64 {
	shots := total(counts)
	for outcome := range counts {
		if math.IsInf(theirShots, 1) && probabilities[outcome] < 1e-12 {
			return 0
		}
	}
	var statistic, bins float64
	add := func(got, want float64) {
		statistic, bins = statistic+(got-want)*(got-want)/max(want, 10)/(1+shots/theirShots), bins+1
	}
	rareGot, rareWant := shots, shots
	for outcome, p := range probabilities {
		if want := p * shots; want >= 10 {
			add(counts[outcome], want)
			rareGot, rareWant = rareGot-counts[outcome], rareWant-want
		}
	}
	add(rareGot, rareWant)
	return distuv.ChiSquared{K: max(bins-1, 1)}.Survival(statistic)
}

// unlikely is the chance below which counts are taken to be wrong.
const unlikely = 1e-5

func checkCounts(t *testing.T, what string, counts, probabilities map[string]float64) {
	t.Helper()
	if chance := chiSquared(counts, probabilities, math.Inf(1)); !(chance > unlikely) {
		t.Errorf("%s: counts have a chance of %g:\n%v\nwant\n%v", what, chance, counts, probabilities)
	}
}

func checkProbabilities(t *testing.T, what string, c *circuit.Circuit, want map[string]float64) {
	t.Helper()
	got, err := sim.Probabilities(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	for _, outcomes := range []map[string]float64{got, want} {
		for outcome := range outcomes {
			if !(math.Abs(got[outcome]-want[outcome]) < 1e-10) {
				t.Fatalf("%s: %s has probability %g, want %g", what, outcome, got[outcome], want[outcome])
			}
		}
	}
}

func TestChiSquaredTellsDistributionsApart(t *testing.T) {
	fair := map[string]float64{"0": 0.5, "1": 0.5}
	if chance := chiSquared(map[string]float64{"0": 5098, "1": 4902}, fair, math.Inf(1)); math.Abs(chance-0.147) > 0.001 {
		t.Errorf("a statistic of 3.84 on three bins has a chance of %g", chance)
	}
	for _, counts := range []map[string]float64{{"0": 5300, "1": 4700}, {"0": 5000, "1": 5000, "2": 1}} {
		if chance := chiSquared(counts, fair, math.Inf(1)); chance > unlikely {
			t.Errorf("%v has a chance of %g", counts, chance)
		}
	}
}

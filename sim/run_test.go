package sim_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/kernel"
	"github.com/qlab/qlab/sim/internal/reference"
)

func TestBadRunsAreRefused(t *testing.T) {
	for _, test := range []struct {
		circuit *circuit.Circuit
		opts    sim.Options
		want    string
	}{
		{bell(), sim.Options{Shots: -1}, "out of range"},
		{bell(), sim.Options{Precision: "f16"}, `"f16"`},
		{bell(), sim.Options{Observables: observables(t, 3, "Z2")}, "qubit 2"},
		{circuit.New(49, 0), sim.Options{}, "exceeds"},
		{build(2, 0).gate("h", 2).Circuit, sim.Options{}, "qubit 2 is out of range"},
		{build(1, 0).noise(nil, 0).Circuit, sim.Options{}, "no Kraus operators"},
		{build(2, 0).noise(damping(0.1), 0, 1).Circuit, sim.Options{}, "4 entries, not 16"},
	} {
		if _, err := sim.Run(t.Context(), test.circuit, test.opts); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want an error with %q", err, test.want)
		}
	}
}

func TestAPathThatIsNotThereIsRefused(t *testing.T) {
	t.Setenv(kernel.Variable, "portable")
	if name, err := sim.Kernel(); name != "portable" {
		t.Errorf("the path is %q, %v", name, err)
	}
	t.Setenv(kernel.Variable, "abacus")
	if _, err := sim.Run(t.Context(), bell(), sim.Options{}); err == nil || !strings.Contains(err.Error(), kernel.Variable) {
		t.Errorf("got %v", err)
	}
}

func TestIdleQubitsCostNothing(t *testing.T) {
	c := build(44, 0).gate("h", 43).gate("cx", 43, 1).Circuit
	result := run(t, c, sim.Options{Shots: 100, KeepState: true})
	if want := []string{strings.Repeat("0", 44), "1" + strings.Repeat("0", 41) + "10"}; !slices.Equal(result.Outcomes, want) {
		t.Errorf("the outcomes are %v", result.Outcomes)
	}
	got := make(reference.State, 4)
	result.State.Read(got, 1<<43)
	if got.Distance(reference.State{0, 0, math.Sqrt2 / 2, 0}) > 1e-15 {
		t.Errorf("the upper half begins %v", got)
	}
	if bytes := sim.Memory(c, sim.Options{Shots: 100}); bytes > 64<<20 {
		t.Errorf("it claims %d bytes", bytes)
	}
}

func TestMemoryIsCloseToTheState(t *testing.T) {
	for precision, state := range map[sim.Precision]float64{sim.F64: 4 << 30, sim.F32: 2 << 30} {
		opts := sim.Options{Shots: 100_000, Precision: precision, Threads: 16, KeepState: true}
		if ratio := float64(sim.Memory(ansatz(28, 1), opts)) / state; ratio < 1 || ratio > 1.1 {
			t.Errorf("28 qubits in %s claim %.3f times their state", precision, ratio)
		}
	}
}

func TestReadingStopsAtTheEnd(t *testing.T) {
	state, buffer := run(t, bell(), sim.Options{KeepState: true}).State, make([]complex128, 3)
	if got := []int{state.Read(buffer, 0), state.Read(buffer, 3), state.Read(buffer, 4), state.Read(buffer, -1)}; !slices.Equal(got, []int{3, 1, 0, 0}) {
		t.Errorf("read %v amplitudes", got)
	}
	state.Release()
	if state.Read(buffer, 0) != 0 {
		t.Error("a released state was read")
	}
}

func TestTheStateOfABranchingCircuitIsItsFirstShots(t *testing.T) {
	b := build(2, 1).gate("h", 0)
	b.Measure(0, 0)
	b.gate("cx", 0, 1)
	for seed := range uint64(10) {
		alone := run(t, b.Circuit, sim.Options{Shots: 1, Seed: seed})
		result, want := run(t, b.Circuit, sim.Options{Shots: 100, Seed: seed, KeepState: true}), make(reference.State, 4)
		want[3*(alone.Outcomes[0][0]-'0')] = 1
		if got := stateOf(result); !result.FirstShot || got.Distance(want) > 1e-14 {
			t.Errorf("seed %d leaves %v, with FirstShot %v; want %v", seed, got, result.FirstShot, want)
		}
	}
	if run(t, bell(), sim.Options{Shots: 10}).FirstShot {
		t.Error("final measurements count as midway")
	}
}

func TestRepeatUntilSuccess(t *testing.T) {
	attempt := build(2, 2).reset(0).gate("h", 0).gate("x", 1)
	attempt.Measure(0, 0)
	b := build(2, 2)
	b.Ops = slices.Clone(attempt.Ops)
	b.when(circuit.While, 0, attempt.Ops...).Measure(1, 1)
	want := map[string]float64{"10": 2.0 / 3, "00": 1.0 / 3} // an odd number of attempts, or an even one
	checkProbabilities(t, "a loop", b.Circuit, want)
	checkCounts(t, "a loop", countsOf(run(t, b.Circuit, sim.Options{Shots: 20_000})), want)
}

// A failing condition is one that some shots reach, on whichever thread.
type failing struct{ bitIsSet }

var errCondition = errors.New("the condition failed")

func (failing) Holds(bits circuit.Bits) (bool, error) {
	if bits[0] == 0b101101 {
		return false, errCondition
	}
	return false, nil
}

func TestAnErrorInOneBranchEndsTheRun(t *testing.T) {
	b := build(1, 6)
	for bit := range b.NumBits {
		b.gate("h", 0).Measure(0, bit)
	}
	b.gate("h", 0).op(circuit.Op{Kind: circuit.If, Block: &circuit.Block{Condition: failing{}}})
	for seed := range uint64(20) {
		if _, err := sim.Run(t.Context(), b.Circuit, sim.Options{Shots: 5000, Seed: seed, Threads: 4}); !errors.Is(err, errCondition) {
			t.Fatalf("seed %d gave %v", seed, err)
		}
	}
}

func TestForksWithoutSnapshotsAreReplayedExactly(t *testing.T) {
	for _, c := range []*circuit.Circuit{feedback(7, 5), noisy(13, 2, 0.02), randomDynamic(4, 6)} {
		opts := sim.Options{Shots: 100, Seed: 2, KeepState: true}
		want := run(t, c, opts)
		for _, snapshots := range []int64{0, 2} {
			restore := sim.SetSnapshotBytes(snapshots * 16 << c.NumQubits)
			got := run(t, c, opts)
			restore()
			if !reflect.DeepEqual(countsOf(got), countsOf(want)) || !slices.Equal(stateOf(got), stateOf(want)) {
				t.Errorf("room for %d snapshots changes the result on %d qubits", snapshots, c.NumQubits)
			}
		}
	}
}

// Each run is many times longer than it takes to make two reports.
func TestProgressRisesAndCancellingStops(t *testing.T) {
	for _, c := range []*circuit.Circuit{volume(22, 400), feedback(16, 200), clifford(14, 600_000)} {
		ctx, cancel := context.WithCancel(t.Context())
		var reports []float64
		_, err := sim.Run(ctx, c, sim.Options{Shots: 100_000, Progress: func(done float64) {
			reports = append(reports, done)
			if len(reports) == 2 {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || len(reports) < 2 || reports[0] <= 0 || reports[0] >= reports[1] || reports[1] > 1 {
			t.Errorf("%d qubits gave %v after reports of %v", c.NumQubits, err, reports)
		}
	}
}

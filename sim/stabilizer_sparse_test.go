package sim_test

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
	"github.com/qlab/qlab/sim/internal/methodtest"
	"github.com/qlab/qlab/sim/internal/pauli"
	"github.com/qlab/qlab/sim/internal/reference"
	"github.com/qlab/qlab/sim/internal/shots"
)

// checkWideRun compares the last 64 bits of a run's outcomes with their chances, on one thread and on several.
func checkWideRun(t *testing.T, c *circuit.Circuit, opts sim.Options, chances map[uint64]float64) *sim.Result {
	t.Helper()
	var results [2]*sim.Result
	for i := range results {
		var err error
		opts.Threads = 1 + 3*i
		results[i], err = sim.Run(t.Context(), c, opts)
		if err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(results[0].Outcomes, results[1].Outcomes) || !reflect.DeepEqual(results[0].Counts, results[1].Counts) {
		t.Error("the counts depend on the threads")
	}
	table := &shots.Table{Rows: opts.Shots, Bits: 64}
	for i, outcome := range results[0].Outcomes {
		digits := strings.ReplaceAll(outcome, " ", "")
		value, _ := strconv.ParseUint(digits[max(len(digits)-64, 0):], 2, 64)
		for range results[0].Counts[i] {
			table.Words = append(table.Words, value)
		}
	}
	methodtest.CheckCounts(t, table, chances)
	return results[0]
}

func TestStabilizerAndSparseRunsAgreeWithTheReference(t *testing.T) {
	for seed := range 90 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, opts := reference.Seeded(seed), sim.Options{Backend: "stabilizer", Shots: 2000, Seed: uint64(seed)}
			f := methodtest.CliffordFamily(r, 2+seed%4, 4, seed%2 == 0)
			switch seed % 3 { // frames, a tableau for each branch, and a list of amplitudes
			case 1:
				f.Feedback = f.Gates
			case 2:
				opts.Backend, f.Gates = "sparse", func() []circuit.Op { return r.Gates(f.Qubits, 6) }
			}
			c, chances := methodtest.Scatter(r, f.Circuit(1+r.IntN(4)), 1000), map[uint64]float64{}
			if err := reference.Walk(c.Narrow, func(b circuit.Bits, s reference.State) { chances[b[0]] += s.Weight() }); err != nil {
				t.Fatal(err)
			}
			all, letters := c.Strings(r)
			for _, s := range all[1:] {
				opts.Observables = append(opts.Observables, wideObservable(t, s, c.Places[0]))
			}
			result := checkWideRun(t, c.Wide, opts, chances)
			for i, want := range methodtest.Expectations(t, methodtest.BeforeFinals(c.Narrow), letters[1:]) {
				allowed := 1e-9
				if result.ExpectationsSampled {
					allowed += 8 * result.ExpectationErrors[i]
				}
				if !(math.Abs(result.Expectations[i]-want) <= allowed) {
					t.Fatalf("<%s> = %g, want %g within %g", letters[i+1], result.Expectations[i], want, allowed)
				}
			}
		})
	}
}

// wideObservable writes the identity on a qubit of the caller's choice.
func wideObservable(t *testing.T, s pauli.String, anyQubit int) sim.Observable {
	t.Helper()
	text := ""
	for _, f := range s {
		text += fmt.Sprintf("%c%d ", "IXZY"[f.Letter], f.Qubit)
	}
	if text == "" {
		text = fmt.Sprint("I", anyQubit)
	}
	observable, err := sim.ParseObservable(text, 1000)
	if err != nil {
		t.Fatal(err)
	}
	return observable
}

func TestStabilizerAndSparseFollowAnyClassicalControl(t *testing.T) {
	const ghz = "h q[0]; for int i in [1:199] { cx q[i-1], q[i]; } "
	for name, test := range map[string]struct {
		source  string
		chances map[uint64]float64
	}{
		"a condition on 200 bits": {
			ghz + `m = measure q; if (m == 0) { x q[5]; } else { z q[5]; } c[0] = measure q[5]; c[1] = measure q[199];`,
			map[uint64]float64{1: 0.5, 3: 0.5},
		},
		"a loop until success": {
			`while (!c[0]) { reset q[0]; reset q[199]; h q[0]; cx q[0], q[199]; c[0] = measure q[0]; } c[1] = measure q[199];`,
			map[uint64]float64{3: 1},
		},
		"an angle from a result": {
			`h q[0]; c[0] = measure q[0]; rx(int(c[0]) * pi / 2) q[150]; c[1] = measure q[150];`,
			map[uint64]float64{0: 0.5, 1: 0.25, 3: 0.25},
		},
		"a sum of results": {
			ghz + `m = measure q; int n = 0; for int i in [0:199] { n += int(m[i]); } if (n == 200) x q[0]; c[0] = measure q[0]; c[1] = m[7];`,
			map[uint64]float64{0: 0.5, 2: 0.5},
		},
		"a classical loop": {
			`h q[0]; c[0] = measure q[0]; int n = int(c[0]); while (n > 0 && n < 9) { n += 4; } if (n == 9) x q[99]; c[1] = measure q[99];`,
			map[uint64]float64{0: 0.5, 3: 0.5},
		},
		"an early end": {
			`h q[0]; x q[70]; c[0] = measure q[0]; if (c[0]) { end; } c[1] = measure q[70];`,
			map[uint64]float64{1: 0.5, 2: 0.5},
		},
	} {
		source := `OPENQASM 3; include "stdgates.inc"; qubit[200] q; bit[64] c; bit[200] m; ` + test.source
		c, diagnostics := qasm.Compile(source, qasm.Options{MaxQubits: 200})
		if c == nil {
			t.Fatal(name, diagnostics)
		}
		for _, backend := range []string{"stabilizer", "sparse"} {
			t.Run(name+" on "+backend, func(t *testing.T) {
				checkWideRun(t, c, sim.Options{Backend: backend, Shots: 1500}, test.chances)
			})
		}
	}
}

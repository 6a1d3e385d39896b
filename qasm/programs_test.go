package qasm_test

import (
	"encoding/json"
	"math/cmplx"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

const shots = 4000

func run(t *testing.T, c *circuit.Circuit) *sim.Result {
	t.Helper()
	result, err := sim.Run(t.Context(), c, sim.Options{Shots: shots, Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expectOutcomes runs a circuit, and then what it prints as.
func expectOutcomes(t *testing.T, c *circuit.Circuit, want map[string]float64) {
	t.Helper()
	printed := qasm.Print(c)
	for _, c := range []*circuit.Circuit{c, mustCompile(t, printed, qasm.Options{})} {
		result, counts := run(t, c), map[string]int{}
		for outcome := range want {
			counts[outcome] = 0
		}
		for i, outcome := range result.Outcomes {
			counts[outcome] = result.Counts[i]
		}
		for outcome, count := range counts {
			if !plausible(count, shots, want[outcome]) {
				t.Fatalf("outcome %s came in %d of %d shots, want a share of %g\n%s", outcome, count, shots, want[outcome], printed)
			}
		}
	}
}

func readArchive(t testing.TB, name string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(testdata + name)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func commentValue(source, key string) string {
	if found := regexp.MustCompile(`(?m)^// ` + key + ` (.*)`).FindStringSubmatch(source); found != nil {
		return found[1]
	}
	return ""
}

func TestPrograms(t *testing.T) {
	for _, file := range readArchive(t, "programs.txtar").Files {
		t.Run(file.Name, func(t *testing.T) {
			source := string(file.Data)
			if !strings.HasPrefix(source, "OPENQASM") {
				source = header + source
			}
			var opts qasm.Options
			if inputs := commentValue(source, "inputs"); inputs != "" {
				if err := json.Unmarshal([]byte(inputs), &opts.Inputs); err != nil {
					t.Fatal(err)
				}
			}
			outcomes, want := strings.Fields(commentValue(source, "want")), map[string]float64{}
			for _, outcome := range outcomes {
				outcome, share, uneven := strings.Cut(outcome, "=")
				want[outcome] = 1 / float64(len(outcomes))
				if uneven {
					want[outcome], _ = strconv.ParseFloat(share, 64)
				}
			}
			c := mustCompile(t, source, opts)
			expectOutcomes(t, c, want)
			if strings.Contains(source, "// static") && slices.ContainsFunc(c.Ops, func(op circuit.Op) bool { return op.Kind != circuit.Apply }) {
				t.Errorf("classical work is left for the run:\n%s", qasm.Print(c))
			}
		})
	}
}

// An expectation is the .json beside a program of the corpus.
type expectation struct {
	Probabilities map[string]float64
	Amplitudes    map[int][2]float64
	Error         *struct {
		Line     int
		Mentions string
	}
}

func TestCorpus(t *testing.T) {
	paths, _ := filepath.Glob(testdata + "*/*.qasm")
	if len(paths) < 47 {
		t.Fatalf("found only %d programs", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := qasm.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var want expectation
			if raw, err := os.ReadFile(strings.TrimSuffix(path, "qasm") + "json"); err != nil || json.Unmarshal(raw, &want) != nil {
				t.Fatalf("its expectation is missing or unreadable: %v", err)
			}
			if want.Error == nil {
				c := mustCompile(t, source, qasm.Options{})
				expectOutcomes(t, c, want.Probabilities)
				expectAmplitudes(t, c, want.Amplitudes)
				return
			}
			c, got := qasm.Compile(source, qasm.Options{})
			if c != nil || len(got) != 1 || got[0].Line != want.Error.Line || !strings.Contains(got[0].Message, want.Error.Mentions) {
				t.Errorf("want one error %+v, got:\n%s", *want.Error, rendered(source, got))
			}
		})
	}
}

// expectAmplitudes compares the state before the measurements, up to a phase.
func expectAmplitudes(t *testing.T, c *circuit.Circuit, want map[int][2]float64) {
	t.Helper()
	if len(want) == 0 {
		return
	}
	state := stateOf(t, c)
	var got, expected circuit.Matrix
	var overlap complex128
	for index, parts := range want {
		got, expected = append(got, state[index]), append(expected, complex(parts[0], parts[1]))
		overlap += got[len(got)-1] * complex(parts[0], -parts[1])
	}
	for i := range expected {
		expected[i] *= cmplx.Rect(1, cmplx.Phase(overlap))
	}
	expectMatrix(t, got, expected)
}

func TestFaultsDuringAShot(t *testing.T) {
	const prefix = header + "qubit[2] q; x q; uint[2] n = measure q;\n"
	for statement, want := range map[string]string{
		"while (n == 3) { h q; if (n == 0) break; }": "line 3: this loop never ends",
		"x q[n];":               "line 3: index 3 is out of range for 'q'",
		"cx q[n - 2], q[1];":    "line 3: gate 'cx' is given q[1] twice",
		"rx(1.0 / (n - 3)) q;":  "line 3: division by zero",
		"rx(1e308 * n) q;":      "line 3: the value is not finite",
		"rx(arccos(n)) q;":      "line 3: the value is not finite",
		"int k = 1 << (n - 4);": "line 3: a shift needs",
	} {
		_, err := sim.Run(t.Context(), mustCompile(t, prefix+statement, qasm.Options{}), sim.Options{Shots: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", statement, err, want)
		}
	}
}

package qasm_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/qlab/qlab/qasm"
)

func TestDiagramLabels(t *testing.T) {
	for statements, want := range map[string]string{
		"delay[2 * 50ns] q;":                "q[1]: ─delay[0.1us]─",
		"sdg q[0];":                         "q[0]: ─S†─",
		"cp(-3*pi/4) q[1], q[0];":           "q[0]: ─P(-3π/4)─",
		"pow(0.5) @ h q[0];":                "q[0]: ─H^0.5─",
		"inv @ iswap q[1], q[0];":           "q[0]: ─ISWAP†:1─",
		"ctrl @ gphase(1) q[0];":            "q[0]: ─●GPHASE(1)─",
		"reset q[0]; barrier q;":            "q[0]: ─|0⟩─░─",
		"bit c = measure q[1]; rx(c) q[0];": "─rx(c)─",
	} {
		if got := qasm.Diagram(mustCompile(t, header+"qubit[2] q;"+statements, qasm.Options{}), 0); !strings.Contains(got, want) {
			t.Errorf("%s is drawn as\n%swant %s", statements, got, want)
		}
	}
}

func TestDiagramFoldsAndLosesNothing(t *testing.T) {
	eachSeed(t, 20, func(t *testing.T, r *rand.Rand) {
		c, width := randomCircuit(r, 4, 60), 50+r.IntN(50)
		folded := qasm.Diagram(c, width)
		for line := range strings.SplitSeq(folded, "\n") {
			if utf8.RuneCountInString(line) > width {
				t.Fatalf("wider than %d:\n%s", width, folded)
			}
		}
		for _, mark := range []string{"●", "○", "⊕", "("} {
			if got, want := strings.Count(folded, mark), strings.Count(qasm.Diagram(c, 0), mark); got != want {
				t.Errorf("%d of %s, want %d", got, mark, want)
			}
		}
	})
}

func TestDiagramOfAHugeCircuitSaysWhatIsLeftOut(t *testing.T) {
	got := qasm.Diagram(mustCompile(t, header+"qubit q; for int i in [1:2500] x q;", qasm.Options{}), 80)
	if strings.Count(got, "X") != 2000 || !strings.HasSuffix(got, "… and 500 more operations\n") {
		t.Errorf("it ends with %q", got[len(got)-100:])
	}
}

package qasm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim/circuit"
)

func FuzzCompile(f *testing.F) {
	for _, file := range readArchive(f, "programs.txtar").Files {
		f.Add(string(file.Data))
	}
	for _, file := range readArchive(f, "diagnostics.txtar").Files {
		_, source, _ := faultyProgram(file)
		f.Add(source)
	}
	for row := range strings.Lines(strings.TrimSpace(valueTable)) {
		parts := strings.Split(row, " | ")
		f.Add("input " + parts[1][:strings.Index(parts[1], " =")] + ";" + parts[1][strings.Index(parts[1], ";"):] + parts[0] + " r = " + parts[2] + ";")
	}
	reports, _ := filepath.Glob(testdata + "reports/*.qasm")
	for _, path := range reports {
		if raw, err := os.ReadFile(path); err == nil {
			f.Add(string(raw))
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		c, diagnostics := qasm.Check(source, qasm.Options{})
		if failed := slices.ContainsFunc(diagnostics, func(d qasm.Diagnostic) bool { return d.Severity == "error" }); failed != (c == nil) {
			t.Fatalf("there must be a circuit exactly when there is no error: %+v", diagnostics)
		}
		for _, d := range diagnostics {
			if text := d.Render("f", source); d.Line < 1 || d.Column < 1 || strings.Contains(text, "%!") && !strings.Contains(source, "%") {
				t.Fatalf("malformed: %+v", d)
			}
		}
		if c != nil && c.NumGates() < 1000 && len(c.Ops) < 1000 {
			qasm.Diagram(c, 80)
			qasm.Print(c)
			followShot(t, c)
		}
	})
}

// followShot does a shot's classical work with made-up measurements.
func followShot(t *testing.T, c *circuit.Circuit) {
	loops := false
	c.Walk(func(op *circuit.Op) { loops = loops || op.Kind == circuit.While && op.Touches() == 0 })
	if loops {
		return // it may spin until the limit, which is slow but right
	}
	shot := c.Start()
	for i := range 200 {
		op, err := shot.Next()
		if op == nil || err != nil {
			return
		}
		if op.Touches()>>c.NumQubits != 0 {
			t.Fatalf("an operation on line %d is outside the circuit", op.Line)
		}
		if op.Kind == circuit.Measure {
			shot.Bits.Set(op.Bit, i%3 != 0)
		}
	}
}

package qasm_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
	"github.com/qlab/qlab/sim"
	"github.com/qlab/qlab/sim/circuit"
)

// A programWriter writes random classical control that always ends.
type programWriter struct {
	*rand.Rand
	// names are the integers in scope that may be assigned, and counters the rest.
	names, counters []string
	inLoop, inDef   bool
	declared        int
}

func (w *programWriter) value(depth int) string {
	if depth == 0 {
		return pick(w.Rand, fmt.Sprint(w.IntN(4)), pick(w.Rand, slices.Concat(w.names, w.counters)...))
	}
	a, b := w.value(depth-1), w.value(w.IntN(depth))
	forms := []string{a, "(" + a + pick(w.Rand, " + ", " - ", " ^ ", " * ") + b + ")", "int(" + a + pick(w.Rand, " < ", " == ", " && ", " || ") + b + ")"}
	if !w.inDef {
		forms = append(forms, "t["+a+" & 3]", "int(c["+a+" & 3])", "f("+a+", "+b+", q["+a+" & 1])")
	}
	return pick(w.Rand, forms...)
}

func (w *programWriter) block(depth int) string {
	names, text := w.names, "{ "
	for range 1 + w.IntN(3) {
		text += w.statement(depth) + " "
	}
	w.names = names
	return text + "}"
}

func (w *programWriter) loop(depth int, head string) string {
	w.declared++
	counter, counters, inLoop := fmt.Sprint("i", w.declared), w.counters, w.inLoop
	w.counters, w.inLoop = append(slices.Clip(counters), counter), true
	body := w.block(depth - 1)
	w.counters, w.inLoop = counters, inLoop
	return strings.NewReplacer("#", counter, "BODY", body).Replace(head)
}

func (w *programWriter) statement(depth int) string {
	value := w.value(2)
	switch kind := w.IntN(6 + 6*min(depth, 1)); {
	case kind == 0:
		w.declared++
		w.names = append(slices.Clip(w.names), fmt.Sprint("v", w.declared))
		return fmt.Sprintf("int[8] v%d%s;", w.declared, pick(w.Rand, "", " = "+value))
	case kind == 1 && w.inLoop:
		return pick(w.Rand, "", "if ("+value+") ", "if ("+value+") ") + pick(w.Rand, "break;", "continue;")
	case kind == 2 && w.inDef:
		return pick(w.Rand, "x r;", "if ("+value+") return "+w.value(1)+";")
	case kind == 2:
		return fmt.Sprintf(pick(w.Rand, "x q[%s & 1];", "pow(%s & 7) @ x q[0];", "t[%s & 3] += 3;", "c[%s & 3] ^= 1;", "c[1:2] = %s & 3;"), value)
	case kind < 6:
		return pick(w.Rand, w.names...) + pick(w.Rand, " = ", " += ") + value + ";"
	case kind < 8:
		return "if (" + value + ") " + w.block(depth-1) + pick(w.Rand, "", " else "+w.block(depth-1))
	case kind == 8:
		return "switch (" + value + " & 3) { case 0, 2 " + w.block(depth-1) + " default " + w.block(depth-1) + " }"
	}
	return w.loop(depth, pick(w.Rand, "for int # in [0:2] BODY", "for int # in [2:-1:"+value+" & 3] BODY", "for int # in {1, "+value+" & 7} BODY",
		"{ int # = 0; while (# < 3 && "+value+" != 2) { # += 1; BODY } }"))
}

// TestFoldingAgreesWithRunning gives one program its starting values as
// constants, which the compiler folds, and as measurements, which it cannot.
func TestFoldingAgreesWithRunning(t *testing.T) {
	eachSeed(t, 100, func(t *testing.T, r *rand.Rand) {
		w := &programWriter{Rand: r, names: []string{"a", "b"}, inDef: true}
		def := "def f(int[8] a, int[8] b, qubit r) -> int[8] { " + w.block(2) + " return a + b; }\n"
		w.inDef = false
		body := w.block(3) + w.block(2)
		results := func(c *circuit.Circuit) string {
			result, err := sim.Run(t.Context(), c, sim.Options{Shots: 1})
			if err != nil {
				t.Fatalf("%v\n%s%s", err, def, body)
			}
			return fmt.Sprint(result.Outcomes, slices.Collect(maps.Keys(result.Outputs["total"])))
		}
		program := func(one string) *circuit.Circuit {
			return mustCompile(t, header+def+"qubit[3] q; x q[2]; int[8] a = "+one+"; int[8] b = 2; bit[4] c; array[int[8], 4] t = {1, 2, 3, 0};\n"+
				body+"\noutput int total; total = a + 7 * b; for int v in t total = 3 * total + v; bit[2] d = measure q[0:1];", qasm.Options{})
		}
		want, running := results(program("1")), program("measure q[2]")
		for _, c := range []*circuit.Circuit{running, mustCompile(t, qasm.Print(running), qasm.Options{})} {
			if got := results(c); got != want {
				t.Fatalf("got %s, want %s\n%s%s", got, want, def, body)
			}
		}
	})
}

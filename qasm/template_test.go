package qasm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/qasm"
)

const inputsHeader = header + "input float a; input array[float, 2] v; input angle w; input int n; qubit[3] q; bit[3] c;\n"

// The programs in which every use of an input is recorded.
var traceable = []string{
	"rx(a) q[0]; ry(-v[0] * v[1] / (3 + a)) q[1]; rz(a - v[1]) q; gphase(a);",
	"rx(sin(a) + cos(a) * tan(a / 3) + exp(v[0]) + log(3 + a) + sqrt(3 + v[1])) q[0];",
	"rx(arcsin(a / 3) + arccos(v[0] / 3) * arctan(v[1]) + abs(a) + floor(a)) q[0]; ry(a ** 3 + 2 ** a + pow(3 + a, v[0]) + mod(9 * a, 3 + v[0])) q[0];",
	"rx(w) q[0]; ry(2 * w + a) q[1]; rz(-w / 2) q[2]; p(float(w) * a) q[0];",
	"gate g(s, t) x, y { rx(s * t) x; cu(s, 1, t, sin(s)) x, y; } gate k(t) x, y { g(t, 2 * t) y, x; rz(a * t) x; } k(v[0]) q[0], q[1]; ctrl @ k(0.5) q[2], q[0], q[1];",
	"gate g(t) x { u2(t, 2 * t) x; U(t, 1, -t) x; r(t, t) x; } inv @ g(a) q[0]; pow(-3) @ g(v[0]) q[1]; pow(2) @ rzz(a) q[0], q[1]; inv @ cu(a, 1, v[0], v[1]) q[0], q[2];",
	"def layer(qubit[3] r, float t) { for int i in [0:2] { t = t * t / 3; ry(t) r[i]; } } float s = a; for float x in v { s += x; layer(q, s / 3); }",
	"if (a > 0) rx(a) q[0]; else ry(2 * a) q[int(v[0] + 2) % 3]; for int i in [0:n] rz(i * a) q[0];",
	"h q; c[0] = measure q[0]; if (c[0]) rx(a) q[1]; else ry(v[0]) q[1]; while (c[0]) { rx(1 + v[1] / 9) q[0]; c[0] = measure q[0]; }",
	"rx(a) q[0];\n#pragma braket result expectation x(q[0])",
}

var untraceable = []string{
	"pow(a) @ x q[0];", "gate g(t) x { rx(t) x; h x; } pow(0.5) @ g(a) q[0];", "gate g x { rx(a) x; h x; } pow(0.5) @ g q[0];",
	"c[0] = measure q[0]; rx(a * c[0]) q[1];", "gate g(t) x { rx(a) x; ry(t) x; } c[0] = measure q[0]; g(c[0]) q[1];",
	"c[0] = measure q[0]; if (c[0] > a) x q[1];", "complex z = a * 1im; rx(imag(z)) q[0];", "output float o; o = a;", "delay[abs(a) * 1ns] q;",
	"rx(w << 1) q[0];", "if (w[63]) x q[0];", "pow(2) @ u(a, 1, 2) q[0];", "#pragma braket noise bit_flip(abs(a) / 2) q[0]",
}

func randomInputs(r *rand.Rand) map[string]any {
	x := func() float64 { return 4*r.Float64() - 2 }
	return map[string]any{"a": x(), "v": []any{x(), x()}, "w": 2.5 + x(), "n": r.IntN(8) / 7}
}

func TestBindingGivesWhatCompilingDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i, body := range slices.Concat(traceable, untraceable, []string{"pow(0.5) @ rx(2 * a) q[0];", "rx(sqrt(a)) q[0];"}) {
		source := inputsHeader + body
		template := qasm.NewTemplate(source, qasm.Options{})
		for range 20 {
			inputs := randomInputs(r)
			want, wantDiagnostics := qasm.Compile(source, qasm.Options{Inputs: inputs})
			got, diagnostics := template.Bind(t.Context(), inputs)
			if !slices.Equal(diagnostics, wantDiagnostics) || (got == nil) != (want == nil) {
				t.Fatalf("%s: got %v, want %v", body, diagnostics, wantDiagnostics)
			}
			if got != nil && qasm.Print(got.Circuit) != qasm.Print(want) {
				t.Fatalf("%s with %v: got\n%s\nwant\n%s", body, inputs, qasm.Print(got.Circuit), qasm.Print(want))
			}
			if i < len(traceable)+len(untraceable) && got.Differentiable != (i < len(traceable)) {
				t.Fatalf("%s: Differentiable is %v", body, got.Differentiable)
			}
		}
	}
}

func TestTheChainRuleMatchesDifferences(t *testing.T) {
	const step = 1e-7
	r := rand.New(rand.NewPCG(3, 4))
	for _, body := range traceable {
		template, inputs := qasm.NewTemplate(inputsHeader+body, qasm.Options{}), randomInputs(r)
		at, _ := template.Bind(t.Context(), inputs)
		weights := make([]float64, len(at.Angles))
		for i := range weights {
			weights[i] = r.NormFloat64()
		}
		total := func(b *qasm.Binding) (sum float64) {
			for i, angle := range b.Angles {
				sum += weights[i] * angle.Op.Params[angle.Param]
			}
			return sum
		}
		for name, slopes := range at.Chain(weights) {
			for i, slope := range slopes {
				var totals [2]float64
				for side, by := range []float64{step, -step} {
					given := inputs[name]
					if list, ok := given.([]any); ok {
						list = slices.Clone(list)
						list[i], inputs[name] = list[i].(float64)+by, list
					} else {
						inputs[name] = given.(float64) + by
					}
					b, _ := template.Bind(t.Context(), inputs)
					totals[side], inputs[name] = total(b), given
				}
				if want := (totals[0] - totals[1]) / (2 * step); !(math.Abs(slope-want) < 1e-5) {
					t.Errorf("%s: the derivative by %s[%d] is %g, want %g", body, name, i, slope, want)
				}
			}
		}
	}
}

func TestInputsAreListed(t *testing.T) {
	got := qasm.NewTemplate(inputsHeader+"input array[angle, n, 3] m;", qasm.Options{}).Inputs(t.Context(), map[string]any{"a": "1/2", "n": 2})
	if want := "[{a true [] 1 [0.5]} {v true [2] 2 []} {w true [] 1 []} {n false [] 1 []} {m true [2 3] 6 []}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func BenchmarkBind(b *testing.B) {
	source := header + "input float t; qubit[4] q;" + strings.Repeat("ry(2 * t) q[0]; cx q[0], q[1]; rz(0.3) q[1]; h q[2];\n", 100)
	inputs := map[string]any{"t": 0.5}
	b.Run("compile", func(b *testing.B) {
		for b.Loop() {
			qasm.Compile(source, qasm.Options{Inputs: inputs})
		}
	})
	b.Run("bind", func(b *testing.B) {
		template := qasm.NewTemplate(source, qasm.Options{})
		for b.Loop() {
			template.Bind(b.Context(), inputs)
		}
	})
}

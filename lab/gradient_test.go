package lab

import (
	"math"
	"strings"
	"testing"
)

func near(got any, want, tolerance float64) bool {
	x, ok := got.(float64)
	return ok && math.Abs(x-want) <= tolerance
}

// Each method must give what differences of run_circuit's own values do.
func TestGradientsByEveryMethod(t *testing.T) {
	l := openLab(t, Config{})
	const start = qasmHeader + `input float a; input array[float, 2] v; input int n; qubit[3] q; bit c;
		gate g(s) x, y { ry(s * v[0]) x; crx(s) x, y; r(0.4, s) y; } h q[2]; g(sin(a)) q[0], q[1]; ctrl @ U(v[1], n * a, 1) q[2], q[0]; ry(a) q[2];`
	for name, test := range map[string]struct {
		body, method string
		arguments    object
	}{
		"plain":             {"", "adjoint", object{}},
		"another backend":   {"", "parameter_shift", object{"backend": "mps"}},
		"noise":             {"", "parameter_shift", object{"noise": "amplitude_damping p=0.05"}},
		"feedback":          {"c = measure q[0]; if (c) rx(2 * a) q[1];", "parameter_shift", object{}},
		"an input as noise": {"", "finite_differences", object{"noise": "depolarizing p=a"}},
		"a power":           {"pow(a) @ x q[1];", "finite_differences", object{}},
		"a measured angle":  {"c = measure q[0]; rx(a * c) q[1];", "finite_differences", object{}},
	} {
		t.Run(name, func(t *testing.T) {
			run := func(x [3]float64, gradient bool) CircuitReply {
				test.arguments["circuit"], test.arguments["observables"] = start+test.body, []string{"Z0", "e = Z0 X1 - 0.5 Y1 + X2 Z0"}
				test.arguments["inputs"], test.arguments["gradient"], test.arguments["shots"] = object{"a": x[0], "v": x[1:], "n": 2}, gradient, 0
				return ask[CircuitReply](t, l, "run_circuit", test.arguments)
			}
			const step = 1e-4
			x := [3]float64{0.3, 1.1, -0.7}
			got := run(x, true)
			warned := strings.Contains(strings.Join(got.Warnings, " "), "the adjoint method does not apply")
			if got.GradientMethod != test.method || warned == (test.method == "adjoint") || len(got.Gradients["e"]) != 2 {
				t.Fatalf("got %+v, with the warnings %q", got.Derived, got.Warnings)
			}
			for i := range x {
				above, below := x, x
				above[i], below[i] = x[i]+step, x[i]-step
				up, down := run(above, false).Expectations, run(below, false).Expectations
				for key, slopes := range got.Gradients {
					slope := append([]any{slopes["a"]}, slopes["v"].([]any)...)[i]
					if want := (up[key] - down[key]) / (2 * step); !near(slope, want, 1e-6) {
						t.Errorf("the derivative of %s by element %d is %v, want %g", key, i, slope, want)
					}
				}
			}
		})
	}
}

func TestGradientsAreRefusedClearly(t *testing.T) {
	l := openLab(t, Config{})
	const turn = qasmHeader + "input float t; qubit q; ry(sqrt(t)) q; h q;"
	for want, arguments := range map[string]object{
		"give one in observables":    {"circuit": turn, "inputs": object{"t": 1}},
		"needs an input":             {"circuit": bellProgram, "observables": "ZZ"},
		"by input 't' is not finite": {"circuit": turn, "inputs": object{"t": 0}, "observables": "Z"},
		"counts only":                {"circuit": turn, "inputs": object{"t": 1}, "observables": "Z", "backend": "device"},
	} {
		arguments["gradient"] = true
		if refusal := refusalOf(t, l, "run_circuit", arguments); !strings.Contains(refusal.Message, want) {
			t.Errorf("got %q, want %q", refusal.Message, want)
		}
	}
}

func TestASweepOverAListOfPoints(t *testing.T) {
	l := openLab(t, Config{})
	arguments := object{"circuit": qasmHeader + "input float a; input float b; qubit q; ry(a * b) q;", "observables": "Z", "gradient": true}
	a, b := []float64{0.5, -1, 0.5}, []float64{1, 2, 3}
	for _, sweep := range []object{
		{"points": []object{{"a": a[0], "b": b[0]}, {"a": a[1], "b": b[1]}, {"b": b[2], "a": a[2]}}},
		{"sweep": object{"a": a, "b": []object{{"start": 1, "stop": 3, "points": 3}}}, "zip": true},
	} {
		sweep["tool"], sweep["arguments"], sweep["plot"] = "run_circuit", arguments, true
		reply := ask[SweepReply](t, l, "run_sweep", sweep)
		slopes := ask[struct{ Data [][]float64 }](t, l, "qca_get_array", object{"experiment_id": reply.ExperimentID, "array_name": "gradient_a"}).Data
		if reply.Points != 3 || len(slopes) != 3 {
			t.Fatalf("got %+v and %v", reply, slopes)
		}
		for i, row := range reply.Rows {
			if !near(row.At["b"], b[i], 0) || !near(row.Expectations["Z"], math.Cos(a[i]*b[i]), 1e-12) || !near(slopes[i][0], -b[i]*math.Sin(a[i]*b[i]), 1e-12) {
				t.Errorf("point %d is %+v, with the slope %v", i, row, slopes[i])
			}
		}
	}
	for want, sweep := range map[string]object{
		"points[1] does not":      {"points": []object{{"a": 1, "b": 1}, {"a": 1, "c": 1}}},
		"must have one length":    {"sweep": object{"a": a, "b": b[:2]}, "zip": true},
		"one of sweep and points": {"sweep": object{"a": a}, "points": []object{{"b": 1}}},
		"sweep is empty":          {"points": []object{}},
	} {
		sweep["tool"], sweep["arguments"] = "run_circuit", arguments
		if refusal := refusalOf(t, l, "run_sweep", sweep); !strings.Contains(refusal.Message, want) {
			t.Errorf("got %q, want %q", refusal.Message, want)
		}
	}
}

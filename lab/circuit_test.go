package lab

import (
	"maps"
	"math"
	"math/cmplx"
	"strings"
	"testing"
)

func TestTemplatesMakeTheirStates(t *testing.T) {
	l := openLab(t, Config{})
	for _, test := range []struct {
		arguments object
		amplitude func(index int) complex128
	}{
		{object{"template": "bell"}, func(i int) complex128 { return map[int]complex128{0: math.Sqrt2 / 2, 3: math.Sqrt2 / 2}[i] }},
		{object{"template": "GHZ", "num_qubits": 5}, func(i int) complex128 { return map[int]complex128{0: math.Sqrt2 / 2, 31: math.Sqrt2 / 2}[i] }},
		// The transform of |3⟩, which the gates before it prepare.
		{object{"num_qubits": 4, "gates": append([]gateObject{{GateType: "x"}, {GateType: "x", Target: 1}}, templates["qft"].gates(4)...)},
			func(i int) complex128 { return cmplx.Rect(0.25, 2*math.Pi*3*float64(i)/16) }},
	} {
		built := ask[circuitObject](t, l, "quantum_create_circuit", test.arguments)
		state := ask[CircuitReply](t, l, "run_circuit", object{"circuit": built.QASM, "return_statevector": true}).Statevector
		if len(state) != 1<<*built.NumQubits {
			t.Fatalf("%v: %d amplitudes", test.arguments, len(state))
		}
		for i, z := range state {
			if cmplx.Abs(complex(z[0], z[1])-test.amplitude(i)) > 1e-12 {
				t.Errorf("%v: amplitude %d is %v, want %v", test.arguments, i, z, test.amplitude(i))
			}
		}
	}
}

func TestControlsOfAGateObject(t *testing.T) {
	l := openLab(t, Config{})
	x := func(target int) object { return object{"gate_type": "X", "target": target} }
	for want, gates := range map[string][]object{
		"000": {{"gate_type": "x", "control": 0, "target": 2}},
		"101": {x(0), {"gate_type": "Rx", "control": 0, "target": 2, "parameter": math.Pi}},
		"001": {x(0), {"gate_type": "x", "controls": []int{0, 1}, "target": 2}},
		"111": {x(0), x(1), {"gate_type": "CCX", "controls": []int{0, 1}, "target": 2}},
		"010": {{"gate_type": "U", "target": 1, "parameters": []float64{math.Pi, 0, 0}}},
	} {
		got := ask[CircuitReply](t, l, "quantum_simulate", object{"circuit": object{"num_qubits": 3, "gates": gates}, "shots": 9}).Counts
		if got[want] != 9 {
			t.Errorf("%v: got %v, want %s", gates, got, want)
		}
	}
}

func TestATruncatedObjectStillRunsWhole(t *testing.T) {
	l := openLab(t, Config{})
	built := ask[object](t, l, "quantum_create_circuit", object{"template": "ghz", "num_qubits": 4, "limit": 1})
	counts := ask[CircuitReply](t, l, "quantum_simulate", object{"circuit": built}).Counts
	if built["truncated"] != true || counts["0000"]+counts["1111"] != 1024 {
		t.Errorf("%v gave %v", built, counts)
	}
}

func TestWideStatevectorIsKeptOnlyWhenAsked(t *testing.T) {
	l := openLab(t, Config{})
	wide := qasmHeader + "qubit[21] q;\nx q[20];"
	id := ask[Receipt](t, l, "run_circuit", object{"circuit": wide}).ExperimentID
	if refusal := refusalOf(t, l, "qca_get_array", object{"experiment_id": id, "array_name": "statevector"}); !strings.Contains(refusal.Message, "store_statevector") {
		t.Error(refusal)
	}
	id = ask[Receipt](t, l, "run_circuit", object{"circuit": wide, "store_statevector": true, "precision": "f32"}).ExperimentID
	got := ask[arraySlice](t, l, "qca_get_array", object{"experiment_id": id, "array_name": "statevector", "start": 1<<20 - 1, "limit": 2})
	if text := string(mustEncode(got.Data)); text != "[[0,0],[1,0]]" || got.DType != "complex64" || got.Total != 1<<21 {
		t.Errorf("%s of %+v", text, got)
	}
}

func TestARunRecordsTheSeedThatItDrew(t *testing.T) {
	l := openLab(t, Config{})
	arguments := object{"circuit": qasmHeader + "qubit[5] q;\nbit b;\nh q;\nb = measure q[0];\nif (b) reset q[1];\nbit[5] c = measure q;"}
	first, second := ask[CircuitReply](t, l, "run_circuit", arguments), ask[CircuitReply](t, l, "run_circuit", arguments)
	arguments["seed"] = first.Seed
	if again := ask[CircuitReply](t, l, "run_circuit", arguments); !maps.Equal(again.Counts, first.Counts) || second.Seed == first.Seed {
		t.Errorf("seeds %d and %d; counts %v, then %v", first.Seed, second.Seed, first.Counts, again.Counts)
	}
	if first.StatevectorOf != "first_shot" || len(first.Registers) != 2 || first.Registers[1] != (Register{"c", 5, 1}) {
		t.Errorf("%q, %v", first.StatevectorOf, first.Registers)
	}
}

// BenchmarkRunCircuit times the whole call, its commit to disk included.
func BenchmarkRunCircuit(b *testing.B) {
	for _, run := range []struct {
		name      string
		arguments object
	}{
		{"bell", object{"circuit": bellProgram}},
		{"hadamards_10", object{"circuit": qasmHeader + "qubit[10] q;\nh q;", "shots": 10_000}},
		{"hadamards_20", object{"circuit": qasmHeader + "qubit[20] q;\nh q;", "shots": 10_000}},
	} {
		b.Run(run.name, func(b *testing.B) {
			l, request := openLab(b, Config{}), Request{Tool: "run_circuit", Arguments: mustEncode(run.arguments)}
			for b.Loop() {
				if _, err := l.Call(b.Context(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

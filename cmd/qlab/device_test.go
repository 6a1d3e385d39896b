package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestTuneUpFindsTheTruthThatOnlyDeviceShowTells(t *testing.T) {
	const seed = "987654321987"
	s := newSandbox(t)
	s.output("device", "reset", "--seed", seed, "--qubits", "2", "--uncalibrated")
	s.output("device", "drift", "--hours", "30")
	tuned := parseObject(t, s.output("tune-up", "--json"))
	truth := parseObject(t, s.output("device", "show", "--truth", "--json"))
	found := parseObject(t, s.output("device", "show", "--json"))
	if got, want := found.number("qubits.Q1.qubit_freq.value"), truth.number("qubits.Q1.qubit_freq"); want == 0 || math.Abs(got-want) > 50e-6 {
		t.Errorf("Q1 was put at %v GHz, and is at %v", got, want)
	}

	server := s.serve()
	api, seen := s.api(server.url), toJSON(tuned)+toJSON(found)
	paths := []string{"/", "/device", "/history/list", "/api/v1/export?format=jsonl", "/api/v1/export?format=csv"}
	for _, id := range []string{tuned.text("experiment_id"), found.text("qubits.Q1.qubit_freq.experiment_id")} {
		seen += toJSON(api.call("qca_history_show", object{"experiment_id": id, "limit": 1000}))
		paths = append(paths, "/records/"+id, "/history/"+id, "/api/v1/export/"+id+"?format=json", "/api/v1/export/"+id+"?format=npz")
	}
	for _, path := range paths {
		_, body := fetch(t, "GET", server.url+path, "")
		seen += body
	}
	seen += toJSON(api.call("qca_backend_status", object{})) + toJSON(api.call("list_backends", object{}))
	for _, secret := range []string{seed, fmt.Sprint(truth.number("qubits.Q1.t1_time"))[:10]} {
		if at := strings.Index(seen, secret); at >= 0 {
			t.Errorf("the truth shows in: %s", seen[max(at-100, 0):at+len(secret)])
		}
	}
	if remote := s.run("--base-url", server.url, "device", "show", "--truth"); remote.status != exitFailure {
		t.Errorf("a remote lab answered: %s", remote.stdout)
	}
}

func TestADelayDecaysOnTheDeviceBackend(t *testing.T) {
	s := newSandbox(t)
	t1 := parseObject(t, s.output("device", "show", "--truth", "--json")).number("qubits.Q0.t1_time")
	program := `OPENQASM 3.0; include "stdgates.inc"; qubit q; bit c; x q; delay[50us] q; c = measure q;`
	counts := parseObject(t, s.output("run", s.write("wait.qasm", program), "--backend", "device", "--shots", "10000", "--seed", "1", "--json"))
	if got, want := counts.number("counts.1")/10000, math.Exp(-50/t1); math.Abs(got-want) > 0.025 {
		t.Errorf("%v of the shots stayed in 1, want %v", got, want)
	}
}

func TestFitReadsAFileAndFailsOnABadFit(t *testing.T) {
	s, decay, flat := newSandbox(t), "Delay (ns);P\n", ""
	for i := range 20 {
		noise := 0.0001 * math.Sin(float64(i*i))
		decay += strings.ReplaceAll(fmt.Sprintf("%d;%.5f\n", 8000*i, math.Exp(-float64(i)/5.001)+noise), ".", ",")
		flat += fmt.Sprintln(i, noise)
	}
	if got := parseObject(t, s.output("fit", "t1_measurement", s.write("t1.csv", decay), "--json")).number("results.t1_time.value"); math.Abs(got-40) > 0.1 {
		t.Errorf("T1 is %v, want 40", got)
	}
	if bad := s.pipe(flat, "fit", "t1_measurement", "-"); bad.status != exitFailure || !strings.Contains(bad.stdout, "no decay") {
		t.Errorf("noise gave %+v", bad)
	}
}

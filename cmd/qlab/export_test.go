package main

import (
	"archive/tar"
	"compress/gzip"
	"database/sql"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// database opens lab.db as a user's own program would.
func (s *sandbox) database() *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(s.dataDir, "lab.db")+"?_busy_timeout=30000")
	if err != nil {
		s.t.Fatal(err)
	}
	return db
}

func (s *sandbox) queryNumber(query string) (n int) {
	s.t.Helper()
	db := s.database()
	defer db.Close()
	if err := db.QueryRow(query).Scan(&n); err != nil {
		s.t.Fatal(err)
	}
	return n
}

func (s *sandbox) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

// fails runs a command that must end with the status, and say the words.
func (s *sandbox) fails(status int, words string, args ...string) {
	s.t.Helper()
	if got := s.run(args...); got.status != status || !strings.Contains(got.stdout+got.stderr, words) {
		s.t.Errorf("qlab %s: got %+v, want status %d and %q", strings.Join(args, " "), got, status, words)
	}
}

// denseState has no two amplitudes alike, so it takes its full size on disk.
func denseState(qubits string) object {
	return object{"shots": 1, "store_statevector": true, "circuit": header + "qubit[" + qubits + "] q;\n" +
		"for int i in [0:" + qubits + " - 1] { ry(1 + i / 37.0) q[i]; rz(i + 0.1) q[i]; }\n"}
}

func TestExportIsTheSameByEveryWay(t *testing.T) {
	const deviceSeed = "918273645"
	s := newSandbox(t)
	s.output("device", "reset", "--seed", deviceSeed)
	server := s.serve()
	c, front := s.api(server.url), newSandbox(t).with("QCA_BASE_URL="+server.url)
	run := c.call("run_circuit", object{"circuit": bell, "notes": "=1+1", "tags": []string{"a b&c"}}).text("experiment_id")
	fit := c.call("qca_run_dry_run", object{"experiment_name": "t1_measurement"}).text("experiment_id")
	for _, e := range []struct {
		args               []string
		route, name, holds string
	}{
		{nil, "", "qlab-records.csv", `"'=1+1"`},
		{[]string{"-f", "jsonl", "--tag", "a b&c"}, "?format=jsonl&tag=a+b%26c", "qlab-records.jsonl", `"notes":"=1+1"`},
		{[]string{"-f", "jsonl", "--tag", "none"}, "?format=jsonl&tag=none", "qlab-records.jsonl", ""},
		{[]string{"-f", "parquet"}, "?format=parquet", "qlab-records.parquet", "results.t1_time.value"},
		{[]string{fit, run}, "?id=" + run + "&id=" + fit, "qlab-records.csv", "params.shots"},
		{[]string{fit}, "/" + fit, fit + ".json", `"delays":[0,`},
		{[]string{run, "-f", "csv"}, "/" + run + "?format=csv", run + ".csv", "outcomes,counts\n\"00\","},
		{[]string{run, "-f", "qasm"}, "/" + run + "?format=qasm", run + ".qasm", bell},
		{[]string{run, "-f", "npz"}, "/" + run + "?format=npz", run + ".npz", "statevector.npy"},
		{[]string{run, "--array", "statevector"}, "/" + run + "?array=statevector", run + "-statevector.npy", "'<c16'"},
		{[]string{fit, "-f", "png"}, "/" + fit + "?format=png", fit + ".png", "\x89PNG"},
		{[]string{fit, "-f", "svg"}, "/" + fit + "?format=svg", fit + ".svg", "</svg>"},
	} {
		args := append([]string{"export"}, e.args...)
		want := s.output(args...)
		s.output(append(args, "-o", e.name)...)
		response, body := fetch(t, http.MethodGet, server.url+"/api/v1/export"+e.route, "")
		switch {
		case !strings.Contains(want, e.holds) || strings.Contains(want, deviceSeed):
			t.Errorf("%v lacks %q, or shows the device's seed: %.300q", args, e.holds, want)
		case s.read(e.name) != want || body != want || front.output(args...) != want:
			t.Errorf("%v differs in a file, over HTTP or in remote mode", args)
		case response.header.Get("Content-Disposition") != "attachment; filename="+e.name:
			t.Errorf("%s came with %v", e.route, response.header)
		}
	}
	if rows, err := csv.NewReader(strings.NewReader(s.output("export"))).ReadAll(); len(rows) != 3 || rows[1][0] != run || rows[2][0] != fit {
		t.Errorf("got %q (%v), want a header and the records, oldest first", rows, err)
	}
	for route, status := range map[string]int{
		"?format=archive": 403, "?format=.QLAB": 403, "/" + fit + "?format=archive": 403, "/nobody": 404, "?id=nobody": 404,
		"/" + fit + "?format=qasm": 404, "?format=npz": 400, "?knd=circuit": 400, "?kind=circus": 400, "?tag=a&tag=b": 400,
	} {
		response, body := fetch(t, http.MethodGet, server.url+"/api/v1/export"+route, "")
		if response.status != status || parseObject(t, body).text("code") == "" || response.header.Get("Content-Disposition") != "" {
			t.Errorf("%s: got %d %s, want %d", route, response.status, body, status)
		}
	}
	front.fails(exitFailure, "server's machine", "export", "-o", "lab.qlab")
}

func TestFailedExportLeavesNoPartialFile(t *testing.T) {
	s := newSandbox(t)
	id := s.cli().call("run_circuit", denseState("17")).text("experiment_id")
	db := s.database()
	defer db.Close()
	if _, err := db.Exec("UPDATE chunks SET crc32c = crc32c + 1 WHERE position = 1"); err != nil {
		t.Fatal(err)
	}
	server := s.serve()
	s.write("out/old.npz", "as it was")
	s.fails(exitFailure, "damaged", "export", id, "-o", "out/old.npz")
	s.fails(exitFailure, "damaged", "export", "-o", "out/new.qlab")
	s.with("QCA_BASE_URL="+server.url).fails(exitFailure, "broke off", "export", id, "-o", "out/new.npz")
	s.fails(exitFailure, "not found", "export", "nobody", "-o", "out/new.json")
	s.fails(exitFailure, "did you mean", "export", id, "--array", "statevectr", "-o", "out/new.npy")
	s.fails(exitFailure, "database", "export", "-f", "csv", "-o", "data/lab.db")
	s.fails(exitUsage, "give its id", "export", "-o", "out/new.npz")
	s.fails(exitUsage, "empty", "export", "", "-o", "out/new.csv")
	if left, _ := os.ReadDir(filepath.Join(s.dir, "out")); len(left) != 1 || s.read("out/old.npz") != "as it was" {
		t.Errorf("the folder holds %v", left)
	}
	answer, err := http.Get(server.url + "/api/v1/export/" + id + "?format=npz")
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if _, err := io.Copy(io.Discard, answer.Body); err == nil {
		t.Error("a download that broke off looks whole")
	}
	s.fails(exitFailure, "record "+id+": a chunk of the array statevector", "doctor")
}

// recordEveryKind returns the ids of the records that it leaves.
func recordEveryKind(s *sandbox) (ids []string) {
	c := s.mcp().tools()
	fit := c.call("qca_run_dry_run", object{"experiment_name": "rabi_oscillation", "notes": "π", "tags": []string{"kept"}})
	c.call("set_calibration", object{"experiment_id": fit["experiment_id"]})
	s.output("device", "drift", "--hours", "30")
	c.call("qca_validate_params", object{"experiment_name": "t1_measurement", "params": object{"max_delay": -1}})
	c.call("validate_circuit", object{"circuit": bell})
	c.call("run_circuit", object{"circuit": bell, "precision": "f32"})
	c.call("run_circuit", object{"circuit": bell, "backend": "device"})
	c.refusal("run_circuit", object{"circuit": bell, "shots": 0}, "INVALID_ARGUMENT")
	c.call("check_exercise", object{"exercise_id": "1-1-a", "learner": "ada", "circuit": header + "qubit q; x q;"})
	c.call("run_sweep", object{"tool": "qca_run_dry_run", "arguments": object{"experiment_name": "t1_measurement"}, "sweep": object{"qubit": []string{"Q0", "Q1"}}})
	c.call("fit_data", object{"experiment_name": "rabi_oscillation", "csv": s.output("export", fit.text("experiment_id"), "-f", "csv")})
	c.call("tune_up", object{"qubits": []string{"Q0"}})
	c.call("fit_data", object{"experiment_name": "t1_measurement", "x": []int{0, 10, 20, 30, 40, 60, 80, 120}, "y": []int{99, 61, 37, 22, 14, 5, 2, 0}})
	c.call("run_sweep", object{"tool": "run_circuit", "arguments": object{"circuit": turn}, "sweep": object{"theta": []int{0, 1, 2}}})
	c.call("run_circuit", object{"circuit": header + "qubit[70] q; h q[0]; cx q[0], q[69];", "noise": "bit_flip p=0.1", "shots": 20, "store_shots": true})
	c.call("run_circuit", object{"circuit": bell, "backend": "mps", "max_bond": 1, "observables": "zz = ZZ"})
	c.call("optimize_circuit", object{"circuit": turn, "observable": "Z0", "max_evaluations": 20})
	c.call("check_equivalence", object{"circuit": header + "qubit q; h q;", "other": header + "qubit q; x q;"})
	for line := range strings.Lines(s.output("export", "-f", "jsonl")) {
		ids = append(ids, parseObject(s.t, line).text("experiment_id"))
	}
	return ids
}

// recordMembers leaves out an archive's manifest, whose audit log grows with an import.
func recordMembers(t *testing.T, archive string) map[string]string {
	t.Helper()
	unzipped, err := gzip.NewReader(strings.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	members := map[string]string{}
	for r := tar.NewReader(unzipped); ; {
		member, err := r.Next()
		if errors.Is(err, io.EOF) && len(members) > 0 {
			return members
		}
		content, readErr := io.ReadAll(r)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(member.Name, "records/") {
			members[member.Name] = string(content)
		}
	}
}

func TestArchiveMovesALabWhole(t *testing.T) {
	from, to := newSandbox(t), newSandbox(t)
	ids := recordEveryKind(from)
	archive := from.output("export", "-f", "archive")
	for _, want := range []object{{"records": len(ids), "skipped": 0}, {"records": 0, "arrays": 0, "calibrations": 0, "progress": 0}} {
		parseObject(t, to.pipe(archive, "import", "-", "--json").stdout).expect(t, want)
	}
	if !maps.Equal(recordMembers(t, archive), recordMembers(t, to.output("export", "-f", "archive"))) {
		t.Error("the labs' archives hold different records")
	}
	for _, args := range [][]string{
		{"export", "-f", "jsonl"}, {"device", "show", "--truth", "--json"},
		{"call", "get_calibration"}, {"call", "get_progress", `{"learner": "ada"}`},
	} {
		if from.output(args...) != to.output(args...) {
			t.Errorf("qlab %v differs between the labs", args)
		}
	}
	to.output("device", "reset", "--seed", "99")
	c := to.mcp().tools()
	for _, id := range ids {
		c.call("history_replay", object{"experiment_id": id}).expect(t, object{"identical": true})
	}
}

func TestPruneAndBackupWhileServing(t *testing.T) {
	s := newSandbox(t)
	c := s.api(s.serve().url)
	large := c.call("run_circuit", denseState("18")).text("experiment_id")
	c.call("validate_circuit", object{"circuit": bell})
	state := s.output("export", large, "-f", "npz")
	s.output("export", large, "-o", "large.qlab")
	s.output("backup", "copy.db")

	s.fails(exitUsage, "say what to prune", "prune")
	s.fails(exitUsage, "--tag is empty", "prune", "--tag", " ")
	s.fails(exitFailure, "not a time", "prune", "--older-than", "30")
	prune := func(args ...string) object {
		return parseObject(t, s.output(slices.Concat([]string{"prune", "--json"}, args)...))
	}
	prune("--older-than", "1d").expect(t, object{"records": 0})
	prune("--older-than", c.call("history_list", nil).text("records.1.timestamp")[:10]).expect(t, object{"records": 0})
	prune("--older-than", "0s", "--dry-run").expect(t, object{"records": 2, "arrays": 3})
	if pruned := prune(large, "--arrays-only"); pruned.number("arrays") != 3 || pruned.number("bytes_after") > 1<<20 {
		t.Errorf("the space did not come back: %v", pruned)
	}
	c.refusal("qca_get_array", object{"experiment_id": large, "array_name": "statevector"}, "NOT_FOUND")
	prune("--kind", "validation").expect(t, object{"records": 1})
	parseObject(t, s.output("import", "large.qlab", "--json")).expect(t, object{"records": 0, "arrays": 3})

	restored := newSandbox(t)
	restored.write("data/lab.db", s.read("copy.db"))
	for lab, records := range map[*sandbox]int{s: 1, restored: 2} {
		parseObject(t, lab.output("doctor", "--json")).expect(t, object{"ok": true, "records": records})
		if lab.output("export", large, "-f", "npz") != state {
			t.Error("the arrays changed")
		}
	}
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommandsPrintAndExitAsDocumented(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("bell.qasm", bell)
	s.write("bad.qasm", header+"qubit[2] q;\ncx q[0], q[2];\n")
	s.write("lib/flip.inc", "gate flip a { x a; }\n")
	s.write("lib/main.qasm", header+"include \"flip.inc\";\ninput float theta;\nqubit[2] q;\nflip q[0];\nrx(theta) q[1];\n")
	for _, test := range []struct {
		command        string
		status         int
		stdout, stderr string
	}{
		{"run bell.qasm --shots 100 --seed 1", 0, "100 shots", ""},
		{"run bell.qasm --statevector", 0, "|11⟩", ""},
		{"run lib/main.qasm --input theta=0 --shots 7", 0, "01           7  100.0%", ""},
		{"--f32 run bell.qasm --json", 0, `"precision":"f32"`, ""},
		{"run bad.qasm", 1, "", "bad.qasm:4:"},
		{"run bad.qasm --json", 1, `"code":"QUBIT_OUT_OF_RANGE"`, ""},
		{"run bell.qasm --max-qubits 1 --backend local_simulator", 1, "", "exceeds"},
		{"run missing.qasm", 1, "", "missing.qasm"},
		{"validate bell.qasm", 0, "valid: 2 qubits, 2 gates", ""},
		{"validate bad.qasm", 1, "invalid", "^"},
		{"validate bad.qasm --json", 1, `"is_valid":false`, ""},
		{"experiment", 0, "t1_measurement", ""},
		{"experiment t1_measurement --schema", 0, "max_delay", ""},
		{"experiment t1_measurement qubit=1 num_points=41", 0, "good fit", ""},
		{"experiment qubit_spectroscopy center_freq=4.03 span=0.05", 1, "bad fit", ""},
		{"experiment qubit_spectroscopy center_freq=9", 1, "", "center_freq"},
		{"history --kind experiment --target Q1", 0, "t1_measurement", ""},
		{"show nothing", 1, "", "not found"},
		{"call list_backends", 0, `"local_simulator"`, ""},
		{"call list_backend", 1, "did you mean 'list_backends'", ""},
		{"call history_list {", 1, "not valid JSON", ""},
		{"version", 0, "qlab ", ""},
		{"completion bash", 0, "complete", ""},
		{"serve --addr 0.0.0.0:0", 1, "", "needs a token"},

		{"run", 2, "", "qlab run --help"},
		{"run bell.qasm --shots many", 2, "", "whole number"},
		{"experiment t1_measurement Q1", 2, "", "NAME=VALUE"},
		{"histroy", 2, "", "history"},
		{"completion tcsh", 2, "", "unknown command"},
	} {
		got := s.run(strings.Fields(test.command)...)
		if got.status != test.status || !strings.Contains(got.stdout, test.stdout) || !strings.Contains(got.stderr, test.stderr) {
			t.Errorf("qlab %s: want status %d, %q and %q; got %+v", test.command, test.status, test.stdout, test.stderr, got)
		}
	}
}

func TestUsersTextSendsNoCommandsToTheTerminal(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const title = "\x1b]0;owned\a"
	id := s.cli().call("run_circuit", object{"circuit": bell + "// " + title, "notes": title, "tags": []string{title}}).text("experiment_id")
	refused := s.pipe(header+"qubit q; nothing q; // "+title, "run", "-")
	for _, text := range []string{s.output("show", id), refused.stderr} {
		if strings.ContainsAny(text, "\x1b\a") || !strings.Contains(text, "owned") {
			t.Errorf("printed %q", text)
		}
	}
}

func TestPlotIsSaved(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	far := s.with("QCA_BASE_URL=" + newSandbox(t).serve().url)
	far.output("call", "run_circuit", toJSON(object{"circuit": bell}), "--plot", "counts.png")
	if picture, err := os.ReadFile(filepath.Join(s.dir, "counts.png")); err != nil || !strings.HasPrefix(string(picture), "\x89PNG") {
		t.Errorf("%v: %.8q", err, picture)
	}
	if _, err := os.Stat(s.dataDir); err == nil {
		t.Error("remote mode made a local data directory")
	}
}

func TestRepliesLinkToARunningServer(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	server := s.serve()
	reply := s.cli().call("run_circuit", object{"circuit": bell})
	reply.expect(t, object{"url": server.url + "/records/" + reply.text("experiment_id")})
	server.kill()
	s.cli().call("run_circuit", object{"circuit": bell}).expect(t, object{"url": nil})
}

func TestDefaultDataDir(t *testing.T) {
	for _, test := range []struct {
		goos string
		env  map[string]string
		want string
	}{
		{"linux", map[string]string{"QCA_DATA_DIR": "own", "XDG_DATA_HOME": "xdg"}, "own"},
		{"darwin", map[string]string{"XDG_DATA_HOME": "xdg", "HOME": "home"}, "xdg/qlab"},
		{"linux", map[string]string{"HOME": "home"}, "home/.local/share/qlab"},
		{"darwin", map[string]string{"HOME": "home"}, "home/Library/Application Support/qlab"},
		{"windows", map[string]string{"HOME": "home", "LOCALAPPDATA": "local"}, "local/qlab"},
		{"linux", nil, ""},
	} {
		got, err := defaultDataDir(test.goos, func(name string) string { return test.env[name] })
		if filepath.ToSlash(got) != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%s %v: got %q, %v; want %q", test.goos, test.env, got, err, test.want)
		}
	}
}

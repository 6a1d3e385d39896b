//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// mustRefuse runs a command that must exit with 1 and say the words.
func mustRefuse(t *testing.T, cmd *exec.Cmd, words string) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(string(output), words) {
		t.Errorf("%.100v: %v: %s; want status 1 and %q", cmd.Args, err, output, words)
	}
}

// A limit on the size of files stands for a full disk, which only root could mount.
func TestFullDiskLosesNothing(t *testing.T) {
	s, other := newSandbox(t), newSandbox(t)
	kept := s.cli().call("run_circuit", denseState("16")).text("experiment_id")
	state := s.output("export", kept, "-f", "npz")
	other.cli().call("run_circuit", denseState("19"))
	other.output("export", "-o", "large.qlab")
	limited := func(blocks string, args ...string) *exec.Cmd {
		cmd := s.command(args...)
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", "ulimit -f " + blocks + ` && exec "$@"`, "sh"}, cmd.Args...)
		return cmd
	}
	mustRefuse(t, limited("4000", "call", "run_circuit", toJSON(denseState("19"))), "the disk may be full")
	mustRefuse(t, limited("4000", "import", filepath.Join(other.dir, "large.qlab")), "too large")
	mustRefuse(t, limited("500", "backup", "copy.db"), "cannot back up")
	mustRefuse(t, limited("500", "export", kept, "-o", "state.npz"), "too large")

	s.output("doctor")
	if files, _ := os.ReadDir(s.dir); len(files) != 1 || s.output("export", kept, "-f", "npz") != state {
		t.Errorf("the record changed, or a file was left: %v", files)
	}
	if n := s.queryNumber("SELECT count(*) FROM history WHERE status = 'success'"); n != 1 {
		t.Errorf("%d records are successes, want 1", n)
	}
}

func TestReadOnlyDirectoryIsRefusedUntouched(t *testing.T) {
	s := newSandbox(t)
	s.cli().call("run_circuit", object{"circuit": bell})
	before := s.read("data/lab.db")
	const nobody = 65534
	as := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // whom no permission stops
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		err := filepath.WalkDir(filepath.Dir(s.dir), func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) })
		if err := errors.Join(err, os.Chmod(buildDir, 0o711)); err != nil {
			t.Skip(err)
		}
	}
	for _, path := range []string{s.dataDir, filepath.Join(s.dataDir, "lab.db")} {
		if err := os.Chmod(path, 0o500); err != nil {
			t.Fatal(err)
		}
		cmd := s.command("call", "run_circuit", toJSON(object{"circuit": bell}))
		cmd.SysProcAttr = as
		mustRefuse(t, cmd, "writable")
		if err := os.Chmod(path, 0o700); err != nil || s.read("data/lab.db") != before {
			t.Errorf("the file changed (%v)", err)
		}
	}
	cmd := s.command("call", "run_circuit", toJSON(object{"circuit": bell}))
	cmd.SysProcAttr = as
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("made writable again, it still fails: %v: %s", err, output)
	}
}

func TestOddPathsWork(t *testing.T) {
	s := newSandbox(t)
	const odd = "my lab?x=1#é 实验%20"
	at := func(args ...string) string { return s.output(append(args, "--data-dir", odd)...) }
	at("call", "run_circuit", toJSON(object{"circuit": bell}))
	at("export", "-o", odd+".qlab")
	at("backup", odd+".db")
	s.output("import", odd+".qlab")
	if s.output("export") != at("export") || s.read(odd+"/lab.db") == "" || s.read(odd+".db") == "" {
		t.Error("the labs differ")
	}
}

func TestFlippedBitsAreNeverPassedOn(t *testing.T) {
	for part, text := range map[string]string{"source": "// marker", "results": `"num_outcomes":2`} {
		s := newSandbox(t)
		id := s.cli().call("run_circuit", object{"circuit": bell + "// marker"}).text("experiment_id")
		flipped := text[:len(text)-1] + string(text[len(text)-1]^1)
		s.write("data/lab.db", strings.ReplaceAll(s.read("data/lab.db"), text, flipped))
		for _, args := range [][]string{{"doctor"}, {"show", id}, {"export", id, "-f", "qasm"}, {"export", "-o", "lab.qlab"}, {"export", "-f", "csv"}} {
			if result := s.run(args...); result.status != exitFailure || !strings.Contains(result.stdout+result.stderr, "wrong checksum") {
				t.Errorf("%v with a damaged %s: status %d: %.200s", args, part, result.status, result.stderr)
			}
		}
		s.output("prune", id)
		s.output("doctor")
	}
}

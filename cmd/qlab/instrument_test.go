package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// troubleScript notes each start in runs.txt and each process in pids.txt, and then does as it is told.
const troubleScript = `import os, subprocess, sys, threading, time

def _note(name, text):
    with open(name, "a") as file:
        print(text, file=file)

def trouble(how: str = "well", note: str = "") -> dict:
    _note("runs.txt", how)
    print("started", sorted(name for name, value in os.environ.items() if "sesame" in value), flush=True)
    if how == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=sys.platform == "linux")
        _note("pids.txt", f"{os.getpid()} {child.pid}")
        try:
            time.sleep(600)
        finally:
            _note("safe.txt", "outputs off")
    if how == "overlap":
        os.mkdir("busy")
        time.sleep(0.3)
        os.rmdir("busy")
    while how == "chatter":
        print("x" * 1000)
    if how == "linger":
        threading.Thread(target=time.sleep, args=[600]).start()
    if how == "flood":
        return {"status": "success", "data": {"text": "x" * (17 << 20)}}
    if how == "raise":
        raise RuntimeError("the generator is off")
    if how == "abort":
        os._exit(3)
    if how == "give up":
        return {"status": "failed", "error": "no lock", "data": {"seen": {"type": "array", "value": [1, 2]}}}
    return {"status": "success", "data": {"level": {"type": "scalar", "value": 1.5, "unit": "V"}}}
`

// A bench is a sandbox with a copy of the example instrument's scripts.
type bench struct{ *sandbox }

func newBench(t *testing.T, s *sandbox) bench {
	t.Helper()
	if err := exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 9))").Run(); err != nil {
		t.Skip("experiment scripts need python3, version 3.9 or later")
	}
	folder := filepath.Join(s.dir, "scripts")
	if err := os.CopyFS(folder, os.DirFS("../../docs/examples/instrument")); err != nil {
		t.Fatal(err)
	}
	s.write("scripts/trouble.py", troubleScript)
	return bench{s.with("QLAB_EXPERIMENTS="+folder, "QLAB_PYTHON=", "QLAB_POLICY=")}
}

// ask requests a measurement, which must then await approval.
func (b bench) ask(name string, params object) string {
	b.t.Helper()
	reply := b.cli().call("run_experiment", object{"experiment_name": name, "params": params})
	reply.expect(b.t, object{"status": "awaiting_approval"})
	return reply.text("experiment_id")
}

func (b bench) show(id string) object {
	return b.cli().call("qca_history_show", object{"experiment_id": id, "full_text": true})
}

// await waits until a record's row in the view history meets a condition.
func (b bench) await(id, condition string) {
	b.t.Helper()
	db := b.database()
	defer db.Close()
	eventually(b.t, condition, func() (met bool) {
		return db.QueryRow("SELECT "+condition+" FROM history WHERE experiment_id = ?", id).Scan(&met) == nil && met
	})
}

func (b bench) ended(id string) object {
	b.t.Helper()
	b.await(id, "status NOT IN ('awaiting_approval', 'queued', 'running')")
	return b.show(id)
}

func (b bench) measure(name string, params object) object {
	b.t.Helper()
	id := b.ask(name, params)
	b.output("approve", id)
	return b.ended(id)
}

// hang starts a script that never ends, and returns once its log has reached the record.
func (b bench) hang() string {
	b.t.Helper()
	id := b.ask("trouble", object{"how": "hang"})
	b.output("approve", id)
	b.await(id, "results ->> 'script' ->> 'log' IS NOT NULL")
	eventually(b.t, "the script has a child", func() bool { return len(b.lines("pids.txt")) > 0 })
	return id
}

func (b bench) lines(name string) []string {
	text, _ := os.ReadFile(filepath.Join(b.dir, "scripts", name)) // it is absent until a script writes it
	return slices.Collect(strings.Lines(string(text)))
}

func (b bench) wantRuns(n int) {
	b.t.Helper()
	if runs := b.lines("runs.txt"); len(runs) != n {
		b.t.Errorf("the script ran %d times, want %d: %q", len(runs), n, runs)
	}
}

func (b bench) wantProcessesGone() {
	b.t.Helper()
	for _, text := range strings.Fields(strings.Join(b.lines("pids.txt"), " ")) {
		pid, _ := strconv.Atoi(text)
		eventually(b.t, "the script's processes are gone", func() bool {
			p, err := os.FindProcess(pid)
			return err != nil || p.Signal(syscall.Signal(0)) != nil
		})
	}
}

func TestAnApprovedScriptIsMeasuredFittedAndApplied(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	c := b.cli()
	b.serve()
	c.call("qca_run_dry_run", object{"experiment_name": "power_rabi"}).expect(t, object{"status": "success", "experiment_name": "rabi_oscillation"})
	c.refusal("qca_run_dry_run", object{"experiment_name": "trouble"}, "INVALID_ARGUMENT", "never runs a script")
	c.refusal("run_experiment", object{"experiment_name": "power_rabi", "params": object{"max_amplitude": 2}}, "INVALID_PARAMS", "0.1 to 1")
	c.call("qca_validate_params", object{"experiment_name": "trouble", "params": object{"how": 5}}).expect(t, object{"is_valid": false})

	rabi := b.measure("power_rabi", object{"qubit": "Q31"})
	rabi.expect(t, object{"status": "success", "fit.quality": "good", "target": "Q31", "script.log": "driving Q31 up to 0.9\n", "script.decision.approved": true})
	if math.Abs(rabi.number("results.pi_amplitude.value")-0.31) > 0.005 || rabi.text("source") != b.read("scripts/power_rabi.py") || len(rabi.list("arrays.drive")) != 51 {
		t.Errorf("the record is %v", rabi)
	}
	id := rabi.text("experiment_id")
	c.refusal("history_replay", object{"experiment_id": id}, "CONFLICT", "never replayed")
	c.refusal("set_calibration", object{"experiment_id": id}, "INVALID_ARGUMENT", "device instrument")
	c.call("set_calibration", object{"experiment_id": id, "device": "instrument"}).expect(t, object{"version": 1})
	b.output("device", "reset", "--seed", "3")
	b.output("prune", "--all")
	c.call("get_calibration", object{"device": "instrument"}).expect(t, object{"version": 1, "qubits.Q31.pi_amplitude.origin": "measured"})

	t1 := b.measure("t1_measurement", object{"qubit": "Q31"})
	applied := fmt.Sprintf("exciting Q31 with amplitude %.3f\n", rabi.number("results.pi_amplitude.value"))
	t1.expect(t, object{"script.log": applied, "fit.quality": "good", "calibration_version": 1})
	fridge := b.measure("fridge_temperature", nil)
	fridge.expect(t, object{"status": "success", "fit": nil, "results.warmest.value": 12, "results.warmest.unit": "mK"})
	if svg := b.output("export", fridge.text("experiment_id"), "--format", "svg"); !strings.Contains(svg, "Temperature (mK)") {
		t.Errorf("the script's plot is not drawn: %.300s", svg)
	}
	b.wantRuns(0)

	other := newSandbox(t)
	b.output("export", "-o", "lab.qlab")
	other.output("import", filepath.Join(b.dir, "lab.qlab"))
	stillHolds(t, "the imported record", b.show(id)["script"].(map[string]any), bench{other}.show(id)["script"])
	other.cli().call("get_calibration", object{"device": "instrument"}).expect(t, object{"qubits.Q31.pi_amplitude.experiment_id": id})
	if log := other.output("audit", "--format", "csv"); strings.Count(log, ",approved,") != 3 {
		t.Errorf("the audit log arrived as:\n%s", log)
	}
}

func TestTheInstrumentsOwnQubitsAndPulsesNeedNotBeTheSimulatedOnes(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	b.write("scripts/power_rabi.py", strings.Replace(b.read("scripts/power_rabi.py"), `qubit: str = "Q0"`, `qubit: str = "Q31", pulse_width: float = 0.1`, 1))
	b.serve()
	c := b.cli()
	c.call("qca_run_dry_run", object{"experiment_name": "power_rabi"}).expect(t, object{"params.qubit": "Q0", "warnings.0.parameter": "qubit"})
	rabi := b.measure("power_rabi", nil)
	c.call("set_calibration", object{"experiment_id": rabi["experiment_id"], "device": "instrument"}).
		expect(t, object{"changed.0.target": "Q31", "changed.0.new": rabi.number("results.pi_amplitude.value")})
}

func TestNothingRunsWithoutAValidApproval(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	waiting, rejected, cancelled, expired := b.ask("trouble", nil), b.ask("trouble", nil), b.ask("trouble", nil), b.ask("trouble", nil)
	b.output("reject", rejected, "--note", "not today")
	b.fails(1, "no longer awaits approval", "approve", rejected)
	b.output("approve", cancelled)
	b.fails(1, "no longer awaits approval", "approve", cancelled)
	b.cli().call("cancel_run", object{"experiment_id": cancelled})
	b.output("approve", expired, "--valid-for", "1us")
	edited, helperEdited := b.ask("trouble", nil), b.ask("power_rabi", nil)
	b.output("approve", edited)
	b.output("approve", helperEdited)
	b.write("scripts/trouble.py", troubleScript+"# edited\n")
	b.write("scripts/_driver.py", b.read("scripts/_driver.py")+"# edited\n")

	b.serve()
	for id, code := range map[string]string{
		rejected: "REJECTED", cancelled: "CANCELLED", expired: "APPROVAL_EXPIRED", edited: "SCRIPT_CHANGED", helperEdited: "SCRIPT_CHANGED",
	} {
		b.ended(id).expect(t, object{"failure.code": code})
	}
	b.show(waiting).expect(t, object{"status": "awaiting_approval"})
	b.show(rejected).expect(t, object{"status": "cancelled", "script.decision.note": "not today"})
	b.wantRuns(0)
	if listed := b.output("approve"); !strings.Contains(listed, waiting) || strings.Contains(listed, rejected) {
		t.Errorf("the requests are:\n%s", listed)
	}
	b.output("doctor")
}

func TestAPolicyApprovesOnlyWhatItCovers(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	policy := b.write("policy.toml", "[[approve]]\nexperiment = 'power_rabi'\nparams = {max_amplitude = {min = 0.5, max = 0.9}}\n")
	agent := b.mcp("--policy", policy).tools()
	request := func(params object) object {
		return agent.call("run_experiment", object{"experiment_name": "power_rabi", "params": params})
	}
	covered := request(object{"max_amplitude": 0.8})
	covered.expect(t, object{"status": "success", "fit.quality": "good"})
	b.show(covered.text("experiment_id")).expect(t, object{"script.decision.by": "policy"})
	request(object{"max_amplitude": 0.95}).expect(t, object{"status": "awaiting_approval"})
	request(object{"qubit": "Q1"}).expect(t, object{"status": "awaiting_approval"})
	b.write("policy.toml", "[[approve]]\nexperiment = 'power_rabi'\nparms = {}\n")
	request(nil).expect(t, object{"status": "awaiting_approval"})
	b.fails(1, "policy.toml:3: unknown key", "history", "--policy", policy)
}

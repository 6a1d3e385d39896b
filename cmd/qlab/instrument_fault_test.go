package main

import (
	"strings"
	"testing"
)

func TestAScriptThatFailsIsRecordedWithItsLog(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	b.with("QLAB_TOKEN=sesame").serve()
	for how, want := range map[string][2]string{
		"raise":   {"SCRIPT_ERROR", "RuntimeError: the generator is off"},
		"abort":   {"SCRIPT_ERROR", "exit status 3"},
		"chatter": {"SCRIPT_OUTPUT_LIMIT", "exceeds the limit"},
		"flood":   {"SCRIPT_OUTPUT_LIMIT", "result exceeds the limit"},
		"give up": {"", "no lock"},
	} {
		r := b.measure("trouble", object{"how": how})
		log := r.text("script.log")
		// An empty list says that the server's token was in none of the script's variables.
		if r["status"] != "failed" || r.text("failure.code") != want[0] || !strings.Contains(r.text("summary"), want[1]) ||
			!strings.HasPrefix(log, "started []") || len(log) > 200_000 {
			t.Errorf("%s: %v, %v, %q; the log has %d bytes: %.100s", how, r["status"], r["failure"], r["summary"], len(log), log)
		}
		if reply := b.output("show", r.text("experiment_id"), "--json"); len(reply) > 20_000 {
			t.Errorf("%s: the default reply has %d bytes", how, len(reply))
		}
	}
	b.measure("trouble", object{"how": "linger"}).expect(t, object{"status": "success", "results.level.value": 1.5})
	b.wantRuns(6)
}

func TestAScriptThatHangsIsStoppedAtTheTimeLimit(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	b.serve("--script-timeout", "1s")
	b.measure("trouble", object{"how": "hang"}).expect(t, object{"status": "failed", "failure.code": "SCRIPT_TIMEOUT"})
	b.wantProcessesGone()
}

func TestAMeasurementThatIsCutOffIsNeverRepeated(t *testing.T) {
	t.Parallel()
	skipWithoutSignals(t)
	for name, c := range map[string]struct {
		cutOff func(b bench, server *served, id string)
		status string
	}{
		"cancelled":     {func(b bench, _ *served, id string) { b.cli().call("cancel_run", object{"experiment_id": id}) }, "cancelled"},
		"shut down":     {func(_ bench, server *served, _ string) { server.stop() }, "interrupted"},
		"server killed": {func(_ bench, server *served, _ string) { server.kill() }, "interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, newSandbox(t))
			server := b.serve()
			id := b.hang()
			c.cutOff(b, server, id)
			b.wantProcessesGone()
			b.serve()
			b.ended(id).expect(t, object{"status": c.status, "script.log": "started []\n"})
			b.measure("trouble", nil).expect(t, object{"status": "success"})
			b.wantRuns(2)
			if len(b.lines("safe.txt")) != 1 {
				t.Error("the script's finally block did not run")
			}
		})
	}
}

func TestOneScriptRunsAtATimeAcrossProcesses(t *testing.T) {
	t.Parallel()
	b := newBench(t, newSandbox(t))
	var ids []string
	for range 4 {
		ids = append(ids, b.ask("trouble", object{"how": "overlap"}))
		b.output("approve", ids[len(ids)-1])
	}
	b.serve()
	b.serve()
	b.mcp()
	for _, id := range ids {
		b.ended(id).expect(t, object{"status": "success", "script.log": "started []\n"})
	}
	b.wantRuns(4)
}

func TestAWorkerRunsEachScriptOnce(t *testing.T) {
	t.Parallel()
	skipWithoutSignals(t)
	if testing.Short() {
		t.Skip("it waits out a worker's silence")
	}
	for _, killed := range []string{"worker", "server"} {
		t.Run(killed+" killed", func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			b := newBench(t, s.sandbox)
			startWorker := func() *process { return b.start(b.command("worker", "--nats", s.natsURL())) }
			worker := startWorker()
			// The server has no folder: it learns of the scripts from the worker.
			eventually(t, "the server lists the scripts", func() bool { return strings.Contains(toJSON(s.call("qca_list_experiments", nil)), "trouble.py") })
			first := s.call("run_experiment", object{"experiment_name": "power_rabi"}).text("experiment_id")
			b.with("QCA_BASE_URL="+s.server.url).output("approve", first)
			b.ended(first).expect(t, object{"fit.quality": "good", "script.log": "driving Q0 up to 0.9\n"})

			id := b.hang()
			if killed == "worker" {
				worker.kill()
				startWorker()
			} else {
				s.server.kill()
				s.startServer()
			}
			b.wantProcessesGone()
			b.ended(id).expect(t, object{"status": "interrupted"})
			b.measure("trouble", nil).expect(t, object{"status": "success"})
			b.wantRuns(2)
		})
	}
}

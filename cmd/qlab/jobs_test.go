package main

import (
	"maps"
	"os"
	"strings"
	"testing"
)

func (c client) show(id string) object {
	c.t.Helper()
	return c.call("qca_history_show", object{"experiment_id": id})
}

// await waits until a record has the status, and the words in its summary.
func (c client) await(id, status, words string) (record object) {
	c.t.Helper()
	eventually(c.t, "the record is "+status+" "+words, func() bool {
		record = c.show(id)
		now := record.text("status")
		if now != status && now != "queued" && now != "running" {
			c.t.Fatalf("the record is %s (%s), want %s", now, record.text("summary"), status)
		}
		return now == status && strings.Contains(record.text("summary"), words)
	})
	return record
}

func (c client) enqueue(tool string, arguments object) (id string) {
	c.t.Helper()
	arguments = maps.Clone(arguments)
	arguments["background"] = true
	reply := c.call(tool, arguments)
	reply.expect(c.t, object{"status": "queued"})
	return reply.text("experiment_id")
}

func TestBackgroundRunPassesFromProcessToProcess(t *testing.T) {
	skipWithoutSignals(t)
	t.Parallel()
	s := newSandbox(t)
	if said := s.output("run", s.write("endless.qasm", endless), "--background"); !strings.Contains(said, "only queued") {
		t.Errorf("with nothing to run it, a command said: %s", said)
	}
	cli := s.cli()
	id := cli.call("history_list", nil).text("records.0.experiment_id")

	agent := s.mcp()
	agent.tools().await(id, "running", "")
	agent.in.Close()
	agent.wait()
	cli.await(id, "queued", "shut down")

	server := s.serve()
	s.api(server.url).await(id, "running", "")
	server.kill()
	cli.await(id, "queued", "died")

	api := s.api(s.serve().url)
	api.await(id, "running", "")
	cli.call("cancel_run", object{"experiment_id": id}).expect(t, object{"status": "cancelled"})
	api.await(api.enqueue("run_circuit", object{"circuit": bell}), "success", "")
	api.await(id, "cancelled", "")
}

func TestCtrlCCancelsASweepAndKeepsItsPoints(t *testing.T) {
	skipWithoutSignals(t)
	t.Parallel()
	s := newSandbox(t)
	const source = header + "input int rounds; qubit[22] q; for int n in [1:rounds] { for int i in [0:20] { rx(0.1) q[i]; cx q[i], q[i + 1]; } }"
	sweep, cli := s.start(s.command("sweep", s.write("rounds.qasm", source), "rounds=0,5000")), s.cli()
	var record object
	eventually(t, "the first point is done", func() bool {
		record = cli.call("history_list", nil)
		return record.number("records.0.progress") >= 0.5
	})
	if err := sweep.Process.Signal(os.Interrupt); err != nil || sweep.wait() != exitFailure {
		t.Fatalf("the command ended with %v (%v)", sweep.ProcessState, err)
	}
	cli.show(record.text("records.0.experiment_id")).expect(t, object{"status": "cancelled", "arrays.point_status": []string{"success", "unfinished"}})
}

func TestSweepCommand(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	file := s.write("turn.qasm", header+"input float theta; input bool flip; qubit q; if (flip) { x q; } ry(theta) q;")
	const want = "flip   theta  Z          most frequent\n" +
		"false  0       1.000000  0: 8\n" +
		"false  pi     -1.000000  1: 8\n" +
		"true   0      -1.000000  1: 8\n" +
		"and 1 more point"
	if got := s.output("sweep", file, "theta=0,pi", "flip=false,true", "--observable", "Z", "--shots", "8", "--limit", "3"); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	parseObject(t, s.output("sweep", "t1_measurement", "max_delay=200:300:3", "qubit=[Q1]", "--json")).
		expect(t, object{"points": 3, "rows.1.at": object{"max_delay": 250, "qubit": "Q1"}})

	for args, want := range map[string]ended{
		"t1_measurement qubit":              {stderr: "NAME=VALUES", status: exitUsage},
		"t1_measurement max_delay=1:2":      {stderr: "START:STOP:POINTS", status: exitUsage},
		"t1_measurement qubit=Q0 qubit=Q1":  {stderr: "given twice", status: exitUsage},
		"t1_measurment qubit=Q0":            {stderr: "did you mean 't1_measurement'", status: exitFailure},
		"missing.qasm theta=1":              {stderr: "missing.qasm", status: exitFailure},
		"turn.qasm theta=1,north flip=true": {stderr: "point 1 (flip=true, theta=north)", status: exitFailure},
	} {
		if got := s.run(append([]string{"sweep"}, strings.Fields(args)...)...); got.status != want.status || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("qlab sweep %s: got %+v, want %+v", args, got, want)
		}
	}
}

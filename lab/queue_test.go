package lab

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

func recordOf(t testing.TB, l *Lab, id string) Record {
	t.Helper()
	return ask[Record](t, l, "qca_history_show", object{"experiment_id": id})
}

// awaitRecord waits until a record has the status, and the words in its summary.
func awaitRecord(t testing.TB, l *Lab, id, status, words string) Record {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		r := recordOf(t, l, id)
		if r.Status == status && strings.Contains(r.Summary, words) {
			return r
		} else if time.Now().After(deadline) || r.Status != store.Queued && r.Status != store.Running {
			t.Fatalf("the record is %s (%s), want %s (%s)", r.Status, r.Summary, status, words)
		}
	}
}

func enqueue(t testing.TB, l *Lab, tool string, arguments object) Receipt {
	t.Helper()
	arguments["background"] = true
	receipt := ask[Receipt](t, l, tool, arguments)
	if receipt.Status != store.Queued {
		t.Fatalf("%s in the background is %s", tool, receipt.Status)
	}
	return receipt
}

func TestEveryToolThatRunsCanBeQueuedForAnotherProcess(t *testing.T) {
	dir := t.TempDir()
	oneShot := openLab(t, Config{DataDir: dir})
	bell := object{"num_qubits": 1, "gates": []any{object{"gate_type": "h", "target": 0}}}
	first := ask[Receipt](t, oneShot, runCircuitTool, object{"circuit": bellProgram})
	var ids []string
	for tool, arguments := range map[string]object{
		runCircuitTool:     {"circuit": bellProgram, "plot": true},
		"quantum_simulate": {"circuit": bell},
		"quantum_measure":  {"circuit": bell},
		dryRunTool:         {"experiment_name": "t1_measurement"},
		"tune_up":          {"qubits": []string{"Q0"}},
		"history_replay":   {"experiment_id": first.ExperimentID},
		sweepTool:          circuitSweep(object{"circuit": rotations}, object{"theta": []int{1}, "phi": []int{1}}),
		"fit_data": {
			"experiment_name": "t1_measurement", "x": []int{0, 10, 20, 30, 40, 60, 80, 120, 160, 200},
			"y": []float64{1, .781, .604, .474, .366, .224, .134, .051, .018, .007},
		},
	} {
		receipt := enqueue(t, oneShot, tool, arguments)
		ids = append(ids, receipt.ExperimentID)
		if !strings.Contains(receipt.Note, "only queued") {
			t.Errorf("%s does not say that nothing runs it: %q", tool, receipt.Note)
		}
	}
	// Two take from one queue, and neither has the limit under which the work was accepted.
	openLab(t, Config{DataDir: dir, RunsQueue: true, MaxQubits: 1})
	openLab(t, Config{DataDir: dir, RunsQueue: true, MaxQubits: 1})
	for _, id := range ids {
		awaitRecord(t, oneShot, id, store.Success, "")
		replaysIdentically(t, oneShot, id)
	}
	if receipt := enqueue(t, oneShot, runCircuitTool, object{"circuit": bellProgram}); receipt.Note != "" {
		t.Errorf("with a process that runs the queue: %s", receipt.Note)
	}
}

func TestWideRunWaitsForMemoryWhileSmallOnesGoOn(t *testing.T) {
	const wide = qasmHeader + "qubit[21] q;\nh q;\n"
	l := openLab(t, Config{RunsQueue: true, MaxMemory: 256 << 20})
	release, err := l.memory.Reserve(t.Context(), 150<<20, nil)
	if err != nil {
		t.Fatal(err)
	}
	patient := enqueue(t, l, runCircuitTool, object{"circuit": wide}).ExperimentID
	awaitRecord(t, l, patient, store.Queued, "of memory")

	ended := make(chan error, 1)
	go func() {
		ended <- Ask(t.Context(), l, runCircuitTool, object{"circuit": wide, "tags": "impatient"}, new(Receipt))
	}()
	var found HistoryPage
	for len(found.Records) == 0 {
		if len(ended) > 0 {
			t.Fatalf("the second wide run did not wait: %v", <-ended)
		}
		ask[Receipt](t, l, runCircuitTool, object{"circuit": bellProgram})
		found = ask[HistoryPage](t, l, "history_list", object{"tag": "impatient", "status": "queued"})
	}
	ask[Receipt](t, openLab(t, Config{DataDir: l.config.DataDir}), "cancel_run", object{"experiment_id": found.Records[0].ExperimentID})
	if err := <-ended; AsError(err).Code != codeCancelled {
		t.Errorf("the caller of a cancelled run got %v", err)
	}

	release()
	awaitRecord(t, l, patient, store.Success, "21 qubits")
	if late := ask[Receipt](t, l, "cancel_run", object{"experiment_id": patient}); late.Status != store.Success {
		t.Errorf("cancelling a finished run made it %s", late.Status)
	}
	if refusal := refusalOf(t, l, runCircuitTool, object{"circuit": qasmHeader + "qubit[25] q;\nh q;\n"}); refusal.Code != codeOutOfMemory {
		t.Errorf("got %s: %s", refusal.Code, refusal.Message)
	}
}

// A stallingCluster computes in this process, but never a point from stallAt on.
type stallingCluster struct {
	stallAt  int
	computed atomic.Int64
}

func (c *stallingCluster) Status() ClusterStatus { return ClusterStatus{Connected: true} }

func (c *stallingCluster) Run(ctx context.Context, task compute.Task, _ bool, progress func(float64)) (*compute.Result, error) {
	progress(0)
	if len(task.Points) == 0 || task.Points[0].Index >= c.stallAt {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	job, err := compute.Prepare(ctx, task)
	if err != nil {
		return nil, err
	}
	c.computed.Add(int64(len(task.Points)))
	return job.Run(ctx, progress)
}

// halfDoneSweep returns a lab whose sweep has saved some of its 100 points.
func halfDoneSweep(t *testing.T) (l *Lab, id string, saved int) {
	cluster := &stallingCluster{stallAt: 20}
	l = openLab(t, Config{RunsQueue: true, Cluster: cluster})
	id = enqueue(t, l, sweepTool, circuitSweep(object{"circuit": rotations},
		object{"phi": []int{1}, "theta": []any{object{"start": 0, "stop": 3, "points": 100}}})).ExperimentID
	for saved < cluster.stallAt {
		saved = int(100**awaitRecord(t, l, id, store.Running, "").Progress + 0.5)
	}
	return l, id, saved
}

func TestSweepGoesOnAfterAShutdownFromWhereItWas(t *testing.T) {
	before, id, saved := halfDoneSweep(t)
	if err := before.Close(); err != nil {
		t.Fatal(err)
	}
	witness := openLab(t, Config{DataDir: before.config.DataDir})
	awaitRecord(t, witness, id, store.Queued, "shut down")

	cluster := &stallingCluster{stallAt: 100}
	openLab(t, Config{DataDir: before.config.DataDir, RunsQueue: true, Cluster: cluster})
	awaitRecord(t, witness, id, store.Success, "100 points")
	if again := int(cluster.computed.Load()); saved+again != 100 {
		t.Errorf("%d points were saved, and %d computed afterwards", saved, again)
	}
	replaysIdentically(t, witness, id)
}

func TestCancelledSweepKeepsItsFinishedPoints(t *testing.T) {
	l, id, saved := halfDoneSweep(t)
	other := openLab(t, Config{DataDir: l.config.DataDir})
	if receipt := ask[Receipt](t, other, "cancel_run", object{"experiment_id": id}); receipt.Status != store.Cancelled {
		t.Fatalf("it is %s", receipt.Status)
	}
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	awaitRecord(t, other, id, store.Cancelled, "")
	status := arrayOf[string](t, other, id, "point_status")
	if slices.Index(status, "unfinished") != saved || status[0] != "success" || len(status) != 100 {
		t.Errorf("%d points were saved, and the record has %v", saved, status)
	}
}

func TestWorkThatKillsItsProcessesIsGivenUp(t *testing.T) {
	for crashes, want := range map[int]string{maxCrashes - 1: store.Success, maxCrashes: store.Interrupted} {
		dir := t.TempDir()
		witness := openLab(t, Config{DataDir: dir})
		id := enqueue(t, witness, runCircuitTool, object{"circuit": bellProgram}).ExperimentID
		for range crashes {
			victim := openLab(t, Config{DataDir: dir})
			// It takes the work, and ends without a word about it.
			if _, err := victim.store.Claim(t.Context(), compute.Engine); err != nil || victim.Close() != nil {
				t.Fatal(err)
			}
		}
		openLab(t, Config{DataDir: dir, RunsQueue: true})
		awaitRecord(t, witness, id, want, "")
	}
}

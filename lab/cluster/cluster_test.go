package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
)

// denseTask has a statevector of several segments that do not compress.
var denseTask = circuitTask("qubit[19] q; for int i in [0:18] { U(0.3 + 0.1 * i, 0.7 * i, 1) q[i]; }")

// endlessTask takes minutes.
var endlessTask = circuitTask("qubit[22] q; for int n in [0:5000] { for int i in [0:20] { rx(0.1) q[i]; cx q[i], q[i + 1]; } }")

func mustRefuse(t *testing.T, err error, code, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*compute.Refusal](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		t.Errorf("got %v, want %s: %s", err, code, words)
	}
}

func TestLargeSourceAndResultTravelThroughTheObjectStore(t *testing.T) {
	t.Parallel()
	nats := startNATS(t, func(o *server.Options) { o.MaxPayload = 64 << 10 })
	d := dial(t, nats.config())
	startWorker(t, WorkerConfig{Config: nats.config()})
	task := denseTask
	var comment strings.Builder
	for comment.Len() < segmentSize {
		comment.WriteString(rand.Text())
	}
	task.Source += "// " + comment.String()
	submit(t.Context(), d, task).mustMatch(t, task)
	awaitNothingLeft(t, d)
}

func TestTaskWaitsForNATSAndForAWorkerAndSaysSo(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	nats.stop()
	config := nats.config()
	config.URL = strings.Replace(config.URL, "//", "//user:hunter2@", 1)
	d := dial(t, config)
	result := submit(t.Context(), d, smallTask)
	awaitProblem(t, d, "is unreachable")
	if strings.Contains(d.Status().Problem, "hunter2") {
		t.Error(d.Status().Problem)
	}
	nats.start()
	awaitProblem(t, d, "no worker")
	stop := startWorker(t, WorkerConfig{Config: nats.config()})
	result.mustMatch(t, smallTask)
	eventually(t, "the worker is seen", func() bool { return d.Status().Workers == 1 && d.Status().Problem == "" })
	stop()
	awaitProblem(t, d, "no worker")
}

func TestTaskIsSentAgainWhenNATSLosesItsFiles(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	fresh := t.TempDir()
	d := dial(t, nats.config())
	result := submit(t.Context(), d, smallTask)
	manualWorker(t, nats.config()).mustTake(t)
	nats.stop()
	nats.options.StoreDir = fresh
	nats.start()
	startWorker(t, WorkerConfig{Config: nats.config()})
	result.mustMatch(t, smallTask)
}

func TestDownloadOutlastsARestartOfNATS(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d := dial(t, nats.config())
	startWorker(t, WorkerConfig{Config: nats.config()})
	result := submit(t.Context(), d, denseTask)
	if err := result.wait(t); err != nil {
		t.Fatal(err)
	}
	nats.stop()
	nats.start()
	result.mustMatch(t, denseTask)
}

func TestTaskOfASilentWorkerGoesToAnotherAndIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d := dial(t, nats.config())
	result := submit(t.Context(), d, smallTask)
	late := manualWorker(t, nats.config()).mustTake(t)
	startWorker(t, WorkerConfig{Config: nats.config()})
	result.mustMatch(t, smallTask)
	if err := late.execute(t.Context()); !errors.Is(err, errUnwanted) {
		t.Errorf("the first worker, on waking: %v", err)
	}
	awaitNothingLeft(t, d)
}

func TestTaskThatNoWorkerFinishesIsGivenUp(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d, w := dial(t, nats.config()), manualWorker(t, nats.config())
	result := submit(t.Context(), d, smallTask)
	for range maxDeliveries {
		if err := w.mustTake(t).message.Nak(); err != nil {
			t.Fatal(err)
		}
	}
	if w.next(t.Context()) != nil {
		t.Error("it was delivered once more")
	}
	mustRefuse(t, result.wait(t), "WORKER_ERROR", "5 times")
	awaitNothingLeft(t, d)
}

func TestHeartbeatsKeepALongTaskAndCancellingStopsIt(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d, busy, idle := dial(t, nats.config()), manualWorker(t, nats.config()), manualWorker(t, nats.config())
	ctx, cancel := context.WithCancel(t.Context())
	result := submit(ctx, d, endlessTask)
	a, ended := busy.mustTake(t), make(chan error)
	go func() { ended <- a.execute(t.Context()) }()
	if idle.next(t.Context()) != nil { // which waits for longer than the timeout
		t.Error("a task was taken from a living worker")
	}
	<-result.started
	cancel()
	if err := <-ended; !errors.Is(err, errUnwanted) || !errors.Is(result.wait(t), context.Canceled) {
		t.Errorf("the worker ended with %v, and the dispatcher with %v", err, result.err)
	}
	awaitNothingLeft(t, d)
}

func TestWorkersRefuseTasksOfAnotherEngine(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	other := nats.config()
	other.engine = "0"
	d := dial(t, nats.config())
	startWorker(t, WorkerConfig{Config: other})
	result := submit(t.Context(), d, smallTask)
	awaitProblem(t, d, "the workers have engine version 0")

	// The queue keeps versions apart. Should such a task reach a worker all the same:
	a := manualWorker(t, nats.config()).mustTake(t)
	a.worker = manualWorker(t, other)
	a.handle(t.Context())
	mustRefuse(t, result.wait(t), "WORKER_ERROR", "engine version 0, and refuses a task of version "+compute.Engine)
}

func TestFailuresComeBackWithTheirCodes(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d := dial(t, nats.config())
	startWorker(t, WorkerConfig{Config: nats.config(), MaxMemory: 16 << 20})
	mustRefuse(t, submit(t.Context(), d, circuitTask("qubit q; hh q;")).wait(t), "INVALID_GATE", "hh")
	mustRefuse(t, submit(t.Context(), d, circuitTask("qubit[24] q; h q;")).wait(t), memory.Code, "on a worker: this run needs")
}

func TestServerWithoutJetStreamIsNamed(t *testing.T) {
	t.Parallel()
	awaitProblem(t, dial(t, startNATS(t, func(o *server.Options) { o.JetStream = false }).config()), "nats-server -js")
}

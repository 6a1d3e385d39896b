package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/memory"
)

// startConfigured starts NATS from the text of a configuration file, and signs in as qlab.
func startConfigured(t *testing.T, text string) Config {
	path := filepath.Join(t.TempDir(), "nats.conf")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	nats := startNATS(t, func(o *server.Options) {
		if err := o.ProcessConfigFile(path); err != nil {
			t.Fatal(err)
		}
	})
	return Config{URL: fmt.Sprintf("nats://qlab:change-me@127.0.0.1:%d", nats.options.Port), timing: quickTiming}
}

func accountWith(limits string) string {
	return `accounts { QLAB { jetstream { ` + limits + ` }, users [{user: qlab, password: change-me}] } }`
}

func TestDocumentedPermissionsAreEnough(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/jobs.md")
	block := regexp.MustCompile("(?s)```\n(accounts \\{.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("the manual has no account (%v)", err)
	}
	config := startConfigured(t, string(block[1]))
	d, manual := dial(t, config), manualWorker(t, config)

	exhausted := submit(t.Context(), d, smallTask)
	for range maxDeliveries {
		if err := manual.mustTake(t).message.Nak(); err != nil {
			t.Fatal(err)
		}
	}
	manual.next(t.Context()) // JetStream gives up on the task at the next request
	mustRefuse(t, exhausted.wait(t), "WORKER_ERROR", "5 times")
	startWorker(t, WorkerConfig{Config: config})
	submit(t.Context(), d, denseTask).mustMatch(t, denseTask)
	awaitNothingLeft(t, d)
	if s, problem := d.client.state(); s == nil || s.LastError() != nil {
		t.Errorf("NATS refused something: %s", problem)
	}
}

func TestMissingPermissionIsNamed(t *testing.T) {
	t.Parallel()
	config := startConfigured(t, `accounts { QLAB { jetstream: enabled, users [{user: qlab, password: change-me, permissions: {publish: ["qlab.>"]}}] } }`)
	awaitProblem(t, dial(t, config), "lacks a permission")
}

func TestAccountThatRequiresStreamSizesWorks(t *testing.T) {
	t.Parallel()
	for _, limits := range []string{"max_file: 64MB", "max_file: -1, disk_max_stream_bytes: 20MB"} {
		config := startConfigured(t, accountWith("max_bytes_required: true, "+limits))
		d := dial(t, config)
		startWorker(t, WorkerConfig{Config: config})
		submit(t.Context(), d, denseTask).mustMatch(t, denseTask)
	}
}

func TestResultThatFillsTheStoreSaysSoAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, limits := range []string{"max_file: 6MB", "max_file: 6MB, max_bytes_required: true"} {
		config := startConfigured(t, accountWith(limits))
		d := dial(t, config)
		startWorker(t, WorkerConfig{Config: config})
		mustRefuse(t, submit(t.Context(), d, denseTask).wait(t), "WORKER_ERROR", "has no space left in JetStream")
		awaitNothingLeft(t, d)
		submit(t.Context(), d, smallTask).mustMatch(t, smallTask)
	}
}

func TestTaskTooLargeForOneWorkerWaitsForABusyLargerOne(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d := dial(t, nats.config())
	small, large := manualWorker(t, nats.config()), manualWorker(t, nats.config())
	small.gate = memory.NewGate(t.TempDir(), 64<<20)
	large.self = heartbeat{ID: "large", Engine: d.client.engine, Threads: 1}
	go large.sendHeartbeats(t.Context())
	eventually(t, "the large worker is seen", func() bool { return d.Status().Workers == 1 })

	task := circuitTask("qubit[22] q; h q;")
	result := submit(t.Context(), d, task)
	for range maxDeliveries + 1 {
		small.mustTake(t).handle(t.Context())
	}
	large.mustTake(t).handle(t.Context())
	if err := result.wait(t); err != nil {
		t.Fatal(err)
	}
	awaitNothingLeft(t, d)
}

func TestTaskThatNATSNeverDeliversIsSentAgain(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	d, paused := dial(t, nats.config()), manualWorker(t, nats.config())
	result := submit(t.Context(), d, smallTask)
	stuck := paused.mustTake(t)
	// The task stays in the stream, and JetStream gives it to nobody else.
	if err := stuck.message.NakWithDelay(time.Hour); err != nil {
		t.Fatal(err)
	}
	startWorker(t, WorkerConfig{Config: nats.config()})
	result.mustMatch(t, smallTask)
	awaitNothingLeft(t, d)
}

func TestFullQueueIsNamedInTheStatus(t *testing.T) {
	t.Parallel()
	d := dial(t, startNATS(t).config())
	s, err := d.client.await(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	config := s.stream.CachedInfo().Config
	config.MaxBytes, config.Discard = 100, jetstream.DiscardNew
	if _, err := s.js.UpdateStream(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	submit(t.Context(), d, smallTask)
	awaitProblem(t, d, "has no space left in JetStream")
}

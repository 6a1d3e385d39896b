package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}

var quickTiming = timing{interval: 50 * time.Millisecond, timeout: time.Second}

// A natsServer is a real one, on loopback, that can be stopped and started again.
type natsServer struct {
	*server.Server
	t       testing.TB
	options server.Options
}

func startNATS(t testing.TB, adjust ...func(*server.Options)) *natsServer {
	s := &natsServer{t: t, options: server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true}}
	for _, change := range adjust {
		change(&s.options)
	}
	s.start()
	s.options.Port = s.Addr().(*net.TCPAddr).Port
	return s
}

func (s *natsServer) start() {
	var err error
	s.Server, err = server.NewServer(s.options.Clone())
	if err != nil {
		s.t.Fatal(err)
	}
	s.Start()
	s.t.Cleanup(s.stop)
	if !s.ReadyForConnections(time.Minute) {
		s.t.Fatal("NATS did not start")
	}
}

func (s *natsServer) stop() {
	s.Shutdown()
	s.WaitForShutdown()
}

func (s *natsServer) config() Config {
	return Config{URL: fmt.Sprintf("nats://127.0.0.1:%d", s.options.Port), timing: quickTiming}
}

func dial(t testing.TB, config Config) *Dispatcher {
	d, err := Dial(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

func startWorker(t testing.TB, config WorkerConfig) (stop func()) {
	config.LedgerDir = t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := Work(ctx, config); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// manualWorker is a worker that does only what its test says.
func manualWorker(t testing.TB, config Config) *worker {
	d := dial(t, config)
	return &worker{client: d.client, gate: memory.NewGate(t.TempDir(), 0)}
}

func (w *worker) mustTake(t testing.TB) (a *delivery) {
	t.Helper()
	eventually(t, "a task is delivered", func() bool {
		a = w.next(t.Context())
		return a != nil
	})
	return a
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func awaitProblem(t testing.TB, d *Dispatcher, words string) {
	t.Helper()
	eventually(t, "the status says "+words, func() bool { return strings.Contains(d.Status().Problem, words) })
}

// awaitNothingLeft waits until NATS holds no task and no data.
func awaitNothingLeft(t testing.TB, d *Dispatcher) {
	t.Helper()
	eventually(t, "NATS is empty", func() bool {
		s, err := d.client.await(t.Context())
		if err != nil {
			return false
		}
		queue, err := s.js.Stream(t.Context(), taskStream)
		objects, _ := s.objects.List(t.Context())
		return err == nil && queue.CachedInfo().State.Msgs == 0 && len(objects) == 0
	})
}

func circuitTask(body string) compute.Task {
	return compute.Task{
		Source: "OPENQASM 3.0; include \"stdgates.inc\";\n" + body, Seed: 7, MaxQubits: 28,
		Params: []byte(`{"shots": 100, "backend": "local_simulator"}`),
	}
}

var smallTask = circuitTask("qubit[2] q; h q;")

// A pendingRun is a Run in its own goroutine.
type pendingRun struct {
	*compute.Result
	err           error
	started, done chan struct{}
}

func submit(ctx context.Context, d *Dispatcher, task compute.Task) *pendingRun {
	r := &pendingRun{started: make(chan struct{}), done: make(chan struct{})}
	start := sync.OnceFunc(func() { close(r.started) })
	go func() {
		defer close(r.done)
		r.Result, r.err = d.Run(ctx, task, false, func(float64) { start() })
	}()
	return r
}

func (r *pendingRun) wait(t testing.TB) error {
	t.Helper()
	select {
	case <-r.done:
	case <-time.After(time.Minute):
		t.Fatal("the task never ended")
	}
	return r.err
}

// mustMatch compares the result with that of the same task in this process.
func (r *pendingRun) mustMatch(t testing.TB, task compute.Task) {
	t.Helper()
	job, err := compute.Prepare(t.Context(), task)
	err = errors.Join(err, r.wait(t))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Free()
	want, err := job.Run(t.Context(), nil)
	if err != nil || r.Summary != want.Summary || len(r.Arrays) != len(want.Arrays) {
		t.Fatalf("got %q, want %+v (%v)", r.Summary, want, err)
	}
	defer want.Free()
	for i, a := range want.Arrays {
		got, err := io.ReadAll(r.Arrays[i].Data)
		if local, _ := io.ReadAll(a.Data); err != nil || !bytes.Equal(got, local) {
			t.Errorf("the array %s differs (%v)", a.Name, err)
		}
	}
}

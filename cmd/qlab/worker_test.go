package main

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
)

// dense is a circuit that leaves no amplitude at zero.
func dense(qubits, depth int) string {
	return header + fmt.Sprintf(`input float theta; qubit[%d] q;
		for int layer in [1:%d] {
			for int i in [0:%[3]d] { U(theta + 0.1 * i, 0.3, 0.2 * layer) q[i]; }
			for int i in [1:%[3]d] { cx q[i - 1], q[i]; }
		}`, qubits, depth, qubits-1)
}

func sweepOf(circuit string, points int) object {
	return object{
		"tool": "run_circuit", "arguments": object{"circuit": circuit, "shots": 64, "observables": []string{"Z0 Z1", "X2"}},
		"sweep": object{"theta": []object{{"start": 0.1, "stop": 3, "points": points}}}, "seed": 11,
	}
}

// A site is a real NATS server in this process, with a qlab serve and workers on it.
type site struct {
	*sandbox
	client
	nats    *natsserver.Server
	options natsserver.Options
	server  *served
}

func newSite(t testing.TB) *site {
	s := &site{sandbox: newSandbox(t)}
	s.options = natsserver.Options{Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true}
	s.startNATS()
	s.startServer()
	return s
}

func (s *site) startNATS() {
	t := s.sandbox.t
	var err error
	if s.nats, err = natsserver.NewServer(s.options.Clone()); err != nil {
		t.Fatal(err)
	}
	s.nats.Start()
	t.Cleanup(s.stopNATS)
	if !s.nats.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	s.options.Port = s.nats.Addr().(*net.TCPAddr).Port
}

func (s *site) stopNATS() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

func (s *site) natsURL() string { return fmt.Sprintf("nats://127.0.0.1:%d", s.options.Port) }

func (s *site) startServer() {
	s.server = s.serve("--nats", s.natsURL())
	s.client = s.api(s.server.url)
}

// A workerProcess counts the tasks that its log says it has done.
type workerProcess struct {
	*process
	done atomic.Int64
}

func (w *workerProcess) Write(log []byte) (int, error) {
	w.done.Add(int64(strings.Count(string(log), " done in ")))
	return len(log), nil
}

// addWorker starts a single-threaded worker, and waits until the server knows of it.
func (s *site) addWorker() *workerProcess {
	t, w := s.sandbox.t, &workerProcess{}
	workers := func() float64 { return s.call("qca_backend_status", nil).number("nats.workers") }
	before, machine := workers(), newSandbox(t)
	cmd := machine.with("XDG_CACHE_HOME=").command("worker", "--nats", s.natsURL(), "--threads", "1")
	cmd.Stderr = w
	w.process = machine.start(cmd)
	eventually(t, "the worker has joined", func() bool { return workers() > before })
	t.Cleanup(func() {
		if _, err := os.Stat(machine.dataDir); err == nil {
			t.Error("a worker made a data directory")
		}
	})
	return w
}

// mustReplayHere computes a record again in a process that has no workers. A
// replay compares the SHA-256 of every array.
func (s *site) mustReplayHere(id string) {
	s.cli().call("history_replay", object{"experiment_id": id}).expect(s.sandbox.t, object{"status": "success", "identical": true})
}

func TestSweepOnWorkersEqualsTheLocalOne(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]func(s *site, id string, w *workerProcess){
		"undisturbed":   func(*site, string, *workerProcess) {},
		"worker killed": func(_ *site, _ string, w *workerProcess) { w.kill() },
		"server killed": func(s *site, id string, _ *workerProcess) {
			s.server.kill()
			s.cli().await(id, "queued", "died")
			s.startServer()
		},
		"NATS restarted": func(s *site, id string, _ *workerProcess) {
			s.stopNATS()
			s.await(id, "queued", "unreachable")
			s.startNATS()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			a, b := s.addWorker(), s.addWorker()
			id := s.enqueue("run_sweep", sweepOf(dense(15, 12), 200))
			eventually(t, "both workers are at work", func() bool { return a.done.Load() > 0 && b.done.Load() > 0 })
			mishap(s, id, a)
			s.await(id, "success", "").expect(t, object{"results.succeeded": 200})
			s.mustReplayHere(id)
		})
	}
}

func TestWideStatevectorComesBackBitForBit(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 256 MiB")
	}
	t.Parallel()
	s := newSite(t)
	w := s.addWorker()
	reply := s.call("run_circuit", object{"circuit": dense(24, 1), "inputs": object{"theta": 1}, "store_statevector": true})
	id := reply.text("experiment_id")
	s.show(id).expect(t, object{"array_info.2.name": "statevector", "array_info.2.shape": []int{1 << 24}})
	eventually(t, "the worker says that it did the task", func() bool { return w.done.Load() == 1 })
	s.mustReplayHere(id)
}

func TestWorkStaysQueuedWithoutNATSOrWorkers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.stopNATS()
	s.server.stop()
	s.startServer()
	s.mcp() // which must leave the queue to the server
	id := s.enqueue("run_circuit", object{"circuit": bell})
	s.await(id, "queued", "is unreachable")
	if status := s.call("qca_backend_status", nil); !strings.Contains(status.text("nats.problem"), "is unreachable") || status.number("queue.queued") != 1 {
		t.Errorf("the status is %s", toJSON(status))
	}
	s.call("run_sweep", sweepOf(dense(3, 1), 2)).expect(t, object{"status": "success"})

	s.startNATS()
	s.await(id, "queued", "no worker")
	w := s.addWorker()
	s.await(id, "success", "")
	if status := w.stop(); status != 0 && runtime.GOOS != "windows" {
		t.Errorf("the worker ended with status %d", status)
	}
}

// BenchmarkWorkers runs a sweep of 22-qubit points on single-threaded workers.
func BenchmarkWorkers(b *testing.B) {
	const points = 24
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			s := newSite(b)
			for range workers {
				s.addWorker()
			}
			for b.Loop() {
				s.call("run_sweep", sweepOf(dense(22, 3), points)).expect(b, object{"succeeded": points})
			}
			b.ReportMetric(float64(points*b.N)/b.Elapsed().Seconds(), "points/s")
		})
	}
}

// BenchmarkTask sends Bell pairs through a worker, so that its time is all the
// cost of a task and its record: in the server, NATS and the worker together.
func BenchmarkTask(b *testing.B) {
	s := newSite(b)
	s.addWorker()
	b.ResetTimer()
	for range b.N {
		s.enqueue("run_circuit", object{"circuit": bell})
	}
	eventually(b, "all are done", func() bool {
		status := s.call("qca_backend_status", nil)
		return status.number("queue.queued")+status.number("queue.running") == 0
	})
	b.StopTimer()
	s.server.stop()
	spent := s.server.ProcessState.UserTime() + s.server.ProcessState.SystemTime()
	b.ReportMetric(spent.Seconds()*1000/float64(b.N), "server-cpu-ms/op")
}

package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/lab/internal/pause"
)

// pullTime bounds how long a worker idles after a restart of NATS has lost its
// request for a task.
const pullTime = 2 * time.Second

// WorkerConfig says how a worker reaches NATS and shares its machine.
type WorkerConfig struct {
	Config
	// LedgerDir is where the workers of one machine note the memory that they hold.
	LedgerDir string
	// MaxMemory, unless 0, bounds the bytes that they hold together.
	MaxMemory int64
}

type worker struct {
	client *client
	gate   *memory.Gate
	self   heartbeat
	idle   atomic.Bool
}

// Work computes tasks on GOMAXPROCS threads until ctx ends, and then returns those
// under way to the queue. It waits for a NATS server that is not there, and fails
// on one that refuses its first connection.
func Work(ctx context.Context, config WorkerConfig) (err error) {
	w := &worker{gate: memory.NewGate(config.LedgerDir, config.MaxMemory)}
	w.client, err = newClient(config.Config, w.answerDiscovery)
	if err != nil {
		return err
	}
	w.self = heartbeat{ID: rand.Text(), Engine: w.client.engine, Threads: runtime.GOMAXPROCS(0)}

	// The client outlives ctx, since returning tasks to the queue needs it.
	var running sync.WaitGroup
	defer running.Wait()
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	running.Go(func() { w.client.maintain(connected) })
	<-w.client.tried
	if err := w.client.refused(); err != nil {
		return err
	}
	defer runtime.KeepAlive(compute.Ballast(compute.MaxPoints))
	var working sync.WaitGroup
	working.Go(func() { w.sendHeartbeats(ctx) })
	w.takeTasks(ctx, &working)
	working.Wait()
	return nil
}

func (w *worker) answerDiscovery(conn *nats.Conn) error {
	_, err := conn.Subscribe(discoverySubject, func(*nats.Msg) { w.publish(w.status()) })
	return err
}

func (w *worker) sendHeartbeats(ctx context.Context) {
	w.publish(w.status())
	for pause.For(ctx, w.client.timing.interval) {
		w.publish(w.status())
	}
	w.publish(heartbeat{ID: w.self.ID})
}

func (w *worker) status() heartbeat {
	status := w.self
	status.Memory, status.Idle = w.gate.Capacity(), w.idle.Load()
	return status
}

func (w *worker) publish(status heartbeat) {
	if s, _ := w.client.state(); s != nil {
		_ = s.Publish(heartbeatSubject, encode(status)) // the next heartbeat repeats it
	}
}

// takeTasks asks for a task only when it has a thread for it, so that none waits
// here while another worker is free.
func (w *worker) takeTasks(ctx context.Context, working *sync.WaitGroup) {
	threads := make(chan struct{}, w.self.Threads)
	for ctx.Err() == nil {
		threads <- struct{}{}
		d := w.next(ctx)
		switch {
		case d == nil:
			<-threads
		case d.Wide:
			d.handle(ctx)
			<-threads
		default:
			working.Go(func() {
				d.handle(ctx)
				<-threads
			})
		}
	}
}

// next returns nil if no task comes soon.
func (w *worker) next(ctx context.Context) *delivery {
	s, err := w.client.await(ctx)
	if err != nil {
		return nil
	}
	pull, cancel := context.WithTimeout(ctx, pullTime)
	defer cancel()
	message, err := s.consumer.Next(jetstream.FetchContext(pull))
	timedOut := err != nil && (errors.Is(err, nats.ErrTimeout) || pull.Err() != nil)
	w.idle.Store(timedOut)
	if err != nil {
		if !timedOut {
			w.client.recheck()
			pause.For(ctx, retryEvery)
		}
		return nil
	}
	d := &delivery{worker: w, conn: s.Conn, message: message, began: time.Now()}
	meta, err := message.Metadata()
	if err == nil {
		d.count, err = meta.NumDelivered, json.Unmarshal(message.Data(), &d.taskMessage)
	}
	if err != nil {
		log.Printf("dropped a message that is no task: %v", err)
		_ = message.Term() // or else it comes again, and is dropped again
		return nil
	}
	return d
}

package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log"
	"runtime"
	"sync"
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
	link *link
	gate *memory.Gate
	self presence
}

// Work computes tasks on GOMAXPROCS threads until ctx ends, and then hands back
// those under way. It waits for a NATS server that is not there, and fails on
// one that refuses its first connection.
func Work(ctx context.Context, config WorkerConfig) (err error) {
	w := &worker{gate: memory.NewGate(config.LedgerDir, config.MaxMemory)}
	if w.link, err = newLink(config.Config, w.answerRollCalls); err != nil {
		return err
	}
	w.self = presence{ID: rand.Text(), Engine: w.link.engine, Threads: runtime.GOMAXPROCS(0)}

	// The link outlives ctx, since handing tasks back needs it.
	var running sync.WaitGroup
	defer running.Wait()
	linked, unlink := context.WithCancel(context.WithoutCancel(ctx))
	defer unlink()
	running.Go(func() { w.link.keepUp(linked) })
	<-w.link.tried
	if err := w.link.refused(); err != nil {
		return err
	}
	defer runtime.KeepAlive(compute.Ballast(compute.MaxPoints))
	var working sync.WaitGroup
	working.Go(func() {
		for w.announce(w.self); pause.For(ctx, w.link.pace.beat); {
			w.announce(w.self)
		}
		w.announce(presence{ID: w.self.ID})
	})
	w.takeTasks(ctx, &working)
	working.Wait()
	return nil
}

func (w *worker) answerRollCalls(conn *nats.Conn) error {
	_, err := conn.Subscribe(rollCallSubject, func(*nats.Msg) { w.announce(w.self) })
	return err
}

func (w *worker) announce(p presence) {
	if s, _ := w.link.state(); s != nil {
		_ = s.Publish(presenceSubject, encode(p)) // the next beat says it again
	}
}

// takeTasks asks for a task only when it has a thread for it, so that none waits
// here while another worker is free.
func (w *worker) takeTasks(ctx context.Context, working *sync.WaitGroup) {
	threads := make(chan struct{}, w.self.Threads)
	for ctx.Err() == nil {
		threads <- struct{}{}
		a := w.next(ctx)
		switch {
		case a == nil:
			<-threads
		case a.Wide:
			a.carryOut(ctx)
			<-threads
		default:
			working.Go(func() {
				a.carryOut(ctx)
				<-threads
			})
		}
	}
}

// next returns nil if no task comes soon.
func (w *worker) next(ctx context.Context) *assignment {
	s, err := w.link.await(ctx)
	if err != nil {
		return nil
	}
	pull, cancel := context.WithTimeout(ctx, pullTime)
	defer cancel()
	message, err := s.consumer.Next(jetstream.FetchContext(pull))
	if err != nil {
		if !errors.Is(err, nats.ErrTimeout) && pull.Err() == nil {
			w.link.recheck()
			pause.For(ctx, retryEvery)
		}
		return nil
	}
	a := &assignment{worker: w, conn: s.Conn, message: message, began: time.Now()}
	meta, err := message.Metadata()
	if err == nil {
		a.delivery, err = meta.NumDelivered, json.Unmarshal(message.Data(), &a.order)
	}
	if err != nil {
		log.Printf("dropped a message that is no task: %v", err)
		_ = message.Term() // or else it comes again, and is dropped again
		return nil
	}
	return a
}

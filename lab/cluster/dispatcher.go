package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/qlab/qlab/lab"
)

// A Dispatcher is a [lab.Cluster] of the workers on one NATS account.
type Dispatcher struct {
	client  *client
	stop    context.CancelFunc
	stopped chan struct{}
	// conn is nil until the first connection.
	conn atomic.Pointer[nats.Conn]

	mu      sync.Mutex
	workers map[string]knownWorker
	// idleAt is when a worker last said that the queue had nothing for it.
	idleAt time.Time
	// rejected is why NATS last refused a task.
	rejected   error
	rejectedAt time.Time
}

// A knownWorker is a worker's latest heartbeat, and when it arrived.
type knownWorker struct {
	heartbeat
	at time.Time
}

// Dial fails only on a Config that can never work. While NATS is out of reach
// the dispatcher keeps trying, and its Status says why.
func Dial(config Config) (*Dispatcher, error) {
	d := &Dispatcher{stopped: make(chan struct{}), workers: map[string]knownWorker{}}
	var err error
	d.client, err = newClient(config, d.watchWorkers)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	d.stop = stop
	go func() {
		defer close(d.stopped)
		d.client.maintain(ctx)
	}()
	// Wait briefly, so that the first Status does not just say "connecting".
	select {
	case <-d.client.tried:
	case <-time.After(time.Second):
	}
	return d, nil
}

// Close ends the connection. Close the lab first.
func (d *Dispatcher) Close() {
	d.stop()
	<-d.stopped
}

func (d *Dispatcher) watchWorkers(conn *nats.Conn) error {
	d.conn.Store(conn)
	_, err := conn.Subscribe(heartbeatSubject, func(m *nats.Msg) {
		var p heartbeat
		if json.Unmarshal(m.Data, &p) == nil {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.workers[p.ID] = knownWorker{p, time.Now()}
			if p.Idle && p.Engine == d.client.engine {
				d.idleAt = time.Now()
			}
			if p.Threads <= 0 {
				delete(d.workers, p.ID)
			}
		}
	})
	if err != nil {
		return err
	}
	return conn.Publish(discoverySubject, nil)
}

// Status implements [lab.Cluster].
func (d *Dispatcher) Status() lab.ClusterStatus {
	s, problem := d.client.state()
	if s == nil {
		return lab.ClusterStatus{Problem: problem}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.workers, func(_ string, w knownWorker) bool { return time.Since(w.at) > d.client.timing.timeout })
	status, otherEngine := lab.ClusterStatus{Connected: true}, ""
	for _, w := range d.workers {
		if w.Engine == d.client.engine {
			status.Workers, status.Threads = status.Workers+1, status.Threads+w.Threads
		} else {
			otherEngine = max(otherEngine, w.Engine)
		}
	}
	switch {
	case time.Since(d.rejectedAt) < d.client.timing.timeout:
		status.Problem = "no task can be sent: " + d.client.explain(d.rejected)
	case status.Workers > 0:
	case otherEngine != "":
		status.Problem = fmt.Sprintf("the workers have engine version %.20s and refuse tasks of this server's, %s: run the same qlab on all machines",
			otherEngine, d.client.engine)
	default:
		status.Problem = fmt.Sprintf("no worker is connected to NATS at %s: start one with qlab worker --nats URL", d.client.address)
	}
	return status
}

// hasWorkerWith reports whether any worker, busy or not, can give a task that many bytes.
func (d *Dispatcher) hasWorkerWith(memory int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, w := range d.workers {
		if w.Engine == d.client.engine && w.Memory >= memory && time.Since(w.at) <= d.client.timing.timeout {
			return true
		}
	}
	return false
}

// isStalled reports whether a worker has found the queue empty long after a task
// was last heard of. JetStream should have redelivered the task by then.
func (d *Dispatcher) isStalled(lastHeard time.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.idleAt.Sub(lastHeard) > 2*d.client.timing.timeout
}

// recordSendError keeps err for Status to show. A nil err clears it.
func (d *Dispatcher) recordSendError(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rejected, d.rejectedAt = err, time.Time{}
	if err != nil {
		d.rejectedAt = time.Now()
		d.client.recheck()
	}
}

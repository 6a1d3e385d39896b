package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/qlab/qlab/lab"
)

// A Dispatcher is a [lab.Cluster] of the workers on one NATS account.
type Dispatcher struct {
	link    *link
	stop    context.CancelFunc
	stopped chan struct{}

	mu      sync.Mutex
	workers map[string]sighting
	// rejected is why NATS last would not take a task, and when.
	rejected   error
	rejectedAt time.Time
}

type sighting struct {
	presence
	at time.Time
}

// Dial fails only on a Config that can never work. While NATS is out of reach
// the dispatcher keeps trying, and its Status says why.
func Dial(config Config) (*Dispatcher, error) {
	d := &Dispatcher{stopped: make(chan struct{}), workers: map[string]sighting{}}
	var err error
	if d.link, err = newLink(config, d.watchWorkers); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	d.stop = stop
	go func() {
		defer close(d.stopped)
		d.link.keepUp(ctx)
	}()
	// A moment's wait lets the first Status be the lasting one.
	select {
	case <-d.link.tried:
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
	_, err := conn.Subscribe(presenceSubject, func(m *nats.Msg) {
		var p presence
		if json.Unmarshal(m.Data, &p) == nil {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.workers[p.ID] = (sighting{p, time.Now()}); p.Threads <= 0 {
				delete(d.workers, p.ID)
			}
		}
	})
	if err != nil {
		return err
	}
	return conn.Publish(rollCallSubject, nil)
}

// Status implements [lab.Cluster].
func (d *Dispatcher) Status() lab.ClusterStatus {
	s, problem := d.link.state()
	if s == nil {
		return lab.ClusterStatus{Problem: problem}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.workers, func(_ string, w sighting) bool { return time.Since(w.at) > d.link.pace.silence })
	status, otherEngine := lab.ClusterStatus{Connected: true}, ""
	for _, w := range d.workers {
		if w.Engine == d.link.engine {
			status.Workers, status.Threads = status.Workers+1, status.Threads+w.Threads
		} else {
			otherEngine = max(otherEngine, w.Engine)
		}
	}
	switch {
	case time.Since(d.rejectedAt) < d.link.pace.silence:
		status.Problem = fmt.Sprintf("NATS at %s takes no tasks: %v", d.link.address, d.rejected)
	case status.Workers > 0:
	case otherEngine != "":
		status.Problem = fmt.Sprintf("the workers have engine version %.20s and refuse tasks of this server's, %s: run the same qlab on all machines",
			otherEngine, d.link.engine)
	default:
		status.Problem = fmt.Sprintf("no worker is connected to NATS at %s: start one with qlab worker --nats URL", d.link.address)
	}
	return status
}

// noteSending keeps a failure to send a task for Status, until a success.
func (d *Dispatcher) noteSending(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.rejected, d.rejectedAt = err, (time.Time{}); err != nil {
		d.rejectedAt = time.Now()
		d.link.recheck()
	}
}

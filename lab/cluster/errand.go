package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/compute"
)

// Run implements [lab.Cluster]. However often the task is delivered, it returns
// the first result and no other.
func (d *Dispatcher) Run(ctx context.Context, task compute.Task, wide bool, progress func(float64)) (*compute.Result, error) {
	encoded, err := json.Marshal(task)
	if err != nil {
		return nil, err
	}
	for {
		e := &errand{Dispatcher: d, task: encoded, order: order{ID: rand.Text(), Engine: d.link.engine, Wide: wide}}
		answer, err := e.run(ctx, progress)
		if err != nil {
			return nil, err
		}
		result, err := d.link.openResult(ctx, *answer)
		if !errors.Is(err, jetstream.ErrObjectNotFound) { // or else NATS has lost its files
			return result, err
		}
	}
}

// An errand sees one task into the queue, and keeps it there until it is answered.
type errand struct {
	*Dispatcher
	task  []byte
	order order
	// offered says that the queue may have the task, and sequence where it has.
	offered  bool
	sequence uint64
	// delivery is the highest that a worker has reported.
	delivery uint64
}

var errExhausted = workerFailure(fmt.Sprintf(
	"the task was handed out %d times and no worker finished it: see whether the workers crash or run out of memory", maxDeliveries))

func (e *errand) run(ctx context.Context, progress func(float64)) (answer *parcel, err error) {
	s, err := e.link.await(ctx)
	if err != nil {
		return nil, err
	}
	// Subscriptions outlast a reconnection, and end with the errand: that no one
	// answers a report is how a worker knows that its task is unwanted.
	inbox := make(chan *nats.Msg, 64)
	for _, subject := range []string{reportPrefix + e.order.ID, exhaustedSubject} {
		subscription, err := s.ChanSubscribe(subject, inbox)
		if err != nil {
			return nil, err
		}
		defer func() { _ = subscription.Unsubscribe() }() // fails only on a closed connection
	}
	defer func() { e.withdraw(answer != nil) }()
	for quiet := time.NewTimer(0); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-quiet.C:
			next, err := e.keepQueued(ctx)
			if err != nil {
				return nil, err
			}
			quiet.Reset(next)
		case m := <-inbox:
			if answer, err := e.hear(m, progress); answer != nil || err != nil {
				return answer, err
			}
			if m.Reply != "" {
				quiet.Reset(e.link.pace.silence)
			}
		}
	}
}

// hear returns nothing while the task goes on.
func (e *errand) hear(m *nats.Msg, progress func(float64)) (*parcel, error) {
	if m.Sub.Subject == exhaustedSubject {
		var advisory struct {
			Sequence uint64 `json:"stream_seq"`
		}
		if json.Unmarshal(m.Data, &advisory) == nil && advisory.Sequence == e.sequence {
			return nil, errExhausted
		}
		return nil, nil
	}
	var r report
	if err := json.Unmarshal(m.Data, &r); err != nil {
		return nil, workerFailure("a worker's report cannot be read: " + err.Error())
	}
	_ = m.Respond(nil) // a worker that misses this reports again
	if e.delivery = max(e.delivery, r.Delivery); r.Failure != nil {
		return nil, r.Failure
	}
	progress(r.Progress)
	return r.Result, nil
}

// keepQueued sends the task unless the queue has it, and says when to look again.
func (e *errand) keepQueued(ctx context.Context) (next time.Duration, _ error) {
	s, err := e.link.await(ctx)
	if err != nil {
		return 0, err
	}
	if e.offered {
		var stored *jetstream.RawStreamMsg
		if stored, err = s.stream.GetLastMsgForSubject(ctx, e.subject()); err == nil && e.delivery >= maxDeliveries {
			return 0, errExhausted // and JetStream's own word of it was lost
		} else if err == nil {
			e.sequence = stored.Sequence
		}
	}
	if !e.offered || errors.Is(err, jetstream.ErrMsgNotFound) {
		err = e.send(ctx, s)
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if e.noteSending(err); err != nil {
		return 2 * retryEvery, nil
	}
	return e.link.pace.silence / 2, nil
}

func (e *errand) subject() string { return taskPrefix + e.order.Engine + "." + e.order.ID }

func (e *errand) send(ctx context.Context, s *session) (err error) {
	e.link.discard(e.order.Task)
	if e.order.Task, err = e.link.pack(ctx, bytes.NewReader(e.task), int64(len(e.task))); err != nil {
		return err
	}
	e.offered, e.sequence, e.delivery = true, 0, 0
	stored, err := s.js.Publish(ctx, e.subject(), encode(e.order))
	if err == nil {
		e.sequence = stored.Sequence
	}
	return err
}

// withdraw clears up. If it cannot, the workers do on finding the task unwanted.
func (e *errand) withdraw(answered bool) {
	e.link.discard(e.order.Task)
	s, _ := e.link.state()
	if s == nil || answered && e.delivery <= 1 {
		return
	}
	_ = s.Publish(cancelPrefix+e.order.ID, nil)
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.stream.Purge(ctx, jetstream.WithPurgeSubject(e.subject()))
}

// encode is for this package's messages, which always can be.
func encode(message any) []byte {
	text, _ := json.Marshal(message)
	return text
}

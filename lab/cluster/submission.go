package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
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
		sub := &submission{Dispatcher: d, task: encoded, message: taskMessage{ID: rand.Text(), Engine: d.client.engine, Wide: wide}}
		answer, err := sub.run(ctx, progress)
		if err != nil {
			return nil, err
		}
		result, err := d.client.openResult(ctx, *answer)
		if !errors.Is(err, jetstream.ErrObjectNotFound) { // in which case NATS has lost its files
			return result, err
		}
	}
}

// A submission keeps one task in the queue until a worker has answered it.
type submission struct {
	*Dispatcher
	task    []byte
	message taskMessage
	// sent is set once the queue may have the task. sequence is its place there, if known.
	sent     bool
	sequence uint64
	// delivery is the highest that a worker has reported, and earlier the sum of
	// those of copies that stalled.
	delivery, earlier uint64
	// lastHeard is when the task was last sent, or a worker last reported on it.
	lastHeard time.Time
	// stalled is set once a second copy was sent, and declined while one is due
	// because a worker had too little memory.
	stalled, declined bool
}

var errExhausted = workerFailure(fmt.Sprintf(
	"the task was delivered %d times and no worker finished it: see whether the workers crash or run out of memory", maxDeliveries))

func (sub *submission) run(ctx context.Context, progress func(float64)) (answer *payload, err error) {
	s, err := sub.client.await(ctx)
	if err != nil {
		return nil, err
	}
	// Subscriptions outlast a reconnection, and end with the submission. A worker
	// whose reports go unanswered then knows that its task is unwanted.
	inbox := make(chan *nats.Msg, 64)
	for _, subject := range []string{reportPrefix + sub.message.ID, exhaustedSubject} {
		subscription, err := s.ChanSubscribe(subject, inbox)
		if err != nil {
			return nil, err
		}
		defer func() { _ = subscription.Unsubscribe() }() // fails only on a closed connection
	}
	defer func() { sub.cleanUp(answer != nil) }()
	for check := time.NewTimer(0); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-check.C:
			next, err := sub.keepQueued(ctx)
			if err != nil {
				return nil, err
			}
			check.Reset(next)
		case m := <-inbox:
			if answer, err := sub.receive(m, progress); answer != nil || err != nil {
				return answer, err
			}
			if sub.declined {
				check.Reset(retryEvery)
			} else if m.Reply != "" {
				check.Reset(sub.client.timing.timeout)
			}
		}
	}
}

// receive handles one message. It returns nil and no error while the task goes on.
func (sub *submission) receive(m *nats.Msg, progress func(float64)) (*payload, error) {
	if m.Sub.Subject == exhaustedSubject {
		var advisory struct {
			Sequence uint64 `json:"stream_seq"`
		}
		if json.Unmarshal(m.Data, &advisory) == nil && advisory.Sequence == sub.sequence {
			return nil, errExhausted
		}
		return nil, nil
	}
	var r report
	if err := json.Unmarshal(m.Data, &r); err != nil {
		return nil, workerFailure("a worker's report cannot be read: " + err.Error())
	}
	_ = m.Respond(nil) // a worker that misses this reports again
	sub.delivery = max(sub.delivery, r.Delivery)
	sub.lastHeard = time.Now()
	if r.Needs > 0 && sub.hasWorkerWith(r.Needs) {
		sub.declined, sub.message.Memory = true, r.Needs
		return nil, nil
	}
	if r.Failure != nil {
		return nil, r.Failure
	}
	progress(r.Progress)
	return r.Result, nil
}

// keepQueued sends the task unless the queue has it, and says when to look again.
func (sub *submission) keepQueued(ctx context.Context) (next time.Duration, _ error) {
	s, err := sub.client.await(ctx)
	if err != nil {
		return 0, err
	}
	switch {
	case sub.declined:
		err = sub.publish(ctx, s)
	case sub.sent:
		err = sub.checkQueued(ctx, s)
	default:
		err = sub.send(ctx, s)
	}
	if errors.Is(err, errExhausted) || ctx.Err() != nil {
		return 0, cmp.Or(ctx.Err(), err)
	}
	sub.recordSendError(err)
	if err != nil {
		return 2 * retryEvery, nil
	}
	return sub.client.timing.timeout / 2, nil
}

// checkQueued sends the task again if the queue has lost it, or never delivers it.
func (sub *submission) checkQueued(ctx context.Context, s *session) error {
	stored, err := s.stream.GetLastMsgForSubject(ctx, sub.subject())
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return sub.send(ctx, s)
	case err != nil:
		return err
	case sub.earlier+sub.delivery >= maxDeliveries:
		return errExhausted // JetStream's advisory was lost, or counts only the last copy
	}
	sub.sequence = stored.Sequence
	if !sub.isStalled(sub.lastHeard) {
		return nil
	}
	log.Printf("task %.8s is in the queue but reaches no worker: sending it again", sub.message.ID)
	_ = s.stream.DeleteMsg(ctx, stored.Sequence) // a second copy does no harm
	sub.stalled = true
	sub.earlier += sub.delivery
	return sub.publish(ctx, s)
}

func (sub *submission) subject() string {
	return taskPrefix + sub.message.Engine + "." + sub.message.ID
}

func (sub *submission) send(ctx context.Context, s *session) (err error) {
	sub.client.discard(sub.message.Task)
	sub.message.Task, err = sub.client.pack(ctx, bytes.NewReader(sub.task), int64(len(sub.task)))
	if err != nil {
		return err
	}
	return sub.publish(ctx, s)
}

func (sub *submission) publish(ctx context.Context, s *session) error {
	sub.sent, sub.declined, sub.sequence, sub.delivery, sub.lastHeard = true, false, 0, 0, time.Now()
	stored, err := s.js.Publish(ctx, sub.subject(), encode(sub.message))
	if err == nil {
		sub.sequence = stored.Sequence
	}
	return err
}

// cleanUp removes the task from NATS. If that fails, the next worker to get it does.
func (sub *submission) cleanUp(answered bool) {
	sub.client.discard(sub.message.Task)
	s, _ := sub.client.state()
	if s == nil || answered && sub.delivery <= 1 && !sub.stalled {
		return
	}
	_ = s.Publish(cancelPrefix+sub.message.ID, nil)
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.stream.Purge(ctx, jetstream.WithPurgeSubject(sub.subject()))
}

// encode is for this package's messages, which always encode.
func encode(message any) []byte {
	text, _ := json.Marshal(message)
	return text
}

package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/lab/internal/pause"
)

// longestPatience is the most that a worker goes on for a dispatcher that does
// not answer, and that may only be reconnecting.
const longestPatience = 30 * time.Second

var errUnwanted = errors.New("no one waits for the result")

// An assignment is one delivery of a task to a worker.
type assignment struct {
	*worker
	order
	conn     *nats.Conn
	message  jetstream.Msg
	delivery uint64
	began    time.Time
	done     atomic.Uint64 // the bits of a float64
	// answered is how long after began the dispatcher last answered.
	answered atomic.Int64
}

// carryOut tells JetStream how the task ended. Should that word be lost, the task
// is delivered again, which does no harm.
func (a *assignment) carryOut(ctx context.Context) {
	err := a.attend(ctx)
	_, short := errors.AsType[*memory.Shortage](err)
	switch {
	case err == nil:
		_ = a.message.Ack()
		log.Printf("task %.8s done in %s", a.ID, time.Since(a.began).Round(100*time.Microsecond))
		return
	case short:
		_ = a.message.NakWithDelay(retryEvery) // another worker may be larger
	case ctx.Err() != nil && a.delivery < maxDeliveries:
		_ = a.message.Nak()
	default:
		_ = a.message.Term() // a dispatcher that still wants it sends it again
	}
	log.Printf("task %.8s given up: %v", a.ID, err)
}

// attend returns nil once the dispatcher has the task's result or its failure.
func (a *assignment) attend(ctx context.Context) error {
	var beating sync.WaitGroup
	defer beating.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	subscription, err := a.conn.Subscribe(cancelPrefix+a.ID, func(*nats.Msg) { cancel(errUnwanted) })
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }() // fails only on a closed connection
	if err := a.tell(ctx, report{}); errors.Is(err, errUnwanted) {
		return err
	}
	beating.Go(func() { a.beat(ctx, cancel) })

	result, err := a.compute(ctx)
	_, short := errors.AsType[*memory.Shortage](err)
	switch {
	case err == nil:
		return a.deliver(ctx, report{Progress: 1, Result: &result})
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, jetstream.ErrObjectNotFound), short && a.delivery < maxDeliveries:
		return err
	}
	log.Printf("task %.8s failed: %q", a.ID, err)
	return a.deliver(ctx, report{Failure: refusalOf(err)})
}

// beat keeps the task this worker's, and its progress known.
func (a *assignment) beat(ctx context.Context, cancel context.CancelCauseFunc) {
	for pause.For(ctx, a.link.pace.beat) {
		_ = a.message.InProgress() // while NATS is away, no one else can get the task either
		if err := a.tell(ctx, report{Progress: math.Float64frombits(a.done.Load())}); errors.Is(err, errUnwanted) {
			cancel(err)
		}
	}
}

// tell returns errUnwanted when the dispatcher has been gone for longer than the
// work done before is worth.
func (a *assignment) tell(ctx context.Context, r report) error {
	r.Delivery = a.delivery
	ctx, cancel := context.WithTimeout(ctx, a.link.pace.silence/3)
	defer cancel()
	_, err := a.conn.RequestWithContext(ctx, reportPrefix+a.ID, encode(r))
	now, answered := time.Since(a.began), time.Duration(a.answered.Load())
	if err == nil {
		a.answered.Store(int64(now))
	} else if errors.Is(err, nats.ErrNoResponders) && now-answered > min(answered, longestPatience) {
		return errUnwanted
	}
	return err
}

func (a *assignment) deliver(ctx context.Context, last report) error {
	for mayHaveArrived := false; ; pause.For(ctx, retryEvery) {
		err := a.tell(ctx, last)
		if err == nil {
			return nil
		}
		mayHaveArrived = mayHaveArrived || !errors.Is(err, errUnwanted) && !errors.Is(err, nats.ErrNoResponders)
		if errors.Is(err, errUnwanted) || ctx.Err() != nil {
			if last.Result != nil && !mayHaveArrived {
				a.link.discard(*last.Result)
			}
			return err
		}
	}
}

func (a *assignment) compute(ctx context.Context) (_ parcel, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v; this is a fault in qlab, not in the request", cause)
		}
	}()
	job, err := a.prepare(ctx)
	if err != nil {
		return parcel{}, err
	}
	release, err := a.gate.Reserve(ctx, job.Memory, func(reason string) { log.Printf("task %.8s is %s", a.ID, reason) })
	if err != nil {
		return parcel{}, err
	}
	defer release()
	result, err := job.Run(ctx, func(done float64) { a.done.Store(math.Float64bits(done)) })
	if err != nil {
		return parcel{}, err
	}
	if result.Free != nil {
		defer result.Free()
	}
	return a.link.packResult(ctx, result)
}

func (a *assignment) prepare(ctx context.Context) (*compute.Job, error) {
	if a.Engine != a.link.engine {
		return nil, fmt.Errorf("it has engine version %s, and refuses a task of version %.20s", a.link.engine, a.Engine)
	}
	var task compute.Task
	encoded, err := io.ReadAll(a.link.open(ctx, a.Task))
	if err == nil {
		err = compute.Decode(encoded, &task)
	}
	if err != nil {
		return nil, err
	}
	return compute.Prepare(task)
}

func refusalOf(err error) *compute.Refusal {
	if refusal, ok := errors.AsType[*compute.Refusal](err); ok {
		// Diagnostics could outgrow a message, and the lab found any when it checked the task.
		return &compute.Refusal{Code: refusal.Code, Message: compute.Clip(refusal.Message, 4000)}
	}
	refusal := workerFailure("on a worker: " + err.Error())
	if _, short := errors.AsType[*memory.Shortage](err); short {
		refusal.Code = memory.Code
	}
	return refusal
}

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

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/lab/internal/pause"
	"github.com/qlab/qlab/lab/internal/wording"
)

// maxUnanswered is the longest that a worker goes on computing while the
// dispatcher, which may only be reconnecting, does not answer its reports.
const maxUnanswered = 30 * time.Second

var errUnwanted = errors.New("no one waits for the result")

// A delivery is a task that JetStream has given to this worker.
type delivery struct {
	*worker
	taskMessage
	conn    *nats.Conn
	message jetstream.Msg
	count   uint64 // how often the task has been delivered
	began   time.Time
	done    atomic.Uint64 // the bits of a float64
	// answered is how long after began the dispatcher last answered.
	answered atomic.Int64
}

// handle executes the task and acknowledges it. If the acknowledgement is lost,
// the task is delivered again, which does no harm.
func (d *delivery) handle(ctx context.Context) {
	err := d.execute(ctx)
	switch {
	case err == nil:
		_ = d.message.Ack()
		return
	case ctx.Err() != nil && d.count < maxDeliveries:
		_ = d.message.Nak()
	default:
		_ = d.message.Term() // a dispatcher that still wants it sends it again
	}
	log.Printf("task %.8s given up: %v", d.ID, err)
}

// execute returns nil once the dispatcher has the task's result or its failure.
func (d *delivery) execute(ctx context.Context) error {
	if d.Memory > d.gate.Capacity() {
		return d.sendResult(ctx, report{Needs: d.Memory, Failure: &compute.Refusal{
			Code: memory.Code, Message: "no worker that is still connected has the " + humanize.IBytes(uint64(d.Memory)) + " of memory that this run needs",
		}})
	}
	var reporting sync.WaitGroup
	defer reporting.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	subscription, err := d.conn.Subscribe(cancelPrefix+d.ID, func(*nats.Msg) { cancel(errUnwanted) })
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }() // fails only on a closed connection
	if err := d.sendReport(ctx, report{}); errors.Is(err, errUnwanted) {
		return err
	}
	reporting.Go(func() { d.keepAlive(ctx, cancel) })

	result, err := d.compute(ctx)
	switch {
	case err == nil:
		err = d.sendResult(ctx, report{Progress: 1, Result: &result})
		if err == nil {
			log.Printf("task %.8s done in %s", d.ID, time.Since(d.began).Round(100*time.Microsecond))
		}
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, jetstream.ErrObjectNotFound):
		return err
	}
	log.Printf("task %.8s failed: %q", d.ID, err)
	return d.sendResult(ctx, report{Failure: refusalOf(err), Needs: d.memoryNeeded(err)})
}

// memoryNeeded is 0 unless the task failed for want of memory.
func (d *delivery) memoryNeeded(err error) int64 {
	if shortage, ok := errors.AsType[*memory.Shortage](err); ok {
		return shortage.Need()
	}
	if refusalOf(err).Code == memory.Code {
		return d.gate.Capacity() * 5 / 4 // compiling stopped before it knew how much
	}
	return 0
}

// keepAlive reports progress, and keeps JetStream from redelivering the task.
func (d *delivery) keepAlive(ctx context.Context, cancel context.CancelCauseFunc) {
	for pause.For(ctx, d.client.timing.interval) {
		_ = d.message.InProgress() // while NATS is away, no one else can get the task either
		if err := d.sendReport(ctx, report{Progress: math.Float64frombits(d.done.Load())}); errors.Is(err, errUnwanted) {
			cancel(err)
		}
	}
}

// sendReport returns errUnwanted once the dispatcher has been absent for longer
// than the task had run before that, or for maxUnanswered.
func (d *delivery) sendReport(ctx context.Context, r report) error {
	r.Delivery = d.count
	ctx, cancel := context.WithTimeout(ctx, d.client.timing.timeout/3)
	defer cancel()
	_, err := d.conn.RequestWithContext(ctx, reportPrefix+d.ID, encode(r))
	now, answered := time.Since(d.began), time.Duration(d.answered.Load())
	if err == nil {
		d.answered.Store(int64(now))
	} else if errors.Is(err, nats.ErrNoResponders) && now-answered > min(answered, maxUnanswered) {
		return errUnwanted
	}
	return err
}

func (d *delivery) sendResult(ctx context.Context, last report) error {
	for mayHaveArrived := false; ; pause.For(ctx, retryEvery) {
		err := d.sendReport(ctx, last)
		if err == nil {
			return nil
		}
		mayHaveArrived = mayHaveArrived || !errors.Is(err, errUnwanted) && !errors.Is(err, nats.ErrNoResponders)
		if errors.Is(err, errUnwanted) || ctx.Err() != nil {
			if last.Result != nil && !mayHaveArrived {
				d.client.discard(*last.Result)
			}
			return err
		}
	}
}

func (d *delivery) compute(ctx context.Context) (_ payload, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v; this is a fault in qlab, not in the request", cause)
		}
	}()
	job, err := d.prepare(ctx)
	if err != nil {
		return payload{}, err
	}
	release, err := d.gate.Reserve(ctx, job.Memory, func(reason string) { log.Printf("task %.8s is %s", d.ID, reason) })
	if err != nil {
		return payload{}, err
	}
	defer release()
	result, err := job.Run(ctx, func(done float64) { d.done.Store(math.Float64bits(done)) })
	if err != nil {
		return payload{}, err
	}
	if result.Free != nil {
		defer result.Free()
	}
	return d.client.packResult(ctx, result)
}

func (d *delivery) prepare(ctx context.Context) (*compute.Job, error) {
	if d.Engine != d.client.engine {
		return nil, fmt.Errorf("it has engine version %s, and refuses a task of version %.20s", d.client.engine, d.Engine)
	}
	var task compute.Task
	encoded, err := io.ReadAll(d.client.open(ctx, d.Task))
	if err == nil {
		err = compute.Decode(encoded, &task)
	}
	if err != nil {
		return nil, err
	}
	task.MaxMemory = d.gate.Capacity()
	return compute.Prepare(ctx, task)
}

func refusalOf(err error) *compute.Refusal {
	if refusal, ok := errors.AsType[*compute.Refusal](err); ok {
		// Diagnostics could outgrow a message, and the lab found any when it checked the task.
		return &compute.Refusal{Code: refusal.Code, Message: wording.Clip(refusal.Message, 4000)}
	}
	refusal := workerFailure("on a worker: " + err.Error())
	if _, tooLarge := errors.AsType[*memory.Shortage](err); tooLarge {
		refusal.Code = memory.Code
	}
	return refusal
}

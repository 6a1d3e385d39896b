package script

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/pause"
)

// A Transport sends one message to the worker with that id, or to any if it is
// empty, and returns the answer. It never sends a message twice.
type Transport func(ctx context.Context, worker string, message []byte) ([]byte, error)

// MaxSilence is how long a lab and a worker wait for each other during a run.
// The worker then stops the script, and the lab records the run as interrupted.
const MaxSilence = 10 * time.Second

const (
	pollInterval  = 200 * time.Millisecond
	maxAnswerTime = 5 * time.Second
	// maxFindTime is short, since every dry run asks for the list of scripts.
	maxFindTime = time.Second
)

// A message has at most one of its requests. With none it asks who is there.
type message struct {
	List  bool     `json:"list,omitempty"`
	Start *Request `json:"start,omitempty"`
	// Poll names a run, whose log is wanted from Offset on.
	Poll   string `json:"poll,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Stop   bool   `json:"stop,omitempty"`
}

type answer struct {
	Worker    string    `json:"worker"`
	Busy      bool      `json:"busy,omitempty"`
	Catalogue Catalogue `json:"catalogue,omitzero"`
	Log       []byte    `json:"log,omitempty"`
	// One of Result and Failure ends a run.
	Result  json.RawMessage  `json:"result,omitempty"`
	Failure *compute.Refusal `json:"failure,omitempty"`
}

// A Remote is the [Host] of a worker on another machine. A start is sent once
// and kept in no queue, so nothing can deliver it again.
type Remote struct {
	Send       Transport
	MaxSilence time.Duration

	// known is the last catalogue, for while the worker is away.
	known atomic.Pointer[Catalogue]
}

var errNoWorker = errors.New("no qlab worker --experiments is connected")

func (r *Remote) ask(ctx context.Context, worker string, m message) (a answer, err error) {
	limit := maxAnswerTime
	if worker == "" {
		limit = maxFindTime
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	text, err := json.Marshal(m)
	if err == nil {
		text, err = r.Send(ctx, worker, text)
	}
	if err == nil {
		err = compute.Decode(text, &a)
	}
	return a, err
}

// List implements [Host]. A lab that has never met a worker has no scripts.
func (r *Remote) List(ctx context.Context) (Catalogue, error) {
	a, err := r.ask(ctx, "", message{})
	if err == nil {
		a, err = r.ask(ctx, a.Worker, message{List: true})
	}
	switch known := r.known.Load(); {
	case err == nil && a.Failure != nil:
		return Catalogue{}, a.Failure
	case err == nil:
		r.known.Store(&a.Catalogue)
	case known != nil:
		return *known, nil
	}
	return a.Catalogue, nil
}

// Ready implements [Host].
func (r *Remote) Ready(ctx context.Context) error {
	_, err := r.idleWorker(ctx)
	return err
}

func (r *Remote) idleWorker(ctx context.Context) (string, error) {
	a, err := r.ask(ctx, "", message{})
	if err != nil {
		return "", errNoWorker
	} else if a.Busy {
		return "", errors.New("the worker is running another script")
	}
	return a.Worker, nil
}

// Run implements [Host].
func (r *Remote) Run(ctx context.Context, request Request, log io.Writer) ([]byte, error) {
	worker, err := r.idleWorker(ctx)
	if err != nil {
		return nil, failure("WORKER_ERROR", "nothing was run: %v", err)
	}
	// If the answer is lost the script may have started, and the polls find that out.
	a, err := r.ask(ctx, worker, message{Start: &request})
	poll, heard := message{Poll: request.ID}, time.Now()
	for {
		if err == nil {
			_, _ = log.Write(a.Log) // into memory
			poll.Offset, heard = poll.Offset+len(a.Log), time.Now()
		}
		switch {
		case err == nil && a.Failure != nil:
			return nil, a.Failure
		case err == nil && a.Result != nil:
			return a.Result, nil
		case time.Since(heard) > r.MaxSilence:
			return nil, failure(codeInterrupted, "the worker stopped answering during the measurement, which is not repeated: check the instrument")
		case !pause.For(ctx, pollInterval):
			poll.Stop = true
			_, _ = r.ask(context.WithoutCancel(ctx), worker, poll) // if this is lost, the silence stops it
			return nil, context.Cause(ctx)
		}
		a, err = r.ask(ctx, worker, poll)
	}
}

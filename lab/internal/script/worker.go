package script

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
)

// A Worker answers a [Remote] with the scripts of a folder, one run at a time.
type Worker struct {
	// ID is new in each process, so a restarted worker gets no message meant for the last.
	ID         string
	folder     *Folder
	maxSilence time.Duration
	running    sync.WaitGroup

	mu      sync.Mutex
	latest  *workerRun
	started map[string]bool
}

// A workerRun is guarded by its worker's lock.
type workerRun struct {
	worker *Worker
	id     string
	stop   context.CancelCauseFunc
	// silence stops the script when the lab no longer polls.
	silence *time.Timer
	log     []byte
	ended   bool
	result  []byte
	failure *compute.Refusal
}

// NewWorker returns a worker that stops a script when its lab is silent for that long.
func NewWorker(folder *Folder, maxSilence time.Duration) *Worker {
	return &Worker{ID: rand.Text(), folder: folder, maxSilence: maxSilence, started: map[string]bool{}}
}

// Wait returns when no script is running, and the lab has had time to hear how the last one ended.
func (w *Worker) Wait() {
	w.mu.Lock()
	used := w.latest != nil
	w.mu.Unlock()
	w.running.Wait()
	if used {
		time.Sleep(3 * pollInterval)
	}
}

// Answer handles one message. A script that it starts is stopped when ctx ends.
func (w *Worker) Answer(ctx context.Context, text []byte) []byte {
	var m message
	var a answer
	switch err := json.Unmarshal(text, &m); {
	case err != nil:
		a.Failure = failure("WORKER_ERROR", "the worker cannot read the lab's message: %v", err)
	case m.List:
		if a.Catalogue, err = w.folder.List(ctx); err != nil {
			a.Failure = failure("WORKER_ERROR", "%v", err)
		}
	default:
		a = w.control(ctx, m)
	}
	a.Worker = w.ID
	text, err := json.Marshal(a)
	if err != nil {
		text, _ = json.Marshal(answer{Failure: failure(CodeFailed, "the script's result is not JSON: %v", err)}) // only strings
	}
	return text
}

func (w *Worker) control(ctx context.Context, m message) (a answer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	run := w.latest
	a.Busy = run != nil && !run.ended || ctx.Err() != nil
	switch {
	case m.Start != nil && w.started[m.Start.ID]:
		a.Failure = failure("WORKER_ERROR", "this measurement has been started before, so it was not repeated")
	case m.Start != nil && a.Busy:
		a.Failure = failure("WORKER_ERROR", "nothing was run: the worker is running another script")
	case m.Start != nil:
		w.start(ctx, *m.Start)
	case m.Poll == "":
	case run == nil || run.id != m.Poll:
		a.Failure = failure(codeInterrupted, "the worker does not have this measurement, which is not repeated: check the instrument")
	case m.Stop:
		run.stop(context.Canceled)
	default:
		run.silence.Reset(w.maxSilence)
		a.Log, a.Result, a.Failure = run.log[min(max(m.Offset, 0), len(run.log)):], run.result, run.failure
	}
	return a
}

func (w *Worker) start(ctx context.Context, request Request) {
	ctx, stop := context.WithCancelCause(ctx)
	run := &workerRun{worker: w, id: request.ID, stop: stop}
	run.silence = time.AfterFunc(w.maxSilence, func() {
		stop(failure(codeInterrupted, "the worker stopped the script, because the lab no longer answered"))
	})
	w.latest, w.started[request.ID] = run, true
	slog.Info("running a script", "experiment", request.Name, "record", request.ID)
	w.running.Go(func() {
		defer stop(nil)
		result, err := w.folder.Run(ctx, request, run)
		w.mu.Lock()
		defer w.mu.Unlock()
		run.ended, run.result = true, result
		if refusal, ok := errors.AsType[*compute.Refusal](err); ok {
			run.failure = refusal
		} else if ctx.Err() != nil && err != nil {
			run.failure = failure(codeInterrupted, "the worker shut down during the measurement, which is not repeated")
		} else if err != nil {
			run.failure = failure("WORKER_ERROR", "%v", err)
		}
	})
}

// Write adds to the log, whose size [Folder.Run] limits.
func (r *workerRun) Write(p []byte) (int, error) {
	r.worker.mu.Lock()
	defer r.worker.mu.Unlock()
	r.log = append(r.log, p...)
	return len(p), nil
}

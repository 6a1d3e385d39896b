package lab

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/pause"
	"github.com/qlab/qlab/lab/internal/script"
	"github.com/qlab/qlab/lab/internal/store"
)

// runMeasurements runs approved measurements, one at a time, until the lab closes.
// They bypass the queue, which would run one again after a crash.
func (l *Lab) runMeasurements() {
	for delay := pollInterval; pause.For(l.alive, delay); {
		r, err := l.startNextMeasurement(l.alive)
		warn(l.alive, "taking an approved measurement", err)
		delay = pollInterval
		if err != nil {
			delay = 5 * time.Second
		} else if r != nil {
			l.measure(r)
		}
	}
}

// startNextMeasurement returns nil unless it has made this process the owner of one.
func (l *Lab) startNextMeasurement(ctx context.Context) (*store.Record, error) {
	approvals, err := l.store.Approvals(ctx)
	next := ""
	for _, a := range approvals {
		if a.Expires <= l.now().UnixMicro() {
			err = cmp.Or(err, l.expire(a.ID))
		} else if next == "" && l.canMeasure(a.Folder) {
			next = a.ID
		}
	}
	if err != nil || next == "" {
		return nil, err
	}
	if busy, err := l.store.Measuring(ctx, measureTool); err != nil || busy {
		return nil, err
	}
	if ready := l.scripts.runner.Ready(ctx) == nil; !ready {
		return nil, nil
	}
	r, err := l.store.StartMeasurement(next, l.now().UnixMicro(), func(tx *store.Tx, r *store.Record) error {
		return l.audit(tx, r.Author, "measurement_started", r.ID, r.Type)
	})
	if errors.Is(err, store.ErrTaken) {
		return nil, nil
	}
	return r, err
}

// canMeasure leaves every script to a process with workers, while there is one.
func (l *Lab) canMeasure(folder string) bool {
	if l.config.Cluster != nil {
		return l.scripts.runner != nil
	}
	return l.scripts.runner != nil && folder == l.scripts.folder && !l.store.HasRole(store.Dispatcher)
}

// measure runs a started record's script and stores how that ended.
func (l *Lab) measure(r *store.Record) {
	details := cmp.Or(script.DetailsIn(r.Results), &ScriptRun{})
	result, err := l.runScript(r, details)
	switch {
	case errors.Is(err, store.ErrTaken): // it was cancelled, and that is stored
		return
	case err != nil:
		result, r.Results = &compute.Result{}, details.Results()
		fail(r, AsError(err))
	default:
		r.Status, r.Progress, r.Summary, r.Results = store.Success, 1, result.Summary, store.JSON(result.Results)
		if result.Failed {
			r.Status = store.Failed
		}
	}
	l.storeMeasurement(r, result)
}

// storeMeasurement keeps trying while the disk is full, since the data cannot be had again.
func (l *Lab) storeMeasurement(r *store.Record, result *compute.Result) {
	for {
		err := l.finish(context.WithoutCancel(l.alive), r, &runResult{Result: *result})
		if err == nil || errors.Is(err, store.ErrTaken) {
			return
		}
		slog.Warn("storing the measurement "+r.ID, "error", err)
		if !pause.For(l.alive, 5*time.Second) {
			return
		}
		for _, a := range result.Arrays {
			_, _ = a.Data.(io.Seeker).Seek(0, io.SeekStart) // it is in memory
		}
	}
}

func (l *Lab) runScript(r *store.Record, details *ScriptRun) (_ *compute.Result, err error) {
	defer recoverInto(&err)
	var params map[string]any
	frozen, err := frozenScriptOf(r)
	if err := errors.Join(err, decode(r.Params, &params)); err != nil {
		return nil, err
	}
	request := script.Request{ID: r.ID, Name: r.Type, Digest: details.SHA256, Params: json.RawMessage(r.Params), Calibration: numbersIn(frozen.Calibration)}
	ctx, stop := context.WithCancelCause(l.alive)
	var log script.Log
	var streaming sync.WaitGroup
	streaming.Go(func() { stop(l.streamLog(ctx, r.Seq, *details, &log)) })
	returned, err := l.scripts.runner.Run(ctx, request, &log)
	stop(nil)
	streaming.Wait()
	details.Log = log.String()
	if err != nil {
		return nil, err
	}
	return frozen.Script.Result(returned, params, details)
}

// streamLog stores the log as it grows, until ctx ends or someone else ends the record.
func (l *Lab) streamLog(ctx context.Context, seq int64, details ScriptRun, log *script.Log) error {
	for pause.For(ctx, reportEvery) {
		var err error
		if text := log.String(); text == details.Log {
			err = l.store.Confirm(ctx, seq)
		} else {
			details.Log = text
			err = l.store.ReportResults(seq, details.Results())
		}
		if errors.Is(err, store.ErrTaken) {
			return err
		}
	}
	return nil
}

func numbersIn(c experiments.Calibration) map[string]map[string]float64 {
	numbers := map[string]map[string]float64{}
	for target, values := range c.Values {
		numbers[target] = map[string]float64{}
		for name, v := range values {
			numbers[target][name] = v.Value
		}
	}
	return numbers
}

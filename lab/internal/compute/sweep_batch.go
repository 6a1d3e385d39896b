package compute

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/sim"
)

// Ballast makes the garbage collector run less often for as long as its result
// is kept alive. A sweep makes much garbage and holds almost nothing, so without
// it a third of the time goes on collecting.
func Ballast(points int) []byte { return make([]byte, min(points<<14, 32<<20)) }

// CheckSweep prepares every point of a sweep and runs none. It returns the
// device time that they take together, or the refusal of the first that is invalid.
func CheckSweep(ctx context.Context, task Task, g *Grid) (deviceSeconds float64, err error) {
	task.ctx = ctx
	prepare, err := pointMaker(task)
	if err != nil {
		return 0, err
	}
	defer runtime.KeepAlive(Ballast(g.Points))
	var milliseconds atomic.Int64 // whole, so that the sum does not depend on the order
	var large atomic.Bool
	check := func(p Point) (err error) {
		defer contain(&err)
		point, err := prepare(p)
		if err == nil {
			milliseconds.Add(int64(math.Round(1000 * point.seconds())))
			large.Store(circuitMemory(point, task) > 0)
		}
		return err
	}
	var next atomic.Int64
	var lanes sync.WaitGroup
	var mu sync.Mutex
	// The first point shows whether several fit in memory at once.
	first, width := g.Points, runtime.GOMAXPROCS(0)
	next.Store(1)
	err = check(g.Slice(0, 1)[0])
	if err != nil {
		first, width = 0, 0
	} else if large.Load() {
		width = 1
	}
	for range width {
		lanes.Go(func() {
			for i := int(next.Add(1) - 1); i < g.Points && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				if invalid := check(g.Slice(i, 1)[0]); invalid != nil {
					next.Store(int64(g.Points))
					mu.Lock()
					defer mu.Unlock()
					if i < first {
						first, err = i, invalid
					}
					return
				}
			}
		})
	}
	lanes.Wait()
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		refusal.Message = "the sweep's " + g.Slice(first, 1)[0].String() + " is invalid: " + refusal.Message
	} else if err == nil {
		return float64(milliseconds.Load()) / 1000, ctx.Err()
	}
	return 0, err
}

// A batch is some points of a sweep, computed one after another.
type batch struct {
	jobs []pointJob
	rows []row
	// spent leaves out any wait for memory or for a worker.
	spent time.Duration
}

type batchCost struct {
	Nanoseconds time.Duration `json:"nanoseconds"`
}

func prepareBatch(ctx context.Context, task Task) (*Job, error) {
	start := time.Now()
	prepare, err := pointMaker(task)
	if err != nil {
		return nil, err
	}
	b := &batch{jobs: make([]pointJob, len(task.Points)), rows: make([]row, len(task.Points))}
	job := &Job{Run: b.run}
	for i, p := range task.Points {
		b.jobs[i], err = prepare(p)
		refusal, _ := errors.AsType[*Refusal](err)
		switch {
		case err == nil:
			job.Memory = max(job.Memory, b.jobs[i].memory()+circuitMemory(b.jobs[i], task))
			job.DeviceSeconds += b.jobs[i].seconds()
			job.Stored += storedSize(b.jobs[i])
		case ctx.Err() != nil, refusal != nil && refusal.Code == memory.Code:
			return nil, err // another time, or on another machine, the point may run
		default:
			b.rows[i] = failedRow(err)
		}
	}
	b.spent = time.Since(start)
	return job, nil
}

// storedSize is the size of the statevector that a point keeps, if any.
func storedSize(point pointJob) int64 {
	j, ok := point.(*circuitJob)
	switch {
	case !ok || !j.options.KeepState:
		return 0
	case j.options.Precision == sim.F32:
		return 8 << j.written.NumQubits
	}
	return 16 << j.written.NumQubits
}

func (b *batch) run(ctx context.Context, progress func(float64)) (*Result, error) {
	start := time.Now()
	for i, job := range b.jobs {
		if job == nil {
			continue
		}
		r, err := measure(ctx, job, func(done float64) { progress((float64(i) + done) / float64(len(b.jobs))) })
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			r = failedRow(err)
		}
		b.rows[i], b.jobs[i] = r, nil
	}
	part := encodePart(b.rows)
	cost, err := json.Marshal(batchCost{b.spent + time.Since(start)})
	info := array.Info{Name: "part", DType: array.String, Width: 1, Shape: []int{len(part)}}
	return &Result{Results: cost, Arrays: []array.Array{{Info: info, Data: bytes.NewReader(part)}}}, err
}

func measure(ctx context.Context, job pointJob, progress func(float64)) (_ row, err error) {
	defer contain(&err)
	return job.measure(ctx, progress)
}

// Part returns what a batch's result holds, and the time that computing it took.
func (r *Result) Part() (part []byte, spent time.Duration, err error) {
	var cost batchCost
	if json.Unmarshal(r.Results, &cost) != nil || len(r.Arrays) != 1 {
		return nil, 0, errors.New("the result is not that of a sweep's batch")
	}
	part = make([]byte, r.Arrays[0].Size())
	_, err = io.ReadFull(r.Arrays[0].Data, part)
	return part, cost.Nanoseconds, err
}

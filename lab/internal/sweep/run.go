// Package sweep runs a sweep's points in batches that survive a crash, and
// reads a finished sweep's rows. Package compute has the work of one batch.
package sweep

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/store"
)

// A batch is long enough that its commit and its messages hardly count, and
// short enough that a crash loses little. Its size never changes a result.
const (
	batchTime = 100 * time.Millisecond
	// With many workers batches grow, so that results come no closer than this.
	resultGap   = 5 * time.Millisecond
	batchBytes  = 1 << 20
	batchPoints = 256
)

const widthCheckEvery = 250 * time.Millisecond

// A Runner computes and saves the points that a sweep's record lacks.
type Runner struct {
	Store *store.Store
	// Seq is the record's, and Task is what all its batches share.
	Seq  int64
	Task compute.Task
	Grid *compute.Grid
	// Compute runs one batch, and Width is how many to run at a time.
	Compute func(ctx context.Context, task compute.Task, progress func(float64)) (*compute.Result, error)
	Width   func() int
	// Progress is told the share of the points that are done.
	Progress func(done float64)
	// Explain gives the code and message to store for a failed batch.
	Explain func(error) (code, message string)
	// Recover, when deferred, turns a panic into an error.
	Recover func(*error)

	// done is in thousandths of a point.
	done atomic.Int64
}

// A batchReport says how a batch went, and how many points the next should have.
type batchReport struct {
	next int
	err  error
}

// Run returns when every point is saved.
func (s *Runner) Run(ctx context.Context) error {
	saved, err := s.Store.Parts(ctx, s.Seq)
	if err != nil {
		return err
	}
	todo := gapsIn(saved, s.Grid.Points)
	defer runtime.KeepAlive(compute.Ballast(todo.points))
	s.advance(1000 * int64(s.Grid.Points-todo.points))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reports := make(chan batchReport)
	for size, running := 1, 0; ; {
		for width := s.Width(); err == nil && todo.points > 0 && running < width; running++ {
			// Batches shrink towards the end, so that all workers finish together.
			span := todo.take(min(size, (todo.points+width-1)/width))
			go func() { reports <- s.runBatch(ctx, span) }()
		}
		if running == 0 {
			return err
		}
		select {
		case report := <-reports:
			running, size = running-1, report.next
			if err == nil && report.err != nil {
				err = report.err
				cancel()
			}
		case <-time.After(widthCheckEvery): // workers may have joined
		}
	}
}

func (s *Runner) runBatch(ctx context.Context, span store.Span) (report batchReport) {
	defer s.Recover(&report.err)
	var counted atomic.Int64
	progress := func(done float64) {
		now := int64(done * float64(1000*span.Count))
		s.advance(now - counted.Swap(now))
	}
	part, spent, err := s.compute(ctx, span, progress)
	if ctx.Err() != nil && err != nil {
		return batchReport{err: ctx.Err()}
	} else if err != nil {
		code, message := s.Explain(err)
		part, spent = compute.FailedPart(span.Count, code, message), batchTime
	}
	report.err = s.Store.SavePart(s.Seq, span, part)
	if report.err == nil {
		progress(1)
	}
	// Growth is gradual, in case the first points are the cheap ones.
	aim := max(batchTime, resultGap*time.Duration(s.Width()))
	growth := min(4, float64(aim)/float64(spent+1), batchBytes/float64(len(part)))
	report.next = min(max(int(growth*float64(span.Count)), 1), batchPoints)
	return report
}

func (s *Runner) compute(ctx context.Context, span store.Span, progress func(float64)) (part []byte, spent time.Duration, err error) {
	task := s.Task
	task.Points = s.Grid.Slice(span.First, span.Count)
	out, err := s.Compute(ctx, task, progress)
	if err != nil {
		return nil, 0, err
	}
	if out.Free != nil {
		defer out.Free()
	}
	return out.Part()
}

func (s *Runner) advance(thousandths int64) {
	s.Progress(float64(s.done.Add(thousandths)) / float64(1000*s.Grid.Points))
}

// gaps are the points that are still to be handed out.
type gaps struct {
	spans  []store.Span
	points int
}

func gapsIn(saved []store.Span, points int) (g gaps) {
	next := 0
	for _, span := range append(slices.Clip(saved), store.Span{First: points}) {
		if span.First > next {
			g.spans, g.points = append(g.spans, store.Span{First: next, Count: span.First - next}), g.points+span.First-next
		}
		next = span.First + span.Count
	}
	return g
}

func (g *gaps) take(limit int) store.Span {
	gap := &g.spans[0]
	taken := store.Span{First: gap.First, Count: min(limit, gap.Count)}
	gap.First, gap.Count, g.points = gap.First+taken.Count, gap.Count-taken.Count, g.points-taken.Count
	if gap.Count == 0 {
		g.spans = g.spans[1:]
	}
	return taken
}

package lab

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

// A sweeper computes and saves the points that a sweep's record lacks.
type sweeper struct {
	store *store.Store
	seq   int64
	task  compute.Task
	grid  *compute.Grid
	site  site
	tell  func(done float64)

	// done is in thousandths of a point.
	done atomic.Int64
}

// A batchReport says how a batch went, and how many points the next should have.
type batchReport struct {
	next int
	err  error
}

func (s *sweeper) run(ctx context.Context) error {
	saved, err := s.store.Parts(ctx, s.seq)
	if err != nil {
		return err
	}
	todo := gapsIn(saved, s.grid.Points)
	defer runtime.KeepAlive(compute.Ballast(todo.points))
	s.advance(1000 * int64(s.grid.Points-todo.points))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reports := make(chan batchReport)
	for size, running := 1, 0; ; {
		for width := s.site.width(); err == nil && todo.points > 0 && running < width; running++ {
			// Batches shrink towards the end, so that all lanes finish together.
			span := todo.take(min(size, (todo.points+width-1)/width))
			go func() { reports <- s.runBatch(ctx, span) }()
		}
		if running == 0 {
			return err
		}
		select {
		case report := <-reports:
			if running, size = running-1, report.next; err == nil && report.err != nil {
				err = report.err
				cancel()
			}
		case <-time.After(reportEvery): // workers may have joined
		}
	}
}

func (s *sweeper) runBatch(ctx context.Context, span store.Span) (report batchReport) {
	defer recoverInto(&report.err)
	var counted atomic.Int64
	progress := func(done float64) {
		now := int64(done * float64(1000*span.Count))
		s.advance(now - counted.Swap(now))
	}
	part, spent, err := s.compute(ctx, span, progress)
	if ctx.Err() != nil && err != nil {
		return batchReport{err: ctx.Err()}
	} else if err != nil {
		reason := AsError(err)
		part, spent = compute.FailedPart(span.Count, reason.Code, reason.Message), batchTime
	}
	if report.err = s.store.SavePart(s.seq, span, part); report.err == nil {
		progress(1)
	}
	// Growth is gradual, in case the first points are the cheap ones.
	aim := max(batchTime, resultGap*time.Duration(s.site.width()))
	growth := min(4, float64(aim)/float64(spent+1), batchBytes/float64(len(part)))
	report.next = min(max(int(growth*float64(span.Count)), 1), batchPoints)
	return report
}

func (s *sweeper) compute(ctx context.Context, span store.Span, progress func(float64)) (part []byte, spent time.Duration, err error) {
	task := s.task
	task.Points = s.grid.Slice(span.First, span.Count)
	out, err := s.site.run(ctx, task, progress)
	if err != nil {
		return nil, 0, err
	}
	if out.Free != nil {
		defer out.Free()
	}
	return out.Part()
}

func (s *sweeper) advance(thousandths int64) {
	s.tell(float64(s.done.Add(thousandths)) / float64(1000*s.grid.Points))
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

func (g *gaps) take(most int) store.Span {
	gap := &g.spans[0]
	taken := store.Span{First: gap.First, Count: min(most, gap.Count)}
	gap.First, gap.Count, g.points = gap.First+taken.Count, gap.Count-taken.Count, g.points-taken.Count
	if gap.Count == 0 {
		g.spans = g.spans[1:]
	}
	return taken
}

package lab

import (
	"context"
	"sync"
	"time"
)

// A timeLimit ends a call, or a record taken from the queue, after Config.MaxTime.
type timeLimit struct {
	mu       sync.Mutex
	deadline time.Time
	timer    *time.Timer
}

type timeLimitKey struct{}

// limitTime does nothing inside a call that already has its limit.
func (l *Lab) limitTime(ctx context.Context) (_ context.Context, stop func()) {
	if l.config.MaxTime <= 0 || ctx.Value(timeLimitKey{}) != nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	limit := &timeLimit{deadline: time.Now().Add(l.config.MaxTime)}
	limit.timer = time.AfterFunc(l.config.MaxTime, func() {
		cancel(refuse(codeTimeLimit, "this exceeds the time limit of %s set by --max-time: ask for less work, or raise the limit", l.config.MaxTime))
	})
	return context.WithValue(ctx, timeLimitKey{}, limit), func() {
		limit.timer.Stop()
		cancel(nil)
	}
}

// extendTimeLimit gives back time that was spent waiting for memory or a worker.
func extendTimeLimit(ctx context.Context, by time.Duration) {
	limit, ok := ctx.Value(timeLimitKey{}).(*timeLimit)
	if !ok {
		return
	}
	limit.mu.Lock()
	defer limit.mu.Unlock()
	limit.deadline = limit.deadline.Add(by)
	limit.timer.Reset(time.Until(limit.deadline))
}

// stopReason replaces the error of work that ctx stopped with why it was stopped.
func stopReason(ctx context.Context, err error) error {
	if code := AsError(err).Code; ctx.Err() != nil && (code == codeCancelled || code == codeInterrupted) {
		return context.Cause(ctx)
	}
	return err
}

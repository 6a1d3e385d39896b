// Package pause waits in a way that a context can cut short.
package pause

import (
	"context"
	"time"
)

// For reports false if ctx ends before d has passed.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

package sim

import (
	"sync"
	"time"
)

// throttle returns a function that any goroutine may call at any rate. It passes
// on rising values, about 20 times a second at most. It is nil if notify is.
func throttle(notify func(float64)) func(float64) {
	if notify == nil {
		return nil
	}
	const interval = 50 * time.Millisecond
	var mu sync.Mutex
	shown, last := 0.0, time.Now()
	return func(done float64) {
		mu.Lock()
		defer mu.Unlock()
		if done > shown && time.Since(last) >= interval {
			shown, last = done, time.Now()
			notify(min(done, 1))
		}
	}
}

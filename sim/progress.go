package sim

import (
	"sync"
	"time"
)

const reportEvery = 50 * time.Millisecond

// A meter turns a walk's position into calls of Options.Progress. A nil meter
// does nothing.
type meter struct {
	mu     sync.Mutex
	notify func(float64)
	// steps is the number of operations as written.
	steps int
	// ended is the weight of the paths that have ended, and computed the step up
	// to which the current one's state is known.
	ended    float64
	computed int
	shown    float64
	last     time.Time
}

func newMeter(p *program, notify func(float64)) *meter {
	if notify == nil {
		return nil
	}
	return &meter{notify: notify, steps: len(p.Ops) + 1, last: time.Now()}
}

// report is told how much of the work that p has queued is done.
func (m *meter) report(p *path, done float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	from := min(m.computed, p.steps)
	if done == 1 {
		m.computed = p.steps
	}
	position := (float64(from) + done*float64(p.steps-from)) / float64(m.steps)
	if p.weight < 1 || p.midway {
		position = 0 // the paths that have ended are the better measure
	}
	m.show(m.ended + min(position, 1))
}

func (m *meter) finished(p *path) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.ended += p.weight
		m.show(m.ended)
	}
}

func (m *meter) show(done float64) {
	if done > m.shown && time.Since(m.last) >= reportEvery {
		m.shown, m.last = done, time.Now()
		m.notify(min(done, 1))
	}
}

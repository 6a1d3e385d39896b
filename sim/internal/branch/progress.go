package branch

import "sync"

// A progress turns a walk's position into the share of the work that is done. A
// nil one does nothing.
type progress struct {
	mu     sync.Mutex
	notify func(float64)
	// steps is the number of operations as written.
	steps int
	// ended is the weight of the paths that have ended, and computed the step up
	// to which the current one's state is known.
	ended    float64
	computed int
}

func newProgress(p *Program, notify func(float64)) *progress {
	if notify == nil {
		return nil
	}
	return &progress{notify: notify, steps: len(p.Ops) + 1}
}

// report is told how much of the work that p has queued is done.
func (r *progress) report(p *path, done float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	from := min(r.computed, p.steps)
	if done == 1 {
		r.computed = p.steps
	}
	position := (float64(from) + done*float64(p.steps-from)) / float64(r.steps)
	if p.weight < 1 || p.collapsed {
		position = 0 // the paths that have ended are the better measure
	}
	r.notify(r.ended + min(position, 1))
}

func (r *progress) finished(p *path) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ended += p.weight
		r.notify(r.ended)
	}
}

// Package memory admits runs by the memory that they need, so that wide ones
// wait their turn instead of getting the process killed.
package memory

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// A run below minTracked starts without the ledger, and so costs no system call.
	// The engine's estimate for even a tiny circuit is not much lower than this.
	minTracked = 48 << 20
	// A run below minOrdered may overtake those that wait. Larger ones start in
	// order, so that the largest does not wait for ever.
	minOrdered = 256 << 20
	// maxOverhead is the buffer space for writing a large result to the disk or the network.
	maxOverhead  = 64 << 20
	pollInterval = 50 * time.Millisecond
)

// A Gate admits runs. All gates on one directory, in any process, act as one.
type Gate struct {
	ledger  ledger
	limit   int64
	measure func() capacity

	mu sync.Mutex
	// largest is the last result of Capacity, and measured when that was.
	largest  int64
	measured time.Time
}

// NewGate returns a gate that keeps its ledger in dir. Its runs together take
// no more than is free, nor more than limit unless that is 0.
func NewGate(dir string, limit int64) *Gate {
	return &Gate{ledger: ledger{dir}, limit: limit, measure: measure}
}

// Code is the error code of a [Shortage].
const Code = "OUT_OF_MEMORY"

// A Shortage is the refusal of a run that would not fit even alone.
type Shortage struct {
	need int64
	have capacity
}

func (s *Shortage) Error() string {
	limit := fmt.Sprintf("the %s that %s has free (of %s)", size(max(s.have.free, 0)), s.have.of, size(s.have.total))
	if s.have.of == "" {
		limit = "the limit of " + size(s.have.total) + " set by --max-memory"
	}
	return fmt.Sprintf("this run needs %s of memory, which exceeds %s: "+
		"each qubit fewer halves a statevector, and so does precision f32; outcomes of many bits need fewer shots",
		size(s.need), limit)
}

// Need is the number of bytes that the run was refused.
func (s *Shortage) Need() int64 { return s.need }

// Capacity is the most that one run may take once it is alone. The figure may be a second old.
func (g *Gate) Capacity() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.measured) < time.Second {
		return g.largest
	}
	have := g.measure()
	if g.limit == 0 || have.free < g.limit {
		// Without the ledger, what other runs hold is counted as lost.
		_ = g.ledger.read(func(entries []entry) error {
			have.free = min(have.free+held(entries), have.total)
			return nil
		})
	}
	g.largest, g.measured = max(have.free, minTracked), time.Now()
	if g.limit > 0 {
		g.largest = min(g.largest, g.limit)
	}
	return g.largest
}

// Check returns a [*Shortage] if a run would not fit even once it is alone.
func (g *Gate) Check(need int64) error {
	if need < minTracked {
		return nil
	}
	return g.ledger.read(func(entries []entry) error { return g.shortage(padded(need), entries) })
}

// Reserve waits until need bytes are free, and holds them until release. It
// calls waiting if it has to wait, and returns a [*Shortage] if that cannot help.
func (g *Gate) Reserve(ctx context.Context, need int64, waiting func(reason string)) (release func(), err error) {
	if need < minTracked {
		return func() {}, nil
	}
	request := newEntry(padded(need))
	var dequeue func()
	for {
		err := g.ledger.read(func(entries []entry) (err error) {
			release, err = g.admit(request, entries)
			if release == nil && err == nil && dequeue == nil {
				dequeue, err = g.ledger.add(request)
				waiting(fmt.Sprintf("waiting for %s of memory, which other runs hold", size(request.bytes)))
			}
			return err
		})
		if release == nil && err == nil {
			select {
			case <-time.After(pollInterval):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if dequeue != nil {
			dequeue()
		}
		return release, err
	}
}

func padded(need int64) int64 {
	need = min(need, 1<<60)
	return need + min(need/2, maxOverhead)
}

// admit returns nil and no error when the request has to wait.
func (g *Gate) admit(request entry, entries []entry) (release func(), err error) {
	if err := g.shortage(request.bytes, entries); err != nil {
		return nil, err
	}
	// Admitted runs may not have touched their pages yet, so those still count as
	// free. Runs therefore also share a budget: what was free before the first started.
	free := g.measure().free
	request.budget = free
	if g.limit > 0 {
		request.budget = min(free, g.limit)
	}
	for _, e := range entries {
		if e.admitted() {
			request.budget = e.budget
		} else if e.ticket < request.ticket && request.bytes >= minOrdered {
			return nil, nil
		}
	}
	if request.bytes > min(free, request.budget-held(entries)) {
		return nil, nil
	}
	return g.ledger.add(request)
}

func (g *Gate) shortage(need int64, entries []entry) error {
	if g.limit > 0 && need > g.limit {
		return &Shortage{need, capacity{total: g.limit}}
	}
	have := g.measure()
	if need > have.free+held(entries) && need <= have.total {
		debug.FreeOSMemory() // this process's own garbage may be using the memory
		have = g.measure()
	}
	have.free = min(have.free+held(entries), have.total)
	if need > have.free {
		return &Shortage{need, have}
	}
	return nil
}

func held(entries []entry) (bytes int64) {
	for _, e := range entries {
		if e.admitted() {
			bytes += e.bytes
		}
	}
	return bytes
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

package web

import (
	"strconv"
	"sync/atomic"
	"time"
)

// A changeCounter is a number that changes whenever any process changes the lab. Open
// pages poll it. With an event stream each instead, six
// tabs would use up all of a browser's connections to the server.
type changeCounter struct{ atomic.Int64 }

func (p *changeCounter) String() string { return strconv.FormatInt(p.Load(), 36) }

func (s *server) startPulse() {
	// It starts from the time, so that pages also notice a restart.
	s.pulse.Store(time.Now().UnixNano())
	go func() {
		for s.stopping.Err() == nil {
			// Watch ends only when storage fails, and pages then show why.
			_ = s.lab.Watch(s.stopping, func() { s.pulse.Add(1) })
			s.pulse.Add(1)
			select {
			case <-time.After(time.Second):
			case <-s.stopping.Done():
			}
		}
	}()
}

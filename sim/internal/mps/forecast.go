package mps

import (
	"fmt"

	"github.com/qlab/qlab/sim/internal/method"
)

const (
	// A forecast is made after each 1/forecasts of the job's limit on work. The run ends if
	// the blocks that remain would take forecastMargin times the limit, at the rate of the
	// last ones. The margin allows for bonds that shrink again.
	forecasts, forecastMargin = 16, 10
	// An exact run with no limit has a forecast about each second, and ends if that is
	// over an hour. Its bonds could otherwise grow for as long before memory ran out.
	second = 1e9
	hour   = 3600 * second
)

// A forecast follows the blocks of a queue, to report progress and to end a hopeless run early.
type forecast struct {
	*chain
	blocks, done int
	// lastDone and lastWork are the counts at the last forecast.
	lastDone int
	lastWork int64
}

func newForecast(c *chain, blocks int) forecast {
	return forecast{chain: c, blocks: blocks, lastWork: c.space.Work}
}

// advance counts a block.
func (f *forecast) advance() error {
	f.done++
	if f.done < f.blocks {
		f.space.report(float64(f.done) / float64(f.blocks))
	}
	limit, spent := float64(f.space.job.MaxWork), float64(f.space.Work-f.lastWork)/workPerUnit
	interval, horizon, reason := limit/forecasts, limit*forecastMargin, "far exceed the limit on work"
	if limit == 0 {
		interval, horizon, reason = second, hour, "take over an hour; with max_bond the run goes on"
	}
	if spent < interval || limit == 0 && f.space.job.MaxBond > 0 {
		return nil
	}
	if spent/float64(f.done-f.lastDone)*float64(f.blocks-f.done) > horizon {
		return fmt.Errorf("%w: at a bond dimension of %d, the remaining gates would %s", method.ErrTooLarge, f.peakBond, reason)
	}
	f.lastDone, f.lastWork = f.done, f.space.Work
	return nil
}

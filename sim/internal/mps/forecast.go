package mps

import (
	"fmt"

	"github.com/qlab/qlab/sim/internal/method"
)

// A forecast is made after each 1/forecasts of the job's limit on work. The run ends if the
// blocks that remain would take forecastMargin times the limit, at the rate of the last
// ones. The margin allows for bonds that shrink again.
const forecasts, forecastMargin = 16, 10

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
	if limit == 0 || spent < limit/forecasts {
		return nil
	}
	if spent/float64(f.done-f.lastDone)*float64(f.blocks-f.done) > forecastMargin*limit {
		return fmt.Errorf("%w: at a bond dimension of %d, the remaining gates would far exceed the limit on work", method.ErrTooLarge, f.peakBond)
	}
	f.lastDone, f.lastWork = f.done, f.space.Work
	return nil
}

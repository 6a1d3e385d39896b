package web

import (
	"fmt"
	"math"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const progressEvery = 500 * time.Millisecond

// streamCall answers a slow call as server-sent events: progress twice a
// second, and then reply or refusal. Its client can so tell a long run from a
// dead server. A quick call gets the ordinary answer.
func (s *server) streamCall(c echo.Context, request lab.Request) error {
	var done atomic.Uint64
	request.Progress = func(share float64) { done.Store(math.Float64bits(share)) }
	var reply lab.Reply
	ctx, ended := c.Request().Context(), make(chan error, 1)
	go func() {
		var err error
		reply, err = s.caller.Call(ctx, request)
		ended <- err
	}()
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			sendEvent(c, "progress", fmt.Appendf(nil, "%.4f", math.Float64frombits(done.Load())))
		case err := <-ended:
			switch streaming := c.Response().Committed; {
			case err != nil && streaming:
				sendEvent(c, "refusal", lab.AsError(err).JSON())
			case err != nil:
				return err
			case streaming:
				sendEvent(c, "reply", withPlot(reply))
			default:
				return c.JSONBlob(http.StatusOK, withPlot(reply))
			}
			return nil
		}
	}
}

// sendEvent ignores failure: a client that has gone has also ended the call.
func sendEvent(c echo.Context, name string, line []byte) {
	response := c.Response()
	if !response.Committed {
		response.Header().Set(echo.HeaderContentType, eventStream)
		response.Header().Set("X-Accel-Buffering", "no")
	}
	_, _ = fmt.Fprintf(response, "event: %s\ndata: %s\n\n", name, line)
	response.Flush()
}

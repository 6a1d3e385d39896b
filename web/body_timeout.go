package web

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	// A request's body may pause for maxBodyPause, and must average minBodyRate
	// bytes a second after that. A limit on the whole request would end long calls.
	maxBodyPause = 20 * time.Second
	minBodyRate  = 8 << 10
)

// limitBodyTime closes the connection of a request whose body stalls or trickles.
func limitBodyTime(pause time.Duration) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if c.Request().ContentLength != 0 {
				// A copy, since the server inspects the body of its own request.
				r := c.Request().WithContext(c.Request().Context())
				body := &timedBody{ReadCloser: r.Body, connection: http.NewResponseController(c.Response()), pause: pause, due: time.Now().Add(pause)}
				body.setDeadline() // the server reads the body itself if no handler does
				r.Body = body
				c.SetRequest(r)
			}
			return next(c)
		}
	}
}

type timedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	pause      time.Duration
	// due is when the average rate falls too low, unless more arrives.
	due time.Time
}

func (b *timedBody) setDeadline() {
	_ = b.connection.SetReadDeadline(time.Now().Add(min(b.pause, time.Until(b.due)))) // fails only without a connection
}

func (b *timedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.due = b.due.Add(time.Duration(n) * time.Second / minBodyRate)
	if errors.Is(err, io.EOF) {
		_ = b.connection.SetReadDeadline(time.Time{})
	} else if err == nil {
		b.setDeadline()
	}
	return n, err
}

// untimed returns a body whose reads leave the connection's deadline as it is.
func untimed(body io.Reader) io.Reader {
	if timed, ok := body.(*timedBody); ok {
		return timed.ReadCloser
	}
	return body
}

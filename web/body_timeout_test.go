package web

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
)

func TestStalledBodyIsCutOffButALongCallIsNot(t *testing.T) {
	t.Parallel()
	const pause = time.Second
	e := echo.New()
	e.Pre(limitBodyTime(pause))
	e.POST("/call", func(c echo.Context) error {
		if _, err := readBody(c, 1000); err != nil {
			return c.NoContent(http.StatusBadRequest)
		}
		select {
		case <-time.After(2 * pause):
			return c.NoContent(http.StatusOK)
		case <-c.Request().Context().Done():
			return c.NoContent(http.StatusConflict)
		}
	})
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	for name, test := range map[string]struct{ path, body, want string }{
		"whole": {"/call", "1234", "200"}, "stalled": {"/call", "12", "400"}, "stalled and unread": {"/other", "12", "404"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn, err := net.Dial("tcp", server.Listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(time.Minute))
			_, _ = io.WriteString(conn, "POST "+test.path+" HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 4\r\n\r\n"+test.body)
			if reply, err := io.ReadAll(conn); err != nil || !strings.HasPrefix(string(reply), "HTTP/1.1 "+test.want) {
				t.Errorf("got %q (%v), want %s and a closed connection", reply, err, test.want)
			}
		})
	}
}

package web

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

const (
	apiPath     = "/api/v1/"
	eventStream = "text/event-stream"
)

func (s *server) addAPI(e *echo.Echo) {
	description := sync.OnceValue(openAPI)
	e.GET(apiPath+"openapi.json", func(c echo.Context) error { return c.JSON(http.StatusOK, description()) })
	e.POST(apiPath+":tool", s.callTool)
}

func (s *server) callTool(c echo.Context) error {
	arguments, err := readBody(c, lab.MaxRequestSize)
	if err != nil {
		return err
	}
	request := lab.Request{Tool: c.Param("tool"), Arguments: arguments, Client: clientName(c.Request())}
	if accepts(c, eventStream) {
		return s.streamCall(c, request)
	}
	reply, err := s.caller.Call(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, withPlot(reply))
}

func (s *server) serveMCP(c echo.Context) error {
	const envelope = 64 << 10
	message, err := readBody(c, lab.MaxRequestSize+envelope)
	if err != nil {
		return err
	}
	c.Request().Body = io.NopCloser(bytes.NewReader(message))
	s.mcp.ServeHTTP(c.Response(), c.Request())
	return nil
}

func readBody(c echo.Context, limit int64) ([]byte, error) {
	r := c.Request()
	if r.ContentLength <= limit {
		body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
		if err != nil {
			return nil, &lab.Error{Code: "INVALID_ARGUMENT", Message: "the request's body did not arrive whole: " + err.Error()}
		} else if int64(len(body)) <= limit {
			return body, nil
		}
	} else if r.Header.Get("Expect") != "" {
		return nil, lab.TooLarge()
	}
	// A client that is still sending would see a broken pipe, and not the refusal.
	if http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, untimed(r.Body))
	}
	return nil, lab.TooLarge()
}

// clientName is what a record says of who made it.
func clientName(r *http.Request) string {
	if r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return "dashboard"
	}
	return cmp.Or(r.UserAgent(), "http")
}

// withPlot adds a reply's picture to its JSON, in base64.
func withPlot(reply lab.Reply) []byte {
	if reply.PNG == nil {
		return reply.JSON
	}
	fields := bytes.TrimSuffix(bytes.TrimSpace(reply.JSON), []byte("}"))
	return fmt.Appendf(nil, `%s,"plot_png":"%s"}`, fields, base64.StdEncoding.EncodeToString(reply.PNG))
}

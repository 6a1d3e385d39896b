package web

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// sendError answers a browser with a page, and a program with a refusal.
func (s *server) sendError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	refusal := asRefusal(err, c.Request())
	if s.lab != nil && wantsPage(c) {
		err = s.renderError(c, refusal)
	} else {
		err = sendRefusal(c, refusal)
	}
	if err != nil {
		slog.Debug("sending an error", "error", err)
	}
}

func sendRefusal(c echo.Context, refusal *lab.Error) error {
	return c.JSONBlob(refusal.HTTPStatus(), refusal.JSON())
}

func asRefusal(err error, r *http.Request) *lab.Error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return lab.TooLarge()
	}
	routing, ok := errors.AsType[*echo.HTTPError](err)
	switch {
	case !ok:
		return lab.AsError(err)
	case routing.Code == http.StatusNotFound:
		return &lab.Error{Code: "NOT_FOUND", Message: fmt.Sprintf("%.100s not found: there is no such route", r.URL.Path)}
	case routing.Code == http.StatusMethodNotAllowed:
		return &lab.Error{Code: "METHOD_NOT_ALLOWED", Message: fmt.Sprintf("%.100s does not take %.20s", r.URL.Path, r.Method)}
	}
	return &lab.Error{Code: "INVALID_ARGUMENT", Message: fmt.Sprint(routing.Message)}
}

// wantsPage reports whether a person is looking, at a route that is not for programs.
func wantsPage(c echo.Context) bool {
	for _, prefix := range []string{apiPath, "/mcp", "/history/", "/experiment/"} {
		if strings.HasPrefix(c.Request().URL.Path, prefix) {
			return false
		}
	}
	return accepts(c, "text/html")
}

func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			cause := recover()
			if abort, ok := cause.(error); ok && errors.Is(abort, http.ErrAbortHandler) {
				panic(cause) // how a handler breaks off an answer that it has begun
			} else if cause != nil {
				slog.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
				err = fmt.Errorf("internal error: %v; this is a fault in qlab, not in the request", cause)
			}
		}()
		return next(c)
	}
}

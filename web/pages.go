package web

import (
	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

func (s *server) addPages(*echo.Echo) {}

func (s *server) renderSignIn(c echo.Context, status int, message string) error {
	return c.String(status, message)
}

func (s *server) renderError(c echo.Context, refusal *lab.Error) error {
	return c.String(refusal.HTTPStatus(), refusal.Message)
}

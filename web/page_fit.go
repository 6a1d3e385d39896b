package web

import (
	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
)

// fitPage takes a file of data measured elsewhere.
func fitPage(echo.Context) (page, error) {
	return page{"Fit a file", "fit-file", experiments.Catalogue()}, nil
}

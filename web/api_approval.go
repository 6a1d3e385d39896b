package web

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// addApprovals is only for a server with a lab. One that forwards would decide
// under its own token, and the log would name the wrong person.
func (s *server) addApprovals(e *echo.Echo) {
	e.POST(apiPath+"approvals/approve", s.decide(true))
	e.POST(apiPath+"approvals/reject", s.decide(false))
	e.GET(apiPath+"audit/export", s.exportAudit)
}

// decide takes a person's decision. It is a route of its own, since no tool may approve.
func (s *server) decide(approve bool) echo.HandlerFunc {
	return func(c echo.Context) error {
		fields, err := readFields(c)
		if err != nil {
			return err
		}
		validFor, err := time.ParseDuration(cmp.Or(fields["valid_for"], "0"))
		if err != nil {
			return &lab.Error{Code: "INVALID_ARGUMENT", Message: fmt.Sprintf("valid_for must be a duration such as 30m, not '%.40s'", fields["valid_for"])}
		}
		receipt, err := s.lab.Decide(c.Request().Context(), lab.Decision{
			ExperimentID: fields["experiment_id"], Approve: approve, Note: fields["note"], ValidFor: validFor,
		})
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, receipt)
	}
}

func (s *server) exportAudit(c echo.Context) error {
	file, err := lab.ExportRequest{Format: c.QueryParam("format")}.File()
	if err != nil {
		return err
	}
	file.Name = "qlab-audit." + file.Format
	out := &download{c.Response(), file}
	if err := s.lab.ExportAudit(c.Request().Context(), out, file.Format); err != nil {
		return err
	}
	out.begin() // an empty log is a download too
	return nil
}

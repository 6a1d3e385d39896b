package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

// changes are what one version of a calibration changed from another.
type changes struct {
	Version    int64
	Instrument bool
	Values     []changedValue
	// More counts the changes that are not listed, and Stale the values that became stale.
	More, Stale int
}

// A changedValue lacks Old or New where the instrument gained or lost it.
type changedValue struct {
	Target, Name string
	Old, New     *experiments.Estimate
}

func (s *server) calibrationChanges(c echo.Context) (*changes, error) {
	ctx, device := c.Request().Context(), c.QueryParam("device")
	before, err := s.calibration(ctx, device, c.QueryParam("from"))
	if err != nil {
		return nil, err
	}
	after, err := s.calibration(ctx, device, c.QueryParam("to"))
	if err != nil {
		return nil, err
	}
	found := &changes{Version: after.Version, Instrument: device == instrumentDevice}
	for _, v := range valuesOf(after) {
		switch old, held := valueIn(before, v.Target, v.Name); {
		case !held:
			found.Values = append(found.Values, changedValue{v.Target, v.Name, nil, new(v.Estimate())})
		case old.Value != v.Value || old.ExperimentID != v.ExperimentID:
			found.Values = append(found.Values, changedValue{v.Target, v.Name, new(old.Estimate()), new(v.Estimate())})
		case v.Stale && !old.Stale:
			found.Stale++
		}
	}
	for _, old := range valuesOf(before) {
		if _, held := valueIn(after, old.Target, old.Name); !held {
			found.Values = append(found.Values, changedValue{old.Target, old.Name, new(old.Estimate()), nil})
		}
	}
	const maxShown = 8
	found.Values, found.More = firstOf(found.Values, maxShown), max(len(found.Values)-maxShown, 0)
	return found, nil
}

// readFields decodes the JSON that a form with data-post sends, whose values are all text.
func readFields(c echo.Context) (fields map[string]string, err error) {
	body, err := readBody(c, 64<<10)
	if err == nil && json.Unmarshal(body, &fields) != nil {
		err = &lab.Error{Code: "INVALID_ARGUMENT", Message: "the body must be a JSON object whose values are strings"}
	}
	return fields, err
}

func notANumber(name, text string) error {
	return &lab.Error{Code: "INVALID_ARGUMENT", Message: fmt.Sprintf("%s must be a number, not '%.40s'", name, text)}
}

// resetDevice draws the seed itself and never shows it, because a seed gives away the device's truth.
func (s *server) resetDevice(c echo.Context) error {
	fields, err := readFields(c)
	if err != nil {
		return err
	}
	qubits, err := strconv.Atoi(fields["qubits"])
	if err != nil {
		return notANumber("qubits", fields["qubits"])
	}
	ctx := c.Request().Context()
	current, err := s.lab.Device(ctx)
	if err != nil {
		return err
	}
	fresh := experiments.Device{Seed: rand.Uint64N(1 << 53), Qubits: qubits, Model: cmp.Or(fields["model"], current.Model)}
	if fresh.Model == "default" {
		fresh.Model = ""
	}
	version, err := s.lab.ReplaceDevice(ctx, fresh, fields["calibration"] != "none")
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"version": version})
}

func (s *server) driftDevice(c echo.Context) error {
	fields, err := readFields(c)
	if err != nil {
		return err
	}
	hours, err := strconv.ParseFloat(fields["hours"], 64)
	if err != nil {
		return notANumber("hours", fields["hours"])
	}
	clock, err := s.lab.DriftDevice(hours)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"hours": clock})
}

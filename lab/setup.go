package lab

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
)

// Every new lab has the same device, so that examples give the same numbers.
const (
	firstDeviceSeed   = 1
	firstDeviceQubits = 5
)

// A setup is the device and the calibration in force.
type setup struct {
	experiments.Setup
	version int64
}

// setup reads the current setup. A new lab gets its device on first use.
func (l *Lab) setup(ctx context.Context) (setup, error) {
	stored, err := l.store.Setup(ctx)
	if errors.Is(err, store.ErrNotFound) {
		if err = l.store.Write(l.installDevice); err == nil {
			stored, err = l.store.Setup(ctx)
		}
	}
	if err != nil {
		return setup{}, err
	}
	return decodeSetup(stored)
}

func decodeSetup(stored store.Setup) (setup, error) {
	s := setup{version: stored.Version}
	err := errors.Join(json.Unmarshal(stored.Device, &s.Device), json.Unmarshal(stored.Calibration, &s.Calibration))
	return s, err
}

// installDevice gives the lab its first device, unless another process has.
func (l *Lab) installDevice(tx *store.Tx) error {
	if _, err := tx.Setup(); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	first, err := experiments.NewSetup(firstDeviceSeed, firstDeviceQubits, true)
	if err != nil {
		return err
	}
	if err := tx.SetDevice(mustEncode(first.Device)); err != nil {
		return err
	}
	_, err = tx.AddCalibration(l.now().UnixMicro(), "new lab", mustEncode(first.Calibration))
	return err
}

// freeze puts the setup into a record, which can then run on any later day.
func (s setup) freeze(r *store.Record) {
	r.Setup, r.CalibrationVersion = string(mustEncode(s.Setup)), &s.version
}

// frozenSetup is the setup that a record ran under.
func frozenSetup(r *store.Record) (frozen experiments.Setup, err error) {
	err = json.Unmarshal([]byte(r.Setup), &frozen)
	return frozen, err
}

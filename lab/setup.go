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
	newLabReason      = "new lab"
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
		err = l.store.Write(l.installDevice)
		if err == nil {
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
	if err == nil {
		_, err = l.install(tx, first, "", newLabReason)
	}
	return err
}

// install puts a device and its calibration in force, and returns the version.
func (l *Lab) install(tx *store.Tx, s experiments.Setup, author, reason string) (int64, error) {
	if err := tx.SetDevice(mustEncode(s.Device)); err != nil {
		return 0, err
	}
	return l.addCalibration(tx, simulatedDevice, s, author, reason)
}

// setupIn reads the setup inside the transaction that will change it, so that
// no other process's change can come between.
func (l *Lab) setupIn(tx *store.Tx) (setup, error) {
	if err := l.installDevice(tx); err != nil {
		return setup{}, err
	}
	stored, err := tx.Setup()
	if err != nil {
		return setup{}, err
	}
	return decodeSetup(stored)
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

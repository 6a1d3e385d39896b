package lab

import (
	"context"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/store"
)

// These methods are for whoever sets an agent its task. They are in no table and
// behind no route, because a device's seed gives away its truth.

// maxDriftHours keeps the clock where a float still resolves seconds.
const maxDriftHours = 1e6

// Device returns the simulated device. Never show it to an agent.
func (l *Lab) Device(ctx context.Context) (experiments.Device, error) {
	current, err := l.setup(ctx)
	return current.Device, err
}

// ResetDevice is [Lab.ReplaceDevice] with the default model's device of that
// seed, its clock at zero.
func (l *Lab) ResetDevice(seed uint64, qubits int, calibrated bool) (version int64, err error) {
	return l.ReplaceDevice(context.Background(), experiments.Device{Seed: seed, Qubits: qubits}, calibrated)
}

// ReplaceDevice installs a device, and returns the new version of the
// calibration. Records and earlier versions stay.
func (l *Lab) ReplaceDevice(ctx context.Context, device experiments.Device, calibrated bool) (version int64, err error) {
	fresh, err := device.Setup(calibrated)
	if err != nil {
		return 0, refuse(codeInvalidArgument, "%v", err)
	}
	reason := "device reset, with design values only"
	if calibrated {
		reason = "device reset, calibrated at the factory"
	}
	err = l.store.Write(func(tx *store.Tx) (err error) {
		version, err = l.install(tx, fresh, PersonOf(ctx).Name, reason)
		return err
	})
	return version, err
}

// DriftDevice advances the device's clock: the truth wanders and the calibration
// ages. It returns the clock's new reading.
func (l *Lab) DriftDevice(hours float64) (clock float64, err error) {
	if !(hours >= 0 && hours <= maxDriftHours) {
		return 0, refuse(codeInvalidArgument, "the clock goes forward by 0 to %.0f hours, not %g", maxDriftHours, hours)
	}
	err = l.store.Write(func(tx *store.Tx) error {
		current, err := l.setupIn(tx)
		if err != nil {
			return err
		}
		current.Device.Hours += hours
		clock = current.Device.Hours
		return tx.SetDevice(mustEncode(current.Device))
	})
	return clock, err
}

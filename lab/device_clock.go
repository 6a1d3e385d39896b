package lab

import "github.com/qlab/qlab/lab/internal/store"

// spendDeviceTime advances a realistic device's clock by the time that a new
// record's run takes. A replay takes none.
func (l *Lab) spendDeviceTime(r *store.Record, seconds float64) error {
	if seconds == 0 || r.Replay {
		return nil
	}
	frozen, err := frozenSetup(r)
	if err != nil {
		return err
	}
	return l.store.Write(func(tx *store.Tx) error {
		current, err := l.setupIn(tx)
		if err != nil || !current.Device.Follows(frozen.Device) {
			return err
		}
		left, limited := current.Device.SecondsLeft()
		if limited && seconds > left {
			return refuse(codeBudgetExceeded, "this run takes %g s of device time, which exceeds the %g s left, so it was not started: "+
				"use fewer points or shots, or call finish_challenge", seconds, left)
		}
		return tx.SetDevice(mustEncode(current.Device.After(seconds)))
	})
}

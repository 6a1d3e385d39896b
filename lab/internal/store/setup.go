package store

import "context"

// A Setup is the device's state and the calibration in force, both in JSON.
type Setup struct {
	Device      JSON  `db:"state"`
	Calibration JSON  `db:"calibration"`
	Version     int64 `db:"version"`
}

const currentSetup = "SELECT state, calibration, version FROM device, calibrations ORDER BY version DESC LIMIT 1"

// Setup reads the current setup. A new lab has none: ErrNotFound.
func (s *Store) Setup(ctx context.Context) (setup Setup, err error) {
	err = s.get(ctx, &setup, currentSetup)
	return setup, err
}

// Setup reads the current setup inside the transaction.
func (tx *Tx) Setup() (setup Setup, err error) {
	err = tx.get(&setup, currentSetup)
	return setup, err
}

// SetDevice replaces the device's state.
func (tx *Tx) SetDevice(state JSON) error {
	_, err := tx.exec("INSERT OR REPLACE INTO device VALUES (1, ?)", state)
	return err
}

// AddCalibration puts a calibration in force and returns its version.
func (tx *Tx) AddCalibration(created int64, reason string, calibration JSON) (int64, error) {
	return tx.insert("INSERT INTO calibrations (created, reason, calibration) VALUES (?, ?, ?)", created, reason, calibration)
}

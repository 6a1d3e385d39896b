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
	return tx.insert("INSERT INTO calibrations (created, reason, device, calibration) VALUES (?, ?, (SELECT state FROM device), ?)",
		created, reason, calibration)
}

// A Version is a calibration, with the device as it was when that was made.
type Version struct {
	Setup
	Created int64  `db:"created"`
	Reason  string `db:"reason"`
}

const selectVersions = "SELECT version, created, reason, device AS state, calibration FROM calibrations"

// Version reads one version of the calibration.
func (s *Store) Version(ctx context.Context, number int64) (v Version, err error) {
	err = s.get(ctx, &v, selectVersions+" WHERE version = ?", number)
	return v, err
}

// Versions reads the latest versions of the calibration, newest first.
func (s *Store) Versions(ctx context.Context, limit int) (versions []Version, err error) {
	err = s.all(ctx, &versions, selectVersions+" ORDER BY version DESC LIMIT ?", limit)
	return versions, err
}

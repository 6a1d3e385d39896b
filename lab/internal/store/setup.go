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
	_, err := tx.exec("INSERT OR REPLACE INTO device VALUES (1, ?, ?)", state, checksumOf(string(state.orEmpty()), ""))
	return err
}

// Calibrations is the table of one device's calibration versions.
type Calibrations string

// Each device has a calibration of its own.
const (
	Simulated  Calibrations = "calibrations"
	Instrument Calibrations = "instrument_calibrations"
)

// A Version is a calibration, with the device as it was when that was made.
type Version struct {
	Setup
	Created int64  `db:"created"`
	Reason  string `db:"reason"`
	Author  string `db:"author"`
}

// AddCalibration puts a version in force and returns its number.
func (tx *Tx) AddCalibration(of Calibrations, v Version) (int64, error) {
	return tx.insert("INSERT INTO "+string(of)+" (created, reason, author, device, calibration, checksum) VALUES (?, ?, ?, ?, ?, ?)",
		v.Created, v.Reason, v.Author, v.Device, v.Calibration, checksumOf(string(v.Device.orEmpty()), string(v.Calibration.orEmpty())))
}

const (
	selectVersions = "SELECT version, created, reason, author, device AS state, calibration FROM "
	newestVersions = " ORDER BY version DESC LIMIT ?"
)

// Version reads one version of a calibration.
func (s *Store) Version(ctx context.Context, of Calibrations, number int64) (v Version, err error) {
	err = s.get(ctx, &v, selectVersions+string(of)+" WHERE version = ?", number)
	return v, err
}

// Versions reads the latest versions of a calibration, newest first.
func (s *Store) Versions(ctx context.Context, of Calibrations, limit int) (versions []Version, err error) {
	err = s.all(ctx, &versions, selectVersions+string(of)+newestVersions, limit)
	return versions, err
}

// LatestVersion reads the version in force inside the transaction.
func (tx *Tx) LatestVersion(of Calibrations) (v Version, err error) {
	err = tx.get(&v, selectVersions+string(of)+newestVersions, 1)
	return v, err
}

// MadeBy returns those of the ids whose records a tool made.
func (s *Store) MadeBy(ctx context.Context, tool string, ids []string) (made []string, err error) {
	err = s.all(ctx, &made, "SELECT records.id FROM json_each(?) CROSS JOIN records ON records.id = value WHERE tool = ?", jsonList(ids), tool)
	return made, err
}

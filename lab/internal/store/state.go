package store

import (
	"context"
	"database/sql"
	"errors"
)

// A State is all that a lab keeps besides its records. The JSON tags are the archive's.
type State struct {
	// Device is JSON, or empty in a lab that has never used one.
	Device       string                `json:"device"`
	Calibrations []ArchivedCalibration `json:"calibrations"`
	Progress     []Standing            `json:"progress"`
	// Instrument holds the versions of the instrument's calibration.
	Instrument []ArchivedCalibration `json:"instrument_calibrations,omitempty"`
	Audit      []AuditEntry          `json:"audit,omitempty"`
}

// An ArchivedCalibration is a version of the calibration, exactly as stored.
type ArchivedCalibration struct {
	Version     int64  `db:"version" json:"version"`
	Created     int64  `db:"created" json:"created"`
	Reason      string `db:"reason" json:"reason"`
	Device      string `db:"device" json:"device"`
	Calibration string `db:"calibration" json:"calibration"`
	Author      string `db:"author" json:"author,omitempty"`
}

const (
	deviceState               = "SELECT coalesce((SELECT state FROM device), '')"
	selectArchived            = "SELECT version, created, reason, device, calibration, author FROM "
	allCalibrations           = selectArchived + "calibrations ORDER BY version"
	allInstrumentCalibrations = selectArchived + "instrument_calibrations ORDER BY version"
)

// State reads the state as it is at one moment. Damage is a [*Fault].
func (s *Store) State(ctx context.Context) (state State, err error) {
	if problems, _ := s.examineSetups(ctx); len(problems) > 0 { // any other error recurs below
		return state, &Fault{"the lab is damaged: run `qlab doctor`, and restore a backup", errors.New(problems[0])}
	}
	snapshot, err := s.read.BeginTxx(ctx, &sql.TxOptions{ReadOnly: true})
	if err == nil {
		err = errors.Join(
			snapshot.GetContext(ctx, &state.Device, deviceState),
			snapshot.SelectContext(ctx, &state.Calibrations, allCalibrations),
			snapshot.SelectContext(ctx, &state.Progress, "SELECT * FROM progress"),
			snapshot.SelectContext(ctx, &state.Instrument, allInstrumentCalibrations),
			snapshot.SelectContext(ctx, &state.Audit, "SELECT * FROM audit ORDER BY seq"),
			snapshot.Rollback())
	}
	return state, s.explain(err)
}

// DeviceHistory reads the device and every version of its calibration.
func (tx *Tx) DeviceHistory() (device string, versions []ArchivedCalibration, err error) {
	err = errors.Join(tx.get(&device, deviceState), tx.conn.SelectContext(context.Background(), &versions, allCalibrations))
	return device, versions, err
}

// InstrumentHistory reads every version of the instrument's calibration.
func (tx *Tx) InstrumentHistory() (versions []ArchivedCalibration, err error) {
	err = tx.conn.SelectContext(context.Background(), &versions, allInstrumentCalibrations)
	return versions, err
}

// RestoreCalibrations adds versions under their own numbers.
func (tx *Tx) RestoreCalibrations(of Calibrations, versions []ArchivedCalibration) error {
	for _, c := range versions {
		_, err := tx.exec("INSERT INTO "+string(of)+" (version, created, reason, device, calibration, author, checksum) VALUES (?, ?, ?, ?, ?, ?, ?)",
			c.Version, c.Created, c.Reason, c.Device, c.Calibration, c.Author, checksumOf(c.Device, c.Calibration))
		if err != nil {
			return err
		}
	}
	return nil
}

// MergeProgress keeps the greater of each imported figure and the lab's own, so that
// merging again changes nothing. It counts the rows that changed.
func (tx *Tx) MergeProgress(standings []Standing) (advanced int, err error) {
	for _, s := range standings {
		changed, err := tx.changed(`INSERT INTO progress VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET attempts = max(attempts, excluded.attempts), failures = max(failures, excluded.failures),
				solved_by = iif(solved_by = '', excluded.solved_by, solved_by),
				last_attempt = iif(excluded.last_active > last_active, excluded.last_attempt, last_attempt),
				last_active = max(last_active, excluded.last_active)
			WHERE excluded.attempts > attempts OR excluded.failures > failures OR excluded.last_active > last_active
				OR solved_by = '' AND excluded.solved_by != ''`,
			s.Learner, s.Exercise, s.Attempts, s.Failures, s.SolvedBy, s.LastAttempt, s.LastActive)
		if err != nil {
			return 0, err
		}
		if changed {
			advanced++
		}
	}
	return advanced, nil
}

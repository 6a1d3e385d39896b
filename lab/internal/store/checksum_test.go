package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/qlab/qlab/migrations"
)

func TestDamagedRecordIsNeverReturnedButCanBePruned(t *testing.T) {
	for _, damage := range []string{
		`UPDATE records SET results = '{"n":3}'`, "UPDATE records SET params = '{}'", "UPDATE records SET seed = seed + 1",
		"UPDATE records SET notes = 'x'", "UPDATE records SET source_id = setup_id", "UPDATE records SET status = 'failed'",
		"UPDATE texts SET body = 'x' WHERE id = 1", "UPDATE texts SET body = 'x' WHERE id = 2",
	} {
		t.Run(damage, func(t *testing.T) {
			s, r := openIn(t, t.TempDir()), newRecord("r")
			r.Seed, r.Setup, r.Params, r.Results = new(int64(7)), "setup", JSON(`{"a":1}`), JSON(`{"n":2}`)
			add(t, s, r)
			execute(t, s, damage)
			_, err := s.Record(t.Context(), "r")
			wantError(t, err, "record r is damaged")
			for _, err = range s.FrozenPages(t.Context(), Filter{}) {
			}
			wantError(t, err, "record r is damaged")
			wantError(t, s.Write(func(tx *Tx) error {
				_, err := tx.Annotate("r", new("a new checksum would hide it"), nil)
				return err
			}), "record r is damaged")
			wantError(t, errors.New(problems(t, s)), "record r: its")

			_, err = s.Prune(s.IDPages(t.Context(), Filter{}), false, false)
			must(t, errors.Join(err, s.Shrink(t.Context())))
			wantUndamaged(t, s)
		})
	}
}

func TestEveryEndedRecordGetsAChecksum(t *testing.T) {
	s := openIn(t, t.TempDir())
	odd, late := newRecord("odd"), newRecord("late")
	odd.Tags, odd.Notes, odd.Source = Tags{"a\xff\xfeb"}, "\x00\xff", "\xff\x00"
	add(t, s, odd)
	must(t, s.Begin(late))
	late.Status, late.Target = Success, "changed in memory only"
	add(t, s, late)
	add(t, s, newRecord("old"))
	execute(t, s, "UPDATE records SET checksum = NULL WHERE id = 'old'")
	must(t, s.Begin(newRecord("running")))
	must(t, s.AddChecksums(t.Context()))
	if n := number(t, s, "SELECT count(checksum) FROM records"); n != 3 {
		t.Errorf("%d records have a checksum, want 3", n)
	}
	for _, err := range s.FrozenPages(t.Context(), Filter{}) {
		must(t, err)
	}
}

func TestDamagedSweepPartIsNeverReturned(t *testing.T) {
	s, r := openIn(t, t.TempDir()), newRecord("r")
	must(t, s.Enqueue(r, true))
	must(t, s.SavePart(r.Seq, Span{0, 1}, noise(16)))
	execute(t, s, "UPDATE sweep_parts SET data = zeroblob(16)")
	_, err := s.Part(t.Context(), r.Seq, Span{0, 1})
	wantError(t, err, "are damaged")
}

func TestDamagedCalibrationIsNamedAndNeverArchived(t *testing.T) {
	for damage, want := range map[string]string{
		`UPDATE device SET state = '{"seed":3}'`:                     "the device has the wrong checksum",
		`UPDATE calibrations SET calibration = '{"a":3}'`:            "calibration 1 has the wrong checksum",
		`UPDATE instrument_calibrations SET calibration = '{"a":3}'`: "instrument calibration 1 has the wrong checksum",
	} {
		s := openIn(t, t.TempDir())
		must(t, s.Write(func(tx *Tx) error {
			_, err := tx.AddCalibration(Instrument, Version{Setup: Setup{Calibration: JSON(`{"a":2}`)}})
			return errors.Join(err, tx.SetDevice(JSON(`{"seed":2}`)))
		}))
		execute(t, s, `INSERT INTO calibrations (created, reason, device, calibration) VALUES (1, 'of an older schema', '{}', '{"a":2}')`)
		must(t, s.Close())
		withMigration(t, "SELECT 1;")
		s = openIn(t, s.dir)
		schema = migrations.Files
		wantUndamaged(t, s)
		execute(t, s, damage)
		wantError(t, errors.New(problems(t, s)), want)
		_, err := s.State(t.Context())
		wantError(t, err, want)
	}
}

func TestEmptyFileAloneBecomesALab(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, fileName), nil, 0o600))
	add(t, openIn(t, dir), newRecord("r"))
}

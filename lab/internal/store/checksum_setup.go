package store

import (
	"context"
	"fmt"

	"github.com/jmoiron/sqlx"
)

// setupTables lists the tables of devices and calibrations, with what each row's checksum covers.
var setupTables = []struct{ table, name, first, second string }{
	{"device", "'the device'", "state", "''"},
	{string(Simulated), "'calibration ' || version", "device", "calibration"},
	{string(Instrument), "'instrument calibration ' || version", "device", "calibration"},
}

type setupRow struct {
	Table               string
	ID                  int64
	Name, First, Second string
	Checksum            *checksum
}

func eachSetupRow(ctx context.Context, db *sqlx.DB, visit func(setupRow)) error {
	for _, t := range setupTables {
		var rows []setupRow
		query := fmt.Sprintf("SELECT rowid AS id, %s AS name, %s AS first, %s AS second, checksum FROM %s", t.name, t.first, t.second, t.table)
		if err := db.SelectContext(ctx, &rows, query); err != nil {
			return err
		}
		for _, row := range rows {
			row.Table = t.table
			visit(row)
		}
	}
	return nil
}

// examineSetups names the devices and calibrations whose checksums are wrong.
func (s *Store) examineSetups(ctx context.Context) (problems []string, err error) {
	err = eachSetupRow(ctx, s.read, func(row setupRow) {
		if !checksumOf(row.First, row.Second).matches(row.Checksum) && len(problems) < maxProblems {
			problems = append(problems, row.Name+" has the wrong checksum")
		}
	})
	return problems, err
}

// addSetupChecksums gives a checksum to the rows of an older schema.
func addSetupChecksums(ctx context.Context, db *sqlx.DB) error {
	var missing []setupRow
	err := eachSetupRow(ctx, db, func(row setupRow) {
		if row.Checksum == nil {
			missing = append(missing, row)
		}
	})
	if err != nil {
		return err
	}
	tx, err := db.BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	for _, row := range missing {
		if _, err := tx.ExecContext(ctx, "UPDATE "+row.Table+" SET checksum = ? WHERE rowid = ?", checksumOf(row.First, row.Second), row.ID); err != nil {
			return err
		}
	}
	return tx.Commit()
}

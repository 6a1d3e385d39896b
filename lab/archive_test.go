package lab

import (
	"bytes"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab/internal/array"
	"github.com/qlab/qlab/lab/internal/store"
)

// notArchived says why a table or a column does not travel. Everything else must.
var notArchived = map[string]string{
	"records.owner": "only finished records travel", "arrays.owner": "only finished arrays travel",
	"tokens": "secrets of one lab", "sessions": "secrets of one lab", "audit.imported": "says that it was archived",
	"approvals": "unfinished work", "queue": "unfinished work", "sweep_parts": "unfinished work",
	"goose_db_version": "each lab migrates itself", "sqlite_sequence": "SQLite's own", "sqlite_schema": "SQLite's own",
}

type archiveLab struct {
	*Lab
	t *testing.T
}

func newArchiveLab(t *testing.T) archiveLab {
	return archiveLab{openLab(t, Config{}), t}
}

func (l archiveLab) must(_ any, err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l archiveLab) archive() []byte {
	var out bytes.Buffer
	l.must(nil, l.Export(l.t.Context(), &out, ExportRequest{Format: "archive"}))
	return out.Bytes()
}

func (l archiveLab) take(archive []byte, options ImportOptions) Imported {
	l.t.Helper()
	added, err := l.Import(l.t.Context(), bytes.NewReader(archive), options)
	l.must(nil, err)
	return *added
}

func (l archiveLab) column(query string) (values []string) {
	l.t.Helper()
	db, err := sql.Open("sqlite", l.store.Path())
	l.must(nil, err)
	defer db.Close()
	rows, err := db.Query(query)
	l.must(nil, err)
	for rows.Next() {
		var value string
		l.must(nil, rows.Scan(&value))
		values = append(values, value)
	}
	l.must(nil, rows.Err())
	return values
}

// contents has the values of every column that must travel, by table.column.
func (l archiveLab) contents() map[string][]string {
	contents := map[string][]string{}
	for _, name := range l.column(`SELECT t.name || '.' || c.name FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.schema = 'main' AND t.type = 'table'`) {
		if table, column, _ := strings.Cut(name, "."); notArchived[table]+notArchived[name] == "" {
			query := fmt.Sprintf(`SELECT quote("%s") FROM "%s"`, column, table)
			if table == "audit" {
				query += " WHERE detail NOT LIKE '%imported from an archive'" // the import's own entries
			}
			contents[name] = l.column(query)
		}
	}
	return contents
}

// fillEveryColumn leaves no column with only its zero value.
func (l archiveLab) fillEveryColumn() {
	l.must(l.ResetDevice(7, 2, true))
	l.must(l.DriftDevice(3))
	ask[object](l.t, l.Lab, "set_calibration", object{"device": "instrument", "values": object{"Q7.t1_time": 40}})
	for i, status := range []string{store.Failed, store.Success} {
		r := &store.Record{
			Header: store.Header{
				ID: fmt.Sprint("r", i), Created: int64(1e15 + i), Kind: kindExercise, Type: "1-1-a", Target: "ada", Status: status,
				Progress: 0.5, Summary: "summary", Tags: store.Tags{"a", "<b>"},
			},
			ParentID: "parent", Replay: true, Tool: "tool", Client: "client", Author: "ada", Engine: "0", Seed: new(int64(1<<53 - 1)),
			CalibrationVersion: new(int64(1)), Source: "x q;\r\n// é", Setup: `{"a": 1}`, ErrorCode: "CODE", Error: "error", Notes: "notes\x00",
			Params: store.JSON(`{"x": 1.0}`), Results: store.JSON(`{"b":"<","a":1e400}`),
		}
		arrays := []array.Array{array.Strings("z", []string{"01"}), array.Floats("a", "µs", make([]float64, 150_000), 3, 50_000)}
		l.must(nil, l.store.Finish(l.t.Context(), r, arrays, func(tx *store.Tx) error {
			_, err := tx.CountAttempt(r)
			return err
		}))
	}
}

func TestArchiveCarriesEveryTableAndColumn(t *testing.T) {
	from, to := newArchiveLab(t), newArchiveLab(t)
	from.fillEveryColumn()
	to.take(from.archive(), ImportOptions{})
	if again := to.take(from.archive(), ImportOptions{}); again != (Imported{Skipped: 2}) {
		t.Errorf("importing again gave %+v", again)
	}
	got := to.contents()
	for name, want := range from.contents() {
		if !slices.ContainsFunc(want, func(v string) bool { return !slices.Contains([]string{"NULL", "''", "0", "0.0", "'{}'", "'[]'"}, v) }) {
			t.Errorf("%s is empty here: archive it and fill it in fillEveryColumn, or say in notArchived why it stays behind", name)
		} else if !slices.Equal(got[name], want) {
			t.Errorf("%s arrived as %.200q, want %.200q", name, got[name], want)
		}
	}
}

func TestImportDecidesWhoseDeviceIsInForce(t *testing.T) {
	from := newArchiveLab(t)
	from.must(from.Device(t.Context()))
	from.must(from.ResetDevice(7, 2, true))
	from.must(from.DriftDevice(3))
	archive := from.archive()
	used := func(l archiveLab) { l.must(l.DriftDevice(9)) }
	own := func(l archiveLab) { l.must(l.ResetDevice(8, 2, true)) }
	for name, c := range map[string]struct {
		before      func(archiveLab)
		take        bool
		want        Imported
		seed, hours float64
	}{
		"used but never changed": {used, false, Imported{Calibrations: 1, AuditEntries: 1}, 7, 3},
		"with its own":           {own, false, Imported{KeptDevice: true, AuditEntries: 1}, 8, 0},
		"told to take":           {own, true, Imported{Calibrations: 2, AuditEntries: 1}, 7, 3},
		"drifted since":          {func(l archiveLab) { l.take(archive, ImportOptions{}); used(l) }, false, Imported{}, 7, 12},
		"reset since":            {func(l archiveLab) { l.take(archive, ImportOptions{}); own(l) }, false, Imported{}, 8, 0},
	} {
		t.Run(name, func(t *testing.T) {
			l := newArchiveLab(t)
			c.before(l)
			for _, want := range []Imported{c.want, {KeptDevice: c.want.KeptDevice}} {
				added := l.take(archive, ImportOptions{TakeDevice: c.take})
				device, err := l.Device(t.Context())
				if err != nil || added != want || float64(device.Seed) != c.seed || device.Hours != c.hours {
					t.Errorf("got %+v and the device %+v (%v), want %+v", added, device, err, want)
				}
			}
		})
	}
}

func TestDamagedArchiveChangesNothing(t *testing.T) {
	from, to := newArchiveLab(t), newArchiveLab(t)
	from.fillEveryColumn()
	archive, before := from.archive(), fmt.Sprint(to.contents())
	flipped := bytes.Clone(archive)
	flipped[len(flipped)-6] ^= 1 // in the checksum, after every record
	for want, damaged := range map[string][]byte{
		"cut short": archive[:len(archive)-1], "damaged": flipped, "not a qlab archive": nil,
		"a database": []byte("SQLite format 3\x00"), "UTF-16": []byte("\xff\xfe\x1f\x00"),
	} {
		if _, err := to.Import(t.Context(), bytes.NewReader(damaged), ImportOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	to.must(nil, to.resumeImport(t.Context()))
	if fmt.Sprint(to.contents()) != before {
		t.Error("the lab changed")
	}
}

func TestArchiveLeavesOutUnfinishedRecords(t *testing.T) {
	from := newArchiveLab(t)
	from.must(nil, from.store.Begin(&store.Record{Header: store.Header{ID: "r", Created: 1}}))
	if added := newArchiveLab(t).take(from.archive(), ImportOptions{}); added != (Imported{}) {
		t.Errorf("imported %+v", added)
	}
}

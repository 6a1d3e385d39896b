package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
)

// The statuses of a record.
const (
	AwaitingApproval = "awaiting_approval"

	Queued      = "queued"
	Running     = "running"
	Success     = "success"
	Failed      = "failed"
	Cancelled   = "cancelled"
	Interrupted = "interrupted"
)

// A Header is the part of a record that a list shows.
type Header struct {
	// Seq orders records by time within this file. It is 0 until stored.
	Seq      int64   `db:"seq"`
	ID       string  `db:"id"`
	Created  int64   `db:"created"` // microseconds since 1970
	Kind     string  `db:"kind"`
	Type     string  `db:"type"`
	Target   string  `db:"target"`
	Status   string  `db:"status"`
	Progress float64 `db:"progress"`
	Summary  string  `db:"summary"`
	Tags     Tags    `db:"tags"`
}

// A Record is one validation, run or check. Tool, Type, Source, Params, Seed
// and Setup are frozen: they are all that is needed to do it again.
type Record struct {
	Header
	// ParentID names the workflow that this is a step of or, with Replay, the
	// record that it repeats. A replay changes nothing but the history.
	ParentID           string `db:"parent_id"`
	Replay             bool   `db:"replay"`
	Tool               string `db:"tool"`
	Client             string `db:"client"`
	Author             string `db:"author"`
	Engine             string `db:"engine"`
	Seed               *int64 `db:"seed"`
	CalibrationVersion *int64 `db:"calibration_version"`
	Source             string `db:"source"`
	// Setup is the device and its calibration, in JSON. It determines the
	// hidden truth, so no reply shows it.
	Setup     string `db:"setup"`
	ErrorCode string `db:"error_code"`
	Error     string `db:"error"`
	Notes     string `db:"notes"`
	Params    JSON   `db:"params"`
	Results   JSON   `db:"results"`

	// takenBy is set by [Store.TakeOver].
	takenBy string
}

// Finished reports whether the record has reached its last status.
func (h *Header) Finished() bool {
	return h.Status != Queued && h.Status != Running && h.Status != AwaitingApproval
}

// JSON is an encoded object, stored as text. Empty stands for {}.
type JSON []byte

// Value implements [driver.Valuer].
func (j JSON) Value() (driver.Value, error) { return string(j.orEmpty()), nil }

func (j JSON) orEmpty() []byte {
	if len(j) == 0 {
		return []byte("{}")
	}
	return j
}

// Scan implements [database/sql.Scanner].
func (j *JSON) Scan(value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("expected JSON text, found %T", value)
	}
	*j = JSON(text)
	return nil
}

// Tags is stored as a JSON array.
type Tags []string

// Value implements [driver.Valuer].
func (t Tags) Value() (driver.Value, error) {
	text, err := json.Marshal(append([]string{}, t...))
	return string(text), err
}

// Scan implements [database/sql.Scanner].
func (t *Tags) Scan(value any) error {
	if value == "[]" { // as most are
		*t = Tags{}
		return nil
	}
	return json.Unmarshal(fmt.Append(nil, value), t)
}

const (
	headerColumns = "seq, id, created, kind, type, target, status, progress, summary, tags"
	rowColumns    = headerColumns + `, parent_id, replay, tool, client, engine, seed, calibration_version,
		error_code, error, notes, params, results, author, checksum,
		(SELECT sha256 FROM texts WHERE texts.id = source_id) AS source_sum,
		(SELECT sha256 FROM texts WHERE texts.id = setup_id) AS setup_sum`
	openColumns   = rowColumns + ", coalesce((SELECT body FROM texts WHERE texts.id = source_id), '') AS source"
	recordColumns = openColumns + ", coalesce((SELECT body FROM texts WHERE texts.id = setup_id), '') AS setup"
	recordByID    = "SELECT " + recordColumns + " FROM records WHERE id = ?"
)

// Record reads a record, whole but for its arrays. A damaged one is a [*Fault].
func (s *Store) Record(ctx context.Context, id string) (*Record, error) {
	row := new(recordRow)
	if err := s.get(ctx, row, recordByID, id); err != nil {
		return &row.Record, err
	}
	return &row.Record, row.verify()
}

// Header reads the short form of a record.
func (s *Store) Header(ctx context.Context, id string) (*Header, error) {
	h := new(Header)
	return h, s.get(ctx, h, "SELECT "+headerColumns+" FROM records WHERE id = ?", id)
}

// Record reads a record inside the transaction.
func (tx *Tx) Record(id string) (*Record, error) {
	row := new(recordRow)
	if err := tx.get(row, recordByID, id); err != nil {
		return &row.Record, err
	}
	return &row.Record, row.verify()
}

// Insert adds a record and sets its Seq. A running record is owned by owner.
func (tx *Tx) Insert(r *Record, owner string) error {
	row := recordRow{Record: *r, SourceSum: textSum(r.Source), SetupSum: textSum(r.Setup)}
	source, err := tx.textID(r.Source, row.SourceSum)
	if err != nil {
		return err
	}
	setup, err := tx.textID(r.Setup, row.SetupSum)
	if err != nil {
		return err
	}
	for r.Seq = r.Created; ; r.Seq++ {
		added, err := tx.changed(`INSERT INTO records (seq, id, created, kind, type, target, status, progress, owner,
				parent_id, replay, tool, client, engine, seed, calibration_version, source_id, setup_id,
				summary, error_code, error, tags, notes, params, results, author, checksum)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (seq) DO NOTHING`,
			r.Seq, r.ID, r.Created, r.Kind, r.Type, r.Target, r.Status, r.Progress, owner,
			r.ParentID, r.Replay, r.Tool, r.Client, r.Engine, r.Seed, r.CalibrationVersion, source, setup,
			r.Summary, r.ErrorCode, r.Error, r.Tags, r.Notes, r.Params, r.Results, r.Author, row.computeChecksum())
		if err != nil {
			return err
		}
		if added {
			return tx.index(r)
		}
	}
}

// textID returns the id of a stored text, storing it if it is new.
func (tx *Tx) textID(text string, sum []byte) (*int64, error) {
	if text == "" {
		return nil, nil
	}
	var id int64
	err := tx.get(&id, "SELECT id FROM texts WHERE sha256 = ?", sum)
	if errors.Is(err, ErrNotFound) {
		id, err = tx.insert("INSERT INTO texts (sha256, body) VALUES (?, ?)", sum, text)
	}
	return &id, err
}

// Annotate replaces a record's notes or its tags; nil leaves one as it is.
func (tx *Tx) Annotate(id string, notes *string, tags *[]string) (*Record, error) {
	r, err := tx.Record(id)
	if err != nil {
		return nil, err
	}
	if err := tx.unindex(r); err != nil {
		return nil, err
	}
	if notes != nil {
		r.Notes = *notes
	}
	if tags != nil {
		r.Tags = *tags
	}
	if _, err := tx.exec("UPDATE records SET notes = ?, tags = ? WHERE seq = ?", r.Notes, r.Tags, r.Seq); err != nil {
		return nil, err
	}
	if err := tx.updateChecksum(r.Seq); err != nil {
		return nil, err
	}
	return r, tx.index(r)
}

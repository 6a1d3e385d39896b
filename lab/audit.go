package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/export"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/lab/internal/wording"
)

// policyActor stands for the operator's policy file, where a person's name would be.
const policyActor = "policy"

// An AuditEntry says who did what. The log is append-only.
type AuditEntry struct {
	// Seq rises with each entry.
	Seq       int64     `json:"seq"`
	Timestamp time.Time `json:"timestamp"`
	Actor     string    `json:"actor"`
	// Action is approved, rejected, measurement_started, calibration_changed,
	// token_created or token_revoked.
	Action string `json:"action"`
	// Subject is a record's id, a device or a token's name.
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
	// Imported is set for an entry that came with an archive.
	Imported bool `json:"imported"`
}

// audit writes an entry in the transaction of the change that it describes.
func (l *Lab) audit(tx *store.Tx, actor, action, subject, detail string) error {
	_, err := tx.Audit(store.AuditEntry{
		ID: strings.ToLower(rand.Text()), Created: l.now().UnixMicro(),
		Actor: actor, Action: action, Subject: subject, Detail: wording.Clip(detail, 4000),
	})
	return err
}

// Audit returns up to limit entries, newest first: those before the entry with
// that Seq or, if it is 0, the latest.
func (l *Lab) Audit(ctx context.Context, before int64, limit int) ([]AuditEntry, error) {
	stored, err := l.store.AuditLog(ctx, cmp.Or(before, math.MaxInt64), limit)
	entries := make([]AuditEntry, len(stored))
	for i, e := range stored {
		entries[i] = AuditEntry{e.Seq, time.UnixMicro(e.Created).UTC(), e.Actor, e.Action, e.Subject, e.Detail, e.Imported}
	}
	return entries, err
}

// ExportAudit writes the whole audit log, oldest first, as csv or jsonl.
func (l *Lab) ExportAudit(ctx context.Context, w io.Writer, format string) error {
	if format != formatCSV && format != formatJSONL {
		return refuse(codeInvalidArgument, "'%.30s' is not a format for the audit log: choose csv or jsonl", format)
	}
	entries, err := l.Audit(ctx, 0, math.MaxInt)
	if err != nil {
		return err
	}
	rows := [][]string{{"timestamp", "actor", "action", "subject", "detail", "imported"}}
	for _, e := range slices.Backward(entries) {
		if format == formatCSV {
			rows = append(rows, []string{e.Timestamp.Format(time.RFC3339Nano), e.Actor, e.Action, e.Subject, e.Detail, strconv.FormatBool(e.Imported)})
		} else if _, err := w.Write(append(mustEncode(e), '\n')); err != nil {
			return err
		}
	}
	if format == formatCSV {
		return export.TextCSV(w, rows)
	}
	return nil
}

// mergeAudit appends the entries of an archive that the log lacks.
func mergeAudit(tx *store.Tx, entries []store.AuditEntry) (added int, err error) {
	for _, e := range entries {
		e.Imported = true
		isNew, err := tx.Audit(e)
		if err != nil {
			return 0, err
		}
		if isNew {
			added++
		}
	}
	return added, nil
}

package store

import "context"

// An AuditEntry is one line of the audit log. The JSON tags are the archive's.
type AuditEntry struct {
	Seq      int64  `json:"-"`
	ID       string `json:"id"`
	Created  int64  `json:"created"`
	Actor    string `json:"actor"`
	Action   string `json:"action"`
	Subject  string `json:"subject"`
	Detail   string `json:"detail"`
	Imported bool   `json:"-"`
}

// Audit appends an entry, unless the log has one with its ID.
func (tx *Tx) Audit(e AuditEntry) (added bool, err error) {
	return tx.changed(`INSERT INTO audit (id, created, actor, action, subject, detail, imported) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING`, e.ID, e.Created, e.Actor, e.Action, e.Subject, e.Detail, e.Imported)
}

// AuditLog reads up to limit entries that came before the one with that Seq, newest first.
func (s *Store) AuditLog(ctx context.Context, before int64, limit int) (entries []AuditEntry, err error) {
	err = s.all(ctx, &entries, "SELECT * FROM audit WHERE seq < ? ORDER BY seq DESC LIMIT ?", before, limit)
	return entries, err
}

package store

import (
	"context"
	"time"
)

// Watch calls changed, at most once an interval, whenever any process has
// committed to the file, until ctx ends.
func (s *Store) Watch(ctx context.Context, interval time.Duration, changed func()) error {
	// data_version is counted for each connection, so this needs one of its own.
	db := connect(s.path, readOptions)
	defer db.Close()
	conn, err := db.Connx(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for last := int64(-1); ; {
		var version int64
		if err := conn.GetContext(ctx, &version, "PRAGMA data_version"); err != nil {
			return s.explain(err)
		}
		if last >= 0 && version != last {
			changed()
		}
		last = version
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

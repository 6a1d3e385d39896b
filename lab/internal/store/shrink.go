package store

import "context"

const orphanArrays = "SELECT id FROM arrays WHERE record IS NULL AND owner IS NULL"

// Sweep deletes the arrays that have neither a record nor an owner, and returns
// their space to the disk.
func (s *Store) Sweep(ctx context.Context) error {
	// Many free pages mean that an earlier collection was interrupted.
	var needed bool
	err := s.get(ctx, &needed, "SELECT EXISTS ("+orphanArrays+") OR (SELECT * FROM pragma_freelist_count) > 256")
	if err != nil || !needed {
		return err
	}
	return s.shrinkBy(ctx, (*Tx).dropOrphanArrays)
}

// Shrink deletes all that no record uses, and returns its space to the disk.
func (s *Store) Shrink(ctx context.Context) error {
	return s.shrinkBy(ctx, (*Tx).dropOrphanArrays, dropUnusedTexts(), (*Tx).mergeWords)
}

// A step does a little work, so that other writers hardly wait, and reports
// whether there is more.
type step func(*Tx) (more bool, err error)

func (s *Store) shrinkBy(ctx context.Context, steps ...step) error {
	for _, step := range append(steps, (*Tx).releasePages) {
		for more := true; more; yieldLock() {
			err := s.Write(func(tx *Tx) (err error) {
				err = ctx.Err()
				if err == nil {
					more, err = step(tx)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	// The file shrinks at a checkpoint. If a reader blocks this one, a later one does it.
	db := connect(s.path, "_busy_timeout=1000")
	defer db.Close()
	_, err := db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return s.explain(err)
}

func (tx *Tx) dropOrphanArrays() (bool, error) {
	chunks, err := tx.changed(`DELETE FROM chunks WHERE rowid IN (SELECT rowid FROM (
		SELECT rowid, sum(length(data)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
		FROM chunks WHERE array_id IN (`+orphanArrays+` LIMIT 2048) LIMIT 2048) WHERE bytes <= ?)`, 4*batchSize)
	if err != nil {
		return false, err
	}
	arrays, err := tx.changed(`DELETE FROM arrays WHERE id IN (` + orphanArrays + ` LIMIT 2048)
		AND NOT EXISTS (SELECT 1 FROM chunks WHERE array_id = arrays.id)`)
	return chunks || arrays, err
}

// dropUnusedTexts returns a step that works through the texts. Should a step be
// run again, it only skips some, which the next prune finds.
func dropUnusedTexts() step {
	var done int64
	return func(tx *Tx) (bool, error) {
		from := done
		err := tx.get(&done, `SELECT coalesce(max(id), ?1) FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS bytes FROM (
			SELECT id, octet_length(body) AS size FROM texts WHERE id > ?1 ORDER BY id LIMIT 2000)) WHERE bytes < ?2`, from, batchSize)
		if err == nil {
			_, err = tx.exec(`DELETE FROM texts WHERE id > ? AND id <= ?
				AND NOT EXISTS (SELECT 1 FROM records WHERE source_id = texts.id)
				AND NOT EXISTS (SELECT 1 FROM records WHERE setup_id = texts.id)`, from, done)
		}
		return done > from, err
	}
}

// mergeWords rewrites a part of the word index, without the words of deleted records.
func (tx *Tx) mergeWords() (bool, error) {
	var before, after int64
	if err := tx.get(&before, "SELECT total_changes()"); err != nil {
		return false, err
	}
	if _, err := tx.exec("INSERT INTO record_words (record_words, rank) VALUES ('merge', -200)"); err != nil {
		return false, err
	}
	err := tx.get(&after, "SELECT total_changes()")
	return after-before > 1, err // FTS5's sign that it found work to do
}

func (tx *Tx) releasePages() (bool, error) {
	var before, after int
	if err := tx.get(&before, "PRAGMA freelist_count"); err != nil {
		return false, err
	}
	if _, err := tx.exec("PRAGMA incremental_vacuum(512)"); err != nil {
		return false, err
	}
	err := tx.get(&after, "PRAGMA freelist_count")
	return 0 < after && after < before, err
}

package store

import (
	"context"
	"fmt"
)

const orphanArrays = "SELECT id FROM arrays WHERE record IS NULL AND owner IS NULL"

// CollectGarbage deletes the arrays that have neither a record nor an owner, and returns
// their space to the disk.
func (s *Store) CollectGarbage(ctx context.Context) error {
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
	// Merging needs some space, so pages are released before it as well.
	err := s.shrinkBy(ctx, (*Tx).dropOrphanArrays, (*Tx).dropUnusedTexts, (*Tx).releasePages, (*Tx).mergeWords)
	restoreSpare(s.dir)
	return err
}

// A scale makes a transaction smaller: each unit halves the work.
type scale uint

// minScale leaves one record or one page to a transaction.
const minScale scale = 9

func (s scale) of(work int) int { return max(work>>s, 1) }

// A stepper runs transactions that free space. They need space in the log
// themselves, so it makes them smaller for as long as the disk is too full.
type stepper struct {
	store *Store
	scale scale
}

func (s *stepper) write(change func(*Tx, scale) error) error {
	for ; ; s.scale++ {
		err := s.store.write(noReserve, func(tx *Tx) error { return change(tx, s.scale) })
		if !isFull(err) || s.scale == minScale {
			return err
		}
	}
}

// A step does a little work, so that other writers hardly wait. It is first
// given position 0, and then what it last returned, until that stays the same.
type step func(tx *Tx, position int64, scale scale) (next int64, err error)

// advance is the result of a step that has no position of its own.
func advance(position int64, more bool) int64 {
	if more {
		return position + 1
	}
	return position
}

func (s *Store) shrinkBy(ctx context.Context, steps ...step) error {
	for _, step := range append(steps, (*Tx).releasePages) {
		stepper := stepper{store: s}
		for position, next := int64(-1), int64(0); next != position; yieldLock() {
			position = next
			err := stepper.write(func(tx *Tx, scale scale) (err error) {
				err = ctx.Err()
				if err == nil {
					next, err = step(tx, position, scale)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	// The file shrinks at a checkpoint. If a reader blocks this one, a later one does it.
	db := connect(s.path, "_busy_timeout=1000&"+syncOptions)
	defer db.Close()
	_, err := db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return s.explain(err)
}

func (tx *Tx) dropOrphanArrays(position int64, scale scale) (int64, error) {
	chunks, err := tx.changed(`DELETE FROM chunks WHERE rowid IN (SELECT rowid FROM (
		SELECT rowid, sum(length(data)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
		FROM chunks WHERE array_id IN (`+orphanArrays+` LIMIT ?1) LIMIT ?1) WHERE bytes <= ?2)`,
		scale.of(2048), max(scale.of(4*batchSize), chunkSize))
	if err != nil {
		return 0, err
	}
	arrays, err := tx.changed(`DELETE FROM arrays WHERE id IN (`+orphanArrays+` LIMIT ?)
		AND NOT EXISTS (SELECT 1 FROM chunks WHERE array_id = arrays.id)`, scale.of(2048))
	return advance(position, chunks || arrays), err
}

func (tx *Tx) dropUnusedTexts(after int64, scale scale) (last int64, err error) {
	err = tx.get(&last, `SELECT coalesce(max(id), ?1) FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS bytes FROM (
		SELECT id, octet_length(body) AS size FROM texts WHERE id > ?1 ORDER BY id LIMIT ?2)) WHERE bytes < ?3`,
		after, scale.of(2000), scale.of(batchSize))
	if err == nil {
		_, err = tx.exec(`DELETE FROM texts WHERE id > ? AND id <= ?
			AND NOT EXISTS (SELECT 1 FROM records WHERE source_id = texts.id)
			AND NOT EXISTS (SELECT 1 FROM records WHERE setup_id = texts.id)`, after, last)
	}
	return last, err
}

// mergeWords rewrites a part of the word index, without the words of deleted records.
func (tx *Tx) mergeWords(position int64, scale scale) (int64, error) {
	var before, after int64
	if err := tx.get(&before, "SELECT total_changes()"); err != nil {
		return 0, err
	}
	if _, err := tx.exec("INSERT INTO record_words (record_words, rank) VALUES ('merge', ?)", -scale.of(200)); err != nil {
		return 0, err
	}
	err := tx.get(&after, "SELECT total_changes()")
	return advance(position, after-before > 1), err // FTS5's sign that it found work to do
}

func (tx *Tx) releasePages(position int64, scale scale) (int64, error) {
	var before, after int
	if err := tx.get(&before, "PRAGMA freelist_count"); err != nil {
		return 0, err
	}
	if _, err := tx.exec(fmt.Sprintf("PRAGMA incremental_vacuum(%d)", scale.of(512))); err != nil {
		return 0, err
	}
	err := tx.get(&after, "PRAGMA freelist_count")
	return advance(position, 0 < after && after < before), err
}

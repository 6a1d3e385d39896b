package store

import (
	"context"
	"os"
)

// reliedOn lists the ids of the records that the lab's state refers to: those
// that measured a value in any version of the calibration, since any can be restored.
const reliedOn = `SELECT DISTINCT atom FROM calibrations, json_tree(calibration) WHERE key = 'experiment_id' AND type = 'text'`

// Pruned says what a prune removed, or would remove.
type Pruned struct {
	Records, Arrays int
	// ArrayBytes is the room that those arrays take.
	ArrayBytes int64
	// Kept counts the records that match but are unfinished or relied on.
	Kept int
}

// Prune deletes the records that match, or only their arrays, a page in each
// transaction. [Store.Shrink] then returns the room to the disk.
func (s *Store) Prune(ctx context.Context, f Filter, arraysOnly, dryRun bool) (Pruned, error) {
	var total Pruned
	var spare sparedRecords
	for page, err := range s.Pages(ctx, f) {
		if err != nil {
			return total, err
		}
		var part Pruned
		err = s.Write(func(tx *Tx) (err error) {
			if err = spare.refresh(tx); err == nil {
				part, err = tx.prune(page, spare.ids, arraysOnly, dryRun)
			}
			return err
		})
		if err != nil {
			return total, err
		}
		total = Pruned{total.Records + part.Records, total.Arrays + part.Arrays, total.ArrayBytes + part.ArrayBytes, total.Kept + part.Kept}
		if !dryRun {
			yield()
		}
	}
	return total, nil
}

// sparedRecords are those that pruning must leave. They are found inside the
// transaction, as the lab may be in use, and only when they may have changed.
type sparedRecords struct {
	ids   map[string]bool
	stamp string
}

func (p *sparedRecords) refresh(tx *Tx) error {
	var stamp, list string
	if err := tx.get(&stamp, "SELECT json_array((SELECT max(version) FROM calibrations))"); err != nil || stamp == p.stamp {
		return err
	}
	var ids Tags
	if err := tx.get(&list, "SELECT json_group_array(atom) FROM ("+reliedOn+")"); err != nil {
		return err
	}
	if err := ids.Scan(list); err != nil {
		return err
	}
	p.ids, p.stamp = map[string]bool{}, stamp
	for _, id := range ids {
		p.ids[id] = true
	}
	return nil
}

func (tx *Tx) prune(page []Record, spared map[string]bool, arraysOnly, dryRun bool) (p Pruned, err error) {
	var doomed []Record
	for _, r := range page {
		keep := spared[r.ID] || !r.Finished()
		if !keep && r.ParentID != "" {
			err = tx.get(&keep, "SELECT EXISTS (SELECT 1 FROM records WHERE id = ? AND status IN ('queued', 'running'))", r.ParentID)
		}
		if err != nil {
			return p, err
		}
		if !keep {
			doomed = append(doomed, r)
		}
	}
	const listed = " IN (SELECT value FROM json_each(?))"
	seqs := seqList(doomed)
	err = tx.get(&p, `SELECT count(DISTINCT record) AS records, count(DISTINCT id) AS arrays, coalesce(sum(length(data)), 0) AS arraybytes
		FROM arrays LEFT JOIN chunks ON array_id = id WHERE record`+listed, seqs)
	if p.Kept = len(page) - len(doomed); !arraysOnly {
		p.Records = len(doomed)
	}
	switch {
	case err != nil || dryRun:
	case arraysOnly:
		_, err = tx.exec("UPDATE arrays SET record = NULL WHERE record"+listed, seqs)
	default:
		_, err = tx.exec("DELETE FROM records WHERE seq"+listed, seqs)
	}
	return p, err
}

// Shrink deletes what no record uses and gives the free pages back to the file
// system, in steps short enough that other writers hardly wait.
func (s *Store) Shrink(ctx context.Context) error {
	if err := s.Sweep(ctx); err != nil {
		return err
	}
	for _, step := range []func(*Tx) (bool, error){dropUnusedTexts(), (*Tx).mergeWords, (*Tx).releasePages} {
		for more := true; more; yield() {
			err := s.Write(func(tx *Tx) (err error) {
				if err = ctx.Err(); err == nil {
					more, err = step(tx)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	// The file shrinks when its log is folded in. If a reader is in the way, a later checkpoint does it.
	db := connect(s.path, "_busy_timeout=1000")
	defer db.Close()
	_, err := db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return s.explain(err)
}

// dropUnusedTexts returns a step that works through the texts. Should a step be
// run again, it only skips some, which the next prune finds.
func dropUnusedTexts() func(*Tx) (bool, error) {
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
	if _, err := tx.exec("PRAGMA incremental_vacuum(1024)"); err != nil {
		return false, err
	}
	err := tx.get(&after, "PRAGMA freelist_count")
	return 0 < after && after < before, err
}

// Path is the database's file.
func (s *Store) Path() string { return s.path }

// Size is the room that the database takes on disk, its log included.
func (s *Store) Size() (size int64) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(s.path + suffix); err == nil {
			size += info.Size()
		}
	}
	return size
}

package store

// calibrationSources lists the ids of the records that the lab's state refers to: those
// that measured a value in any version of the calibration, since any can be restored.
const calibrationSources = `SELECT DISTINCT atom FROM (SELECT calibration FROM calibrations UNION ALL SELECT calibration FROM instrument_calibrations),
	json_tree(calibration) WHERE key = 'experiment_id' AND type = 'text'`

const versionCount = "SELECT (SELECT count(*) FROM calibrations) + (SELECT count(*) FROM instrument_calibrations)"

// Pruned says what a prune removed, or would remove.
type Pruned struct {
	Records, Arrays int
	// ArrayBytes is the space that those arrays take.
	ArrayBytes int64
	// Kept counts the records that match but are unfinished or relied on.
	Kept int
}

// Prune deletes the records of pages, or only their arrays, up to a page in each
// transaction. [Store.Shrink] then returns the space to the disk.
func (s *Store) Prune(pages Pages, arraysOnly, dryRun bool) (Pruned, error) {
	var total Pruned
	var kept keptRecords
	steps := stepper{store: s}
	for page, err := range pages {
		for err == nil && len(page) > 0 {
			var part Pruned
			var count int
			err = steps.write(func(tx *Tx, scale scale) error {
				err := kept.refresh(tx)
				if err == nil {
					count = min(len(page), scale.of(pageRecords))
					part, err = tx.prune(page[:count], kept.ids, arraysOnly, dryRun)
				}
				return err
			})
			if err == nil {
				page = page[count:]
				total = Pruned{total.Records + part.Records, total.Arrays + part.Arrays, total.ArrayBytes + part.ArrayBytes, total.Kept + part.Kept}
			}
		}
		if err != nil {
			return total, err
		}
		if !dryRun {
			yieldLock()
		}
	}
	return total, nil
}

// keptRecords are those that pruning must leave. They are found inside the
// transaction, as the lab may be in use, and only when they may have changed.
type keptRecords struct {
	ids     map[string]bool
	version int64
}

func (p *keptRecords) refresh(tx *Tx) error {
	var version int64
	if err := tx.get(&version, versionCount); err != nil || version == p.version {
		return err
	}
	var ids Tags
	if err := tx.get(&ids, "SELECT json_group_array(atom) FROM ("+calibrationSources+")"); err != nil {
		return err
	}
	p.ids, p.version = map[string]bool{}, version
	for _, id := range ids {
		p.ids[id] = true
	}
	return nil
}

func (tx *Tx) prune(page []Record, kept map[string]bool, arraysOnly, dryRun bool) (p Pruned, err error) {
	var deleted []Record
	for _, r := range page {
		keep := kept[r.ID] || !r.Finished()
		if !keep && r.ParentID != "" {
			err = tx.get(&keep, "SELECT EXISTS (SELECT 1 FROM records WHERE id = ? AND status IN ('queued', 'running'))", r.ParentID)
		}
		if err != nil {
			return p, err
		}
		if !keep {
			deleted = append(deleted, r)
		}
	}
	const listed = " IN (SELECT value FROM json_each(?))"
	seqs := seqList(deleted)
	err = tx.get(&p, `SELECT count(DISTINCT record) AS records, count(DISTINCT id) AS arrays, coalesce(sum(length(data)), 0) AS arraybytes
		FROM arrays LEFT JOIN chunks ON array_id = id WHERE record`+listed, seqs)
	p.Kept = len(page) - len(deleted)
	if !arraysOnly {
		p.Records = len(deleted)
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

package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"

	"github.com/qlab/qlab/lab/internal/array"
)

// An Incoming record comes from another lab. Its arrays are read in order.
type Incoming struct {
	Record
	Arrays []array.Array
}

// Merged counts what a merge added.
type Merged struct{ Records, Arrays int }

// Merge adds the records that the lab lacks, each together with its arrays. A
// record that it has is left as it is, but gets back any arrays that were pruned.
func (s *Store) Merge(ctx context.Context, records []Incoming) (Merged, error) {
	known, err := s.knownArrays(ctx, records)
	if err != nil {
		return Merged{}, err
	}
	m := merger{store: s}
	defer m.discard()
	for i := range records {
		r := &records[i]
		has, exists := known[r.ID]
		if !exists {
			known[r.ID] = map[string]bool{}
		}
		m.pending = append(m.pending, mergeItem{record: &r.Record})
		for _, a := range r.Arrays {
			if has[a.Name] {
				_, err = io.Copy(io.Discard, a.Data)
			} else {
				known[r.ID][a.Name] = true
				err = m.stage(ctx, a)
			}
			if err != nil {
				return m.added, err
			}
		}
		last := len(m.pending) - 1
		if !exists {
			m.held += r.textSize()
		} else if m.pending[last].arrays == nil {
			m.pending = m.pending[:last]
		}
		if m.held >= s.batchLimit(dataReserve)/2 {
			if err := m.commit(); err != nil {
				return m.added, err
			}
		}
	}
	err = m.commit()
	return m.added, err
}

// textSize is about what a record adds to the file, apart from its source, setup and arrays.
func (r *Record) textSize() int64 {
	const rowAndIndexes = 1 << 10
	return int64(rowAndIndexes + len(r.Notes) + len(r.Error) + len(r.Params) + len(r.Results))
}

// An Estimate adds up the space that merging records would take.
type Estimate struct {
	Bytes int64
	texts map[[sha256.Size]byte]bool
}

// EstimateMerge adds to e what [Store.Merge] would store. It reads the records' arrays.
func (s *Store) EstimateMerge(ctx context.Context, records []Incoming, e *Estimate) error {
	known, err := s.knownArrays(ctx, records)
	if err != nil {
		return err
	}
	if e.texts == nil {
		e.texts = map[[sha256.Size]byte]bool{}
	}
	raw, scratch := make([]byte, chunkSize), make([]byte, s2.MaxEncodedLen(chunkSize))
	for _, r := range records {
		has, exists := known[r.ID]
		if !exists {
			e.Bytes += r.textSize() + e.newText(r.Source) + e.newText(r.Setup)
		}
		for _, a := range r.Arrays {
			for left := a.Size(); left > 0; left -= chunkSize {
				n, err := io.ReadFull(a.Data, raw[:min(left, chunkSize)])
				if err != nil {
					return err
				}
				if !has[a.Name] {
					e.Bytes += int64(min(n, len(s2.Encode(scratch, raw[:n]))))
				}
			}
		}
	}
	return nil
}

// newText is the size of a text the first time that it is seen, and 0 after that.
func (e *Estimate) newText(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	if e.texts[sum] {
		return 0
	}
	e.texts[sum] = true
	return int64(len(text))
}

// knownArrays has an entry for each of the records that the lab holds, with the names of its arrays.
func (s *Store) knownArrays(ctx context.Context, records []Incoming) (map[string]map[string]bool, error) {
	ids := make([]string, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	var rows []struct{ ID, Name string }
	err := s.all(ctx, &rows, `SELECT records.id, coalesce(name, '') AS name FROM records LEFT JOIN arrays ON record = seq
		WHERE records.id IN (SELECT value FROM json_each(?))`, jsonList(ids))
	known := map[string]map[string]bool{}
	for _, row := range rows {
		if known[row.ID] == nil {
			known[row.ID] = map[string]bool{}
		}
		known[row.ID][row.Name] = true
	}
	return known, err
}

// A merger gathers records until they are worth a transaction.
type merger struct {
	store   *Store
	pending []mergeItem
	held    int64
	added   Merged
}

type mergeItem struct {
	record *Record
	arrays []Staged
}

// stage adds an array to the last pending record.
func (m *merger) stage(ctx context.Context, a array.Array) error {
	staged, err := m.store.stage(ctx, []array.Array{a}, dataReserve)
	last := &m.pending[len(m.pending)-1]
	last.arrays, m.held = append(last.arrays, staged...), m.held+a.Size()
	return err
}

func (m *merger) commit() error {
	if len(m.pending) == 0 {
		return nil
	}
	var added Merged
	err := m.store.Write(func(tx *Tx) error {
		added = m.added
		for _, item := range m.pending {
			var seq int64
			err := tx.get(&seq, "SELECT seq FROM records WHERE id = ?", item.record.ID)
			if errors.Is(err, ErrNotFound) {
				err = tx.Insert(item.record, "")
				seq, added.Records = item.record.Seq, added.Records+1
			}
			if err == nil {
				err = tx.Attach(seq, item.arrays)
			}
			if err != nil {
				return err
			}
			added.Arrays += len(item.arrays)
		}
		return nil
	})
	if err == nil {
		m.pending, m.held, m.added = nil, 0, added
		yieldLock()
	}
	return err
}

func (m *merger) discard() {
	for _, item := range m.pending {
		m.store.discard(item.arrays)
	}
}

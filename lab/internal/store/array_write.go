package store

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/qlab/qlab/lab/internal/array"
)

// batchSize bounds the chunks in one transaction, and so the time that other
// writers wait and the size of the log.
const batchSize = 16 << 20

// yieldLock lets a writer in another process, which can only poll, take its turn.
func yieldLock() { time.Sleep(5 * time.Millisecond) }

// A Staged array is ready to be attached to a record. Until then it is
// invisible: a small one is still in memory, and a large one is stored with no record.
type Staged struct {
	info    array.Info
	id      int64
	pending []chunk
}

// Stage reads the arrays and does the slow part of storing them. The caller
// attaches the result to a record, or discards it.
func (s *Store) Stage(ctx context.Context, arrays []array.Array) ([]Staged, error) {
	staged := make([]Staged, len(arrays))
	for i, a := range arrays {
		staged[i].info = a.Info
		if err := s.stage(ctx, &staged[i], a.Data); err != nil {
			s.Discard(staged)
			return nil, fmt.Errorf("storing the array %s: %w", a.Name, err)
		}
	}
	return staged, nil
}

func (s *Store) stage(ctx context.Context, a *Staged, data io.Reader) error {
	size := a.info.Size()
	raw := make([]byte, min(size, chunkSize))
	scratch := make([]byte, s2.MaxEncodedLen(len(raw)))
	held := 0
	for position := int64(0); position*chunkSize < size; position++ {
		if err := ctx.Err(); err != nil && position > 0 {
			return err
		}
		if held >= batchSize {
			if err := s.flush(a, held); err != nil {
				return err
			}
			held = 0
			yieldLock()
		}
		raw = raw[:min(size-position*chunkSize, chunkSize)]
		if _, err := io.ReadFull(data, raw); err != nil {
			return err
		}
		c := pack(position, raw, scratch)
		a.pending, held = append(a.pending, c), held+len(c.Data)
	}
	return s.checkSpace(held)
}

// flush stores the chunks held so far, under this process's ownership.
func (s *Store) flush(a *Staged, size int) error {
	if err := s.checkSpace(size); err != nil {
		return err
	}
	var id int64
	err := s.Write(func(tx *Tx) (err error) {
		id, err = tx.storeArray(a, nil, &s.lease.owner, 0)
		return err
	})
	if err == nil {
		a.id, a.pending = id, nil
	}
	return err
}

// Attach makes staged arrays part of the record with that Seq.
func (tx *Tx) Attach(seq int64, arrays []Staged) error {
	for i := range arrays {
		if _, err := tx.storeArray(&arrays[i], &seq, nil, i); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) storeArray(a *Staged, record *int64, owner *string, place int) (id int64, err error) {
	id = a.id
	if id == 0 {
		shape, _ := json.Marshal(a.info.Shape) // integers always encode
		id, err = tx.insert("INSERT INTO arrays (record, owner, place, name, dtype, width, shape, unit) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			record, owner, place, a.info.Name, a.info.DType, a.info.Width, string(shape), a.info.Unit)
	} else {
		// No row means that recovery released the array, which may have lost chunks since.
		err = tx.get(&id, "UPDATE arrays SET record = ?, owner = ?, place = ? WHERE id = ? AND owner IS NOT NULL RETURNING id",
			record, owner, place, id)
	}
	if err != nil {
		return 0, err
	}
	return id, tx.insertChunks(id, a.pending)
}

// Discard marks staged arrays as garbage. If even that cannot be written, they
// become garbage when this process ends.
func (s *Store) Discard(arrays []Staged) {
	for _, a := range arrays {
		if a.id != 0 {
			_ = s.Write(func(tx *Tx) error {
				_, err := tx.exec("UPDATE arrays SET owner = NULL WHERE id = ? AND record IS NULL", a.id)
				return err
			})
		}
	}
}

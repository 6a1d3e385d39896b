package store

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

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

// A Destructive reader deletes its source as it goes, which frees the space for
// its array. It is read after the record's other arrays, which share that source.
type Destructive struct{ io.Reader }

func isDestructive(a array.Array) bool {
	_, ok := a.Data.(Destructive)
	return ok
}

// A stager does the slow part of storing arrays, ahead of their record's transaction.
type stager struct {
	store  *Store
	leave  reserve
	staged []Staged
	// held is the size of the chunks that are still in memory.
	held int64
}

// stage reads the arrays. The caller attaches the result to a record, or discards it.
func (s *Store) stage(ctx context.Context, arrays []array.Array, leave reserve) ([]Staged, error) {
	st := stager{store: s, leave: leave, staged: make([]Staged, len(arrays))}
	for _, destructive := range []bool{false, true} {
		for i, a := range arrays {
			if isDestructive(a) != destructive {
				continue
			}
			st.staged[i].info = a.Info
			if err := st.read(ctx, &st.staged[i], a.Data); err != nil {
				s.discard(st.staged)
				return nil, fmt.Errorf("storing the array %s: %w", a.Name, err)
			}
		}
	}
	return st.staged, nil
}

func (st *stager) read(ctx context.Context, a *Staged, data io.Reader) error {
	size := a.info.Size()
	var packing packer
	collect := func(c chunk) {
		a.pending = append(a.pending, c)
		st.held += int64(len(c.Data))
	}
	for position := int64(0); position*chunkSize < size; position++ {
		if err := ctx.Err(); err != nil && position > 0 {
			return err
		}
		if st.held >= chunkSize && st.held >= st.store.batchLimit(st.leave) {
			if err := st.flush(); err != nil {
				return err
			}
			yieldLock()
		}
		if err := packing.add(data, position, int(min(size-position*chunkSize, chunkSize)), collect); err != nil {
			return err
		}
	}
	packing.drain(collect)
	return nil
}

// batchLimit shrinks as the disk fills, since a batch needs its space twice.
func (s *Store) batchLimit(leave reserve) int64 {
	return min(batchSize, (usableSpace(s.path)-int64(leave))/4)
}

// flush stores the chunks held so far, under this process's ownership.
func (st *stager) flush() error {
	for i := range st.staged {
		a := &st.staged[i]
		if len(a.pending) == 0 {
			continue
		}
		var id int64
		err := st.store.write(st.leave, func(tx *Tx) (err error) {
			id, err = tx.storeArray(a, nil, &st.store.lease.owner, 0)
			return err
		})
		if err != nil {
			return err
		}
		a.id, a.pending = id, nil
	}
	st.held = 0
	return nil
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

// discard marks staged arrays as garbage. If even that cannot be written, they
// become garbage when this process ends.
func (s *Store) discard(arrays []Staged) {
	for _, a := range arrays {
		if a.id != 0 {
			_ = s.write(noReserve, func(tx *Tx) error {
				_, err := tx.exec("UPDATE arrays SET owner = NULL WHERE id = ? AND record IS NULL", a.id)
				return err
			})
		}
	}
}

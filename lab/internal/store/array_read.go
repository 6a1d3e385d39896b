package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/qlab/qlab/lab/internal/array"
)

// A Stored array can be read in any part, a chunk at a time.
type Stored struct {
	array.Info
	id    int64
	store *Store
}

// Arrays lists the arrays of the record with that Seq, in the order stored.
func (s *Store) Arrays(ctx context.Context, seq int64) ([]Stored, error) {
	var rows []struct {
		ID                       int64
		Name, DType, Shape, Unit string
		Width                    int
	}
	if err := s.all(ctx, &rows, "SELECT id, name, dtype, shape, unit, width FROM arrays WHERE record = ? ORDER BY place", seq); err != nil {
		return nil, err
	}
	arrays := make([]Stored, len(rows))
	for i, row := range rows {
		arrays[i] = Stored{array.Info{Name: row.Name, DType: row.DType, Width: row.Width, Unit: row.Unit}, row.ID, s}
		if err := json.Unmarshal([]byte(row.Shape), &arrays[i].Shape); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

// Read returns the bytes of the values from start up to end, counted as if the
// array were flat.
func (a Stored) Read(ctx context.Context, start, end int) ([]byte, error) {
	raw := make([]byte, (end-start)*a.Width)
	_, err := io.ReadFull(&arrayReader{ctx: ctx, array: a, offset: int64(start) * int64(a.Width)}, raw)
	return raw, err
}

// Open returns the whole array as a stream. It holds no transaction open, which
// would pin the log, and it checks every chunk against its checksum.
func (a Stored) Open(ctx context.Context) io.Reader { return &arrayReader{ctx: ctx, array: a} }

type arrayReader struct {
	ctx           context.Context
	array         Stored
	offset        int64
	rest, scratch []byte
}

func (r *arrayReader) Read(p []byte) (int, error) {
	if r.offset >= r.array.Size() {
		return 0, io.EOF
	}
	if len(r.rest) == 0 {
		if err := r.load(r.offset / chunkSize); err != nil {
			return 0, err
		}
		r.rest = r.rest[r.offset%chunkSize:]
	}
	n := copy(p, r.rest)
	r.rest, r.offset = r.rest[n:], r.offset+int64(n)
	return n, nil
}

func (r *arrayReader) load(position int64) error {
	var c chunk
	err := r.array.store.get(r.ctx, &c, "SELECT codec, crc32c, data FROM chunks WHERE array_id = ? AND position = ?", r.array.id, position)
	switch {
	case errors.Is(err, ErrNotFound):
		err = errors.New("it is missing")
	case err != nil:
		return err
	default:
		r.rest, err = c.unpack(int(min(r.array.Size()-position*chunkSize, chunkSize)), r.scratch)
		r.scratch = r.rest
	}
	if err != nil {
		return &Fault{fmt.Sprintf("chunk %d of the array %s is damaged: run `qlab doctor`", position, r.array.Name), err}
	}
	return nil
}

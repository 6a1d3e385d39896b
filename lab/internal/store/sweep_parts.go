package store

import (
	"context"
	"errors"
	"hash/crc32"
)

// A Span is a range of a sweep's points.
type Span struct{ First, Count int }

// SavePart keeps finished points of the sweep with that Seq until its record
// ends. It returns ErrTaken unless this process owns the record.
func (s *Store) SavePart(seq int64, span Span, data []byte) error {
	var owned bool
	err := s.Write(func(tx *Tx) (err error) {
		// A sweep that saves points is not the cause of earlier crashes.
		owned, err = tx.changed("UPDATE queue SET deaths = 0 WHERE record = (SELECT seq FROM records WHERE seq = ? AND owner = ?)",
			seq, s.lease.owner)
		if owned {
			_, err = tx.exec("INSERT INTO sweep_parts (record, first, count, data, checksum) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
				seq, span.First, span.Count, data, crc32.Checksum(data, castagnoli))
		}
		return err
	})
	if err == nil && !owned {
		return ErrTaken
	}
	return err
}

// Parts lists what has been saved of a sweep, in order.
func (s *Store) Parts(ctx context.Context, seq int64) (spans []Span, err error) {
	err = s.all(ctx, &spans, "SELECT first, count FROM sweep_parts WHERE record = ? ORDER BY first", seq)
	return spans, err
}

// Part reads one that Parts listed. It returns ErrTaken if the record has ended since.
func (s *Store) Part(ctx context.Context, seq int64, span Span) ([]byte, error) {
	var part struct {
		Data     []byte
		Checksum *checksum
	}
	err := s.get(ctx, &part, "SELECT data, checksum FROM sweep_parts WHERE record = ? AND first = ?", seq, span.First)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil, ErrTaken
	case err == nil && !checksum(crc32.Checksum(part.Data, castagnoli)).matches(part.Checksum):
		return nil, &Fault{"the saved points of this sweep are damaged: run it again", errWrongChecksum}
	}
	return part.Data, err
}

// DeletePart frees the space of points that have been copied into the sweep's
// arrays. If the process dies before the record ends, they are computed again.
func (s *Store) DeletePart(r *Record, span Span) error {
	return s.writeOwned(`DELETE FROM sweep_parts WHERE first = ? AND record = (SELECT seq FROM records WHERE seq = ? AND owner = ?)`,
		span.First, r.Seq, s.ownerOf(r))
}

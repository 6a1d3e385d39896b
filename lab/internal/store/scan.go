package store

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"

	"github.com/qlab/qlab/lab/internal/array"
)

// A page ends at whichever of these comes first.
const (
	pageRecords = 500
	pageBytes   = 4 << 20
)

// Pages is a stream of records, which ends at its first error.
type Pages = iter.Seq2[[]Record, error]

// Pages reads the records that match, without their Setup: oldest first, up to
// the newest that there is when it starts. Each page is a read of its own, so a
// slow consumer does not pin the log.
func (s *Store) Pages(ctx context.Context, f Filter) Pages {
	return readAhead(s.pages(ctx, f, openColumns))
}

// FrozenPages is [Store.Pages] with each record's Setup.
func (s *Store) FrozenPages(ctx context.Context, f Filter) Pages {
	return readAhead(s.pages(ctx, f, recordColumns))
}

// idColumns can be read even from a damaged record.
const idColumns = "seq, id, status, parent_id"

// IDPages is [Store.Pages] with only ids and statuses, and so with no check for damage.
func (s *Store) IDPages(ctx context.Context, f Filter) Pages {
	return s.pages(ctx, f, idColumns)
}

// IDPage is [Store.IDPages] for the records with those Seqs.
func (s *Store) IDPage(ctx context.Context, seqs []int64) Pages {
	return func(yield func([]Record, error) bool) {
		var page []Record
		err := s.all(ctx, &page, "SELECT "+idColumns+" FROM records WHERE seq IN (SELECT value FROM json_each(?))", jsonList(seqs))
		yield(page, err)
	}
}

// readAhead reads the next page while the consumer works on this one.
func readAhead(pages Pages) Pages {
	type result struct {
		page []Record
		err  error
	}
	return func(yield func([]Record, error) bool) {
		results, unwanted := make(chan result), make(chan struct{})
		go func() {
			defer close(results)
			for page, err := range pages {
				select {
				case results <- result{page, err}:
				case <-unwanted:
					return
				}
			}
		}()
		defer func() {
			close(unwanted)
			for range results { // so that no read outlives the store
			}
		}()
		for r := range results {
			if !yield(r.page, r.err) {
				return
			}
		}
	}
}

func (s *Store) pages(ctx context.Context, f Filter, columns string) Pages {
	return func(yield func([]Record, error) bool) {
		var end int64
		q, err := s.plan(ctx, f)
		if q != nil {
			err = s.get(ctx, &end, "SELECT coalesce(max(seq), 0) + 1 FROM records")
		}
		for from := f.Since; q != nil && err == nil; {
			var page []Record
			page, err = s.page(ctx, q, columns, append(q.args, from, min(end, f.end()), pageRecords))
			if err != nil {
				break
			}
			if len(page) == 0 {
				return
			}
			from = page[len(page)-1].Seq + 1
			if !yield(page, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, s.explain(err))
		}
	}
}

func (s *Store) page(ctx context.Context, q *query, columns string, args []any) ([]Record, error) {
	rows, err := s.read.QueryxContext(ctx, q.sql(columns, "ASC"), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	page := make([]Record, 0, pageRecords)
	for size := 0; size < pageBytes && rows.Next(); {
		var r recordRow
		if err := rows.StructScan(&r); err != nil {
			return nil, err
		}
		if columns != idColumns {
			if err := r.verify(); err != nil {
				return nil, err
			}
		}
		page = append(page, r.Record)
		size += len(r.Source) + len(r.Setup) + len(r.Notes) + len(r.Params) + len(r.Results)
	}
	return page, rows.Err()
}

// OpenArrays opens the arrays of a page of records, by Seq. Small ones come
// with the one query that lists them; the rest are read when they are needed.
func (s *Store) OpenArrays(ctx context.Context, page []Record) (map[int64][]array.Array, error) {
	var rows []struct {
		chunk
		Record, ID               int64
		Name, DType, Shape, Unit string
		Width                    int
	}
	err := s.all(ctx, &rows, `SELECT record, id, name, dtype, shape, unit, width, coalesce(codec, '') AS codec, coalesce(crc32c, 0) AS crc32c, data
		FROM arrays LEFT JOIN chunks ON array_id = id AND position = 0 AND length(data) <= ?
		WHERE record IN (SELECT value FROM json_each(?)) ORDER BY place`, smallArray, seqList(page))
	if err != nil {
		return nil, err
	}
	arrays := map[int64][]array.Array{}
	for _, row := range rows {
		stored := Stored{array.Info{Name: row.Name, DType: row.DType, Width: row.Width, Unit: row.Unit}, row.ID, s}
		if err := json.Unmarshal([]byte(row.Shape), &stored.Shape); err != nil {
			return nil, err
		}
		data := stored.Open(ctx)
		if row.Data != nil && stored.Size() <= smallArray {
			// A damaged chunk is left for the ordinary reader to report.
			if raw, err := row.unpack(int(stored.Size()), nil); err == nil {
				data = bytes.NewReader(raw)
			}
		}
		arrays[row.Record] = append(arrays[row.Record], array.Array{Info: stored.Info, Data: data})
	}
	return arrays, nil
}

const smallArray = 4 << 10

// seqList is the records' Seqs as a JSON array, for json_each.
func seqList(records []Record) string {
	seqs := make([]int64, len(records))
	for i := range records {
		seqs[i] = records[i].Seq
	}
	return jsonList(seqs)
}

func jsonList[T int64 | string](values []T) string {
	text, _ := json.Marshal(append([]T{}, values...)) // these types always encode
	return string(text)
}

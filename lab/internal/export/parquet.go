package export

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
)

// A row group is held in memory until it is written, so both of these bound it.
const (
	rowGroupRows  = 50_000
	rowGroupBytes = 16 << 20
)

const batchRows = 64

// Parquet writes the same table as [CSV], with typed columns.
func Parquet(ctx context.Context, w io.Writer, records Records) error {
	t, err := newTable(records)
	if err != nil {
		return err
	}
	defer t.close()
	out := newParquetWriter(w, t.columns)
	if err := t.eachRow(ctx, out.add); err != nil {
		return err
	}
	return out.finish()
}

func newParquetWriter(w io.Writer, columns []*column) *parquetWriter {
	out := &parquetWriter{Writer: parquet.NewWriter(w, parquetOptions(columns)...), columns: columns, batch: make([][]parquet.Value, len(columns))}
	for i := range columns {
		out.nulls = append(out.nulls, parquet.NullValue().Level(0, 0, i))
	}
	return out
}

func (w *parquetWriter) finish() error {
	if err := w.writeBatch(); err != nil {
		return err
	}
	return w.Close()
}

// A parquetWriter hands over a column's values many rows at a time. Most are
// nulls, which then cost almost nothing.
type parquetWriter struct {
	*parquet.Writer
	columns []*column
	batch   [][]parquet.Value
	nulls   []parquet.Value // one for each column
	// held has the bytes that batch refers to.
	held []byte
	// rows and size are those of the row group.
	rows, size int
}

func (w *parquetWriter) add(values [][]byte) (err error) {
	for i, value := range values {
		if value == nil || w.columns[i].typ == textList && string(value) == "[]" {
			w.batch[i] = append(w.batch[i], w.nulls[i])
			continue
		}
		w.held = append(w.held, value...)
		value, w.size = w.held[len(w.held)-len(value):], w.size+len(value)
		if w.batch[i], err = appendParquetValue(w.batch[i], i, w.columns[i].typ, value); err != nil {
			return err
		}
	}
	w.rows++
	full := w.rows == rowGroupRows || w.size >= rowGroupBytes
	if full || w.rows%batchRows == 0 {
		err = w.writeBatch()
	}
	if full && err == nil {
		w.rows, w.size, err = 0, 0, w.Flush()
	}
	return err
}

func (w *parquetWriter) writeBatch() error {
	for i, column := range w.ColumnWriters() {
		if _, err := column.WriteRowValues(w.batch[i]); err != nil {
			return err
		}
		w.batch[i] = w.batch[i][:0]
	}
	w.held = w.held[:0]
	return nil
}

var parquetTypes = map[valueType]parquet.Node{
	integer:   parquet.Optional(parquet.Int(64)),
	float:     parquet.Optional(parquet.Leaf(parquet.DoubleType)),
	boolean:   parquet.Optional(parquet.Leaf(parquet.BooleanType)),
	text:      parquet.Optional(parquet.String()),
	timestamp: parquet.Optional(parquet.Timestamp(parquet.Microsecond)),
	textList:  parquet.List(parquet.String()),
}

// orderedGroup keeps its fields in the order given; a plain Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetOptions(columns []*column) []parquet.WriterOption {
	options := []parquet.WriterOption{parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(32 << 10)}
	group := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		group.Group[c.name] = parquetTypes[c.typ]
		group.fields = slices.Concat(group.fields, parquet.Group{c.name: parquetTypes[c.typ]}.Fields())
		if c.typ == text {
			// Bounds would copy whole sources and notes into the footer.
			options = append(options, parquet.SkipPageBounds(c.name), parquet.SkipPageStatistics(c.name))
		}
	}
	return append(options, parquet.NewSchema("record", group))
}

func appendParquetValue(values []parquet.Value, column int, typ valueType, raw []byte) ([]parquet.Value, error) {
	// The numbers and times were checked or made by the layout, so they parse.
	var value parquet.Value
	switch typ {
	case integer:
		n, _ := strconv.ParseInt(string(raw), 10, 64)
		value = parquet.Int64Value(n)
	case float:
		x, _ := strconv.ParseFloat(string(raw), 64)
		value = parquet.DoubleValue(x)
	case boolean:
		value = parquet.BooleanValue(raw[0] == 't')
	case timestamp:
		t, _ := time.Parse(time.RFC3339, string(raw))
		value = parquet.Int64Value(t.UnixMicro())
	case textList:
		var items []string
		err := json.Unmarshal(raw, &items)
		for i, item := range items {
			values = append(values, parquet.ByteArrayValue([]byte(item)).Level(min(i, 1), 1, column))
		}
		return values, err
	default:
		value = parquet.ByteArrayValue(raw)
	}
	return append(values, value.Level(0, 1, column)), nil
}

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

// Parquet writes the same table as [CSV], with typed columns.
func Parquet(ctx context.Context, w io.Writer, records Records) error {
	t, err := newTable(records)
	if err != nil {
		return err
	}
	defer t.close()
	out := parquet.NewWriter(w, parquetOptions(t.columns)...)
	var rows, size int
	batch := make([]parquet.Row, 1)
	err = t.eachRow(ctx, func(values [][]byte) (err error) {
		batch[0] = batch[0][:0]
		for i, value := range values {
			size += len(value)
			if batch[0], err = appendParquetValue(batch[0], i, t.columns[i].typ, value); err != nil {
				return err
			}
		}
		if _, err := out.WriteRows(batch); err != nil {
			return err
		}
		if rows++; rows < rowGroupRows && size < rowGroupBytes {
			return nil
		}
		rows, size = 0, 0
		return out.Flush()
	})
	if err != nil {
		return err
	}
	return out.Close()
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

func appendParquetValue(row parquet.Row, column int, typ valueType, raw []byte) (parquet.Row, error) {
	if raw == nil || typ == textList && string(raw) == "[]" {
		return append(row, parquet.NullValue().Level(0, 0, column)), nil
	}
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
			row = append(row, parquet.ByteArrayValue([]byte(item)).Level(min(i, 1), 1, column))
		}
		return row, err
	default:
		value = parquet.ByteArrayValue(raw)
	}
	return append(row, value.Level(0, 1, column)), nil
}

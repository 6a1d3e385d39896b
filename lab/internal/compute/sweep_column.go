package compute

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/qlab/qlab/lab/internal/array"
)

// A rowWriter fills line with what r gives to one array.
type rowWriter func(line []byte, r *row)

// stream makes the array that has a row of that description for each point.
func (t *table) stream(column array.Info, write rowWriter) array.Array {
	reader := &columnReader{table: t, write: write, line: make([]byte, column.Size())}
	column.Shape = append([]int{t.Points}, column.Shape...)
	return array.Array{Info: column, Data: reader}
}

type columnReader struct {
	table *table
	write rowWriter
	// point is the next to write, and part the first that does not end before it.
	point, part int
	rows        []row
	line, rest  []byte
	deleteParts bool
}

func (c *columnReader) Read(p []byte) (n int, err error) {
	defer contain(&err)
	if len(c.rest) == 0 {
		if c.point == c.table.Points {
			return 0, io.EOF
		}
		r, err := c.nextRow()
		if err != nil {
			return 0, err
		}
		c.write(c.line, r)
		c.rest = c.line
	}
	n = copy(p, c.rest)
	c.rest = c.rest[n:]
	return n, nil
}

// nextRow is empty for a point that is unfinished.
func (c *columnReader) nextRow() (_ *row, err error) {
	if parts := c.table.parts; c.part < len(parts) && parts[c.part].First == c.point {
		if c.rows, err = c.table.rows(c.part); err != nil {
			return nil, err
		}
		if c.deleteParts {
			if err := parts[c.part].Delete(); err != nil {
				return nil, err
			}
		}
		c.part++
	}
	c.point++
	if len(c.rows) == 0 {
		return &row{}, nil
	}
	r := &c.rows[0]
	c.rows = c.rows[1:]
	return r, nil
}

// cellWriter pads with NaN where a point has fewer values than another, or none.
func cellWriter(column array.Info) rowWriter {
	nan := binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.NaN()))
	if column.DType == array.Complex64 {
		nan = binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(math.NaN())))
	}
	if column.Bits() > 0 {
		nan = []byte{0}
	}
	blank := bytes.Repeat(nan, int(column.Size())/len(nan))
	return func(line []byte, r *row) {
		copy(line, blank)
		for _, c := range r.Cells {
			if c.Info.Name == column.Name {
				inset(line, column.Shape, c.Data, c.Info.Shape)
			}
		}
	}
}

// inset copies a block into the first corner of one that is no smaller on any side.
func inset(to []byte, toShape []int, from []byte, fromShape []int) {
	if len(fromShape) <= 1 || len(from) == 0 {
		copy(to, from)
		return
	}
	toStep, fromStep := len(to)/toShape[0], len(from)/fromShape[0]
	for i := range fromShape[0] {
		inset(to[i*toStep:][:toStep], toShape[1:], from[i*fromStep:][:fromStep], fromShape[1:])
	}
}

// An outcomeLayout gives each outcome a column of its own, unless the points have
// so few in common that such a table would be nearly all zeros. Each row then
// lists its own.
type outcomeLayout struct {
	// most is the number of outcomes at the point that has most. bits is as in packedCounts.
	most, width, bits int
	// places has every outcome seen, and then its column. It is nil for no alignment.
	places map[string]int
	labels []byte
}

// maxAligned is the most outcomes that get a column each. Wide ones are bounded by their bytes.
func (o *outcomeLayout) maxAligned() int { return min(1<<16, 16<<20/o.width) }

func (o *outcomeLayout) survey(counts packedCounts) {
	o.most, o.width = max(o.most, counts.Outcomes), max(o.width, counts.Width, 1)
	o.bits = max(o.bits, counts.Bits)
	if o.places == nil {
		o.places = map[string]int{}
	}
	// Once every possible outcome has come up there is no need to look.
	if len(o.places) > o.maxAligned() || o.bits == 0 && len(o.places) == 1<<min(o.width, 30) {
		return
	}
	for outcome := range counts.all() {
		if _, seen := o.places[string(outcome)]; !seen {
			o.places[string(outcome)] = 0
		}
	}
}

func (o *outcomeLayout) align() bool {
	if len(o.places) > min(max(4*o.most, 256), o.maxAligned()) {
		o.places = nil
		return false
	}
	o.most, o.labels = len(o.places), make([]byte, len(o.places)*o.width)
	for i, outcome := range slices.Sorted(maps.Keys(o.places)) {
		o.places[outcome] = i
		copy(o.labels[i*o.width:], outcome)
	}
	return true
}

func (o *outcomeLayout) columns() (labels, counts array.Info) {
	labels = array.Info{Name: "outcomes", DType: array.String, Width: o.width, Shape: []int{o.most}}
	if o.bits > 0 {
		labels = array.BitsInfo("outcomes", o.most, o.bits)
	}
	return labels, array.Info{Name: "counts", DType: array.Int64, Width: 8, Shape: []int{o.most}, Unit: "shots"}
}

func (o *outcomeLayout) writeLabels(line []byte, r *row) {
	if o.places != nil {
		copy(line, o.labels)
		return
	}
	clear(line)
	for outcome := range r.Counts.all() {
		copy(line, outcome)
		line = line[o.width:]
	}
}

func (o *outcomeLayout) writeCounts(line []byte, r *row) {
	clear(line)
	column := -1
	for outcome, count := range r.Counts.all() {
		column++
		if o.places != nil {
			column = o.places[string(outcome)]
		}
		binary.LittleEndian.PutUint64(line[8*column:], count)
	}
}

package sheet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// NumPy's .npy format is read here and not by npyio, which sizes its buffers by
// the header before they can be checked, and unpickles objects.

// An array is what the header of an .npy file says.
type array struct {
	// name is the array's within an .npz.
	name        string
	fields      []field
	shape       []int
	columnMajor bool
	structured  bool
}

// A field is one value of a row. A plain array has one, without a name.
type field struct {
	name  string
	order binary.ByteOrder
	kind  byte
	size  int
}

// A series is one column of numbers.
type series struct {
	heading string
	values  []float64
	// single says that they were stored in 32 bits, and so have fewer digits.
	single bool
}

const maxHeaderLength, maxItemSize = 1 << 16, 1 << 12

var (
	plainType  = regexp.MustCompile(`'descr':\s*'([<>|=])([a-zA-Z])(\d*)[^']*'`)
	fieldType  = regexp.MustCompile(`\(\s*(?:'([^']*)'|"([^"]*)"),\s*(?:'([<>|=])([a-zA-Z])(\d*)[^']*'\s*\))?`)
	shapeEntry = regexp.MustCompile(`'shape':\s*\(([\dL,\s]*)\)`)
	errDamaged = errors.New("the NumPy data is damaged or cut short; save it again")
)

func readHeader(r io.Reader) (a array, err error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || !strings.HasPrefix(string(start[:]), npyMagic) {
		return a, errDamaged
	}
	var length [4]byte
	width := 4
	if start[len(npyMagic)] == 1 { // the format's version
		width = 2
	}
	if _, err := io.ReadFull(r, length[:width]); err != nil || binary.LittleEndian.Uint32(length[:]) > maxHeaderLength {
		return a, errDamaged
	}
	header := make([]byte, binary.LittleEndian.Uint32(length[:]))
	if _, err := io.ReadFull(r, header); err != nil {
		return a, errDamaged
	}
	return parseHeader(string(header))
}

func parseHeader(header string) (a array, err error) {
	shape := shapeEntry.FindStringSubmatch(header)
	if shape == nil {
		return a, errDamaged
	}
	for _, text := range strings.FieldsFunc(shape[1], func(c rune) bool { return c < '0' || c > '9' }) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return a, errTooManyCells
		}
		if n != 1 {
			a.shape = append(a.shape, int(n))
		}
	}
	a.columnMajor = strings.Contains(header, "'fortran_order': True")
	if parts := plainType.FindStringSubmatch(header); parts != nil {
		a.fields = []field{newField("", parts[1:])}
		return a, nil
	}
	a.structured = true
	for _, parts := range fieldType.FindAllStringSubmatch(header, -1) {
		a.fields = append(a.fields, newField(parts[1]+parts[2], parts[3:]))
	}
	if a.fields == nil {
		return a, errDamaged
	}
	return a, nil
}

// newField takes a type's byte order, kind and size. A nested field has none.
func newField(name string, parts []string) field {
	f := field{name: name, order: binary.LittleEndian}
	if parts[1] == "" {
		return f
	}
	if parts[0] == ">" {
		f.order = binary.BigEndian
	}
	size, _ := strconv.ParseInt(parts[2], 10, 16) // an object has none, and too large a one is clamped
	f.kind, f.size = parts[1][0], int(size)
	if f.kind == 'U' {
		f.size *= 4
	}
	return f
}

func (f field) isNumber() bool {
	sizes := map[byte][]int{'f': {4, 8}, 'c': {8, 16}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'b': {1}}
	return slices.Contains(sizes[f.kind], f.size)
}

func (f field) decode(b []byte) float64 {
	var bits uint64
	switch len(b) {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(f.order.Uint16(b))
	case 4:
		bits = uint64(f.order.Uint32(b))
	default:
		bits = f.order.Uint64(b)
	}
	switch spare := 64 - 8*len(b); {
	case f.kind == 'i':
		return float64(int64(bits<<spare) >> spare)
	case f.kind == 'u' || f.kind == 'b':
		return float64(bits)
	case len(b) == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (a array) itemSize() (size int) {
	for _, f := range a.fields {
		size += f.size
	}
	return size
}

// dimensions takes the longer side of a matrix for its rows.
func (a array) dimensions() (rows, width int) {
	switch len(a.shape) {
	case 0:
		return 1, 1
	case 1:
		return a.shape[0], 1
	}
	return slices.Max(a.shape), slices.Min(a.shape)
}

func (a array) cells() int {
	rows, width := a.dimensions()
	return rows * min(width, maxCells) * len(a.fields)
}

// checkSize also refuses what is no table. otherCells are those already read.
func (a array) checkSize(maxRows, otherCells int) error {
	rows, _ := a.dimensions()
	name := strings.TrimSpace("the array " + a.name)
	switch {
	case slices.ContainsFunc(a.fields, func(f field) bool { return f.kind == 'O' }):
		return fmt.Errorf("%s holds Python objects, which qlab does not unpickle; save plain arrays of numbers", name)
	case slices.ContainsFunc(a.fields, func(f field) bool { return f.kind == 0 }) || len(a.shape) > 2:
		return fmt.Errorf("%s is nested or has more than two dimensions; save one sweep, with a row for each point", name)
	case !slices.ContainsFunc(a.fields, field.isNumber) || a.itemSize() > maxItemSize:
		return fmt.Errorf("%s holds no numbers that qlab reads; save it as float64", name)
	case rows > maxRows:
		return tooManyRows(rows, maxRows)
	case a.cells()+otherCells > maxCells || a.cells()/len(a.fields)*a.itemSize() > 32*maxCells:
		return errTooManyCells
	}
	return nil
}

// read returns a column for each field and each column of a matrix, and two for complex numbers.
func (a array) read(r io.Reader) (columns []series, err error) {
	rows, width := a.dimensions()
	raw := make([]byte, rows*width*a.itemSize())
	if _, err := io.ReadFull(r, raw); err != nil {
		return nil, errDamaged
	}
	rowStep, columnStep := width*a.itemSize(), a.itemSize()
	if len(a.shape) == 2 && (a.shape[0] == rows) == a.columnMajor {
		rowStep, columnStep = a.itemSize(), rows*a.itemSize()
	}
	for column := range width {
		start := column * columnStep
		for _, f := range a.fields {
			heading := f.name
			if !a.structured && width == 1 {
				heading = a.name
			}
			parts := []string{heading}
			if f.kind == 'c' {
				parts = []string{heading + " real", heading + " imag"}
			}
			for n := 0; f.isNumber() && n < len(parts); n++ {
				size := f.size / len(parts)
				s := series{strings.TrimSpace(parts[n]), make([]float64, rows), size == 4 && f.kind != 'i' && f.kind != 'u'}
				for row := range rows {
					s.values[row] = f.decode(raw[start+n*size+row*rowStep:][:size])
				}
				columns = append(columns, s)
			}
			start += f.size
		}
	}
	return columns, nil
}

var notInHeading = regexp.MustCompile(`[",;|#!\x00-\x1f]+`)

// asCSV writes every number with an exponent, so that none can be read as thousands.
func asCSV(columns []series) string {
	if len(columns) == 0 {
		return ""
	}
	var headings []string
	for _, c := range columns {
		headings = append(headings, notInHeading.ReplaceAllString(c.heading, " "))
	}
	var text []byte
	if strings.Join(headings, "") != "" {
		text = fmt.Appendln(text, strings.Join(headings, ","))
	}
	for row := range columns[0].values {
		for _, c := range columns {
			bits := 64
			if c.single && math.Abs(c.values[row]) < 1<<24 { // beyond that, the shortest digits would move a frequency
				bits = 32
			}
			text = append(strconv.AppendFloat(text, c.values[row], 'e', -1, bits), ',')
		}
		text[len(text)-1] = '\n'
	}
	return string(text)
}

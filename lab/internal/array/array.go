// Package array describes the arrays that a record keeps, and converts their
// values to and from the little-endian bytes in which they travel and rest.
package array

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strings"
)

// The types of value that an array can hold.
const (
	Float64    = "float64"
	Int64      = "int64"
	Complex128 = "complex128"
	Complex64  = "complex64"
	String     = "string" // ASCII, padded with NUL to the array's Width
)

// Info describes an array.
type Info struct {
	Name  string `json:"name"`
	DType string `json:"dtype"`
	// Width is the size of one value in bytes.
	Width int    `json:"width"`
	Shape []int  `json:"shape"`
	Unit  string `json:"unit"`
}

// An Array is a description and a stream of Size bytes, to be read once.
type Array struct {
	Info
	Data io.Reader
}

// Len counts the values.
func (i Info) Len() int {
	n := 1
	for _, side := range i.Shape {
		n *= side
	}
	return n
}

// Size is the array's length in bytes.
func (i Info) Size() int64 { return int64(i.Len()) * int64(i.Width) }

// Floats makes an array of numbers, flat unless a shape is given.
func Floats(name, unit string, values []float64, shape ...int) Array {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	raw := make([]byte, 0, 8*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(v))
	}
	return Array{Info{name, Float64, 8, shape, unit}, bytes.NewReader(raw)}
}

// Ints makes a flat array of integers.
func Ints(name, unit string, values []int) Array {
	raw := make([]byte, 0, 8*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(v))
	}
	return Array{Info{name, Int64, 8, []int{len(values)}, unit}, bytes.NewReader(raw)}
}

// Strings makes a flat array of ASCII strings.
func Strings(name string, values []string) Array {
	width := 1
	for _, v := range values {
		width = max(width, len(v))
	}
	raw := make([]byte, width*len(values))
	for i, v := range values {
		copy(raw[i*width:], v)
	}
	return Array{Info{name, String, width, []int{len(values)}, ""}, bytes.NewReader(raw)}
}

// Floats decodes the bytes of a float64 or int64 array.
func (i Info) Floats(raw []byte) []float64 {
	return decode(raw, 8, func(b []byte) float64 {
		if i.DType == Int64 {
			return float64(int64(binary.LittleEndian.Uint64(b)))
		}
		return float64At(b)
	})
}

// Complexes decodes the bytes of a complex array.
func (i Info) Complexes(raw []byte) []complex128 {
	return decode(raw, i.Width, func(b []byte) complex128 {
		if i.DType == Complex64 {
			return complex(float32At(b), float32At(b[4:]))
		}
		return complex(float64At(b), float64At(b[8:]))
	})
}

// Strings decodes the bytes of an array of strings, or of a packed one.
func (i Info) Strings(raw []byte) []string {
	if bits := i.Bits(); bits > 0 {
		text := make([]byte, bits)
		return decode(raw, i.Width, func(packed []byte) string {
			unpack(text, packed)
			return string(text)
		})
	}
	values, text := make([]string, len(raw)/i.Width), string(raw)
	for n := range values {
		values[n] = strings.TrimRight(text[n*i.Width:][:i.Width], "\x00")
	}
	return values
}

// Values decodes any array's bytes as JSON shows them: a complex number is a
// pair, and a number that is not finite is nil.
func (i Info) Values(raw []byte) []any {
	switch i.Shown().DType {
	case String:
		return each(i.Strings(raw), func(s string) any { return s })
	case Complex128, Complex64:
		return each(i.Complexes(raw), func(z complex128) any { return [2]any{finite(real(z)), finite(imag(z))} })
	case Int64:
		return decode(raw, 8, func(b []byte) any { return int64(binary.LittleEndian.Uint64(b)) })
	default:
		return each(i.Floats(raw), finite)
	}
}

func finite(x float64) any {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return x
}

func float64At(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }
func float32At(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }

func decode[T any](raw []byte, width int, one func([]byte) T) []T {
	values := make([]T, len(raw)/width)
	for i := range values {
		values[i] = one(raw[i*width : (i+1)*width])
	}
	return values
}

func each[T any](values []T, convert func(T) any) []any {
	out := make([]any, len(values))
	for i, v := range values {
		out[i] = convert(v)
	}
	return out
}

// RowLength counts the values in one step along the first axis.
func (i Info) RowLength() int {
	n := 1
	for _, side := range i.Shape[1:] {
		n *= side
	}
	return n
}

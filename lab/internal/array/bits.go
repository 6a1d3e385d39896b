package array

import (
	"io"
	"strconv"
	"strings"
)

// The type "bitsN" holds N bits in each value, eight to a byte, with bit 0 lowest
// in the first byte. Readers show a value as a string, with bit 0 rightmost.
const bitsPrefix = "bits"

// BitsInfo describes a flat array of so many values of so many bits.
func BitsInfo(name string, values, bits int) Info {
	return Info{Name: name, DType: bitsPrefix + strconv.Itoa(bits), Width: (bits + 7) / 8, Shape: []int{values}}
}

// Bits returns the bits in a value of a packed array, and 0 for any other array.
func (i Info) Bits() int {
	digits, ok := strings.CutPrefix(i.DType, bitsPrefix)
	if bits, err := strconv.Atoi(digits); ok && err == nil && (bits+7)/8 == i.Width {
		return bits
	}
	return 0
}

// Shown describes the array as readers show it.
func (i Info) Shown() Info {
	if bits := i.Bits(); bits > 0 {
		i.DType, i.Width = String, bits
	}
	return i
}

// Unpacked returns a packed array as one of strings, and any other as it is.
func (a Array) Unpacked() Array {
	bits := a.Bits()
	if bits == 0 {
		return a
	}
	packed := make([]byte, a.Width)
	return Rows(a.Shown(), func(_ int, text []byte) error {
		_, err := io.ReadFull(a.Data, packed)
		unpack(text, packed)
		return err
	})
}

func unpack(text, packed []byte) {
	for bit := range text {
		text[len(text)-1-bit] = '0' + packed[bit/8]>>(bit%8)&1
	}
}

// Rows makes an array whose values are written, in order, as it is read.
func Rows(info Info, write func(index int, value []byte) error) Array {
	return Array{info, &valueReader{write: write, count: info.Len(), value: make([]byte, info.Width)}}
}

type valueReader struct {
	write       func(int, []byte) error
	next, count int
	value, rest []byte
}

func (r *valueReader) Read(p []byte) (n int, err error) {
	for n < len(p) && (len(r.rest) > 0 || r.next < r.count) {
		if len(r.rest) == 0 {
			if err := r.write(r.next, r.value); err != nil {
				return n, err
			}
			r.next, r.rest = r.next+1, r.value
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, nil
}

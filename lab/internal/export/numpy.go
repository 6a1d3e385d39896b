package export

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qlab/qlab/lab/internal/array"
)

var numpyTypes = map[string]string{array.Float64: "<f8", array.Int64: "<i8", array.Complex128: "<c16", array.Complex64: "<c8"}

// NPY writes an array in NumPy's format. Numbers are copied bit for bit.
// Strings are widened to NumPy's Unicode type, so that they equal Python's. Packed
// bits become bytes along one more axis, for numpy.unpackbits with bitorder "little".
func NPY(w io.Writer, a array.Array) error {
	out := bufio.NewWriterSize(w, bufferSize)
	if _, err := out.Write(npyHeader(a.Info)); err != nil {
		return err
	}
	err := eachBlock(a, func(raw []byte) error {
		if a.DType == array.String {
			wide := make([]byte, 4*len(raw))
			for i, b := range raw {
				wide[4*i] = b
			}
			raw = wide
		}
		_, err := out.Write(raw)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// npyHeader follows version 1.0 of the format, which aligns the data to 64 bytes.
func npyHeader(info array.Info) []byte {
	const magic = "\x93NUMPY\x01\x00"
	descr := numpyTypes[info.DType]
	if info.DType == array.String {
		descr = "<U" + strconv.Itoa(info.Width)
	}
	if info.Bits() > 0 {
		descr, info.Shape = "|u1", append(slices.Clip(info.Shape), info.Width)
	}
	var shape string
	for _, side := range info.Shape {
		shape += strconv.Itoa(side) + ","
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	dict += strings.Repeat(" ", 63-(len(magic)+2+len(dict))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(dict))), dict...)
}

// NPZ writes arrays as numpy.savez does: an uncompressed zip, in its 64-bit
// form where a size needs that.
func NPZ(w io.Writer, created time.Time, arrays []array.Array) error {
	out := zip.NewWriter(w)
	for _, a := range arrays {
		member, err := out.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy", Method: zip.Store, Modified: created.UTC()})
		if err != nil {
			return err
		}
		if err := NPY(member, a); err != nil {
			return err
		}
	}
	return out.Close()
}

// eachBlock visits an array's bytes, a whole number of values at a time.
func eachBlock(a array.Array, visit func(raw []byte) error) error {
	block := make([]byte, min(a.Len(), max(1, bufferSize/a.Width))*a.Width)
	for left := a.Size(); left > 0; left -= int64(len(block)) {
		block = block[:min(left, int64(len(block)))]
		if _, err := io.ReadFull(a.Data, block); err != nil {
			return fmt.Errorf("reading the array %s: %w", a.Name, err)
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}

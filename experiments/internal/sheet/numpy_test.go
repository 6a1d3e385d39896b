package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
)

// npy writes a file of version 1. descr and shape are in Python's notation.
func npy(descr, shape string, fortran bool, order binary.ByteOrder, data any) []byte {
	columnMajor := map[bool]string{true: "True", false: "False"}[fortran]
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, columnMajor, shape)
	content := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	content, _ = binary.Append(append(content, header...), order, data)
	return content
}

func vector(values ...float64) []byte {
	return npy("'<f8'", fmt.Sprintf("(%d,)", len(values)), false, binary.LittleEndian, values)
}

// npz takes names and contents in turn.
func npz(t testing.TB, members ...any) []byte {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for pair := range slices.Chunk(members, 2) {
		w, err := archive.Create(pair[0].(string))
		if err == nil {
			_, err = w.Write(pair[1].([]byte))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestNumPyLayouts(t *testing.T) {
	little := binary.LittleEndian
	type record struct {
		Delay  int16
		Label  [8]byte
		Signal float32
	}
	rows := npy("[('delay', '>i2'), ('label', '<U2'), ('signal', '>f4')]", "(3,)", false, binary.BigEndian,
		[]record{{Delay: -1, Signal: 0.1}, {Delay: 2, Signal: 0.2}, {Delay: 1000, Signal: 1.234}})
	delays, signal := vector(-1, 2, 1000), vector(0.1, 0.2, 1.234)
	for name, c := range map[string]struct {
		content []byte
		dataset string
	}{
		"a row a point":       {npy("'<f8'", "(3, 2)", false, little, []float64{-1, 0.1, 2, 0.2, 1000, 1.234}), ""},
		"a row a column":      {npy("'<f8'", "(2, 3)", false, little, []float64{-1, 2, 1000, 0.1, 0.2, 1.234}), ""},
		"Fortran's order":     {npy("'<f8'", "(3, 2)", true, little, []float64{-1, 2, 1000, 0.1, 0.2, 1.234}), ""},
		"complex":             {npy("'<c16'", "(3,)", false, little, []float64{-1, 0.1, 2, 0.2, 1000, 1.234}), ""},
		"structured":          {rows, ""},
		"arrays and settings": {npz(t, "delay.npy", delays, "shots.npy", vector(1000), "signal.npy", signal), ""},
		"some of the arrays":  {npz(t, "delay.npy", delays, "other.npy", vector(1, 2), "signal.npy", signal), "delay, signal"},
		"one qubit of two":    {npz(t, `"D1".npy`, vector(1, 2), `"D10".npy`, rows), "D10"},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := Convert(c.content, c.dataset, 10)
			if err != nil || !IsBinary(c.content) {
				t.Fatal(err)
			}
			_, columns := readAll(t, text, testOptions)
			expectColumns(t, columns, []float64{-1, 2, 1000}, []float64{0.1, 0.2, 1.234})
		})
	}
}

func TestShotsOfTwoStatesAreJoined(t *testing.T) {
	shots := func(values ...float64) []byte {
		return npy("[('i', '<f8'), ('q', '<f8')]", "(2,)", false, binary.LittleEndian, values)
	}
	text, err := Convert(npz(t, `["D1", 0].npy`, shots(1, 2, 3, 4), `["D1", 1].npy`, shots(5, 6, 7, 8)), "", 10)
	if err != nil {
		t.Fatal(err)
	}
	_, columns := readAll(t, text, testOptions)
	expectColumns(t, columns, []float64{1, 3, 5, 7}, []float64{2, 4, 6, 8}, []float64{0, 0, 1, 1})
}

func TestBinaryFilesThatAreRefused(t *testing.T) {
	empty := func(descr, shape string) []byte { return npy(descr, shape, false, binary.LittleEndian, []byte{}) }
	for want, content := range map[string][]byte{
		"h5py":                    []byte("\x89HDF\r\n\x1a\n\x00"),
		"a MATLAB file":           []byte("MATLAB 5.0 MAT-file"),
		"workbook":                npz(t, "xl/workbook.xml", []byte{}),
		"does not unpickle":       empty("'|O'", "(3,)"),
		"cut short":               vector(1, 2, 3)[:80],
		"2000000000 rows exceeds": empty("'<f8'", "(2000000000,)"),
		"more than two dimension": empty("'<f8'", "(2, 3, 4)"),
		"is nested":               empty("[('shots', '<f8', (100,))]", "(3,)"),
		`choose among "a" [2]`:    npz(t, "a.npy", vector(1, 2), "b.npy", vector(1, 2, 3)),
	} {
		_, err := Convert(content, "", 10)
		expectError(t, err, want)
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(vector(1, 2, 3))
	f.Add(npy("[('a', '<i4'), ('b', '|b1')]", "(0, 2)", true, binary.LittleEndian, []byte{}))
	f.Add(npz(f, "a.npy", vector(1, 2), "b.npy", vector(3, 4)))
	f.Fuzz(func(t *testing.T, content []byte) {
		text, _ := Convert(content, "", 100)
		if len(text) > 100<<20 {
			t.Errorf("%d bytes of text", len(text))
		}
	})
}

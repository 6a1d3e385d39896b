package export

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npz"

	"github.com/qlab/qlab/lab/internal/array"
)

func complexes[T complex64 | complex128](name, dtype string, values ...T) array.Array {
	raw, _ := binary.Append(nil, binary.LittleEndian, values)
	info := array.Info{Name: name, DType: dtype, Width: len(raw) / len(values), Shape: []int{len(values)}}
	return array.Array{Info: info, Data: bytes.NewReader(raw)}
}

func sampleArrays() []array.Array {
	return []array.Array{
		array.Strings("outcomes", []string{"001", "010"}),
		array.Ints("counts", "", []int{7, -1 << 60}),
		array.Floats("map", "µs", []float64{0.1, -2, math.Inf(1), 4, 5, 6}, 3, 2),
		complexes("state", array.Complex128, complex(math.Sqrt2, -1e-300)),
		complexes("single", array.Complex64, complex64(complex(0.5, 0.25))),
		array.Floats("empty", "", nil),
	}
}

func TestNPZIsReadByAnotherImplementation(t *testing.T) {
	var out bytes.Buffer
	must(t, NPZ(&out, time.Now(), sampleArrays()))
	file, err := npz.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	must(t, err)
	for name, want := range map[string]any{
		"counts": []int64{7, -1 << 60}, "map": []float64{0.1, -2, math.Inf(1), 4, 5, 6},
		"state": []complex128{complex(math.Sqrt2, -1e-300)}, "single": []complex64{complex(0.5, 0.25)},
	} {
		got := reflect.New(reflect.TypeOf(want))
		must(t, file.Read(name+".npy", got.Interface()))
		if !reflect.DeepEqual(got.Elem().Interface(), want) {
			t.Errorf("%s is %v, want %v", name, got.Elem(), want)
		}
	}
	if shape := file.Header("map.npy").Descr.Shape; !reflect.DeepEqual(shape, []int{3, 2}) {
		t.Errorf("the shape is %v", shape)
	}
}

func TestNPYBitstrings(t *testing.T) {
	var out bytes.Buffer
	must(t, NPY(&out, array.Strings("outcomes", []string{"01", "1"})))
	header, data := out.String()[:128], out.String()[128:]
	if !strings.Contains(header, "'<U2'") || header[127] != '\n' || data != "0\x00\x00\x001\x00\x00\x001\x00\x00\x00\x00\x00\x00\x00" {
		t.Errorf("got %q then %q", header, data)
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

// holeyFile skips over zeros, so that a huge file takes no space.
type holeyFile struct{ *os.File }

func (f holeyFile) Write(p []byte) (int, error) {
	if bytes.Count(p, []byte{0}) < len(p) {
		return f.File.Write(p)
	}
	_, err := f.Seek(int64(len(p)), io.SeekCurrent)
	return len(p), err
}

func TestNPZPast4GiB(t *testing.T) {
	if testing.Short() {
		t.Skip("streams 4 GiB")
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "huge.npz"))
	must(t, err)
	defer file.Close()
	huge := array.Array{Info: array.Info{Name: "state", DType: array.Complex128, Width: 16, Shape: []int{1 << 28}}, Data: zeros{}}
	must(t, NPZ(holeyFile{file}, time.Now(), []array.Array{huge, array.Ints("after", "", []int{42})}))

	written, err := zip.OpenReader(file.Name())
	must(t, err)
	defer written.Close()
	after, err := written.File[1].Open()
	must(t, err)
	var values []int64
	must(t, npy.Read(after, &values))
	if size := written.File[0].UncompressedSize64; size != 128+1<<32 || values[0] != 42 {
		t.Errorf("got %d bytes, then %v", size, values)
	}
}

func TestArraysCSV(t *testing.T) {
	var out strings.Builder
	must(t, ArraysCSV(&out, sampleArrays(), nil))
	want := `outcomes,counts,map.0,map.1,state.re,state.im,single.re,single.im,empty
"001",7,0.1,-2,1.4142135623730951,-1e-300,0.5,0.25,
"010",-1152921504606846976,Inf,4,,,,,
,,5,6,,,,,
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestJSONNestsArrays(t *testing.T) {
	var out bytes.Buffer
	must(t, JSON(&out, samples()[0], sampleArrays()))
	var got struct {
		Notes  string
		Arrays json.RawMessage
		Units  map[string]string
	}
	must(t, json.Unmarshal(out.Bytes(), &got))
	const want = `{"outcomes":["001","010"],"counts":[7,-1152921504606846976],"map":[[0.1,-2],[null,4],[5,6]],` +
		`"state":[[1.4142135623730951,-1e-300]],"single":[[0.5,0.25]],"empty":[]}`
	if string(got.Arrays) != want || got.Notes != awkward || got.Units["map"] != "µs" {
		t.Errorf("got %s", &out)
	}
}

func TestAShortArrayFailsTheExport(t *testing.T) {
	short := func() []array.Array {
		a := array.Ints("counts", "", []int{1})
		a.Shape = []int{2}
		return []array.Array{a}
	}
	for _, err := range []error{NPZ(io.Discard, time.Now(), short()), JSON(io.Discard, new(Record), short()), ArraysCSV(io.Discard, short(), nil)} {
		if err == nil || !strings.Contains(err.Error(), "the array counts") {
			t.Errorf("got %v", err)
		}
	}
}
